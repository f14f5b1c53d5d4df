# A table of edges, which is a data frame or a matrix of two columns, as graph.R describes.

# A plain matrix of two columns has a pair of ids in each row, unless it is square or only 0 and 1.
lists_edges <- function(graph) {
  is.matrix(graph) && !is.table(graph) && ncol(graph) == 2 &&
    (is.character(graph) || nrow(graph) != 2 && exceeds_binary(graph))
}

exceeds_binary <- function(values) {
  is.numeric(values) && (max(1, values, na.rm = TRUE) > 1 || min(0, values, na.rm = TRUE) < 0)
}

# As read.csv leaves an adjacency matrix, perhaps with the rows' names first.
refuse_adjacency <- function(table) {
  numbers <- vapply(table[-1], function(column) is.numeric(column) || is.logical(column), NA)
  if (length(table) < 4 || !all(numbers) || any(c("from", "source") %in% tolower(names(table)))) {
    return()
  }
  head <- unlist(lapply(table[-1], utils::head, 100), use.names = FALSE)
  square <- (length(table) - length(table[[1]])) %in% 0:1
  if (square || isTRUE(mean(head == 0, na.rm = TRUE) > 0.5)) {
    fail("this data frame seems to have a column for each node: pass an adjacency matrix through ",
         "as.matrix(), or name the two ends of an edge with `columns`", kind = "input")
  }
}

frame_edges <- function(table, asked) {
  table <- as.list(as.data.frame(table))
  if (is.null(asked$columns)) {
    refuse_adjacency(table)
  }
  ends <- end_columns(table, asked$columns)
  edges <- pairs_in(table, ends)
  others <- if (is.numeric(asked$weights)) table else table[-ends]
  edges$weight <- chosen_weights(others, asked$weights, length(edges[[1]]))
  edges
}

# The matrix stands for both of its columns, so that neither is copied.
matrix_edges <- function(pairs, asked) {
  names <- stats::setNames(1:2, colnames(pairs))
  if (!identical(unname(end_columns(names, asked$columns)), 1:2)) {
    return(frame_edges(pairs, asked))
  }
  edges <- list(pairs, pairs)
  edges$weight <- chosen_weights(list(), asked$weights, nrow(pairs))
  edges
}

frame_graph <- function(table, asked) {
  edges <- if (is.numeric(table)) matrix_edges(table, asked) else frame_edges(table, asked)
  listed <- !is.null(asked$nodes) && !is_string(asked$nodes)
  list(
    edges = edges,
    nodes = if (listed) listed_nodes(asked$nodes, isTRUE(asked$bipartite)),
    options = list(directed = asked$directed, bipartite = asked$bipartite,
                   weights = weights_option(asked$weights), nodes = if (!listed) asked$nodes)
  )
}

listed_nodes <- function(nodes, bipartite) {
  if (is.data.frame(nodes)) {
    nodes <- list(node = nodes[[id_column_number(nodes)]], side = if (bipartite) nodes[["side"]])
  } else {
    nodes <- list(node = nodes)
  }
  if (bipartite && (is.null(nodes$side) || !all(nodes$side %in% side_names))) {
    fail("in a two-mode graph, `nodes` must be a data frame with ids and a `side`, which is ",
         "\"left\" or \"right\"")
  }
  nodes$node <- id_column(nodes$node, "`nodes`")
  distinct_nodes(nodes)
}
