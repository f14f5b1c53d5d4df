\name{plot.sbm_fit}
\alias{plot.sbm_fit}
\title{Map the Links Between Blocks}
\description{
Draws a row and a column for each block of a level, as wide as its members. A cell's colour is the
share of its pairs that are linked, on a logarithmic scale, and a cell without edges is blank. A dark
square on the diagonal is a community. Blocks of one parent lie together, and lines part the groups of
the top level.
}
\usage{
\method{plot}{sbm_fit}(x, level = NULL, labels = NULL, col = NULL, main = NULL, ...)
}
\arguments{
\item{x}{a fit.}
\item{level}{from 0, the finest. The default is the finest of at most 60 blocks, or else the top one.}
\item{labels}{one for each block, in the order of their numbers. The default is the number, after the
  attributes that mark the block out. Those without room are left out.}
\item{col}{colours, from sparse to dense.}
\item{main}{the title.}
\item{\dots}{passed to \code{\link{text}}, for the title.}
}
\value{Invisibly, a data frame of the cells: \code{from}, \code{to}, \code{edges} and \code{density}.}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
plot(fit_sbm(adjacency))
}
\keyword{hplot}
