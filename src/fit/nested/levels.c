#include "fit/nested/levels.h"

#include <string.h>

#include "base/budget.h"
#include "fit/weights/levels.h"
#include "model/weights/length.h"

/* The search starts from one group, and a round can at most double each tier. */
enum { ROUNDS = 16, FEWEST_BLOCKS = 3, TWO_MODE_LEVELS = 2 };

/* Counts pay for each cell again at every level, whatever the levels say about the edges. So by
 * default, levels that the edges repay may lengthen the whole description by this share. */
#define FORGIVEN_SHARING 0.01

static void flatten(sbm_levels *levels)
{
    for (uint32_t block = 0; block < levels->blocks; block++) {
        levels->order[block] = block;
        levels->depths[block] = 0;
    }
}

static sbm_status search_levels(const sbm_partition *totals, const sbm_fit_options *options,
                                sbm_top *top, sbm_levels *levels)
{
    const unsigned rounds = ROUNDS * options->effort;
    sbm_pruning pruning;
    /* No cut of one side pays while the other is a single group. So two modes start from levels in
     * which every block is alone, and merge. */
    if (top->left && !levels->inherited && !levels->fixed)
        memset(top->depths, TWO_MODE_LEVELS, top->groups);
    if (!levels->fixed)
        SBM_TRY(
            sbm_improve_top(totals->counting, options->seed, (sbm_rounds){0, rounds, rounds}, top));
    const double weights = totals->weighting ? sbm_weights_length(totals) : 0;
    SBM_TRY(sbm_prune_top(totals->counting, sbm_length(totals) - weights, options->hard, top,
                          &pruning));
    levels->saving = pruning.saving;
    levels->forgone = pruning.cost;
    SBM_TRY(sbm_price_weight_levels(totals, levels, &levels->sharing));
    const double forgiven = options->hard ? 0 : FORGIVEN_SHARING * sbm_length(totals);
    if (levels->sharing > 0 && levels->sharing >= levels->saving + forgiven)
        levels->saving = levels->sharing = 0;
    return SBM_OK;
}

sbm_status sbm_find_levels(const sbm_partition *totals, const sbm_fit_options *options,
                           sbm_levels *levels)
{
    const uint32_t blocks = totals->blocks;
    levels->blocks = blocks;
    if (!levels->inherited || blocks < FEWEST_BLOCKS)
        flatten(levels);
    if (blocks < FEWEST_BLOCKS)
        return SBM_OK;
    uint64_t *links = sbm_alloc(totals->job, blocks * blocks, sizeof *links, "the k×k tables");
    if (!links)
        return SBM_ERROR_MEMORY;
    for (uint32_t from = 0; from < blocks; from++)
        for (uint32_t to = 0; to < blocks; to++)
            links[from * blocks + to] = (uint64_t)sbm_matrix_at(totals->links, from, to);
    sbm_top top = {blocks,        totals->sides == 2, links,
                   levels->order, levels->depths,     totals->left_blocks};
    const sbm_status status = search_levels(totals, options, &top, levels);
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
