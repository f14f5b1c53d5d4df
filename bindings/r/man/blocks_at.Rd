\name{blocks_at}
\alias{blocks_at}
\alias{as.data.frame.sbm_fit}
\alias{fit_table}
\alias{fit_figures}
\title{Look Into a Fit}
\description{Each node's block at any level, and the fit's other tables and figures.}
\usage{
blocks_at(fit, level = 0)

\method{as.data.frame}{sbm_fit}(x, ...)

fit_table(fit, name, level = 0)

fit_figures(fit, keys)
}
\arguments{
\item{fit, x}{a fit.}
\item{\dots}{not used.}
\item{level}{from 0, the finest. Of the tables, only \code{"links"} has levels.}
\item{name}{\code{"links"}, the edges and the rate between each two blocks; \code{"descriptions"}, after
  \code{attributes}; \code{"posterior"}, after \code{posterior = TRUE}; or \code{"thetas"} or
  \code{"omegas"}, the parameters of the edges' probabilities.}
\item{keys}{keys of \file{fit.json}, which the manual page sbm-fit(5) lists.}
}
\value{
\code{blocks_at} gives a block for each row of \code{fit$memberships}, and \code{as.data.frame} that
table with the columns \code{level1}, \code{level2} and so on. \code{fit_table} gives a data frame,
and \code{fit_figures} a named list, with \code{NULL} for a key that the fit lacks.
}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
fit <- fit_sbm(adjacency, holdout = 0.1)
table(group, blocks_at(fit, length(fit$levels) - 1))
head(as.data.frame(fit))
fit_table(fit, "links")
fit_figures(fit, c("icl", "holdout"))
}
