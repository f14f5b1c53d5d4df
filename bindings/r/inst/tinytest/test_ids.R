# Results come back under the caller's own ids, and in their order.
source("graphs.R", local = TRUE)
graph <- planted(11)

renamed <- function(ids) data.frame(from = ids[graph$edges$from], to = ids[graph$edges$to])

awkward <- c("007", "7", "NA", "a b", "a\tb", "\"q\"", "#", "1e5", "2.0", "\u00e9t\u00e9", "=1+1",
             "two\nlines", " padded ", iconv("\u00fcber", "UTF-8", "latin1"))
spellings <- list(
  integers = 100000L * 1:90,
  negative = -45:44,
  doubles = 1e5 * 1:90,
  large = 2^52 + 1:90,
  digits = sprintf("%d", 100000L * 1:90),
  awkward = c(awkward, paste0("n", seq_len(90 - length(awkward))))
)
for (kind in names(spellings)) {
  ids <- sample(spellings[[kind]])
  fit <- fit_sbm(renamed(ids))
  rows <- match(ids, fit$memberships$node)
  expect_identical(fit$memberships$node[rows], ids, info = kind)
  expect_true(same_partition(fit$memberships$block[rows], graph$group), info = kind)
  expect_identical(fit_sbm(renamed(ids), nodes = ids)$memberships$node, ids, info = kind)
  expect_true(all(simulate(fit, seed = 1)[[1]]$source %in% ids), info = kind)
  expect_true(mean(predict(fit, renamed(ids))) > 0.4, info = kind)
}
expect_identical(names(fit$memberships), c("node", "block", "probability"))

# Factors go by their labels, which differ between the columns.
ids <- sample(paste0("p", 1:90))
expect_identical(fit_sbm(data.frame(lapply(renamed(ids), factor)))$memberships,
                 fit_sbm(renamed(ids))$memberships)
expect_identical(fit_sbm(as.matrix(renamed(ids)))$memberships, fit_sbm(renamed(ids))$memberships)

# Columns are found by name.
plain <- fit_sbm(graph$edges, directed = TRUE)
shuffled <- data.frame(when = 0.5, Target = graph$edges$to, Source = graph$edges$from)
expect_identical(fit_table(fit_sbm(shuffled, directed = TRUE), "links"), fit_table(plain, "links"))
expect_identical(fit_sbm(setNames(shuffled, 1:3), columns = 3:2, directed = TRUE)$memberships,
                 plain$memberships)
expect_identical(fit_sbm(as.matrix(shuffled[-1]), directed = TRUE)$lower_bound, plain$lower_bound)
expect_identical(fit_sbm(unname(graph$edges), directed = TRUE)$memberships, plain$memberships)

# Named ends are believed, whatever the other columns hold.
expect_identical(fit_sbm(cbind(graph$edges, a = 0, b = 0), directed = TRUE)$memberships,
                 plain$memberships)

# Nodes without edges stay, and a matrix keeps its order even if its columns have another.
adjacency <- rbind(0, cbind(0, adjacency_of(graph)))
expect_identical(fit_sbm(adjacency)$memberships$node, 1:91)
dimnames(adjacency) <- list(c("alone", ids), c("alone", ids))
fit <- fit_sbm(adjacency[, 91:1])
expect_identical(fit$memberships$node, c("alone", ids))
expect_false(fit$directed)
expect_true(same_partition(fit$memberships$block[-1], graph$group))
expect_identical(fit_sbm(graph$edges, nodes = c(200L, 5L))$memberships$node[1:3], c(200L, 5L, 1L))

# As read.csv leaves a matrix with numbers for names, and with NA for the loops.
adjacency <- adjacency_of(graph)
dimnames(adjacency) <- list(1:90, paste0("X", 1:90))
diag(adjacency) <- NA
expect_equal(fit_sbm(adjacency)[c("nodes", "edges", "bipartite")],
             list(nodes = 90, edges = nrow(graph$edges), bipartite = FALSE))

# Two modes: the rows, and then the columns.
counts <- two_mode_counts(12)
fit <- fit_sbm(counts)
expect_identical(fit$memberships$node, c(1:40, 1:24))
expect_identical(as.character(fit$memberships$side), rep(c("left", "right"), c(40, 24)))
expect_true(same_partition(fit$memberships$block, rep(1:4, c(20, 20, 12, 12))))
expect_identical(fit_sbm(which(counts > 0, arr.ind = TRUE), bipartite = TRUE)$memberships,
                 fit$memberships)
square <- structure(counts[9:32, ], dimnames = list(letters[1:24], LETTERS[1:24]))
expect_identical(fit_sbm(square)$memberships$node, c(letters[1:24], LETTERS[1:24]))
kinds <- data.frame(fit$memberships[c("node", "side")], kind = letters[fit$memberships$block + 1])
expect_equal(summary(fit_sbm(counts, attributes = kinds))$ami["kind", 1], 1)

# A zero is no edge, and rows can be counted.
weight <- replace(graph$weight, 1:5, 0)
expect_equal(fit_sbm(cbind(graph$edges, weight))$edges, nrow(graph$edges) - 5)
repeated <- graph$edges[rep(seq_along(weight), weight), ]
expect_identical(fit_sbm(repeated, weights = "count")$lower_bound,
                 fit_sbm(graph$edges, weights = weight)$lower_bound)

# More rows than go to the library at once.
ring <- data.frame(from = rep(1:3000, 100), to = (0:2999 + rep(1:100, each = 3000)) %% 3000 + 1)
expect_equal(fit_sbm(data.frame(lapply(ring, factor)), k = 1)$edges, 300000)
expect_equal(fit_sbm(as.matrix(ring), k = 1)$edges, 300000)

if (requireNamespace("igraph", quietly = TRUE)) {
  linked <- igraph::graph_from_data_frame(renamed(ids), FALSE, data.frame(c(ids, "alone")))
  expect_identical(fit_sbm(linked)$memberships$node, c(ids, "alone"))
  expect_identical(fit_sbm(igraph::make_graph("Zachary"))$memberships$node, 1:34)
}
