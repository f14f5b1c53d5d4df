# Each kind of input gives what the programs give for the same graph.
if (!nzchar(Sys.which("sbm-fit"))) exit_file("needs the programs on PATH")
if (!requireNamespace("igraph", quietly = TRUE)) exit_file("needs igraph")
source("graphs.R", local = TRUE)

run <- function(program, ...) {
  lines <- system2(paste0("sbm-", program), shQuote(c("--quiet", ...)), stdout = TRUE)
  stopifnot(is.null(attr(lines, "status")))
  lines
}

by_programs <- function(table, ingest = NULL, fit = NULL) {
  paths <- list(file = tempfile(fileext = ".csv"), store = tempfile(), fit = tempfile())
  write.csv(table, paths$file, row.names = FALSE)
  run("ingest", ingest, "-o", paths$store, paths$file)
  run("fit", fit, "-o", paths$fit, paths$store)
  c(paths, list(memberships = read.delim(file.path(paths$fit, "memberships.tsv")),
                hierarchy = read.delim(file.path(paths$fit, "hierarchy.tsv")),
                json = jsonlite::read_json(file.path(paths$fit, "fit.json"))))
}

agrees <- function(fit, expected) {
  own <- fit$memberships
  ids <- if (fit$bipartite) paste0(own$side, ":", own$node) else own$node
  rows <- match(ids, expected$memberships$node)
  identical(sort(rows), seq_len(nrow(expected$memberships))) &&
    identical(own$block, expected$memberships$block[rows]) &&
    identical(own$probability, as.double(expected$memberships$probability[rows])) &&
    identical(fit$hierarchy, expected$hierarchy) &&
    fit$description_length == expected$json$description_length
}

for (directed in c(FALSE, TRUE)) {
  for (weighted in c(FALSE, TRUE)) {
    graph <- planted(1 + directed + 2 * weighted, directed = directed)
    table <- cbind(graph$edges, weight = graph$weight)
    expected <- by_programs(table, c(if (directed) "--directed", if (weighted) "--weights=weight"))
    dense <- adjacency_of(graph, graph$weight, !directed)
    fits <- list(
      frame = fit_sbm(table[sample(nrow(table)), ], directed = directed, weights = weighted),
      pairs = fit_sbm(as.matrix(table[1:2]), directed = directed,
                      weights = if (weighted) table$weight),
      file = fit_sbm(expected$file, directed = directed, weights = weighted),
      store = fit_sbm(expected$store),
      dense = fit_sbm(dense, weights = weighted),
      sparse = fit_sbm(Matrix::Matrix(dense, sparse = TRUE), weights = weighted),
      packed = fit_sbm(Matrix::Matrix(dense, sparse = FALSE), weights = weighted),
      igraph = fit_sbm(igraph::graph_from_data_frame(table, directed), weights = weighted),
      loaded = load_fit(expected$fit)
    )
    for (kind in names(fits)) {
      expect_true(agrees(fits[[kind]], expected), info = paste(kind, directed, weighted))
      expect_identical(is.null(fits[[kind]]$weight_law), !weighted)
    }
  }
}

# Two sides, whose ids coincide.
counts <- two_mode_counts(5)
table <- data.frame(which(counts > 0, arr.ind = TRUE), weight = counts[counts > 0])
for (weighted in c(FALSE, TRUE)) {
  expected <- by_programs(table, c("--bipartite", "--columns=row,col",
                                   if (weighted) "--weights=weight"))
  linked <- igraph::graph_from_incidence_matrix(
    structure(counts, dimnames = list(1:40, 1:24)), weighted = TRUE
  )
  fits <- list(
    frame = fit_sbm(table, bipartite = TRUE, weights = weighted),
    file = fit_sbm(expected$file, bipartite = TRUE, columns = c("row", "col"), weights = weighted),
    store = fit_sbm(expected$store),
    dense = fit_sbm(counts, weights = weighted),
    sparse = fit_sbm(Matrix::Matrix(counts, sparse = TRUE), weights = weighted),
    igraph = fit_sbm(igraph::permute(linked, sample(64)), weights = weighted)
  )
  for (kind in names(fits)) {
    expect_true(agrees(fits[[kind]], expected), info = paste(kind, weighted))
  }
}

# Covariates, with missing values.
graph <- planted(6)
people <- data.frame(id = 1:90, club = letters[pmin(graph$group, 2)], age = round(runif(90), 3))
people$club[3] <- people$age[4] <- NA
terms <- c("same:club", "distance:age")
expected <- by_programs(graph$edges, fit = c("--attributes", written(people),
                                             "--covariates", "same:club,distance:age"))
fits <- list(
  frame = fit_sbm(graph$edges, attributes = people[90:1, 3:1], covariates = terms),
  file = fit_sbm(expected$file, attributes = written(people), covariates = terms),
  store = fit_sbm(expected$store, attributes = people, covariates = terms),
  dense = fit_sbm(adjacency_of(graph), attributes = people, covariates = terms),
  igraph = fit_sbm(igraph::graph_from_data_frame(graph$edges, FALSE, people), covariates = terms)
)
effects <- setNames(vapply(expected$json$covariates, `[[`, 0, "effect"), terms)
for (kind in names(fits)) {
  expect_true(agrees(fits[[kind]], expected), info = kind)
  expect_identical(coef(fits[[kind]]), effects, info = kind)
}

# Options by name, on a graph with levels and text ids.
path <- tempfile()
run("sim", "--nodes", 1500, "--blocks", 40, "--degree", 24, "--hubs", "-o", path)
table <- data.frame(lapply(read.table(path, col.names = c("from", "to")), sprintf, fmt = "n%d"))
expected <- by_programs(table, fit = c("--seed", 7, "--hard"))
expect_true(agrees(fit_sbm(table, seed = 7, hard = TRUE, memory = "32M", threads = 1), expected))
expected <- by_programs(table, fit = c("-k", "3:5", "--model", "bernoulli", "--holdout", 0.1))
fit <- fit_sbm(table, 3:5, model = "bernoulli", holdout = 0.1)
expect_true(agrees(fit, expected))

# The programs read a saved fit, and predict and draw as the methods do.
saved <- save_fit(fit, tempfile())
pairs <- data.frame(from = table$from[1:50], to = rev(table$to)[1:50])
expect_equal(predict(fit, pairs),
             read.delim(text = run("predict", saved, written(pairs)))$probability, tolerance = 1e-5)
drawn <- read.table(text = run("sim", "--from", saved, "--keep-ids", "--seed", 4, "-o", "-"))
expect_identical(unname(as.list(simulate(fit, seed = 4)[[1]][1:2])), unname(as.list(drawn)))
