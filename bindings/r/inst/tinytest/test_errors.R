# Wrong input gets an error that names the cause, in R's terms.
source("graphs.R", local = TRUE)
edges <- planted(31)$edges
fit <- fit_sbm(edges)

refusals <- list(
  "must be a data frame of edges" = quote(fit_sbm(NULL)),
  "must be a data frame of edges" = quote(fit_sbm(1:10)),
  "must be a data frame of edges" = quote(fit_sbm(array(0, c(2, 2, 2)))),
  "two columns" = quote(fit_sbm(edges[1])),
  "no edges|empty" = quote(fit_sbm(edges[0, ])),
  "no edges|empty" = quote(fit_sbm(matrix(0, 0, 0))),
  "skip_missing *= *TRUE" = quote(fit_sbm(data.frame(c(1L, NA), 2:3))),
  "skip_missing *= *TRUE" = quote(fit_sbm(data.frame(c("a", NA), "b"))),
  "skip_missing *= *TRUE" = quote(fit_sbm(data.frame(factor(c("a", NA)), "b"))),
  "1\\.5" = quote(fit_sbm(data.frame(c(1, 1.5), 2:3))),
  "whole" = quote(fit_sbm(data.frame(c(1, Inf), 2:3))),
  "not TRUE and FALSE" = quote(fit_sbm(data.frame(TRUE, FALSE))),
  "vector of numbers or text" = quote(fit_sbm(data.frame(I(list(1, 2)), 2:3))),
  "row 2, column 1" = quote(fit_sbm(matrix(c(0, NA, 1, 0), 2))),
  "as.data.frame" = quote(fit_sbm(cbind(as.matrix(edges), 2))),
  "as.matrix" = quote(fit_sbm(as.data.frame(adjacency_of(planted(31))))),
  "as.matrix" = quote(fit_sbm(data.frame(name = paste0("r", 1:40), two_mode_counts(1) > 1))),
  "with `columns`" = quote(fit_sbm(data.frame(id = 1:3, user_id = 4:6, friend_id = 5:7))),
  "2\\.5" = quote(fit_sbm(cbind(1:3, 2.5))),
  "edges and 3 weights" = quote(fit_sbm(edges, weights = 1:3)),
  "none to choose" = quote(fit_sbm(as.matrix(edges), weights = TRUE)),
  "terms such as" = quote(fit_sbm(edges, covariates = ~dorm)),
  "must be square" = quote(fit_sbm(matrix(1, 3, 4), bipartite = FALSE)),
  "must hold numbers" = quote(fit_sbm(matrix("a", 3, 3))),
  "the id a" = quote(fit_sbm(matrix(1, 2, 2, dimnames = list(c("a", "a"), NULL)))),
  "different names" = quote(fit_sbm(matrix(1, 2, 2, dimnames = list(1:2, 2:3)))),
  "nowhere.csv" = quote(fit_sbm("nowhere.csv")),
  "`weights` names no column" = quote(fit_sbm(edges, weights = "calls")),
  "weights must be numbers" = quote(fit_sbm(cbind(edges, w = "x"), weights = "w")),
  "efort" = quote(fit_sbm(edges, efort = 2)),
  "needs its name" = quote(fit_sbm(edges, 2, 3)),
  "`k` must be" = quote(fit_sbm(edges, k = 2.5)),
  "91" = quote(fit_sbm(edges, k = 91)),
  "bernoulli" = quote(fit_sbm(edges, model = "poisson")),
  "32" = quote(fit_sbm(edges, memory = "1M")),
  "`seed` needs" = quote(fit_sbm(edges, seed = NA)),
  "TRUE or FALSE" = quote(fit_sbm(edges, directed = "yes")),
  "attributes" = quote(fit_sbm(edges, covariates = "same:dorm")),
  "dorm" = quote(fit_sbm(edges, attributes = data.frame(1:90, 1), covariates = "same:dorm")),
  "pairs of ids" = quote(predict(fit)),
  "^attributes: node 1 is repeated; give each node one row, or check" =
    quote(fit_sbm(edges, attributes = data.frame(id = c(1, 2, 1), x = 1:3))),
  "`init` must be a fit" = quote(fit_sbm(edges, init = rep(1:2, 45))),
  "`init` must be a fit" = quote(fit_sbm(edges, init = list(membership = 1:90))),
  "some are NA" = quote(fit_sbm(edges, init = data.frame(1:90, c(NA, 1)))),
  "^init: node 999 is not" = quote(fit_sbm(edges, init = data.frame(c(1:90, 999), 1))),
  "allow_unknown *= *TRUE to get NA " = quote(predict(fit, cbind(1, 999))),
  "no weights" = quote(predict(fit, edges, type = "weight")),
  "`level` must be" = quote(plot(fit, level = 9)),
  "`nsim` must be" = quote(simulate(fit, 0)),
  "needs a fit" = quote(blocks_at(edges)),
  "no table .lynx.; .*links" = quote(fit_table(fit, "lynx")),
  "no whole fit" = quote(predict(replace(fit, "pack", list(fit$pack[1:100])), edges))
)
for (i in seq_along(refusals)) {
  message <- tryCatch(eval(refusals[[i]]), sbm_error = conditionMessage)
  expect_true(is.character(message) && grepl(names(refusals)[i], message) && !grepl("--", message),
              info = paste(deparse1(refusals[[i]]), "gave", message[1]))
}

expect_error(fit_sbm(data.frame(0.5, 1)), class = "sbm_input_error")
expect_error(fit_sbm(edges, effort = 0), class = "sbm_usage_error")
expect_error(fit_sbm("nowhere.csv"), class = "sbm_system_error")
expect_equal(fit_sbm(rbind(edges, c(1L, NA)), skip_missing = TRUE)$edges, nrow(edges))
expect_message(forecast <- fit_sbm(edges, dry_run = TRUE), "of memory")
expect_null(forecast)
