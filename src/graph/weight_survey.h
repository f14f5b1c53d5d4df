/* What a law must know of all a store's weights, before it can mark any. */
#ifndef SBM_GRAPH_WEIGHT_SURVEY_H
#define SBM_GRAPH_WEIGHT_SURVEY_H

#include "store/store.h"

typedef struct sbm_moments {
    double mean, deviation;
} sbm_moments;

typedef struct sbm_weight_survey {
    sbm_weight_kind kind;
    uint64_t edges;
    sbm_moments plain, logs; /* the second is of positive weights only */
    double largest;          /* in size */
    /* The precision that they seem to be given to: the least gap among 0 and the sizes of the
     * smallest few. It is 1 for most counts, and it scales with the weights. */
    double step;
} sbm_weight_survey;

/* Reads the store once. */
sbm_status sbm_survey_store(sbm_job *job, sbm_store *store, sbm_weight_survey *survey);

#endif
