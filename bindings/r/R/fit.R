# Fitting a graph.

fit_sbm <- function(graph, k = NULL, ..., directed = NULL, bipartite = NULL, weights = NULL,
                    nodes = NULL, columns = NULL, attributes = NULL, covariates = NULL,
                    init = NULL, memory = NULL, seed = 1, verbose = FALSE) {
  check_switch(directed, "directed")
  check_switch(bipartite, "bipartite")
  check_switch(verbose, "verbose")
  if (!is.null(covariates) && !is.character(covariates)) {
    fail("`covariates` must be terms such as c(\"same:dorm\", \"distance:age\")")
  }
  options <- list(...)
  graph <- as_graph(graph, list(directed = directed, bipartite = bipartite, weights = weights,
                                nodes = nodes, columns = columns,
                                skip_missing = options[["skip_missing"]]))
  graph$options$skip_missing <- NULL
  options <- c(options, graph$options,
               list(k = block_range(k), covariates = covariates, memory = memory, seed = seed))
  sided <- isTRUE(graph$options$bipartite)

  attributes <- chosen_attributes(attributes, graph, !is.null(covariates))
  if (is.list(attributes)) {
    attributes <- node_table(attributes, options[["id_column"]], "attributes")
    options$id_column <- NULL
  }
  if (inherits(init, "sbm_fit")) {
    earlier <- tempfile("sbm-init-")
    on.exit(unlink(earlier, recursive = TRUE))
    init <- save_fit(init, earlier)
  } else if (is.data.frame(init)) {
    init <- start_table(init, sided)
  } else if (!is.null(init) && !is_string(init)) {
    fail("`init` must be a fit, a data frame with the columns `node` and `block`, or a path")
  }
  tables <- list(attributes = attributes, init = init)
  in_memory <- vapply(tables, is.list, NA)

  pack <- call_library(
    "fit", c(options, tables[!in_memory]),
    paths = graph$paths, edges = list(graph$edges), nodes = by_side(graph$nodes, sided),
    attributes = by_side(attributes, sided), start = by_side(init, sided),
    verbose = isTRUE(verbose) || isTRUE(options[["dry_run"]])
  )
  if (is.null(pack)) {
    return(invisible())
  }
  new_fit(pack, graph, options[intersect(names(options), runtime_options)])
}

# These also serve the later calls on a fit.
runtime_options <- c("memory", "threads")

block_range <- function(k) {
  if (is.null(k) || is_string(k)) {
    return(k)
  }
  if (!is_whole(k) || (length(k) > 2 && any(diff(k) != 1))) {
    fail("`k` must be a number of blocks, or a range such as 2:10")
  }
  paste(id_text(unique(range(k))), collapse = ":")
}

chosen_attributes <- function(attributes, graph, needed) {
  if (is.null(attributes)) {
    return(if (needed) graph$attributes)
  }
  if (isTRUE(attributes) && !is.null(graph$attributes)) {
    return(graph$attributes)
  }
  if (!is.data.frame(attributes) && !is_string(attributes)) {
    fail("`attributes` must be a data frame with a column of ids, or the path of a table")
  }
  attributes
}

id_column_number <- function(table, id_column = NULL) {
  named <- stats::na.omit(match(c("node", "id"), tolower(names(table))))
  column_number(table, id_column %||% c(named, 1)[1], "id_column")
}

# A table of nodes with its ids first.
node_table <- function(table, id_column, argument) {
  table <- as.list(table)
  if (length(table) < 2 || !length(table[[1]])) {
    fail("`", argument, "` needs a column of ids, another column, and some rows", kind = "input")
  }
  id <- id_column_number(table, id_column)
  table <- c(table[id], table[-id])
  Map(plain_column, table, paste0("column `", names(table), "` of `", argument, "`"))
}

start_table <- function(table, sided) {
  table <- node_table(table, NULL, "init")
  block <- match("block", names(table), nomatch = 2)
  if (anyNA(table[[block]])) {
    fail("`init` needs a block for every node, and some are NA", kind = "input")
  }
  table[c(1, block, if (sided) setdiff(which(names(table) == "side"), block))]
}

# The library takes one side of a table at a time.
by_side <- function(table, sided) {
  if (!is.list(table)) {
    return(NULL)
  }
  sides <- table[["side"]]
  if (!sided || is.null(sides) || !all(sides %in% side_names)) {
    return(list(table[!vapply(table, is.null, NA)]))
  }
  table$side <- NULL
  lapply(side_names, function(side) structure(lapply(table, `[`, sides == side), side = side))
}
