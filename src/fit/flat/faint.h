/* Blocks can be too faint to repay naming each node's block, and still be there. The variational
 * bound sees them, since it pays only for what it is sure of. */
#ifndef SBM_FIT_FLAT_FAINT_H
#define SBM_FIT_FLAT_FAINT_H

#include "fit/flat/searcher.h"

/* Cuts blocks for as long as the penalised bound rises. True if that left more of them. */
bool sbm_find_faint_blocks(sbm_searcher *self);

#endif
