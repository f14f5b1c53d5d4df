/* The saved rows of one tier, read once, in the tree's order. */
#include "analysis/export/sources.h"
#include "base/budget.h"
#include "fit/cells.h"

typedef struct group {
    sbm_group_weights weights;
    uint32_t number;
} group;

static sbm_status read_groups(sbm_block_graph *graph)
{
    sbm_saved_reader *saved = &graph->saved;
    sbm_saved_rewind_groups(saved);
    for (unsigned tier = 1; tier <= graph->level + 1; tier++)
        for (sbm_block_id index = 0; index < saved->tree.count[tier]; index++) {
            uint32_t number = 0;
            sbm_group_totals totals;
            SBM_TRY(sbm_saved_read_group(saved, &number, &totals));
            if (tier <= graph->level)
                continue;
            if (number >= graph->blocks)
                return sbm_frame_damaged(&saved->frames);
            *(uint32_t *)sbm_paged_edit(&graph->members, number) = totals.members;
            *(group *)sbm_paged_edit(&graph->groups, index) = (group){
                sbm_weights_of(&totals, saved->header.degree_corrected, saved->header.directed),
                number};
        }
    return sbm_job_status(graph->job);
}

sbm_status sbm_counted_links_open(sbm_block_graph *graph, const char *directory)
{
    sbm_job *job = graph->job;
    const sbm_tree *tree = &graph->saved.tree;
    SBM_TRY(sbm_require_level(job, directory, graph->level, sbm_tree_levels(tree)));
    const uint32_t blocks = graph->blocks = tree->count[graph->level + 1];
    /* The groups are looked up for every link, in no order, so they get the most. */
    const size_t room = sbm_budget_left(job);
    SBM_TRY(sbm_paged_open(job, blocks, sizeof(group), room / 8 * 5, "the table of blocks",
                           &graph->groups));
    SBM_TRY(sbm_paged_open(job, blocks, sizeof(uint32_t), room / 8, "the table of blocks",
                           &graph->members));
    SBM_TRY(
        sbm_paged_open(job, blocks, sizeof(sbm_link), room / 8, "a row of links", &graph->cells));
    return read_groups(graph);
}

static sbm_block_link link_of(const sbm_saved_reader *saved, const group *from, const group *to,
                              uint64_t edges)
{
    const bool same = from->number == to->number;
    const double pairs = saved->shrinkage.visible *
                         sbm_weighted_pairs(&from->weights, &to->weights, same) /
                         (same && !saved->header.directed ? 2 : 1);
    const bool turned = !saved->header.directed && from->number > to->number;
    return (sbm_block_link){
        .from = turned ? to->number : from->number,
        .to = turned ? from->number : to->number,
        .edges = (double)edges,
        .rate = pairs > 0 ? SBM_MIN((double)edges / pairs, saved->shrinkage.most_rate) : 0,
    };
}

static sbm_status visit_rows(sbm_block_graph *graph, sbm_saved_rows *rows,
                             sbm_block_link_visitor *visit, void *user)
{
    for (sbm_block_id row = 0; row < graph->blocks; row++) {
        uint32_t count = 0;
        sbm_progress(graph->job, "exporting", row, graph->blocks);
        SBM_TRY(sbm_saved_rows_read(rows, row, &graph->cells, &count));
        const group from = *(const group *)sbm_paged_get(&graph->groups, row);
        bool linked_within = false;
        for (uint32_t i = 0; i < count; i++) {
            const sbm_link cell = *(const sbm_link *)sbm_paged_get(&graph->cells, i);
            linked_within |= cell.to == row;
            visit(user, link_of(&graph->saved, &from, sbm_paged_get(&graph->groups, cell.to),
                                cell.edges));
        }
        if (!linked_within)
            visit(user, link_of(&graph->saved, &from, &from, 0));
    }
    return sbm_job_status(graph->job);
}

sbm_status sbm_counted_links_visit(sbm_block_graph *graph, sbm_block_link_visitor *visit,
                                   void *user)
{
    sbm_saved_rows rows;
    sbm_status status = sbm_saved_rows_open(&graph->saved, graph->level + 1, &rows);
    if (status == SBM_OK)
        status = visit_rows(graph, &rows, visit, user);
    sbm_frame_reader_close(&rows.frames);
    return status;
}
