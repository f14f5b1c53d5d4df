#include "search/proposal.h"

#include <math.h>

#include "base/budget.h"
#include "model/model.h"
#include "model/score.h"
#include "model/weights/length.h"

static void copy_row(const sbm_partition *totals, const int64_t *from, float *to)
{
    for (uint32_t u = 0; u < totals->stride; u++)
        to[u] = (float)from[u];
}

static void fill_shares(const sbm_partition *totals, sbm_proposal_use use, const float *ends,
                        float *link)
{
    const size_t stride = totals->stride;
    for (float *row = link; row < link + totals->blocks * stride; row += stride) {
        for (size_t u = 0; use == SBM_PROPOSE_MERGES && u < stride; u++)
            row[u] = sqrtf(row[u] / (ends[u] + 1));
        for (size_t u = 0; use == SBM_PROPOSE_EXTENSION && u < stride; u += SBM_LANES)
            sbm_put(row + u, sbm_log((sbm_load(row + u) + 1) /
                                     (sbm_load(ends + u) + (float)totals->blocks)));
    }
}

static sbm_mark_sums sums_of(const void *totals, sbm_block_id from, sbm_block_id to)
{
    return sbm_partition_sums(totals, from, to);
}

sbm_status SBM_KERNEL(sbm_propose)(const sbm_partition *totals, sbm_proposal_use use,
                                   sbm_proposal *proposal)
{
    const size_t stride = totals->stride;
    const bool corrected = use == SBM_PROPOSE_MOVES && totals->model->degree_corrected;
    const size_t link_rows = totals->blocks + 1; /* the last stays 0, for neighbours in no block */
    const unsigned powers = use == SBM_PROPOSE_MERGES ? 0 : totals->powers;
    const size_t bytes = sbm_proposal_bytes(totals->blocks, totals->sides,
                                            corrected ? totals->classes->tabled : 0, powers);
    proposal->prior = sbm_alloc(totals->job, 1, bytes, "the k×k tables");
    if (!proposal->prior)
        return SBM_ERROR_MEMORY;
    float *spare = proposal->prior + 2 * stride;
    proposal->link[0] = spare + SBM_SPARE_ROWS * stride;
    proposal->link[1] = proposal->link[0] + (totals->sides - 1) * link_rows * stride;
    proposal->by_class = corrected ? proposal->link[1] + link_rows * stride : NULL;

    copy_row(totals, totals->size, spare + SBM_SIZE_ROW * stride);
    for (uint32_t u = 0; use == SBM_PROPOSE_EXTENSION && u < stride; u += SBM_LANES)
        sbm_put(proposal->prior + u, sbm_log(sbm_load(spare + SBM_SIZE_ROW * stride + u) + 1));
    for (unsigned side = 0; side < totals->sides; side++) {
        float *link = proposal->link[side];
        /* link[v][u] = the edges from u to v, or for side 1 from v to u. */
        sbm_matrix_to_floats(totals->links, side + 1 < totals->sides, link);
        copy_row(totals, totals->ends[side], spare + SBM_ENDS_ROW * stride);
        const sbm_move_tables tables = {.size = spare + SBM_SIZE_ROW * stride,
                                        .ends = spare + SBM_ENDS_ROW * stride,
                                        .spare = spare + SBM_MODEL_ROW * stride,
                                        .prior = proposal->prior,
                                        .link = link,
                                        .by_class = proposal->by_class};
        if (use == SBM_PROPOSE_MOVES)
            totals->model->estimate_moves(totals, side, &tables);
        else
            fill_shares(totals, use, tables.ends, link);
    }
    const size_t before_marks =
        bytes - sbm_mark_tables_bytes(totals->blocks, totals->sides, powers);
    proposal->marks = sbm_mark_tables_in(proposal->prior + before_marks / sizeof(float),
                                         totals->blocks, totals->sides, powers);
    if (powers)
        (void)sbm_fill_mark_tables(
            totals->weighting, (sbm_cell_source){sums_of, totals, totals->blocks, totals->sides},
            proposal->link, &proposal->marks);
    for (uint32_t u = totals->blocks; u < stride; u++)
        proposal->prior[u] = SBM_NEVER;
    sbm_part_prior(proposal->prior, totals->left_blocks, stride);
    return SBM_OK;
}
