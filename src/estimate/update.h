/* The passes of variational EM and of belief propagation. Each ends with an M step. */
#ifndef SBM_ESTIMATE_UPDATE_H
#define SBM_ESTIMATE_UPDATE_H

#include "estimate/estimator.h"

typedef struct sbm_update_settings {
    uint32_t cases, controls; /* reservoir sizes, or 0 for all */
    /* The estimator as Pandolfi and Bartolucci give it: each node draws its own controls, and the
     * totals are estimated afresh. Otherwise one reservoir of controls serves every node, and the
     * totals follow each change exactly. */
    bool plain;
    unsigned restraint; /* only one node in 2^restraint may change */
    uint64_t key;
} sbm_update_settings;

typedef struct sbm_update_result {
    uint64_t changed;
    bool undone; /* sampling, or neighbours that changed together, lowered the bound */
} sbm_update_result;

typedef struct sbm_belief_result {
    uint64_t changed;
    double gain;       /* about what the nodes' changes added to the log-likelihood */
    double likelihood; /* Bethe's estimate of its logarithm, if the pass only measured */
} sbm_belief_result;

typedef struct sbm_update_kernels {
    sbm_status (*update)(sbm_estimator *estimator, sbm_update_settings settings,
                         sbm_update_result *result);
    /* Counts the totals exactly, and changes no node. */
    sbm_status (*recount)(sbm_estimator *estimator);
    /* Sets the excess, and may lower the bound. The steps are `relaxation` times Newton's. At 0 it
     * only measures. */
    sbm_status (*propagate)(sbm_estimator *estimator, float relaxation, sbm_belief_result *result);
} sbm_update_kernels;
SBM_DECLARE_KERNEL(const sbm_update_kernels, sbm_update);

#endif
