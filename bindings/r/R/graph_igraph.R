# An igraph graph, as graph.R describes.

igraph_graph <- function(graph, asked) {
  refuse_table_options(asked)
  described <- igraph::vertex_attr(graph)
  ids <- id_column(described[["name"]] %||% seq_len(igraph::vcount(graph)), "the vertices' names")
  ends <- igraph::as_edgelist(graph, names = FALSE)
  storage.mode(ends) <- "integer"
  right <- igraph_sides(described[["type"]], ends, asked$bipartite)
  nodes <- list(node = ids)
  if (!is.null(right)) {
    ends[right[ends[, 1]], ] <- ends[right[ends[, 1]], 2:1]
    nodes$side <- side_names[right + 1]
  }
  edges <- list(ids_at(ends[, 1], ids), ids_at(ends[, 2], ids))
  edges$weight <- chosen_weights(igraph::edge_attr(graph), asked$weights, nrow(ends))
  left_out <- c("name", names(nodes), if (!is.null(right)) "type")
  list(
    edges = edges,
    nodes = distinct_nodes(nodes),
    attributes = c(nodes, Filter(is.atomic, described[setdiff(names(described), left_out)])),
    options = list(directed = asked$directed %||% (igraph::is_directed(graph) && is.null(right)),
                   bipartite = !is.null(right), weights = weights_option(asked$weights))
  )
}

# Whether each vertex is on the right, by igraph's attribute `type`; NULL for one mode.
igraph_sides <- function(type, ends, bipartite) {
  two_valued <- (is.logical(type) || is.numeric(type)) && all(type %in% 0:1)
  two_modes <- two_valued && all(type[ends[, 1]] != type[ends[, 2]])
  if (isTRUE(bipartite) && !two_modes) {
    fail("a two-mode igraph graph needs the logical vertex attribute `type`, and edges only ",
         "between its two values", kind = "input")
  }
  if (bipartite %||% two_modes) as.logical(type)
}
