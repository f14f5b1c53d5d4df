#include "fit/cells.h"

#include <math.h>

enum { STEP = 512 };

typedef struct relay {
    sbm_fit_cell_visitor *visit;
    void *user;
    uint32_t count;
    sbm_fit_cell cells[STEP];
} relay;

static sbm_status relay_links(void *user, sbm_block_id from, const sbm_link *links, uint32_t count)
{
    relay *out = user;
    for (uint32_t done = 0; done < count; done += STEP) {
        const uint32_t part = SBM_MIN(STEP, count - done);
        for (uint32_t i = 0; i < part; i++)
            out->cells[i] =
                (sbm_fit_cell){links[done + i].to, (double)(int64_t)links[done + i].edges, NAN};
        out->visit(out->user, from, out->cells, part);
    }
    return SBM_OK;
}

/* Adds up the dense matrices, whose blocks are in the order of their numbers. */
static void relay_expected(const sbm_fit_result *result, unsigned tier, sbm_block_id from,
                           relay *out)
{
    sbm_hierarchy *hierarchy = result->hierarchy;
    const sbm_tree *tree = &hierarchy->tree;
    const sbm_block_id first = sbm_tree_first_place(tree, tier, from);
    const sbm_block_id end = sbm_tree_first_place(tree, tier, from + 1);
    sbm_fit_cell sum = {0};
    out->count = 0;
    for (sbm_block_id target = 0; target < result->blocks; target++) {
        const uint32_t column = sbm_number_of(hierarchy, 1, target);
        for (sbm_block_id source = first; source < end; source++) {
            const size_t at = (size_t)sbm_number_of(hierarchy, 1, source) * result->blocks + column;
            sum.edges += result->edges[at];
            sum.pairs += result->pairs[at];
        }
        if (tier > 1 && sbm_tree_depth(tree, target + 1) < tier)
            continue;
        out->cells[out->count++] = sum;
        sum = (sbm_fit_cell){.to = sum.to + 1};
        if (out->count == STEP || target + 1 == result->blocks) {
            out->visit(out->user, from, out->cells, out->count);
            out->count = 0;
        }
    }
}

sbm_status sbm_fit_visit_cells(const sbm_fit_result *result, unsigned tier, sbm_block_id first,
                               uint32_t count, sbm_fit_cell_visitor *visit, void *user)
{
    relay out;
    out.visit = visit;
    out.user = user;
    if (result->links)
        SBM_TRY(sbm_links_visit(result->links, tier, first, count, relay_links, &out));
    for (sbm_block_id from = first; !result->links && from < first + count; from++)
        relay_expected(result, tier, from, &out);
    return sbm_job_status(result->job);
}

double sbm_fit_pairs(const sbm_fit_result *result, unsigned tier, sbm_block_id from,
                     const sbm_fit_cell *cell)
{
    if (!result->links)
        return cell->pairs;
    sbm_group_weights ends[2];
    for (int end = 0; end < 2; end++) {
        const sbm_group_totals totals =
            sbm_totals_of(result->hierarchy, tier, end ? cell->to : from);
        ends[end] = sbm_weights_of(&totals, result->model->degree_corrected, result->directed);
    }
    return result->visible * sbm_weighted_pairs(&ends[0], &ends[1], from == cell->to);
}
