/* Whether a search under the Bernoulli model is worth making, judged from the degrees alone. */
#ifndef SBM_MODEL_MIXTURE_H
#define SBM_MODEL_MIXTURE_H

#include "blocks/partition.h"

/* The Bernoulli model gives a block Poisson degrees, so it must cut blocks that mix several kinds,
 * such as a core and its periphery. This estimates what such cuts would save it, in nats: the gain
 * from a mixture of a few Poisson laws in each block, less the price of the new pairs of blocks.
 * With `distinct`, a block counts only if it really is such a mixture: slicing a continuous range
 * of degrees can shorten a description too, but the slices are no structure. */
double sbm_degree_cut_saving(const sbm_partition *partition, bool distinct);

#endif
