#include "analysis/compare/agreement.h"

#include <math.h>

#include "analysis/compare/adjusted_information.h"

/* What the groups of one partition add up to. */
typedef struct grouping {
    double entropy;
    uint64_t pairs; /* of nodes in one group */
} grouping;

static grouping grouping_of(const sbm_size_list *sizes, uint64_t nodes)
{
    grouping groups = {0};
    for (const sbm_size_count *entry = sizes->entries; entry < sizes->entries + sizes->count;
         entry++) {
        const double share = (double)entry->size / (double)nodes;
        groups.entropy -= (double)entry->classes * share * log(share);
        groups.pairs += entry->classes * (entry->size * (entry->size - 1) / 2);
    }
    return groups;
}

/* Returns the nodes of the matched cells. */
static uint64_t count_sizes(sbm_comparer *compare, sbm_overlap_sizes *sizes)
{
    const sbm_compared_side *sides = compare->result.sides;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < sides[side].class_count; i++)
            sbm_count_size(&sizes->sides[side], sides[side].classes[i].nodes);
    uint64_t agreeing = 0;
    for (size_t i = 0; i < compare->result.cell_count; i++) {
        const sbm_cell *cell = sbm_paged_get(&compare->cells, i);
        sbm_count_size(&sizes->cells, cell->nodes);
        if (sides[0].classes[cell->classes[0]].partner == cell->classes[1])
            agreeing += cell->nodes;
    }
    return agreeing;
}

static void measure(sbm_comparison *comparison, const sbm_overlap_sizes *sizes, uint64_t agreeing)
{
    const uint64_t nodes = comparison->nodes;
    const grouping sides[] = {grouping_of(&sizes->sides[0], nodes),
                              grouping_of(&sizes->sides[1], nodes)};
    const grouping joint = grouping_of(&sizes->cells, nodes);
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

sbm_status sbm_measure_agreement(sbm_comparer *compare)
{
    sbm_job *job = &compare->job;
    sbm_overlap_sizes sizes;
    SBM_TRY(sbm_overlap_sizes_open(job, compare->result.nodes, &sizes));
    const uint64_t agreeing = count_sizes(compare, &sizes);
    if (sbm_job_status(job) == SBM_OK) {
        measure(&compare->result, &sizes, agreeing);
        compare->result.ami = sbm_adjusted_information(job, &sizes);
    }
    sbm_overlap_sizes_close(job, &sizes);
    return sbm_job_status(job);
}
