# However a call ends, it leaves no memory, thread, descriptor or file behind.
source("graphs.R", local = TRUE)
source("sizes.R", local = TRUE)
edges <- planted(41, n = 18)$edges
temp <- tempfile()
dir.create(temp)

held <- function() {
  list(threads = length(dir("/proc/self/task")), descriptors = length(dir("/proc/self/fd")),
       files = dir(temp, all.files = TRUE, no.. = TRUE))
}

# A fit, a failure, and a jump out of a callback.
round_of_calls <- function(...) {
  predict(fit_sbm(edges, ...), edges)
  tryCatch(fit_sbm(edges, k = 99, ...), sbm_error = identity)
  tryCatch(fit_sbm(edges, verbose = TRUE, ...), message = identity)
}

before <- held()
expect_inherits(round_of_calls(temp = temp), "message")
expect_silent(fit_sbm(edges))
described <- function(id, kind = "a") fit_sbm(cbind(1:5, 2:6), attributes = data.frame(id, kind))
expect_silent(described(1:6))
expect_message(described(1:4), "nodes without a row: 2; rows of ids that the graph lacks: 0")
expect_message(described(1:7), "nodes without a row: 0; rows of ids that the graph lacks: 1")
expect_message(described(1:6, c("Red", "red")), "differ only in letter case")

# R's own heap grows in the first stretches, and malloc's top swings by 128 KiB. A leak raises the
# floor under those swings.
sizes <- replicate(16, {
  for (i in 1:125) round_of_calls()
  gc()
  status_kib("^VmData") # the heap and private mappings, which swing less than the resident size
})
kib_per_stretch <- (min(sizes[13:16]) - min(sizes[4:7])) / 9
expect_true(kib_per_stretch < 32, info = toString(sizes))
expect_identical(held(), before)

# Left alone, this fit takes minutes.
set.seed(42)
noise <- data.frame(from = sample(50000, 1e6, TRUE), to = sample(50000, 1e6, TRUE))
long_fit <- function() fit_sbm(noise, k = 200, effort = 100, memory = "32M", temp = temp)

ending <- tryCatch({
  system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
  long_fit()
}, interrupt = identity)
expect_inherits(ending, "interrupt")
expect_identical(held(), before)

ending <- tryCatch({
  setTimeLimit(elapsed = 0.3, transient = TRUE)
  long_fit()
}, error = identity, finally = setTimeLimit())
expect_inherits(ending, "simpleError")
expect_identical(held(), before)
expect_equal(fit_sbm(edges)$edges, nrow(edges))
