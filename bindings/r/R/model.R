# The methods of the package stats.

predict.sbm_fit <- function(object, newdata, type = c("probability", "weight"), columns = NULL,
                            ...) {
  type <- match.arg(type)
  if (missing(newdata) || !(is.data.frame(newdata) || is.matrix(newdata) && ncol(newdata) == 2)) {
    fail("`newdata` must be pairs of ids: a data frame, or a matrix of two columns")
  }
  if (type == "weight" && is.null(object$weight_law)) {
    fail("this fit has no weights to predict; fit with `weights`")
  }
  table <- as.list(as.data.frame(newdata))
  pairs <- pairs_in(table, end_columns(table, columns))
  values <- call_on_fit("predict", object, list(...), pairs = pairs, weights = type == "weight")
  replace(values[[type]], is.nan(values[[type]]), NA)
}

simulate.sbm_fit <- function(object, nsim = 1, seed = NULL, keep_ids = TRUE, ...) {
  check_switch(keep_ids, "keep_ids")
  if (!is_whole(nsim) || length(nsim) != 1 || nsim < 1) {
    fail("`nsim` must be a whole number from 1")
  }
  seed <- seed %||% sample.int(.Machine$integer.max, 1)
  if (!is_whole(seed) || length(seed) != 1) {
    fail("`seed` must be a whole number, or NULL")
  }
  graphs <- lapply(seed + seq_len(nsim) - 1, function(own_seed) {
    drawn <- call_on_fit("simulate", object, list(seed = own_seed, keep_ids = keep_ids, ...))
    drawn_graph(lapply(drawn, list2DF), object, isTRUE(keep_ids))
  })
  structure(graphs, names = paste0("sim_", seq_len(nsim)), seed = seed)
}

drawn_graph <- function(drawn, fit, kept_ids) {
  if (!kept_ids) {
    fit$memberships <- list(node = integer())
  }
  drawn$edges[1:2] <- lapply(drawn$edges[1:2], own_ids, fit = fit)
  structure(drawn$edges, truth = with_own_nodes(drawn$truth, fit))
}

coef.sbm_fit <- function(object, type = NULL, ...) {
  type <- match.arg(type %||% if (is.null(object$covariates)) "connectivity" else "covariates",
                    c("connectivity", "proportions", "covariates"))
  if (type == "covariates") {
    return(stats::setNames(as.double(object$covariates$effect), object$covariates$term))
  }
  numbers <- id_text(object$hierarchy$block)
  values <- parsed_figures(object, type)[[1]]
  if (type == "proportions") {
    return(stats::setNames(as.double(unlist(values)), numbers))
  }
  if (is.null(values)) {
    return(sparse_rates(object, list(from = numbers, to = numbers)))
  }
  cells <- unlist(values, recursive = FALSE)
  cells[lengths(cells) == 0] <- NA
  matrix(as.double(unlist(cells)), object$blocks, byrow = TRUE,
         dimnames = list(from = numbers, to = numbers))
}

# A fit of very many blocks keeps no matrix.
sparse_rates <- function(fit, names) {
  if (!requireNamespace("Matrix", quietly = TRUE)) {
    fail("so many rates need the package Matrix; or use fit_table(fit, \"links\")")
  }
  links <- library_table(fit, "links")
  Matrix::sparseMatrix(links$from, links$to, x = links$rate, index1 = FALSE,
                       dims = lengths(names, use.names = FALSE), dimnames = names,
                       symmetric = !fit$directed)
}

logLik.sbm_fit <- function(object, ...) {
  blocks <- as.double(object$blocks)
  nodes <- as.double(object$nodes)
  ways <- if (object$directed) 2 else 1
  if (object$bipartite) {
    sides <- parsed_figures(object, "sides")$sides
    rates <- as.double(sides$left$blocks) * sides$right$blocks
    pairs <- as.double(sides$left$nodes) * sides$right$nodes
  } else {
    rates <- ways * choose(blocks, 2) + blocks
    pairs <- ways * choose(nodes, 2)
  }
  shares <- blocks - 1 - object$bipartite
  degrees <- if (object$model == "degree-corrected") ways * (nodes - blocks) else 0
  for_weights <- switch(object$weight_law %||% "none", none = 0, geometric = 1, 2)
  effects <- sum(object$covariates$status %in% c("estimated", "separating"))
  structure(object$lower_bound, df = shares + rates * (1 + for_weights) + degrees + effects,
            nobs = pairs, class = "logLik")
}
