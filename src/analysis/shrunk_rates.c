#include "analysis/shrunk_rates.h"

static sbm_status read_weights(sbm_shrunk_rates *rates, sbm_saved_reader *saved)
{
    sbm_saved_rewind_groups(saved);
    for (unsigned tier = 1; tier <= saved->tree.height; tier++)
        for (sbm_block_id group = 0; group < saved->tree.count[tier]; group++) {
            uint32_t number = 0;
            sbm_group_totals totals;
            SBM_TRY(sbm_saved_read_group(saved, &number, &totals));
            *(sbm_group_weights *)sbm_group_edit(&rates->weights, tier, group) =
                sbm_weights_of(&totals, saved->header.degree_corrected, saved->header.directed);
        }
    return sbm_job_status(saved->file.job);
}

sbm_status sbm_shrunk_rates_open(sbm_saved_reader *saved, size_t memory, sbm_shrunk_rates *rates)
{
    const sbm_tree *tree = &saved->tree;
    *rates = (sbm_shrunk_rates){.saved = saved};
    SBM_TRY(sbm_group_table_open(tree, sizeof(sbm_group_weights), memory / 8 * 5, &rates->weights));
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        sbm_rate_row *row = &rates->rows[tier];
        row->from = SBM_NO_BLOCK;
        SBM_TRY(sbm_saved_rows_open(saved, tier, &row->saved));
        SBM_TRY(sbm_paged_open(tree->job, tree->count[tier], sizeof(sbm_link),
                               memory / 3 / tree->height, "a row of links", &row->cells));
    }
    return read_weights(rates, saved);
}

void sbm_shrunk_rates_close(sbm_shrunk_rates *rates)
{
    sbm_paged_close(&rates->weights.records);
    for (sbm_rate_row *row = rates->rows; row <= rates->rows + SBM_MAX_HEIGHT; row++) {
        sbm_frame_reader_close(&row->saved.frames);
        sbm_paged_close(&row->cells);
    }
}

sbm_status sbm_shrunk_rates_seek(sbm_shrunk_rates *rates, sbm_block_id block)
{
    const sbm_tree *tree = &rates->saved->tree;
    sbm_block_id group = block;
    for (unsigned tier = 1; rates->rows[tier].from != group; tier++) {
        sbm_rate_row *row = &rates->rows[tier];
        row->from = group;
        row->last_to = SBM_NO_BLOCK;
        SBM_TRY(sbm_saved_rows_read(&row->saved, group, &row->cells, &row->count));
        if (tier == tree->height)
            break;
        group = sbm_tree_parent(tree, tier, group);
    }
    return SBM_OK;
}

double sbm_shrink(sbm_shrunk_rates *rates, unsigned tier, sbm_link cell, double parents_rate)
{
    const sbm_saved_reader *saved = rates->saved;
    const sbm_saved_shrinkage *shrinkage = &saved->shrinkage;
    const sbm_block_id from = rates->rows[tier].from;
    const sbm_group_weights source =
        *(const sbm_group_weights *)sbm_group_get(&rates->weights, tier, from);
    double pairs = sbm_visible_pairs(saved, &source, sbm_group_get(&rates->weights, tier, cell.to),
                                     from == cell.to);
    double edges = (double)cell.edges;
    if (tier < saved->tree.height) {
        edges += shrinkage->prior_edges;
        pairs += shrinkage->prior_edges / parents_rate;
    }
    return sbm_bounded_rate(saved, edges, pairs);
}

static bool column_at_most(const void *cell, double limit)
{
    return ((const sbm_link *)cell)->to <= limit;
}

static uint64_t edges_to(sbm_rate_row *row, sbm_block_id to)
{
    if (row->count == 0)
        return 0;
    const sbm_link *cell = sbm_paged_get(
        &row->cells, sbm_paged_search(&row->cells, 0, row->count, column_at_most, to));
    return cell->to == to ? cell->edges : 0;
}

double sbm_shrunk_rate(sbm_shrunk_rates *rates, sbm_block_id block)
{
    /* Up to the first rate that is known, or past the root, and then down again. */
    const sbm_tree *tree = &rates->saved->tree;
    sbm_block_id path[SBM_MAX_HEIGHT + 2];
    unsigned tier = 1;
    for (path[1] = block; tier <= tree->height && rates->rows[tier].last_to != path[tier]; tier++)
        path[tier + 1] = tier < tree->height ? sbm_tree_parent(tree, tier, path[tier]) : 0;
    double rate = tier <= tree->height ? rates->rows[tier].last_rate : 0;
    bool linked = tier > tree->height || rates->rows[tier].last_linked;
    while (--tier > 0) {
        sbm_rate_row *row = &rates->rows[tier];
        const uint64_t edges = linked ? edges_to(row, path[tier]) : 0;
        row->last_to = path[tier];
        row->last_rate = rate = sbm_shrink(rates, tier, (sbm_link){path[tier], edges}, rate);
        row->last_linked = linked = edges > 0;
    }
    return rate;
}
