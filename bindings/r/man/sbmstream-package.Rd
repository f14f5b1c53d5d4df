\name{sbmstream-package}
\alias{sbmstream-package}
\alias{sbmstream}
\docType{package}
\title{Stochastic Block Models for Graphs Larger than Memory}
\description{
Finds the blocks of a network: its communities, roles, cores and directed flows, how many there are,
and how they nest. Start with \code{\link{fit_sbm}}.
}
\details{
The work is done by the C library of the programs \command{sbm-ingest} and \command{sbm-fit}, so the
same graph, options and seed give the same fit here as there. Blocks and levels count from 0, as
they do in the programs' files and report.

Every error of the package has the class \code{sbm_error}, and one of \code{sbm_usage_error},
\code{sbm_input_error}, \code{sbm_damaged_error}, \code{sbm_system_error} and
\code{sbm_memory_error}.
}
\keyword{package}
