# The methods, beside figures worked out from the adjacency matrix.
source("graphs.R", local = TRUE)
pdf(NULL)

for (directed in c(FALSE, TRUE)) {
  graph <- planted(21, directed = directed)
  adjacency <- adjacency_of(graph, symmetric = !directed)
  fit <- fit_sbm(adjacency, k = 3, model = "bernoulli", hard = TRUE)
  block <- fit$memberships$block + 1
  expect_equal(block, graph$group)

  size <- tabulate(block)
  between <- unname(t(rowsum(t(rowsum(adjacency, block)), block)))
  density <- between / (outer(size, size) - diag(size))
  expect_equal(unname(coef(fit)), density)
  expect_equal(coef(fit, "proportions"), setNames(size / 90, 0:2))
  cells <- plot(fit)
  expect_equal(cells$density[order(cells$to, cells$from)], c(density))

  pairs <- which(if (directed) diag(90) == 0 else upper.tri(adjacency), arr.ind = TRUE)
  chance <- density[block, block][pairs]
  expect_equal(predict(fit, pairs), chance, tolerance = 1e-5)
  likelihood <- sum(dbinom(adjacency[pairs], 1, chance, log = TRUE)) + sum(size * log(size / 90))
  expect_equal(logLik(fit), structure(likelihood, df = 2 + if (directed) 9 else 6,
                                      nobs = nrow(pairs), class = "logLik"), tolerance = 1e-6)

  drawn <- simulate(fit, 20, seed = 3)
  expect_true(abs(mean(sapply(drawn, nrow)) - sum(chance)) < 5 * sqrt(sum(chance) / 20))
  expect_identical(drawn[[2]], simulate(fit, seed = 4)[[1]])
  expect_equal(attr(drawn[[1]], "truth")$block + 1, block[attr(drawn[[1]], "truth")$node])
  expect_equal(summary(fit)$blocks$members, size)
  expect_equal(summary(fit)$blocks$mean_degree, c(rowsum(rowSums(adjacency), block)) / size,
               tolerance = 1e-5)
}
expect_stdout(print(fit), "Bernoulli block model of 90 nodes and [0-9,]+ directed edges")
expect_stdout(print(summary(fit)), "The 3 blocks of level 0")
expect_identical(is.na(predict(fit, cbind(1, c(2, 999)), allow_unknown = TRUE)), c(FALSE, TRUE))
expect_identical(predict(fit, pairs[0, ]), numeric())
expect_identical(sort(attr(simulate(fit, keep_ids = FALSE)[[1]], "truth")$node), 0:89)

# Only simulate draws on R's generator.
set.seed(1)
first <- simulate(fit)
set.seed(1)
invisible(fit_sbm(adjacency))
expect_identical(simulate(fit), first)

# A fit is a value.
path <- tempfile()
saveRDS(fit, path)
expect_identical(predict(readRDS(path), pairs), predict(fit, pairs))
path <- save_fit(fit, tempfile())
expect_identical(load_fit(path)$memberships, fit$memberships)
expect_error(save_fit(fit, path), "force *= *TRUE")
expect_silent(save_fit(fit, path, force = TRUE))
expect_true(same_partition(fit_sbm(adjacency, init = fit)$memberships$block, block))
expect_equal(fit_sbm(adjacency, init = data.frame(node = 1:90, block = block == 1))$blocks, 2)
expect_equal(fit_sbm(adjacency, runs = 2)$memberships$stability, rep(1, 90))

# Weights.
graph <- planted(22)
fit <- fit_sbm(graph$edges, weights = graph$weight)
heavy <- graph$group[graph$edges$from] == 1 & graph$group[graph$edges$to] == 1
expect_equal(mean(predict(fit, graph$edges[heavy, ], type = "weight")), mean(graph$weight[heavy]),
             tolerance = 0.05)
expect_identical(names(simulate(fit)[[1]]), c("source", "target", "weight"))

# Two modes.
counts <- two_mode_counts(23)
fit <- fit_sbm(counts, model = "bernoulli")
cells <- plot(fit, level = 0)
expect_equal(c(nrow(cells), sum(cells$edges)), c(4, sum(counts > 0)))
expect_equal(sum(predict(fit, expand.grid(1:40, 1:24))), sum(counts > 0), tolerance = 0.01)
expect_equal(attributes(logLik(fit))[c("df", "nobs")], list(df = 6, nobs = 960))
expect_equal(sum(is.na(coef(fit))), 8)
drawn <- simulate(fit, seed = 1)[[1]]
expect_true(all(drawn$source %in% 1:40) && all(drawn$target %in% 1:24))

# Levels: cliques of 8, which link within sets of 5.
set.seed(24)
clique <- rep(1:30, each = 8)
set <- (clique - 1) %/% 5
chance <- ifelse(outer(clique, clique, "=="), 1, ifelse(outer(set, set, "=="), 0.12, 0))
fit <- fit_sbm(matrix(runif(240^2) < chance, 240), attributes = data.frame(id = 1:240, set))
expect_true(same_partition(blocks_at(fit), clique))
expect_true(same_partition(blocks_at(fit, 1), set))
expect_true(same_partition(as.data.frame(fit)$level1, set))
expect_equal(summary(fit)$ami["set", "level 1"], 1)
expect_equal(sum(fit_table(fit, "links", 1)$edges), fit$edges)
expect_equal(nrow(plot(fit, level = 1)), 6)
expect_identical(fit_figures(fit, c("levels", "none")), list(levels = fit$levels, none = NULL))

# The plot leaves the device's settings as they were.
before <- par("mai")
plot(fit)
expect_identical(par("mai"), before)
invisible(dev.off())
