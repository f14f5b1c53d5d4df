#include "model/crowding.h"

#include "model/length_terms.h"

double sbm_all_crowding(const sbm_partition *partition)
{
    const int64_t *size = partition->size;
    double sum = 0;
    for (uint32_t r = 0; r < partition->blocks; r++) {
        sum += sbm_inner_crowding(partition->counting, partition->sides, size[r],
                                  sbm_partition_links(partition, r, r));
        for (uint32_t t = partition->sides == 2 ? 0 : r; t < partition->blocks; t++)
            if (t != r)
                sum +=
                    sbm_crowding(partition, size[r], size[t], sbm_partition_links(partition, r, t));
    }
    return sum;
}

/* −ln P(A | degrees, e_rs, blocks): the part of the degree-corrected length that places the edges.
 */
static double wiring(const sbm_partition *partition)
{
    double length = 0;
    for (uint32_t r = 0; r < partition->blocks; r++)
        length += factorial(partition, partition->ends[0][r]) +
                  factorial(partition, partition->ends[1][r]) + link_terms(partition, r);
    for (size_t c = 0; c < partition->classes->count; c++)
        length -= partition->classes->list[c].nodes *
                  factorial(partition, partition->classes->list[c].degree);
    return length;
}

/* The crowding takes no account of the degrees, which may leave no room for a repeat, as in a star.
 * No saving can make the graph more than certain. */
double sbm_saving_without_repeats(const sbm_partition *partition)
{
    return SBM_MIN(-sbm_all_crowding(partition), wiring(partition));
}
