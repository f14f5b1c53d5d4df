/* The terms that every model's description length has, for the files that sum them or their
 * changes. */
#ifndef SBM_MODEL_LENGTH_TERMS_H
#define SBM_MODEL_LENGTH_TERMS_H

#include <math.h>

#include "model/length.h"

SBM_INLINE double factorial(const sbm_partition *partition, int64_t x)
{
    return sbm_log_factorial(partition->counting, x);
}

/* ln e_rr!, or ln e_rr!! where each edge counts twice. */
SBM_INLINE double inner_factorial(const sbm_counting *counting, unsigned sides, int64_t links)
{
    if (sides == 2)
        return sbm_log_factorial(counting, links);
    const int64_t edges = links / 2;
    return sbm_log_factorial(counting, edges) + (double)edges * M_LN2;
}

SBM_INLINE double block_cost(const sbm_partition *partition, int64_t size, int64_t out, int64_t in)
{
    return size ? partition->model->block_cost(partition->counting, partition->sides, size, out, in)
                : 0;
}

static inline void price_block(sbm_partition *partition, sbm_block_id r)
{
    partition->cost[r] =
        block_cost(partition, partition->size[r], partition->ends[0][r], partition->ends[1][r]);
}

/* −Σ ln e_rs! for the cells of row r, each undirected pair from one side. */
static inline double link_terms(const sbm_partition *partition, sbm_block_id r)
{
    double sum = inner_factorial(partition->counting, partition->sides,
                                 sbm_partition_links(partition, r, r));
    for (uint32_t t = r + 1; t < partition->blocks; t++)
        sum += factorial(partition, sbm_partition_links(partition, r, t));
    for (uint32_t t = 0; partition->sides == 2 && t < r; t++)
        sum += factorial(partition, sbm_partition_links(partition, r, t));
    return -sum;
}

/* The four totals among two blocks r and s, and the blocks' sizes. */
typedef struct sbm_corner {
    int64_t rr, ss, rs, sr;
    int64_t r_size, s_size;
} corner;

static inline corner corner_of(const sbm_partition *partition, sbm_block_id r, sbm_block_id s)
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
    const sbm_model *model = partition->model;
    double cost = -inner_factorial(partition->counting, partition->sides, at.rr) -
                  inner_factorial(partition->counting, partition->sides, at.ss) -
                  factorial(partition, at.rs) -
                  factorial(partition, partition->sides == 2 ? at.sr : 0);
    if (model->rest_in_corner)
        cost += model->rest_in_corner(partition, &at);
    return cost;
}

/* The change in −ln a! − ln b! when `moved` goes from a to b. */
SBM_INLINE double transfer(const sbm_partition *partition, int64_t a, int64_t b, int64_t moved)
{
    return (factorial(partition, a) - factorial(partition, a - moved)) +
           (factorial(partition, b) - factorial(partition, b + moved));
}

/* Parts 0 and 1 are the sides, and the degree classes follow the last side. */
static inline uint64_t *support_of(const sbm_supports *supports, sbm_block_id block, unsigned part)
{
    return supports->bits + block * supports->words + part * supports->block_words;
}

#endif
