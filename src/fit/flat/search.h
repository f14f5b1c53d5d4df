/* Choosing the blocks, their number and the model. */
#ifndef SBM_FIT_FLAT_SEARCH_H
#define SBM_FIT_FLAT_SEARCH_H

#include "fit/journal.h"

/* Starts from one block, and leaves the best partition that it finds in the block state, under the
 * best model. The options' range of blocks must be filled in. */
void sbm_search(sbm_journal *journal);

#endif
