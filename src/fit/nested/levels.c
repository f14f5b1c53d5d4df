#include "fit/nested/levels.h"

#include <math.h>

#include "base/budget.h"
#include "model/flat_prior.h"
#include "model/length.h"

/* The search starts from one group, and a round can at most double each tier. */
enum { ROUNDS = 16, FEWEST_BLOCKS = 3 };

/* The edges among `tier`'s groups, under a single root. The naming of one root is left out, as in
 * the flat length. */
static double flat_cost(const sbm_counting *counting, bool directed, uint64_t edges,
                        sbm_tier_figures tier)
{
    return sbm_flat_edges_cost(counting, 1U + directed, edges, tier.groups);
}

static double diagonal_cost(const sbm_counting *counting, bool directed, uint64_t edges,
                            sbm_tier_figures tier)
{
    const double groups = tier.groups;
    return log((double)edges + 1) + sbm_nested_cell_cost(counting, groups, (int64_t)tier.inside) +
           sbm_nested_cell_cost(counting, groups * (groups - 1) / (directed ? 1 : 2),
                                (int64_t)(edges - tier.inside));
}

sbm_status sbm_prune_top(const sbm_counting *counting, double length, bool hard, sbm_top *top,
                         sbm_pruning *pruning)
{
    sbm_tier_figures tiers[SBM_MAX_HEIGHT + 1];
    SBM_TRY(sbm_measure_top(counting, top, tiers));
    unsigned root = 0;
    while (tiers[root].groups > 1)
        root++;
    const uint64_t edges = tiers[root].inside;
    *pruning = (sbm_pruning){0};
    unsigned last = 0;
    for (; last + 1 < root && !pruning->pruned; last += !pruning->pruned) {
        const sbm_tier_figures tier = tiers[last];
        const double saving = flat_cost(counting, top->directed, edges, tier) - tier.above;
        pruning->pruned =
            saving <= 0 || (!hard && saving < SBM_NOTABLE_SHARE * length &&
                            diagonal_cost(counting, top->directed, edges, tier) <= tier.above);
        pruning->cost = pruning->pruned ? saving + log(tier.groups) : 0;
    }
    for (uint32_t i = 0; i < top->groups; i++)
        top->depths[i] = (uint8_t)SBM_MIN(top->depths[i], last);
    if (last > 0)
        pruning->saving =
            flat_cost(counting, top->directed, edges, tiers[0]) - tiers[0].above - pruning->cost;
    return SBM_OK;
}

static void flatten(sbm_levels *levels)
{
    for (uint32_t block = 0; block < levels->blocks; block++) {
        levels->order[block] = block;
        levels->depths[block] = 0;
    }
}

static sbm_status search_levels(const sbm_partition *totals, const sbm_fit_options *options,
                                sbm_top *top, double *saving)
{
    const unsigned rounds = ROUNDS * options->effort;
    sbm_pruning pruning;
    SBM_TRY(sbm_improve_top(totals->counting, options->seed, (sbm_rounds){0, rounds, rounds}, top));
    SBM_TRY(sbm_prune_top(totals->counting, sbm_length(totals), options->hard, top, &pruning));
    *saving = pruning.saving;
    return SBM_OK;
}

sbm_status sbm_find_levels(const sbm_partition *totals, const sbm_fit_options *options,
                           sbm_levels *levels)
{
    const uint32_t blocks = totals->blocks;
    *levels = (sbm_levels){.blocks = blocks};
    flatten(levels);
    if (blocks < FEWEST_BLOCKS)
        return SBM_OK;
    uint64_t *links = sbm_alloc(totals->job, blocks * blocks, sizeof *links, "the k×k tables");
    if (!links)
        return SBM_ERROR_MEMORY;
    for (uint32_t from = 0; from < blocks; from++)
        for (uint32_t to = 0; to < blocks; to++)
            links[from * blocks + to] = (uint64_t)sbm_matrix_at(totals->links, from, to);
    sbm_top top = {blocks, totals->sides == 2, links, levels->order, levels->depths};
    const sbm_status status = search_levels(totals, options, &top, &levels->saving);
    sbm_free(totals->job, links);
    if (levels->saving == 0)
        flatten(levels);
    return status;
}

static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    const sbm_levels *levels = user;
    for (uint32_t i = 0; i < count; i++)
        depths[i] = levels->depths[first + i] + 1;
    return SBM_OK;
}

sbm_status sbm_levels_tree(sbm_job *job, const sbm_levels *levels, sbm_tree *tree)
{
    return sbm_tree_build(job, levels->blocks, read_depths, (void *)levels, tree);
}
