# A fit in words and tables.

counted <- function(number, noun = NULL) {
  digits <- formatC(number, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
  if (is.null(noun)) digits else paste0(digits, " ", noun, ifelse(number == 1, "", "s"))
}

headline <- function(fit) {
  kind <- if (fit$bipartite) "two-mode" else if (fit$directed) "directed" else "undirected"
  model <- if (fit$model == "bernoulli") "Bernoulli" else fit$model
  levels <- if (length(fit$levels) > 1) {
    paste0(", grouped into ", paste(counted(fit$levels[-1]), collapse = ", then "))
  }
  c(paste0("A ", model, " block model of ", counted(fit$nodes, "node"), " and ",
           counted(fit$edges, paste(kind, "edge")),
           if (!is.null(fit$weight_law)) paste0(", with ", fit$weight_law, " weights")),
    paste0(counted(fit$blocks, "block"), levels),
    paste0("Description length: ", counted(fit$description_length), " nats"))
}

print_table <- function(title, table, digits, ...) {
  if (length(table)) {
    cat("\n", title, ":\n", sep = "")
    print(table, digits = digits, ...)
  }
}

print_effects <- function(effects, digits) {
  if (all(effects$status == "estimated")) {
    effects$status <- NULL
  }
  print_table("Covariates, with the 95% interval of each odds ratio", effects, digits,
              row.names = FALSE)
}

print.sbm_fit <- function(x, digits = 3, ...) {
  writeLines(headline(x))
  print_effects(x$covariates, digits)
  invisible(x)
}

# The level that a reader can take in: the finest of at most 60 blocks, or else the top one.
overview_level <- function(fit) {
  c(which(fit$levels <= 60), length(fit$levels))[1] - 1
}

# The blocks of a level, a row each.
block_table <- function(fit, level) {
  rows <- if (level == 0) {
    parsed_figures(fit, "block_table")$block_table
  } else {
    parsed_figures(fit, "upper_levels")$upper_levels[[level]]$block_table
  }
  names <- c("side", "members", "mean_degree", "mean_in_degree", "inside", "certainty", "parent",
             "description")
  names <- setdiff(intersect(names, names(rows[[1]])), if (fit$bipartite) "inside")
  columns <- lapply(names, function(name) unlist(lapply(rows, function(row) row[[name]] %||% NA)))
  list2DF(c(list(block = seq_along(rows) - 1L), stats::setNames(columns, names)))
}

summary.sbm_fit <- function(object, level = NULL, ...) {
  level <- checked_level(object, level %||% overview_level(object))
  figures <- parsed_figures(object, c("attributes", "diagnostics", "holdout", "rules",
                                      "weights_left_out"))
  ami <- lapply(figures$attributes, function(column) vapply(column$ami, `%||%`, 0, NA_real_))
  ami <- do.call(rbind, ami[lengths(ami) > 0])
  if (!is.null(ami)) {
    colnames(ami) <- paste("level", seq_len(ncol(ami)) - 1)
  }
  notable <- Filter(function(check) is.list(check) && isTRUE(check$notable), figures$diagnostics)
  notes <- c(vapply(c(figures$rules, notable), `[[`, "", "statement", USE.NAMES = FALSE),
             if (isTRUE(figures$weights_left_out)) "The graph's weights were left out of the fit.")
  structure(list(headline = headline(object), level = level, blocks = block_table(object, level),
                 covariates = object$covariates, ami = ami, holdout = figures$holdout,
                 notes = notes),
            class = "summary.sbm_fit")
}

print.summary.sbm_fit <- function(x, digits = 3, rows = 10, ...) {
  writeLines(x$headline)
  if (!is.null(x$holdout$auc)) {
    cat("On hidden pairs: AUC ", format(x$holdout$auc, digits = digits), ", log loss ",
        format(x$holdout$log_loss, digits = digits), "\n", sep = "")
  }
  print_effects(x$covariates, digits)
  print_table("Adjusted mutual information with the attributes",
              if (!is.null(x$ami)) round(x$ami, digits - 1), digits)
  shown <- utils::head(x$blocks, rows)
  if (!is.null(shown$description)) {
    shown$description <- format(sub("^([^;]*;[^;]*);.*", "\\1", shown$description))
    shown[c("certainty", "parent")] <- NULL
  }
  which <- if (nrow(shown) < nrow(x$blocks)) paste("first", nrow(shown), "of the ")
  print_table(paste0("The ", which, counted(nrow(x$blocks), "block"), " of level ", x$level), shown,
              digits, row.names = FALSE)
  if (length(x$notes)) {
    writeLines(c("", strwrap(x$notes, exdent = 2)))
  }
  invisible(x)
}
