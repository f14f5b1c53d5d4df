# A fit is a plain list. Its `pack` has the bytes of the fit's files, so saveRDS keeps all of it.

headline_keys <- c("nodes", "edges", "directed", "bipartite", "model", "weight_law", "blocks",
                   "levels", "description_length", "lower_bound", "converged", "covariates")

new_fit <- function(pack, graph = list(), runtime = list()) {
  fit <- structure(list(pack = pack, runtime = runtime), class = "sbm_fit")
  figures <- parsed_figures(fit, headline_keys)
  figures$levels <- unlist(figures$levels) %||% figures$blocks
  figures$bipartite <- isTRUE(figures$bipartite)
  figures["covariates"] <- list(effects_table(figures$covariates))
  memberships <- own_memberships(library_table(fit, "memberships"), graph, figures$bipartite)
  hierarchy <- if (length(figures$levels) > 1) {
    library_table(fit, "hierarchy")
  } else {
    list2DF(list(block = seq_len(figures$blocks) - 1L))
  }
  structure(c(list(memberships = memberships, hierarchy = hierarchy), figures, unclass(fit)),
            class = "sbm_fit")
}

# The listed nodes come first and in their order, and any others follow by side and id.
own_memberships <- function(table, graph, bipartite) {
  table <- as.list(table)
  if (bipartite) {
    table$side <- side_of(table$node)
    if (is.null(graph$edges) || isTRUE(graph$options$bipartite)) {
      table$node <- without_side(table$node)
    }
  }
  columns <- c(graph$edges[1:2], graph$nodes["node"])
  table$node <- own_spelling(as_id_type(table$node, id_type(columns)), columns)
  if (bipartite && is.numeric(table$node)) {
    table <- lapply(table, `[`, order(table$side, table$node))
  }
  if (!is.null(graph$nodes)) {
    listed <- stats::na.omit(rows_for(graph$nodes, table))
    others <- rep(TRUE, length(table$node))
    others[listed] <- FALSE
    table <- lapply(table, `[`, c(listed, which(others)))
  }
  list2DF(table)
}

effects_table <- function(terms) {
  if (!length(terms)) {
    return(NULL)
  }
  column <- function(get) unlist(lapply(terms, function(term) get(term) %||% NA_real_))
  field <- function(name) column(function(term) term[[name]])
  data.frame(term = field("term"), effect = field("effect"),
             standard_error = field("standard_error"), odds_ratio = field("odds_ratio"),
             lower = column(function(term) term$interval[[1]]),
             upper = column(function(term) term$interval[[2]]), status = field("status"))
}

call_on_fit <- function(job, fit, options = list(), ...) {
  if (!inherits(fit, "sbm_fit") || !is.raw(fit$pack)) {
    fail("this needs a fit from fit_sbm() or load_fit()")
  }
  call_library(job, c(fit$runtime, options), pack = fit$pack, ...)
}

# A key that the fit lacks gives NULL.
parsed_figures <- function(fit, keys, simplify = FALSE) {
  texts <- call_on_fit("figures", fit, keys = keys)
  texts[is.na(texts)] <- "null"
  json <- paste0("{", paste0("\"", seq_along(keys), "\":", texts, collapse = ","), "}")
  stats::setNames(jsonlite::parse_json(json, simplifyVector = simplify), keys)
}

fit_figures <- function(fit, keys) {
  if (!is.character(keys) || !length(keys) || anyNA(keys)) {
    fail("`keys` must name some figures, as in c(\"icl\", \"block_table\")")
  }
  parsed_figures(fit, keys, simplify = TRUE)
}

library_table <- function(fit, name, level = 0) {
  table <- call_on_fit("table", fit, name = name, level = level)
  if (!is.null(table[["edges"]])) {
    table$edges <- as.double(table$edges)  # their sum may pass R's integers
  }
  list2DF(table)
}

fit_table <- function(fit, name, level = 0) {
  if (!is_string(name)) {
    fail("`name` must be that of one table, such as \"links\"")
  }
  table <- library_table(fit, name, checked_level(fit, level))
  if (is.null(table[["node"]])) table else with_own_nodes(table, fit)
}

checked_level <- function(fit, level) {
  if (!inherits(fit, "sbm_fit")) {
    fail("this needs a fit from fit_sbm() or load_fit()")
  }
  top <- length(fit$levels) - 1
  if (!is_whole(level) || length(level) != 1 || level < 0 || level > top) {
    fail("`level` must be from 0, the finest, to ", top)
  }
  level
}

as.data.frame.sbm_fit <- function(x, ...) {
  levels <- lapply(x$hierarchy[-1], `[`, x$memberships$block + 1L)
  list2DF(c(x$memberships, levels))
}

blocks_at <- function(fit, level = 0) {
  column <- checked_level(fit, level) + 1
  fit$hierarchy[[column]][fit$memberships$block + 1L]
}

save_fit <- function(fit, path, force = FALSE) {
  call_on_fit("save", fit, list(force = force), path = checked_path(path))
  invisible(path)
}

load_fit <- function(path, ...) {
  new_fit(call_library("load", list(...), path = checked_path(path)), runtime = list(...))
}
