# An adjacency matrix, dense or of the package Matrix, as graph.R describes.

# The rows, columns and values of the entries that are not 0.
matrix_entries <- function(adjacency) {
  if (is.matrix(adjacency)) {
    if (!is.numeric(adjacency) && !is.logical(adjacency)) {
      fail("an adjacency matrix must hold numbers, or TRUE and FALSE", kind = "input")
    }
    places <- which(adjacency != 0 | is.na(adjacency))
    entries <- arrayInd(places, dim(adjacency))
    return(list(i = entries[, 1], j = entries[, 2], x = as.double(adjacency[places])))
  }
  loadNamespace("Matrix")
  sparse <- methods::as(methods::as(adjacency, "CsparseMatrix"), "generalMatrix")
  list(i = sparse@i + 1L, j = rep.int(seq_len(ncol(sparse)), diff(sparse@p)),
       x = if (methods::.hasSlot(sparse, "x")) as.double(sparse@x) else rep(1, length(sparse@i)))
}

# Names of rows and columns that have nothing in common belong to two kinds of node.
has_two_modes <- function(adjacency) {
  rows <- rownames(adjacency)
  columns <- colnames(adjacency)
  nrow(adjacency) != ncol(adjacency) ||
    (length(rows) && length(columns) && !any(c(rows, make.names(rows)) %in% columns) &&
       !identical(columns, paste0("V", seq_along(columns))))
}

# The ids of the rows and of the columns. read.csv spoils the columns' names by make.names.
one_mode_ids <- function(adjacency) {
  if (nrow(adjacency) != ncol(adjacency)) {
    fail("a one-mode adjacency matrix must be square, and this is ", nrow(adjacency), " by ",
         ncol(adjacency), kind = "input")
  }
  rows <- rownames(adjacency) %||% colnames(adjacency) %||% seq_len(nrow(adjacency))
  columns <- colnames(adjacency) %||% rows
  if (setequal(rows, columns)) {
    return(list(rows, columns))
  }
  if (any(rows %in% columns) && !identical(make.names(rows, unique = TRUE), columns)) {
    fail("the rows and columns have different names: make them the same, or add ",
         "bipartite = TRUE if they are two kinds of node", kind = "input")
  }
  list(rows, rows)
}

refuse_weighted_list <- function(adjacency) {
  plain <- is.matrix(adjacency) && !is.table(adjacency)
  if (plain && ncol(adjacency) == 3 && nrow(adjacency) > 3 && exceeds_binary(adjacency)) {
    fail("a matrix of three columns may list weighted edges or have two modes: pass it through ",
         "as.data.frame() for the first, or Matrix::Matrix() for the second", kind = "input")
  }
}

matrix_graph <- function(adjacency, asked) {
  refuse_weighted_list(adjacency)
  refuse_table_options(asked)
  entries <- matrix_entries(adjacency)
  bipartite <- asked$bipartite %||% has_two_modes(adjacency)
  if (bipartite) {
    ids <- lapply(1:2, function(i) dimnames(adjacency)[[i]] %||% seq_len(dim(adjacency)[i]))
    nodes <- list(node = c(ids[[1]], ids[[2]]), side = rep(side_names, dim(adjacency)))
  } else {
    ids <- one_mode_ids(adjacency)
    nodes <- list(node = ids[[1]])
  }
  if (anyNA(entries$x)) {
    entries <- without_missing(entries, bipartite, asked$skip_missing)
  }
  list(
    edges = list(ids_at(entries$i, ids[[1]]), ids_at(entries$j, ids[[2]]), entries$x),
    nodes = distinct_nodes(nodes),
    options = list(directed = asked$directed %||% if (!bipartite) "unless-symmetric",
                   bipartite = bipartite, weights = weights_option(asked$weights))
  )
}

# An NA on the diagonal is a usual way to say that there are no loops.
without_missing <- function(entries, bipartite, allowed) {
  missing <- is.na(entries$x)
  first <- which(missing & (bipartite | entries$i != entries$j))[1]
  if (!is.na(first) && !isTRUE(allowed)) {
    fail("the matrix has NA in row ", entries$i[first], ", column ", entries$j[first],
         "; add skip_missing = TRUE to take that as no edge", kind = "input")
  }
  lapply(entries, `[`, !missing)
}
