\name{save_fit}
\alias{save_fit}
\alias{load_fit}
\title{Exchange Fits with the Programs}
\description{
Writes or reads the directory that \command{sbm-fit} writes. Its \file{report.html} is a page for a
browser, which opens block by block. To keep a fit for R alone, \code{\link{saveRDS}} will do.
}
\usage{
save_fit(fit, path, force = FALSE)

load_fit(path, ...)
}
\arguments{
\item{fit}{a fit.}
\item{path}{the directory. It appears whole or not at all.}
\item{force}{\code{TRUE} to replace an earlier fit.}
\item{\dots}{\code{memory}, \code{threads} and \code{temp}.}
}
\value{\code{save_fit} gives \code{path}, invisibly. \code{load_fit} gives a fit, its nodes sorted by id.}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
path <- save_fit(fit_sbm(adjacency), tempfile())
list.files(path)
if (interactive()) browseURL(file.path(path, "report.html"))
load_fit(path)
}
