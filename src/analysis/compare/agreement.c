#include "analysis/compare/agreement.h"

#include <math.h>

/* What the groups of one partition add up to. */
typedef struct grouping {
    double entropy;
    uint64_t pairs; /* of nodes in one group */
} grouping;

static void add_group(grouping *groups, uint64_t size, uint64_t nodes)
{
    const double share = (double)size / (double)nodes;
    groups->entropy -= share * log(share);
    groups->pairs += size * (size - 1) / 2;
}

void sbm_measure_agreement(sbm_comparison *comparison)
{
    const uint64_t nodes = comparison->nodes;
    grouping sides[2] = {0}, joint = {0};
    uint64_t agreeing = 0;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < comparison->sides[side].class_count; i++)
            add_group(&sides[side], comparison->sides[side].classes[i].nodes, nodes);
    for (size_t i = 0; i < comparison->cell_count; i++) {
        const sbm_cell *cell = &comparison->cells[i];
        add_group(&joint, cell->nodes, nodes);
        if (comparison->sides[0].classes[cell->classes[0]].partner == cell->classes[1])
            agreeing += cell->nodes;
    }
    comparison->accuracy = (double)agreeing / (double)nodes;

    /* Both ratios are 0/0 for some equal partitions, such as one class against one. */
    if (agreeing == nodes) {
        comparison->nmi = comparison->ari = 1;
        return;
    }
    const double entropies = sides[0].entropy + sides[1].entropy;
    comparison->nmi = fmax(2 * (entropies - joint.entropy) / entropies, 0);

    /* (index − expected) / (maximum − expected), times twice the pairs to stay in integers. */
    const __int128_t pairs = nodes * (nodes - 1) / 2, a = sides[0].pairs, b = sides[1].pairs;
    comparison->ari =
        (double)(2 * (joint.pairs * pairs - a * b)) / (double)((a + b) * pairs - 2 * a * b);
}
