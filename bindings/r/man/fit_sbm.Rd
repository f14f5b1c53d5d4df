\name{fit_sbm}
\alias{fit_sbm}
\title{Find the Blocks of a Graph}
\description{
Fits a stochastic block model. With no options, it chooses the model, the number of blocks and the
levels above them from the data. An interrupt stops it, and leaves nothing behind.
}
\usage{
fit_sbm(graph, k = NULL, ..., directed = NULL, bipartite = NULL,
        weights = NULL, nodes = NULL, columns = NULL, attributes = NULL,
        covariates = NULL, init = NULL, memory = NULL, seed = 1,
        verbose = FALSE)
}
\arguments{
\item{graph}{a data frame of edges, an adjacency matrix, an igraph graph, or the path of a file or a
  store. See \sQuote{Graphs}.}
\item{k}{the number of blocks, or a range such as \code{2:10}. The fit then has one level.}
\item{\dots}{any other option of \command{sbm-fit} or \command{sbm-ingest}, with \code{_} for
  \code{-}. See \sQuote{Other options}.}
\item{directed}{\code{TRUE} or \code{FALSE}. By default a data frame is undirected, a matrix is
  directed unless it is symmetric, and an igraph graph or a file is as it declares.}
\item{bipartite}{\code{TRUE} if the sources and the targets are two kinds of node, whose ids may
  coincide.}
\item{weights}{\code{TRUE} to model a matrix's values, or the column or edge attribute called
  \code{weight}; or another column's name or number; or a number for each edge; or \code{"count"} for
  the number of rows that name the edge. By default weights are left out. A 0 is no edge.}
\item{nodes}{for a data frame of edges: ids, or a data frame of them, to add nodes without edges and
  to order the result. A two-mode graph needs a data frame with the column \code{side}.}
\item{columns}{the names or numbers of the sources' and the targets' columns.}
\item{attributes}{a data frame of the nodes, or the path of a table, or \code{TRUE} for the vertex
  attributes of an igraph graph. It describes the blocks, and alone never changes them. The ids are
  in the column \code{id_column}, or else \code{node} or \code{id}, or else the first. In a two-mode
  graph, the column \code{side} says \code{"left"} or \code{"right"}.}
\item{covariates}{terms over the attributes that multiply the odds of an edge, such as
  \code{c("same:dorm", "distance:x+y")}. The fit then has one level.}
\item{init}{an earlier fit to go on from, or a data frame of \code{node} and \code{block}, or the
  path of either.}
\item{memory}{the cap on what the fit holds, in bytes or as \code{"512M"}, from 32M. What R holds is
  not counted. The default is 1G, or half of the machine's if that is less.}
\item{seed}{for the random draws. R's own generator is neither used nor changed.}
\item{verbose}{\code{TRUE} for the forecast and progress, as messages. What may surprise, such
    as attributes that lack some nodes, gets a message in any case.}
}
\section{Graphs}{
Loops are dropped, and repeated edges merged. Ids are whole numbers or text.
\describe{
\item{A data frame}{has an edge in each row, in columns with names such as \code{from} and
  \code{to} or \code{source} and \code{target}, or else in the first two. So has a plain matrix of two
  columns, unless it is 2 by 2 or all 0 and 1. The result is sorted by side and id.}
\item{A matrix,}{dense or of the package \pkg{Matrix}, has an edge from row to column wherever it is
  not 0. The ids are its names, or count from 1. It has two modes, the rows being the left one, if it
  is not square, or its rows and columns have no name in common.}
\item{An igraph graph}{has the ids of its attribute \code{name}, or else counts from 1. It has two
  modes if every edge joins the two values of its logical attribute \code{type}.}
\item{A file,}{or several, is read as \command{sbm-ingest} reads it, and a store is what that program
  writes. Neither passes through R's memory.}
}
}
\section{Other options}{
\tabular{ll}{
\code{flat = TRUE} \tab One level of blocks \cr
\code{model} \tab \code{"auto"}, \code{"bernoulli"} or \code{"degree-corrected"} \cr
\code{weight_law} \tab \code{"auto"}, \code{"geometric"}, \code{"log-normal"} or \code{"normal"} \cr
\code{hard = TRUE} \tab The best single partition \cr
\code{effort}, \code{runs} \tab Search longer, or keep the best of several searches \cr
\code{holdout} \tab Hide this share of the pairs, and score the fit on them \cr
\code{posterior = TRUE} \tab Keep every membership, for \code{\link{fit_table}} \cr
\code{skip_missing = TRUE} \tab Skip the edges that lack an id \cr
\code{threads}, \code{temp} \tab The most threads, and the folder for what passes the cap \cr
\code{dry_run = TRUE} \tab Only forecast the memory and the disk, and return \code{NULL} \cr
\code{store} \tab Also keep the graph as a store at this path, for later fits \cr
\code{output}, \code{resume} \tab Also write this directory, with checkpoints; go on from one
}
}
\value{
A list of class \code{sbm_fit}, which \code{\link{saveRDS}} keeps whole. Blocks count from 0, the
largest first, and level 0 is the finest.
\item{memberships}{a data frame of \code{node}, its likeliest \code{block} at level 0, and the
  \code{probability} of that; with \code{side} if there are two, and \code{stability} after
  \code{runs}. The nodes have the caller's ids, and the order of a matrix's rows, a graph's vertices
  or \code{nodes}.}
\item{hierarchy}{a data frame of each \code{block} and those that it lies in: \code{level1},
  \code{level2} and so on.}
\item{blocks, levels}{the number of blocks at level 0, and at every level.}
\item{covariates}{a data frame of each term's \code{effect} in log odds, its standard error, and its
  odds ratio with a 95\% interval; or \code{NULL}.}
\item{description_length}{in nats; less is better.}
\item{nodes, edges, directed, bipartite, model, weight_law, lower_bound, converged}{what was fitted.
  \code{\link{fit_figures}} has every other figure.}
}
\seealso{
\code{\link{summary.sbm_fit}}, \code{\link{plot.sbm_fit}}, \code{\link{predict.sbm_fit}},
\code{\link{simulate.sbm_fit}}, \code{\link{coef.sbm_fit}}, \code{\link{blocks_at}},
\code{\link{save_fit}}.
}
\examples{
# Three groups of 40, which link mostly to themselves.
set.seed(1)
group <- rep(1:3, each = 40)
pairs <- subset(expand.grid(from = 1:120, to = 1:120), from < to)
chance <- ifelse(group[pairs$from] == group[pairs$to], 0.4, 0.03)
edges <- pairs[runif(nrow(pairs)) < chance, ]

fit <- fit_sbm(edges)
fit
table(group, block = fit$memberships$block)

# With the groups as a covariate, no blocks are left to find.
fit_sbm(edges, attributes = data.frame(id = 1:120, group),
        covariates = "same:group")

# A rectangular matrix has two modes. Its counts can be weights.
visits <- matrix(rpois(60 * 20, kronecker(diag(3, 2) + 0.1, matrix(1, 30, 10))), 60)
fit_sbm(visits, weights = TRUE)

if (requireNamespace("igraph", quietly = TRUE)) {
  fit_sbm(igraph::make_graph("Zachary"), k = 2, model = "degree-corrected")
}
}
\keyword{cluster}
\keyword{graphs}
