/* An earlier fit that a new one goes on from, on a graph that may have changed. */
#ifndef SBM_FIT_EARLIER_H
#define SBM_FIT_EARLIER_H

#include "base/file.h"
#include "blocks/tree.h"
#include "sbm/fit.h"

/* Where a node of the new graph was. Both are SBM_NO_BLOCK if it is new. */
typedef struct sbm_former_block {
    sbm_block_id saved; /* as the saved fit has it; none if the node has had its first edge since */
    uint32_t number;    /* as users saw it */
} sbm_former_block;

typedef struct sbm_earlier {
    sbm_file model;   /* its saved form */
    sbm_file formers; /* an sbm_former_block for each node */
    uint64_t hash;    /* of all that the search takes from it */
    sbm_model_kind kind;
    uint32_t blocks, levels;
    /* Each block's number at each level, if they are few enough to be a nested fit's flat ones. */
    uint16_t (*lineage)[SBM_MAX_HEIGHT];
    bool nested;       /* the search goes on from its hierarchy, and not from its blocks alone */
    bool changed;      /* the graph has */
    bool any_isolated; /* some node of the new graph has no edge */
    bool distant;      /* so many nodes are new that the search starts afresh */
    /* The share of the edge ends that the nodes' degrees show to have come or gone. */
    double change;
} sbm_earlier;

#endif
