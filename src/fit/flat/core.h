/* A head start on a large graph. The subgraph among its best-connected nodes is small, and often
 * holds all its blocks. */
#ifndef SBM_FIT_FLAT_CORE_H
#define SBM_FIT_FLAT_CORE_H

#include "fit/steps.h"

/* Searches the core under `options`, and extends its blocks to every node. It leaves one block if
 * the core is too sparse to say anything. The core follows from the graph alone. */
extern const sbm_action sbm_do_search_core;

#endif
