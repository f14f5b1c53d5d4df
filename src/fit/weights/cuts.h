/* The flat search's cuts that go by the weights, where who is linked may say nothing. */
#ifndef SBM_FIT_WEIGHTS_CUTS_H
#define SBM_FIT_WEIGHTS_CUTS_H

#include "fit/flat/searcher.h"

/* Each returns false if it has left the blocks as they were. The first finds nodes that have heavy
 * or light edges with each other, and the second those that have them with some block. */
bool sbm_cut_by_weights(sbm_searcher *self);
bool sbm_cut_by_weight_profile(sbm_searcher *self);

/* True if neither would find a pattern, or there are no weights. */
bool sbm_weights_are_explained(const sbm_searcher *self);

#endif
