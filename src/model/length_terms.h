/* The terms of the description length, for the files that sum them or their changes.
 *
 * Both models share the terms −ln e_rs!. For the Bernoulli model that follows from
 *
 *     ln C(N, e) = e ln N − ln e! + ln(N (N−1) … (N−e+1) / N^e),
 *
 * where the first terms add up to Σ e_r ln n_r, and the last, the crowding, is small unless the
 * pair of blocks is dense. */
#ifndef SBM_MODEL_LENGTH_TERMS_H
#define SBM_MODEL_LENGTH_TERMS_H

#include <math.h>

#include "model/length.h"

SBM_INLINE double factorial(const sbm_partition *partition, int64_t x)
{
    return sbm_log_factorial(partition->counting, x);
}

/* ln e_rr!, or ln e_rr!! where each edge counts twice. */
SBM_INLINE double inner_factorial(const sbm_partition *partition, int64_t links)
{
    if (partition->sides == 2)
        return factorial(partition, links);
    const int64_t edges = links / 2;
    return factorial(partition, edges) + (double)edges * M_LN2;
}

static inline double crowding(const sbm_partition *partition, int64_t size, int64_t other,
                              int64_t links)
{
    return sbm_log_falling(partition->counting, (double)size * (double)other, links);
}

/* A block has n(n − 1) ordered pairs within it, not n². */
static inline double inner_crowding(const sbm_partition *partition, int64_t size, int64_t links)
{
    if (links == 0 || size < 2)
        return 0;
    const int64_t repeats = partition->sides == 2 ? 1 : 2;
    const int64_t edges = links / repeats;
    const double pairs = (double)size * (double)(size - 1) / (double)repeats;
    return (double)edges * log1p(-1 / (double)size) +
           sbm_log_falling(partition->counting, pairs, edges);
}

/* The terms of one block, with its −ln n_r! from the labels. */
static inline double block_cost(const sbm_partition *partition, int64_t size, int64_t out,
                                int64_t in)
{
    if (size == 0)
        return 0;
    if (partition->model == SBM_MODEL_BERNOULLI)
        return (double)(out + in) * log((double)size) - factorial(partition, size);
    if (partition->degrees_apart)
        return factorial(partition, out) + factorial(partition, in);
    double cost = factorial(partition, out) + sbm_log_partitions(partition->counting, out, size);
    if (partition->sides == 2)
        cost += factorial(partition, in) + sbm_log_partitions(partition->counting, in, size) +
                factorial(partition, size);
    return cost;
}

static inline void price_block(sbm_partition *partition, uint32_t r)
{
    partition->cost[r] =
        block_cost(partition, partition->size[r], partition->ends[0][r], partition->ends[1][r]);
}

/* The four totals among two blocks r and s, and the blocks' sizes. */
typedef struct corner {
    int64_t rr, ss, rs, sr;
    int64_t r_size, s_size;
} corner;

static inline corner corner_of(const sbm_partition *partition, uint32_t r, uint32_t s)
{
    return (corner){sbm_partition_links(partition, r, r),
                    sbm_partition_links(partition, s, s),
                    sbm_partition_links(partition, r, s),
                    sbm_partition_links(partition, s, r),
                    partition->size[r],
                    partition->size[s]};
}

SBM_INLINE double corner_cost(const sbm_partition *partition, corner at)
{
    const int64_t sr = partition->sides == 2 ? at.sr : 0;
    double cost = -inner_factorial(partition, at.rr) - inner_factorial(partition, at.ss) -
                  factorial(partition, at.rs) - factorial(partition, sr);
    if (partition->model == SBM_MODEL_BERNOULLI)
        cost += inner_crowding(partition, at.r_size, at.rr) +
                inner_crowding(partition, at.s_size, at.ss) +
                crowding(partition, at.r_size, at.s_size, at.rs) +
                crowding(partition, at.r_size, at.s_size, sr);
    return cost;
}

/* The change in −ln a! − ln b! when `moved` goes from a to b. */
SBM_INLINE double transfer(const sbm_partition *partition, int64_t a, int64_t b, int64_t moved)
{
    return (factorial(partition, a) - factorial(partition, SBM_MAX(a - moved, 0))) +
           (factorial(partition, b) - factorial(partition, b + moved));
}

SBM_INLINE uint32_t *class_counts(const sbm_partition *partition, size_t class)
{
    return partition->by_degree + class * partition->stride;
}

#endif
