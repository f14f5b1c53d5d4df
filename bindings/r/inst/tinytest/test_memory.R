# A large result is resident once, also while it passes from the library to R.
source("graphs.R", local = TRUE)
source("sizes.R", local = TRUE)

saved <- save_fit(fit_sbm(planted(43)$edges), tempfile())
report <- file.path(saved, "report.html")
mib <- 64
page <- file(report, "ab")
for (i in seq_len(mib)) writeBin(rep(as.raw(i), 2^20 + 1), page)
close(page)

rise <- rise_mib(fit <- load_fit(saved, memory = "32M"))
expect_true(rise < 1.5 * mib, info = rise)

again <- save_fit(fit, tempfile())
expect_identical(unname(tools::md5sum(dir(again, full.names = TRUE))),
                 unname(tools::md5sum(dir(saved, full.names = TRUE))))
unlink(c(saved, again), recursive = TRUE)
