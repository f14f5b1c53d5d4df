/* The crowding of a cell with N pairs of nodes and e edges is ln(N (N−1) … (N−e+1) / N^e): the
 * logarithm of the chance that edges thrown into it at random never repeat. Within a block they
 * must not loop either. The Bernoulli length has these terms, and the degree-corrected one does
 * not. */
#ifndef SBM_MODEL_CROWDING_H
#define SBM_MODEL_CROWDING_H

#include <math.h>

#include "model/model.h"

static inline double sbm_crowding(const sbm_partition *partition, int64_t size, int64_t other,
                                  int64_t links)
{
    return sbm_log_falling(partition->counting, (double)size * (double)other, links);
}

/* A block has n(n − 1) ordered pairs within it, not n². */
static inline double sbm_inner_crowding(const sbm_counting *counting, unsigned sides, int64_t size,
                                        int64_t links)
{
    if (links == 0 || size < 2)
        return 0;
    const int64_t repeats = sides == 2 ? 1 : 2;
    const int64_t edges = links / repeats;
    const double pairs = (double)size * (double)(size - 1) / (double)repeats;
    return (double)edges * log1p(-1 / (double)size) + sbm_log_falling(counting, pairs, edges);
}

double sbm_all_crowding(const sbm_partition *partition);

/* About what the degree-corrected length would save by ruling out repeated edges and loops. */
double sbm_saving_without_repeats(const sbm_partition *partition);

#endif
