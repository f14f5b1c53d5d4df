/* The weight of an edge, from the input to the model. */
#ifndef SBM_BASE_WEIGHT_H
#define SBM_BASE_WEIGHT_H

#include "base/common.h"

/* What all of a graph's weights are. None is 0. Each kind that is kept includes the one before. */
typedef enum sbm_weight_kind {
    SBM_WEIGHTS_NONE,
    SBM_WEIGHTS_LEFT_OUT, /* the input had some */
    SBM_WEIGHTS_COUNTS,
    SBM_WEIGHTS_POSITIVE,
    SBM_WEIGHTS_SIGNED
} sbm_weight_kind;

#endif
