/* Blocks can be too faint to repay naming each node's block, and still be there. The marginal
 * likelihood sees them, since it sums over the memberships. */
#ifndef SBM_FIT_FLAT_FAINT_H
#define SBM_FIT_FLAT_FAINT_H

#include "fit/flat/searcher.h"

/* Cuts blocks for as long as the penalised likelihood rises. True if that left more of them. */
bool sbm_find_faint_blocks(sbm_searcher *self);

#endif
