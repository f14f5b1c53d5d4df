#include "analysis/succession/stability.h"

#include "analysis/succession/overlap.h"
#include "fit/node_range.h"

enum { STEP = SBM_STREAMED_NODES };

/* The votes are read and written in order. */
#define VOTE_BYTES (256 * SBM_KIB)

/* What a node counts as sure from. */
#define SURE 0.99

static sbm_status append(sbm_stability *stability, const void *data, size_t bytes)
{
    uint64_t *end = &stability->starts[stability->summary.count + 1];
    *end += bytes;
    return sbm_file_write(&stability->records, *end - bytes, data, bytes);
}

static sbm_status record_run(sbm_stability *stability, sbm_node_range *range)
{
    const sbm_fit_result *result = range->result;
    uint8_t depths[STEP];
    for (uint32_t block = 0; block < result->blocks; block++) {
        depths[block % STEP] = (uint8_t)sbm_tree_depth(&result->hierarchy->tree, block);
        if (block % STEP == STEP - 1 || block == result->blocks - 1)
            SBM_TRY(append(stability, depths, block % STEP + 1));
    }
    sbm_block_id blocks[STEP];
    for (uint32_t first = 0; first < result->nodes; first += range->count) {
        SBM_TRY(sbm_node_range_load(range, first));
        for (uint32_t i = 0; i < range->count; i++)
            blocks[i] = sbm_node_range_get(range, first + i).shares->block;
        SBM_TRY(append(stability, blocks, range->count * sizeof *blocks));
    }
    return SBM_OK;
}

sbm_status sbm_stability_add(sbm_stability *stability, const sbm_fit_result *result, uint64_t seed)
{
    sbm_runs_summary *summary = &stability->summary;
    if (summary->count == 0)
        SBM_TRY(sbm_file_open_spill(result->job, &stability->records));
    stability->starts[summary->count + 1] = stability->starts[summary->count];
    sbm_node_range range;
    if (sbm_node_range_create(result, SBM_BY_TREE, STEP, &range) == SBM_OK)
        (void)record_run(stability, &range);
    sbm_node_range_free(&range);
    stability->run[summary->count] =
        (sbm_run_summary){seed, result->model->kind, result->blocks,
                          sbm_tree_levels(&result->hierarchy->tree), result->description_length};
    if (result->description_length < stability->run[summary->best].description_length)
        summary->best = summary->count;
    summary->count++;
    return sbm_job_status(result->job);
}

/* The best run beside one other. */
typedef struct comparer {
    sbm_stability *stability;
    const sbm_fit_result *result;
    unsigned run;
    sbm_tree other;
    unsigned tiers[2];
    sbm_overlap overlap;
    sbm_overlap_sizes sizes;
} comparer;

static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    const comparer *compare = user;
    const sbm_stability *stability = compare->stability;
    return sbm_file_read(&stability->records, stability->starts[compare->run] + first, depths,
                         count);
}

/* Adds each node to the overlap, or once that is matched, gives it its vote. */
static sbm_status walk_nodes(comparer *compare, bool voting)
{
    sbm_stability *stability = compare->stability;
    const unsigned runs[2] = {stability->summary.best, compare->run};
    const sbm_tree *trees[2] = {&compare->result->hierarchy->tree, &compare->other};
    sbm_block_id blocks[2][STEP];
    for (uint64_t first = 0; first < compare->result->nodes; first += STEP) {
        const uint32_t count = SBM_MIN(STEP, compare->result->nodes - first);
        for (unsigned side = 0; side < 2; side++) {
            const uint64_t start = stability->starts[runs[side]] + trees[side]->count[0];
            SBM_TRY(sbm_file_read(&stability->records, start + first * sizeof(sbm_block_id),
                                  blocks[side], count * sizeof(sbm_block_id)));
            for (uint32_t i = 0; i < count; i++)
                blocks[side][i] =
                    sbm_tree_ancestor(trees[side], compare->tiers[side], blocks[side][i]);
        }
        for (uint32_t i = 0; i < count; i++)
            if (voting)
                *(uint8_t *)sbm_paged_edit(&stability->votes, first + i) +=
                    sbm_overlap_partner(&compare->overlap, 0, blocks[0][i]) == blocks[1][i];
            else
                sbm_overlap_add(&compare->overlap, blocks[0][i], blocks[1][i]);
    }
    return SBM_OK;
}

/* Runs differ in their levels, so an upper one meets the level that is nearest in its number of
 * blocks. */
