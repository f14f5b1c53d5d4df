#include "analysis/simulate/new_node.h"

#include "base/budget.h"

static sbm_status sum_pulls(const sbm_pair_law *law, double (*sums)[2])
{
    sbm_saved_rewind(law->saved);
    for (uint32_t left = law->saved->header.nodes; left > 0; left--) {
        sbm_saved_node node;
        SBM_TRY(sbm_saved_read_node(law->saved, &node));
        for (const sbm_share *share = node.shares; share < node.shares + node.share_count; share++)
            for (unsigned end = 0; end < 2; end++)
                sums[share->block][end] += (double)node.pulls[end & law->directed] * share->weight;
    }
    return SBM_OK;
}

sbm_status sbm_find_yields(sbm_drawing *drawing, const sbm_pair_law *law)
{
    const size_t blocks = law->saved->header.blocks;
    double(*yields)[2] = drawing->yields =
        sbm_alloc(drawing->job, 2 * blocks, sizeof *yields, "the table of blocks");
    if (!yields)
        return SBM_ERROR_MEMORY;
    double(*sums)[2] = yields + blocks;
    SBM_TRY(sum_pulls(law, sums));
    double rates[SBM_MAX_BLOCKS];
    sbm_saved_rewind_rates(law->saved);
    for (size_t from = 0; from < blocks; from++) {
        SBM_TRY(sbm_saved_read_row(law->saved, rates));
        for (size_t to = 0; to < blocks; to++) {
            yields[from][0] += rates[to] * sums[to][1];
            yields[to][1] += rates[to] * sums[from][0];
        }
    }
    return SBM_OK;
}

/* Yields are those of small odds, as most uncertain nodes have. Among large odds they mean little,
 * so the correction is bounded. */
static double correction(const sbm_drawing *drawing, const sbm_saved_node *node, unsigned end)
{
    const double most = 1.5;
    if (!drawing->yields || node->share_count == 1 ||
        drawing->yields[node->shares->block][end] == 0)
        return 1;
    double mean = 0;
    for (const sbm_share *share = node->shares; share < node->shares + node->share_count; share++)
        mean += drawing->yields[share->block][end] * share->weight / SBM_ONE;
    return fmin(fmax(mean / drawing->yields[node->shares->block][end], 1 / most), most);
}

sbm_status sbm_read_new_node(const sbm_drawing *drawing, const sbm_pair_law *law, uint32_t index,
                             sbm_new_node *node)
{
    sbm_saved_node old;
    SBM_TRY(sbm_saved_read_node(law->saved, &old));
    const sbm_share *share = old.shares;
    if (old.share_count > 1 && !drawing->options->keep_ids) {
        sbm_random random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_BLOCKS), index);
        for (uint64_t draw = sbm_random_below(&random, SBM_ONE); draw >= share->weight; share++)
            draw -= share->weight;
    }
    const sbm_fitted_node fitted = {old.degrees, old.pulls, old.shares, old.values};
    node->id = old.id;
    node->block = share->block;
    node->source_pull = sbm_node_pull(law, fitted, 0) * correction(drawing, &old, 0);
    node->target_pull = sbm_node_pull(law, fitted, 1) * correction(drawing, &old, 1);
    node->right = law->saved->sides.left_nodes && index >= law->saved->sides.left_nodes;
    for (uint32_t v = 0; v < law->saved->covariates.terms.values; v++)
        node->values[v] = old.values[v];
    return SBM_OK;
}
