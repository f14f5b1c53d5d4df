/* The parameters of a result's law, odds = θ_i θ_j ω_uv, beside those that its counts give. */
#ifndef SBM_FIT_LAW_FITTED_LAW_H
#define SBM_FIT_LAW_FITTED_LAW_H

#include "fit/fit.h"
#include "model/terms.h"
#include "pass/column.h"

typedef struct sbm_fitted_law {
    sbm_column pulls; /* θ as floats, out and in if directed; closed if the law has none */
    float *odds;      /* ω of a result without `links`: k×k, by the blocks' numbers */
    sbm_term_law covariates;
    sbm_column values; /* each node's, for those terms; closed without any */
} sbm_fitted_law;

/* Zeros until it is fitted. It is freed with the result. */
sbm_fitted_law *sbm_law_of(const sbm_fit_result *result);

void sbm_law_close(sbm_job *job, sbm_fitted_law *law);

/* Fits the law, unless it has its pulls already. It reads no edges. A Bernoulli result without
 * `links` needs nothing: its connectivity is the maximum. */
sbm_status sbm_refit_law(const sbm_fit_result *result);

#endif