static unsigned nearest_tier(const sbm_tree *tree, uint32_t blocks)
{
    unsigned tier = 1;
    while (tier < sbm_tree_levels(tree) &&
           (double)tree->count[tier] * tree->count[tier + 1] > (double)blocks * blocks)
        tier++;
    return tier;
}

static sbm_status compare_tier(comparer *compare, unsigned tier)
{
    const sbm_fit_result *result = compare->result;
    const uint32_t blocks = result->hierarchy->tree.count[tier];
    compare->tiers[0] = tier;
    compare->tiers[1] = tier == 1 ? 1 : nearest_tier(&compare->other, blocks);
    const uint32_t counts[2] = {blocks, compare->other.count[compare->tiers[1]]};
    SBM_TRY(sbm_overlap_open(result->job, counts, result->nodes, sbm_fit_room(result) / 2,
                             &compare->overlap));
    SBM_TRY(walk_nodes(compare, false));
    sbm_overlap_sizes_clear(&compare->sizes);
    SBM_TRY(sbm_overlap_match(&compare->overlap, &compare->sizes));
    sbm_level_agreement *level = &compare->stability->level[tier - 1];
    level->ami += sbm_adjusted_information(result->job, &compare->sizes);
    level->same_block += (double)compare->overlap.agreeing / result->nodes;
    return tier == 1 ? walk_nodes(compare, true) : SBM_OK;
}

static sbm_status compare_run(comparer *compare)
{
    const sbm_stability *stability = compare->stability;
    sbm_status status = sbm_tree_build(compare->result->job, stability->run[compare->run].blocks,
                                       read_depths, compare, &compare->other);
    for (unsigned tier = 1; status == SBM_OK && tier <= stability->summary.levels; tier++) {
        status = compare_tier(compare, tier);
        sbm_overlap_close(&compare->overlap);
    }
    sbm_tree_close(&compare->other);
    return status;
}

static sbm_status sum_up(sbm_stability *stability, sbm_node_range *range)
{
    sbm_runs_summary *summary = &stability->summary;
    const unsigned others = summary->count - 1;
    for (unsigned level = 0; level < summary->levels; level++) {
        stability->level[level].ami /= others;
        stability->level[level].same_block /= others;
    }
    uint64_t sure_nodes = 0, sure_votes = 0;
    for (uint32_t node = 0; node < range->result->nodes; node++) {
        if (!sbm_node_range_holds(range, node))
            SBM_TRY(sbm_node_range_load(range, node));
        const uint8_t votes = *(const uint8_t *)sbm_paged_get(&stability->votes, node);
        const bool sure = sbm_node_range_get(range, node).shares->weight >= SURE * SBM_ONE;
        stability->histogram[votes]++;
        sure_nodes += sure;
        sure_votes += sure ? votes : 0;
    }
    summary->sure_nodes = sure_nodes ? (double)sure_votes / (double)(sure_nodes * others) : NAN;
    return SBM_OK;
}

static sbm_status measure(comparer *compare, sbm_node_range *range)
{
    sbm_stability *stability = compare->stability;
    const sbm_fit_result *result = compare->result;
    SBM_TRY(sbm_paged_open(result->job, result->nodes, 1, VOTE_BYTES, "the nodes' stability",
                           &stability->votes));
    SBM_TRY(sbm_overlap_sizes_open(result->job, result->nodes, &compare->sizes));
    for (compare->run = 0; compare->run < stability->summary.count; compare->run++) {
        sbm_progress(result->job, "comparing the runs", compare->run, stability->summary.count);
        if (compare->run != stability->summary.best)
            SBM_TRY(compare_run(compare));
    }
    SBM_TRY(sbm_node_range_create(result, SBM_BY_TREE, STEP, range));
    return sum_up(stability, range);
}

sbm_status sbm_stability_measure(sbm_stability *stability, const sbm_fit_result *result)
{
    sbm_runs_summary *summary = &stability->summary;
    summary->run = stability->run;
    summary->level = stability->level;
    summary->histogram = stability->histogram;
    summary->levels = sbm_tree_levels(&result->hierarchy->tree);
    comparer compare = {.stability = stability, .result = result};
    sbm_node_range range = {0};
    (void)measure(&compare, &range);
    sbm_node_range_free(&range);
    sbm_overlap_sizes_close(result->job, &compare.sizes);
    (void)sbm_file_close(&stability->records);
    return sbm_job_status(result->job);
}

void sbm_stability_close(sbm_stability *stability)
{
    sbm_paged_close(&stability->votes);
    (void)sbm_file_close(&stability->records);
}
