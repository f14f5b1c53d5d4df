\name{predict.sbm_fit}
\alias{predict.sbm_fit}
\title{Predict Edges}
\description{
The probability of an edge for any pairs of a fit's nodes. It allows for their degrees, any covariates,
and the doubt about their blocks. Each call reads the whole fit, so ask for many pairs at once.
}
\usage{
\method{predict}{sbm_fit}(object, newdata, type = c("probability", "weight"),
        columns = NULL, ...)
}
\arguments{
\item{object}{a fit.}
\item{newdata}{pairs of ids: a data frame, read as \code{\link{fit_sbm}} reads one, or a matrix of two
  columns. In a two-mode fit the left node comes first.}
\item{type}{\code{"weight"} gives the weight to expect of an edge, in a fit with weights.}
\item{columns}{the names or numbers of the two columns.}
\item{\dots}{\code{allow_unknown = TRUE} gives \code{NA} for an id that the fit lacks, which is
  otherwise an error. Also \code{memory}, \code{threads} and \code{temp}.}
}
\value{A number for each row.}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
fit <- fit_sbm(adjacency)
predict(fit, data.frame(from = c(1, 1, 60), to = c(2, 60, 90)))
}
