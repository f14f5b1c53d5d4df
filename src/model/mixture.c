#include "model/mixture.h"

#include <math.h>

#include "model/counting.h"

enum { KINDS = 3, ITERATIONS = 8 };

/* The least gain in a block that shows a mixture. */
#define LEAST_GAIN 10.0

typedef struct mixture {
    double nodes[KINDS], ends[KINDS], squares[KINDS];
} mixture;

/* One step of EM. Returns the log-likelihood before it, without the terms in ln d!. */
static double refit(const sbm_partition *partition, unsigned side, uint32_t block, mixture *kinds)
{
    double log_mean[KINDS];
    double offset[KINDS];
    for (unsigned c = 0; c < KINDS; c++) {
        const double nodes = kinds->nodes[c] + 1e-9;
        const double mean = (kinds->ends[c] + 1e-12) / nodes;
        log_mean[c] = log(mean);
        offset[c] = log(nodes / (double)partition->size[block]) - mean;
    }
    *kinds = (mixture){{0}, {0}, {0}};
    double likelihood = 0;
    double nodes_left = (double)partition->size[block];
    double ends_left = (double)partition->ends[side][block];
    const sbm_degree_classes *classes = partition->classes;
    for (size_t class = 0; nodes_left > 0; class ++) {
        /* The nodes of rare degrees come last, together, at their mean. */
        const bool rare = class == classes->tabled;
        const double count = rare ? nodes_left : sbm_class_counts(partition, class)[block];
        if (count == 0 || (!rare && classes->list[class].side != side))
            continue;
        const double degree = rare ? ends_left / count : classes->list[class].degree;
        nodes_left -= count;
        ends_left -= count * degree;
        double top = -INFINITY;
        for (unsigned c = 0; c < KINDS; c++)
            top = SBM_MAX(top, offset[c] + degree * log_mean[c]);
        double odds[KINDS];
        double total = 0;
        for (unsigned c = 0; c < KINDS; c++)
            total += odds[c] = exp(SBM_MAX(offset[c] + degree * log_mean[c] - top, -50));
        for (unsigned c = 0; c < KINDS; c++) {
            kinds->nodes[c] += count * odds[c] / total;
            kinds->ends[c] += count * odds[c] / total * degree;
            kinds->squares[c] += count * odds[c] / total * degree * degree;
        }
        likelihood += count * (top + log(total));
    }
    return likelihood;
}

/* A Poisson law's variance is its mean. One kind that spreads much more is really a range. */
static bool kinds_are_distinct(const mixture *kinds)
{
    for (unsigned c = 0; c < KINDS; c++) {
        const double nodes = kinds->nodes[c] + 1e-9;
        const double mean = kinds->ends[c] / nodes;
        const double variance = kinds->squares[c] / nodes - mean * mean;
        if (variance > (mean + 0.1) * (1.2 + 3 / sqrt(nodes)))
            return false;
    }
    return true;
}

static double block_gain(const sbm_partition *partition, unsigned side, uint32_t block,
                         bool distinct)
{
    const double nodes = (double)partition->size[block];
    const double ends = (double)partition->ends[side][block];
    if (ends == 0)
        return 0;
    mixture kinds = {{nodes / 2, nodes / 2, 0}, {ends / 4, ends, 0}, {0}};
    mixture three = {{nodes / 3, nodes / 3, nodes / 3}, {ends / 6, ends / 3, ends}, {0}};
    double likelihood = 0;
    double with_three = 0;
    for (unsigned iteration = 0; iteration < ITERATIONS; iteration++) {
        likelihood = refit(partition, side, block, &kinds);
        with_three = refit(partition, side, block, &three);
    }
    /* Three kinds can pass for any range of degrees in a small block, so the third must earn more.
     */
    if (with_three > likelihood + (distinct ? 4 * LEAST_GAIN : 0)) {
        kinds = three;
        likelihood = with_three;
    }
    if (distinct && !kinds_are_distinct(&kinds))
        return 0;
    double gain = likelihood - ends * (log(ends / nodes) - 1);
    /* A mixture pays to say which kind each node is, and the two sides partly share that. */
    for (unsigned c = 0; side == 1 && gain > LEAST_GAIN && c < KINDS; c++)
        gain -= kinds.nodes[c] / 2 * log((kinds.nodes[c] + 1e-9) / nodes);
    return gain;
}

static double rates_cost(const sbm_partition *partition, double blocks)
{
    const double rates = blocks * blocks * partition->sides / (partition->left_nodes ? 4 : 2);
    return rates * log1p((double)partition->edges / rates);
}

double sbm_degree_cut_saving(const sbm_partition *partition, bool distinct)
{
    const double before = partition->blocks;
    double after = before;
    double saving = 0;
    for (uint32_t block = 0; block < partition->blocks; block++) {
        double gain = 0;
        for (unsigned side = 0; side < partition->sides; side++)
            gain += block_gain(partition, side, block, distinct);
        if (gain > LEAST_GAIN) {
            saving += gain;
            after += 1;
        }
    }
    saving -= rates_cost(partition, after) - rates_cost(partition, before);
    return SBM_MAX(saving, 0);
}
