/* A head start on a large graph. The subgraph among its best-connected nodes is small, and often
 * holds all its blocks. */
#ifndef SBM_FIT_FLAT_CORE_H
#define SBM_FIT_FLAT_CORE_H

#include "fit/steps.h"

/* At most. Its nodes are numbered in the labels, and all of it fits under the lowest cap. */
enum { SBM_CORE_NODES = 30000, SBM_CORE_ENTRIES = 3 << 19 };

static inline bool sbm_has_core(const sbm_graph *graph)
{
    return !graph->small || graph->shape.edges >= 900000;
}

/* Searches the core under `options`, and extends its blocks to every node. It leaves one block if
 * the core is too sparse to say anything. The core follows from the graph alone. */
extern const sbm_action sbm_do_search_core;

#endif
