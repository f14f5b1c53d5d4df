# Ids are text to the library. These take them there, and back to the caller's own.

side_names <- c("left", "right")

# A column as the C code takes it: numbers, text or a factor.
plain_column <- function(column, what) {
  if (!is.atomic(column) || length(dim(column)) > 1) {
    fail(what, " must be a vector of numbers or text, not a ", class(column)[1], kind = "input")
  }
  if (is.factor(column) || is.character(column) ||
        (is.numeric(column) && !inherits(column, "integer64"))) {
    return(column)
  }
  as.character(column)
}

id_column <- function(column, what) {
  if (is.logical(column) && !all(is.na(column))) {
    fail(what, " must be ids, not TRUE and FALSE", kind = "input")
  }
  plain_column(column, what)
}

# The bytes that the library sees. as.character would write 100000 as 1e+05.
id_text <- function(ids) {
  if (is.numeric(ids)) {
    return(sprintf("%.0f", ids + 0))
  }
  ids <- as.character(ids)
  latin <- Encoding(ids) == "latin1"
  ids[latin] <- enc2utf8(ids[latin])
  Encoding(ids) <- "unknown"
  ids
}

match_ids <- function(ids, known) {
  if (is.numeric(ids) && is.numeric(known)) {
    return(match(ids, known))
  }
  match(id_text(ids), id_text(known))
}

# A two-mode graph's ids come back as left:ID and right:ID.
side_of <- function(ids) {
  structure(2L - startsWith(ids, "left:"), levels = side_names, class = "factor")
}

without_side <- function(ids) {
  sub("^(left|right):", "", ids, useBytes = TRUE)
}

# `type` is that of the caller's ids: "integer", "double", "character", or NA for a file's.
as_id_type <- function(ids, type) {
  if (is.na(type)) {
    if (is.numeric(ids)) {
      return(ids)
    }
    type <- if (all(grepl("^(0|[1-9][0-9]{0,8})$", ids, useBytes = TRUE))) "integer" else "text"
  }
  if (type %in% c("integer", "double")) as.vector(ids, type) else id_text(ids)
}

id_type <- function(columns) {
  if (!length(columns)) {
    return(NA_character_)
  }
  if (!all(vapply(columns, is.numeric, NA))) {
    return("character")
  }
  if (all(vapply(columns, is.integer, NA))) "integer" else "double"
}

# Outside a UTF-8 locale, R tells apart strings of the same bytes by their declared encoding.
own_spelling <- function(ids, columns) {
  if (!is.character(ids) || l10n_info()$`UTF-8` || !anyNA(iconv(ids, "ASCII", "ASCII"))) {
    return(ids)
  }
  for (column in Filter(Negate(is.numeric), columns)) {
    known <- as.character(unique(column))
    place <- match_ids(ids, known)
    ids[!is.na(place)] <- known[place[!is.na(place)]]
  }
  ids
}

# Ids from one of the library's tables, as the fit's memberships have them.
own_ids <- function(ids, fit) {
  known <- fit$memberships$node
  if (fit$bipartite) {
    ids <- without_side(ids)
  }
  own_spelling(as_id_type(ids, typeof(known)), list(known))
}

# Gives a table's column `node` the caller's ids, and in a two-mode fit adds `side`.
with_own_nodes <- function(table, fit) {
  if (fit$bipartite) {
    table$side <- side_of(table$node)
  }
  table$node <- own_ids(table$node, fit)
  table
}

# The rows of `table` for each of `nodes`. Both have `node`, and `side` if there are two.
rows_for <- function(nodes, table) {
  if (is.null(nodes$side)) {
    return(match_ids(nodes$node, table$node))
  }
  rows <- integer(length(nodes$node))
  for (side in side_names) {
    among <- which(table$side == side)
    wanted <- nodes$side == side
    rows[wanted] <- among[match_ids(nodes$node[wanted], table$node[among])]
  }
  rows
}
