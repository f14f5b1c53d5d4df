# Graphs with known blocks, for the tests.

# Three groups of unequal size, in no order. `weight` is higher inside the first.
planted <- function(seed, n = 90, directed = FALSE) {
  set.seed(seed)
  group <- sample(rep(1:3, n * c(4, 3, 2) / 9))
  pairs <- expand.grid(from = seq_len(n), to = seq_len(n))
  pairs <- pairs[if (directed) pairs$from != pairs$to else pairs$from < pairs$to, ]
  chance <- ifelse(group[pairs$from] == group[pairs$to], 0.55, 0.04)
  edges <- pairs[runif(nrow(pairs)) < chance, ]
  mean <- ifelse(group[edges$from] == 1 & group[edges$to] == 1, 9, 1)
  list(n = n, group = group, edges = edges, weight = 1 + rgeom(nrow(edges), 1 / (1 + mean)))
}

# Counts between 40 rows and 24 columns, each in two groups.
two_mode_counts <- function(seed) {
  set.seed(seed)
  matrix(rpois(40 * 24, kronecker(diag(2, 2) + 0.08, matrix(1, 20, 12))), 40)
}

adjacency_of <- function(graph, values = 1, symmetric = TRUE) {
  adjacency <- matrix(0, graph$n, graph$n)
  adjacency[as.matrix(graph$edges)] <- values
  if (symmetric) adjacency + t(adjacency) else adjacency
}

same_partition <- function(a, b) {
  length(a) == length(b) && identical(match(a, a), match(b, b))
}

written <- function(table) {
  path <- tempfile(fileext = ".csv")
  utils::write.csv(table, path, row.names = FALSE)
  path
}
