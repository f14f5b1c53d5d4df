\name{coef.sbm_fit}
\alias{coef.sbm_fit}
\alias{logLik.sbm_fit}
\title{The Parameters and the Likelihood of a Fit}
\description{The estimates for the blocks of level 0, and the variational bound on the log-likelihood.}
\usage{
\method{coef}{sbm_fit}(object, type = NULL, ...)

\method{logLik}{sbm_fit}(object, ...)
}
\arguments{
\item{object}{a fit.}
\item{type}{\code{"connectivity"}, \code{"proportions"} or \code{"covariates"}. The default is the last
  if the fit has any, and otherwise the first.}
\item{\dots}{not used.}
}
\value{
\code{coef} gives one of these. Blocks count from 0, so block 2 is row \code{"2"}, which is the third.
\item{connectivity}{a matrix with the sources' blocks in rows. Under the Bernoulli model it has the share
  of the pairs that are edges. Under degree correction it has rates, which give a pair's mean number of
  edges when multiplied by its two degrees. A cell without pairs is \code{NA}. Above 1,024 nested blocks
  it is a sparse matrix of the package \pkg{Matrix}, counted between the blocks' members.}
\item{proportions}{each block's share of the nodes.}
\item{covariates}{each term's effect, in log odds.}

\code{logLik} gives the bound, since the likelihood itself sums over every labelling. Its \code{nobs}
counts the pairs of nodes. Its \code{df} counts the free proportions, rates, degrees and effects, and the
weights' parameters for each pair of blocks. A nested fit ties its rates together, so \code{\link{AIC}}
and \code{\link{BIC}} overcharge it: compare such fits by \code{description_length}.
}
\examples{
set.seed(1)
group <- rep(1:3, c(50, 30, 20))
chance <- rbind(c(0.3, 0.02, 0.02), c(0.02, 0.05, 0.5), c(0.02, 0.02, 0.6))
adjacency <- matrix(runif(100^2) < chance[group, group], 100)
fit <- fit_sbm(adjacency, model = "bernoulli")
round(coef(fit), 2)
logLik(fit)
sapply(1:4, function(k) BIC(fit_sbm(adjacency, k, model = "bernoulli")))
}
