# This process's memory, for the tests and the benchmark.

status_kib <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

# How far the resident size rises while `work` is evaluated.
rise_mib <- function(work) {
  gc()
  writeLines("5", "/proc/self/clear_refs") # resets the peak
  before <- status_kib("^VmRSS")
  force(work)
  (status_kib("^VmHWM") - before) / 1024
}
