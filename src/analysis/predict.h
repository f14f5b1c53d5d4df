/* The probability of an edge between each of some pairs of ids, under a saved fit. */
#ifndef SBM_ANALYSIS_PREDICT_H
#define SBM_ANALYSIS_PREDICT_H

#include "base/job.h"
#include "sbm/predict.h"
#include "sbm/values.h"

/* As sbm_predict. Adds to `summary`. */
sbm_status sbm_predict_pairs(sbm_job *job, const char *directory, const char *pairs, int descriptor,
                             const sbm_predict_options *options, sbm_predict_summary *summary);

/* As sbm_result_predict takes them. */
typedef struct sbm_pair_arrays {
    const sbm_values *sources, *targets;
    size_t count;
    double *probabilities, *weights;
} sbm_pair_arrays;

sbm_status sbm_predict_arrays(sbm_job *job, const char *directory, const sbm_pair_arrays *pairs,
                              bool allow_unknown);

#endif
