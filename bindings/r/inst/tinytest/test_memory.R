# A large result is resident once, also while it passes from the library to R.
source("graphs.R", local = TRUE)

status_mib <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

saved <- save_fit(fit_sbm(planted(43)$edges), tempfile())
report <- file.path(saved, "report.html")
mib <- 64
page <- file(report, "ab")
for (i in seq_len(mib)) writeBin(rep(as.raw(i), 2^20 + 1), page)
close(page)

gc()
writeLines("5", "/proc/self/clear_refs") # resets the peak
before <- status_mib("VmRSS")
fit <- load_fit(saved, memory = "32M")
rise <- status_mib("VmHWM") - before
expect_true(rise < 1.5 * mib, info = rise)

again <- save_fit(fit, tempfile())
expect_identical(unname(tools::md5sum(dir(again, full.names = TRUE))),
                 unname(tools::md5sum(dir(saved, full.names = TRUE))))
unlink(c(saved, again), recursive = TRUE)
