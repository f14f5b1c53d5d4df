# The one way into libsbm, and the conditions that come back.

# By sbm_status.
error_kinds <- c("usage", "input", "damaged", "system", "memory", "interrupted")

fail <- function(..., kind = "usage") {
  stop(errorCondition(paste0(...), class = c(paste0("sbm_", kind, "_error"), "sbm_error")))
}

call_library <- function(job, options = list(), ...) {
  value <- .Call(c_call_library, job, list(options = option_texts(options), notify = say, ...))
  if (inherits(value, "sbm_failure")) {
    fail(printable(value$message), kind = error_kinds[value$status])
  }
  value
}

say <- function(line) {
  message(printable(line))
}

# The library quotes ids, which may hold any bytes.
printable <- function(text) {
  gsub("[\001-\011\013-\037\177]", "?", iconv(text, "UTF-8", "UTF-8", sub = "byte"))
}

# Options go by name and as text, so the library alone knows which there are.
option_texts <- function(options) {
  if (length(options) && (is.null(names(options)) || !all(nzchar(names(options))))) {
    fail("every option needs its name, as in effort = 2")
  }
  options <- options[!vapply(options, is.null, NA)]
  vapply(names(options), function(name) option_text(name, options[[name]]), "")
}

path_options <- c("output", "store", "temp", "nodes", "attributes", "init")

option_text <- function(name, value) {
  if (!is.atomic(value) || !length(value) || anyNA(value)) {
    fail("`", name, "` needs a number, a string, TRUE or FALSE")
  }
  if (name %in% path_options && is.character(value)) {
    value <- path.expand(value)
  }
  paste(if (is.numeric(value)) sprintf("%.17g", value) else value, collapse = ",")
}

is_string <- function(value) {
  is.character(value) && length(value) == 1 && !is.na(value)
}

is_whole <- function(value) {
  is.numeric(value) && length(value) > 0 && all(is.finite(value) & value == round(value))
}

check_switch <- function(value, name) {
  if (!is.null(value) && !isTRUE(value) && !isFALSE(value)) {
    fail("`", name, "` must be TRUE or FALSE")
  }
}

checked_path <- function(path) {
  if (!is_string(path)) {
    fail("`path` must be one string")
  }
  path.expand(path)
}

`%||%` <- function(value, otherwise) {
  if (is.null(value)) otherwise else value
}
