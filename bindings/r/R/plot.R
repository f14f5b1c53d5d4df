# The map of a level: a row and a column for each block, as wide as its members.

plot.sbm_fit <- function(x, level = NULL, labels = NULL, col = NULL, main = NULL, ...) {
  level <- checked_level(x, level %||% overview_level(x))
  col <- col %||% grDevices::hcl.colors(64, "YlGnBu", rev = TRUE)
  blocks <- placed_blocks(x, level)
  rows <- blocks[blocks$side != "right", ]
  columns <- blocks[blocks$side != "left", ]
  cells <- map_cells(x, level, blocks)
  labels <- row_labels(x, level, labels)[rows$block + 1]
  limits <- density_limits(cells$density, sum(cells$edges) / sum(rows$members) /
                             sum(columns$members))

  size <- 0.7
  widest <- max(graphics::strwidth(labels, "inches", cex = size))
  margins <- c(0.7, min(widest, 0.4 * graphics::par("fin")[1]) + 0.45, 0.6, 1.05)
  old <- graphics::par(mai = margins)
  on.exit(graphics::par(old))
  graphics::plot.new()
  graphics::plot.window(0:1, 1:0, xaxs = "i", yaxs = "i", asp = 1)
  shade <- 1 + (length(col) - 1) * pmax(log10(cells$density) - limits[1], 0) / diff(limits)
  graphics::rect(blocks$start[cells$to + 1], blocks$start[cells$from + 1],
                 blocks$end[cells$to + 1], blocks$end[cells$from + 1],
                 col = col[round(shade)], border = NA)
  draw_groups(rows, columns)
  draw_labels(rows, labels, columns, size)
  draw_titles(x, main %||% paste0(counted(nrow(blocks), "block"), " at level ", level), ...)
  draw_key(col, limits, size)
  invisible(cells)
}

# Each block's place from 0 to 1 along its side, in the order of the hierarchy. `group` is its
# block at the top level.
placed_blocks <- function(fit, level) {
  ancestry <- fit$hierarchy[seq(level + 1, length(fit$levels))]
  ancestry <- ancestry[match(seq_len(fit$levels[level + 1]) - 1, ancestry[[1]]), , drop = FALSE]
  labels <- blocks_at(fit, level) + 1L
  blocks <- data.frame(block = ancestry[[1]], members = tabulate(labels, nrow(ancestry)),
                       group = if (length(ancestry) > 1) ancestry[[length(ancestry)]] else 0,
                       side = "both")
  if (fit$bipartite) {
    blocks$side[labels] <- as.character(fit$memberships$side)
  }
  in_order <- do.call(order, unname(rev(ancestry)))
  share <- blocks$members / pmax(stats::ave(blocks$members, blocks$side, FUN = sum), 1)
  blocks$end <- 0
  blocks$end[in_order] <- stats::ave(share[in_order], blocks$side[in_order], FUN = cumsum)
  blocks$start <- blocks$end - share
  blocks
}

# The share of each two blocks' pairs that are edges.
map_cells <- function(fit, level, blocks) {
  links <- library_table(fit, "links", level)[c("from", "to", "edges")]
  inside <- links$from == links$to
  pairs <- as.double(blocks$members[links$from + 1]) * (blocks$members[links$to + 1] - inside)
  links$density <- links$edges / (pairs / (1 + (inside & !fit$directed)))
  if (!fit$directed) {
    mirrored <- links[!inside, ]
    mirrored[c("from", "to")] <- mirrored[c("to", "from")]
    links <- rbind(links, mirrored, make.row.names = FALSE)
  }
  links[links$edges > 0 & is.finite(links$density) & blocks$side[links$from + 1] != "right", ]
}

row_labels <- function(fit, level, labels) {
  numbers <- id_text(seq_len(fit$levels[level + 1]) - 1)
  if (is.null(labels)) {
    described <- block_table(fit, level)$description
    if (is.null(described)) {
      return(numbers)
    }
    # Each mark of a description ends with its share, as in "year 2008, 94%; dorm 169, 61%".
    marks <- gsub(", [0-9]+%(;|$)", "\\1", described)
    return(paste0(strtrim(sub("^([^;]*;[^;]*);.*", "\\1", marks), 32), "  [", numbers, "]"))
  }
  if (length(labels) != length(numbers)) {
    fail("`labels` needs one for each of the ", counted(length(numbers), "block"))
  }
  as.character(labels)
}

# Powers of ten. Cells far thinner than the whole graph share a colour, or they would flatten the
# differences among the rest.
density_limits <- function(density, overall) {
  if (!length(density)) {
    return(c(-1, 0))
  }
  top <- ceiling(log10(max(density)))
  c(min(max(floor(log10(min(density))), round(log10(overall)) - 1), top - 1), top)
}

draw_groups <- function(rows, columns) {
  across <- tapply(rows$end, rows$group, max)
  down <- tapply(columns$end, columns$group, max)
  graphics::segments(0, across, 1, across, col = "grey25", lwd = 0.8)
  graphics::segments(down, 0, down, 1, col = "grey25", lwd = 0.8)
  graphics::rect(0, 0, 1, 1, border = "grey25")
}

# The blocks whose labels have room, the largest first. `room` is what each label takes.
labelled <- function(blocks, room) {
  middles <- (blocks$start + blocks$end) / 2
  kept <- integer()
  for (i in utils::head(order(-blocks$members), min(sum(blocks$members > 0), 200))) {
    if (all(abs(middles[kept] - middles[i]) >= (room[kept] + room[i]) / 2)) {
      kept <- c(kept, i)
    }
  }
  list(which = kept, at = middles[kept])
}

draw_labels <- function(rows, labels, columns, size) {
  height <- 1.6 * abs(graphics::strheight("0", cex = size))
  left <- labelled(rows, rep(height, nrow(rows)))
  graphics::text(-height / 2, left$at, labels[left$which], adj = 1, cex = size, xpd = NA)
  below <- labelled(columns, graphics::strwidth(paste0(columns$block, "0"), cex = size))
  graphics::text(below$at, 1 + height, columns$block[below$which], cex = size, xpd = NA)
}

draw_titles <- function(fit, main, ...) {
  line <- abs(graphics::par("cxy")[2])
  caption <- if (fit$bipartite) {
    "Left blocks in rows, right ones in columns"
  } else if (fit$directed) {
    "Edges run from a row's block to a column's"
  } else {
    "Blocks, as wide as their members"
  }
  graphics::text(0.5, 1 + 1.8 * line, caption, cex = 0.85, xpd = NA)
  graphics::text(0.5, -line, main, font = 2, xpd = NA, ...)
}

draw_key <- function(col, limits, size) {
  left <- 1 + graphics::xinch(0.15)
  right <- left + graphics::xinch(0.15)
  edges <- seq(0.75, 0.25, length.out = length(col) + 1)
  graphics::rect(left, edges[-1], right, edges[-length(edges)], col = col, border = col, xpd = NA)
  powers <- seq(limits[1], limits[2])
  percents <- paste0(formatC(100 * 10^powers, format = "fg"), "%")
  percents[1] <- paste0(percents[1], "\nor less")
  graphics::text(right, seq(0.75, 0.25, length.out = length(powers)), percents, pos = 4,
                 offset = 0.3, cex = size, xpd = NA)
  graphics::text(left, 0.25 - abs(graphics::par("cxy")[2]), "Pairs that\nare linked",
                 adj = c(0, 0), cex = size, xpd = NA)
}
