# The time and memory of fit_sbm beside those of the programs, which must be on PATH.
#
#     Rscript bindings/r/bench/speed.R [GRAPH...]
#
# A graph is a file with two columns of integer ids, or a number of edges for sbm-sim to draw.
library(sbmstream)
source(system.file("tinytest", "sizes.R", package = "sbmstream"))

graphs <- commandArgs(trailingOnly = TRUE)

run <- function(program, ...) {
  stopifnot(system2(paste0("sbm-", program), shQuote(c("--quiet", ...)), stdout = FALSE) == 0)
}

# A column for each job: the least wall time, and the least processor time, children's included.
# The jobs take turns, so that they meet the same load: five each, or as many as start in a minute.
seconds <- function(...) {
  jobs <- list(...)
  time <- function(job) {
    times <- system.time(job())
    c(times[3], sum(times[-3]))
  }
  deadline <- Sys.time() + 60
  least <- Inf
  for (turn in 1:5) {
    if (Sys.time() < deadline) least <- pmin(vapply(jobs, time, numeric(2)), least)
  }
  least
}

cat("| Edges | Programs, s | R, s | Ratio | Of processor time | Under 64M, MiB | The result, MiB |",
    "|---|--:|--:|--:|--:|--:|--:|", sep = "\n")
for (graph in if (length(graphs)) graphs else c("1e6", "2e7")) {
  paths <- tempfile(c("edges", "store", "fit"))
  if (file.exists(graph)) {
    file.symlink(normalizePath(graph), paths[1])
  } else {
    run("sim", "--nodes", sprintf("%.0f", as.numeric(graph) / 20), "--blocks", 32, "--degree", 40,
        "--mixing", 0.4, "--hubs", "-o", paths[1])
  }
  edges <- list2DF(scan(paths[1], list(from = 0L, to = 0L), comment.char = "#", quiet = TRUE))
  rise <- rise_mib(fit <- fit_sbm(edges, threads = 1, memory = "64M"))
  times <- seconds(function() {
    run("ingest", "--threads", 1, "--force", "-o", paths[2], paths[1])
    run("fit", "--threads", 1, "--force", "-o", paths[3], paths[2])
  }, function() sbmstream::fit_sbm(edges, threads = 1))
  programs <- times[, 1]
  own <- times[, 2]
  cat(sprintf("| %s | %.2f | %.2f | %.2f | %.2f | %.0f | %.0f |\n",
              format(nrow(edges), big.mark = ","), programs[1], own[1], own[1] / programs[1],
              own[2] / programs[2], rise, object.size(fit) / 2^20))
  unlink(paths, recursive = TRUE)
  rm(fit)
}

karate <- igraph::as_data_frame(igraph::make_graph("Zachary"))
each <- 10 * seconds(function() for (i in 1:100) sbmstream::fit_sbm(karate))
cat(sprintf("\nKarate: %.1f ms, and %.1f ms of processor time.\n", each[1], each[2]))
