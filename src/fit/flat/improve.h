/* Repeating rounds for as long as they gain. */
#ifndef SBM_FIT_FLAT_IMPROVE_H
#define SBM_FIT_FLAT_IMPROVE_H

#include "fit/flat/operators.h"

static inline unsigned sbm_search_effort(const sbm_searcher *self)
{
    return self->journal->options->effort;
}

/* The gain, in nats, below which a round counts as idle. */
double sbm_search_negligible(const sbm_searcher *self);

/* Blocks that fit only noise hold each other up, so that no merge pays until the nodes have moved
 * again. True if going down to `blocks` regardless was better. */
bool sbm_search_try_fewer(sbm_searcher *self, uint32_t blocks);

/* Rounds of `count` operators from `first` on, in turn, until `turns` through them all have gained
 * next to nothing. A round that loses a little is built on. */
void sbm_search_repeat(sbm_searcher *self, sbm_operator first, unsigned count, unsigned turns);

/* Repeats all the operators, and then tries fewer blocks. */
void sbm_search_improve(sbm_searcher *self, unsigned turns);

#endif
