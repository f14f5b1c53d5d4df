\name{simulate.sbm_fit}
\alias{simulate.sbm_fit}
\title{Draw Graphs from a Fit}
\description{Draws graphs whose edges have the fit's probabilities, and weights if it has any.}
\usage{
\method{simulate}{sbm_fit}(object, nsim = 1, seed = NULL, keep_ids = TRUE, ...)
}
\arguments{
\item{object}{a fit.}
\item{nsim}{the number of graphs.}
\item{seed}{that of the first graph; the next has one more. By default it is drawn from R's generator,
  so \code{\link{set.seed}} repeats it.}
\item{keep_ids}{if \code{TRUE}, each node keeps its id, its likeliest block and its expected degree.
  Otherwise the nodes are shuffled and numbered from 0, and their blocks drawn from the memberships.}
\item{\dots}{\code{memory}, \code{threads} and \code{temp}.}
}
\value{
A list of \code{nsim} data frames, with the attribute \code{seed}. Each has \code{source}, \code{target}
and any \code{weight}, and its attribute \code{truth} is a data frame of every \code{node} and its
\code{block}.
}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
fit <- fit_sbm(adjacency)
drawn <- simulate(fit, nsim = 3, seed = 1)
c(real = fit$edges, sapply(drawn, nrow))
head(drawn[[1]])
}
