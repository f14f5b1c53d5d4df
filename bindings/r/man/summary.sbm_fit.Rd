\name{summary.sbm_fit}
\alias{summary.sbm_fit}
\alias{print.sbm_fit}
\alias{print.summary.sbm_fit}
\title{Describe a Fit}
\description{
\code{print} gives the model and the levels. \code{summary} adds the blocks of one level, how closely
the levels follow the attributes, the score on any hidden pairs, and the diagnostics that matter.
}
\usage{
\method{print}{sbm_fit}(x, digits = 3, ...)

\method{summary}{sbm_fit}(object, level = NULL, ...)

\method{print}{summary.sbm_fit}(x, digits = 3, rows = 10, ...)
}
\arguments{
\item{x, object}{a fit, or its summary.}
\item{level}{from 0, the finest. The default is the finest of at most 60 blocks, or else the top one.}
\item{digits, rows}{how many significant digits, and how many blocks, to print.}
\item{\dots}{not used.}
}
\value{
\code{summary} returns a list with these, among others.
\item{blocks}{a data frame of each block's \code{members}, their \code{mean_degree} and mean
  probability (\code{certainty}), the share of its edge ends that stay \code{inside} it, its
  \code{parent}, and with attributes a \code{description}.}
\item{ami}{a matrix of each attribute's adjusted mutual information with each level: 0 by chance, and
  1 for the same partition.}
\item{notes}{the diagnostics, in words.}
}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
fit <- fit_sbm(adjacency, attributes = data.frame(id = 1:100, group))
summary(fit)
summary(fit)$blocks
}
