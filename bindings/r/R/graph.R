# Each kind of graph becomes one list:
#   paths       files or a store, or else
#   edges       the columns of sources, targets and any weights
#   nodes       `node`, and `side` if there are two: the nodes in the caller's order
#   attributes  a table of them that came with the graph
#   options     what the kind of graph implies

as_graph <- function(graph, asked) {
  if (inherits(graph, "igraph")) {
    return(igraph_graph(graph, asked))
  }
  if (is.data.frame(graph) || lists_edges(graph)) {
    return(frame_graph(graph, asked))
  }
  if (is.matrix(graph) || inherits(graph, "Matrix")) {
    return(matrix_graph(graph, asked))
  }
  file_graph(graph, asked)
}

file_graph <- function(paths, asked) {
  if (!is.character(paths) || !length(paths) || anyNA(paths)) {
    fail("`graph` must be a data frame of edges, an adjacency matrix, an igraph graph, or the ",
         "path of a file or a store")
  }
  if (!is.null(asked$nodes) && !is_string(asked$nodes)) {
    fail("when `graph` is a file, `nodes` must be the path of one too")
  }
  if (is.logical(asked$weights)) {
    asked$weights <- if (isTRUE(asked$weights)) "weight"
  }
  list(paths = path.expand(paths), options = asked)
}

# The number of the column that `which` names or counts.
column_number <- function(table, which, argument) {
  number <- if (is.character(which)) match(which, names(table)) else match(which, seq_along(table))
  if (length(number) != 1 || is.na(number)) {
    fail("`", argument, "` names no column; there are ",
         if (length(table)) toString(names(table), width = 200) else "none to choose from")
  }
  number
}

# The columns of the sources and the targets.
end_columns <- function(table, columns = NULL) {
  if (length(table) < 2) {
    fail("a table of pairs needs two columns of ids, and this has ", length(table), kind = "input")
  }
  if (!is.null(columns)) {
    if (length(columns) != 2) {
      fail("`columns` needs two names or numbers, as in c(\"from\", \"to\")")
    }
    return(vapply(columns, column_number, 0L, table = table, argument = "columns"))
  }
  ends <- call_library("ends", names = paste0(names(table), character(length(table))))
  ends %||% fail("the first column may number the rows: name the two ends with `columns`, among ",
                 toString(names(table), width = 200), kind = "input")
}

pairs_in <- function(table, ends) {
  list(id_column(table[[ends[1]]], "the sources"), id_column(table[[ends[2]]], "the targets"))
}

# The weights that `weights` asks for. Those called "weight" always count, since a 0 is no edge.
chosen_weights <- function(table, weights, edges) {
  own <- match("weight", tolower(names(table)))
  if (!wants_values(weights)) {
    return(if (!is.na(own) && is.numeric(table[[own]])) checked_weights(table[[own]]))
  }
  if (is.numeric(weights) && length(weights) != 1) {
    return(listed_weights(weights, edges))
  }
  if (isTRUE(weights)) {
    weights <- if (!is.na(own)) own else if (length(table) == 1) 1 else "weight"
  }
  checked_weights(table[[column_number(table, weights, "weights")]])
}

listed_weights <- function(weights, edges) {
  if (length(weights) != edges) {
    fail("there are ", counted(edges, "edge"), " and ", counted(length(weights), "weight"),
         kind = "input")
  }
  checked_weights(weights)
}

wants_values <- function(weights) {
  !is.null(weights) && !isFALSE(weights) && !identical(weights, "count")
}

checked_weights <- function(values) {
  if (!is.numeric(values) || length(dim(values)) > 1) {
    fail("the weights must be numbers, not of class ", class(values)[1], kind = "input")
  }
  if (is.object(values)) as.double(values) else values
}

weights_option <- function(weights) {
  if (wants_values(weights)) "weight" else if (!isFALSE(weights)) weights
}

distinct_nodes <- function(nodes) {
  for (ids in if (is.null(nodes$side)) list(nodes$node) else split(nodes$node, nodes$side)) {
    if (anyDuplicated(ids)) {
      fail("two nodes have the id ", printable(id_text(ids[anyDuplicated(ids)])), kind = "input")
    }
  }
  nodes
}

# The ids at some positions. A factor spares a long vector of strings.
ids_at <- function(positions, ids) {
  if (is.character(ids)) structure(positions, levels = ids, class = "factor") else ids[positions]
}

refuse_table_options <- function(asked) {
  for (name in c("nodes", "columns")) {
    if (!is.null(asked[[name]])) {
      fail("`", name, "` is for a table of edges, and `graph` is not one")
    }
  }
}
