/* Choosing the blocks, their number and the model. */
#ifndef SBM_FIT_FLAT_SEARCH_H
#define SBM_FIT_FLAT_SEARCH_H

#include "fit/journal.h"

/* What a nested fit is to make of its flat blocks. */
typedef struct sbm_flat_verdict {
    enum {
        SBM_FLAT_SUFFICES, /* a few large blocks leave no pattern in the graph */
        SBM_FLAT_COMPETES, /* many smaller ones may do better */
        SBM_FLAT_OUTGROWN  /* there are too many for this search, which stopped early */
    } kind;
    sbm_model_kind model; /* to go on with: as `auto` would, even if the Bernoulli model is named */
    double length;        /* the least that it met, before any rule overruled that */
    double saving;        /* of that, against a single block */
    bool large;           /* blocks */
    uint32_t isolated;    /* the nodes without edges, if they are too many for chance */
    bool dear_levels; /* even without --hard, a hierarchy must repay what it adds to the weights */
} sbm_flat_verdict;

/* Starts from one block, and leaves the best partition that it finds in the block state, under the
 * best model. The options' range of blocks must be filled in. */
sbm_flat_verdict sbm_search(sbm_journal *journal);

#endif
