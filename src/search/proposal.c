#include "search/proposal.h"

#include <math.h>

#include "base/budget.h"
#include "model/counting.h"
#include "model/score.h"

/* Rows that are needed only while the tables are filled. */
enum { SIZE_ROW, ENDS_ROW, SLOPE_ROW, SPARE_ROWS };

/* link[v][u] = the edges from u to v, or for side 1 from v to u. */
static void copy_links(const sbm_partition *totals, unsigned side, float *link)
{
    enum { TILE = 16 };
    const size_t stride = totals->stride;
    if (side + 1 == totals->sides) {
        for (size_t i = 0; i < totals->blocks * stride; i++)
            link[i] = (float)totals->links[i];
        return;
    }
    for (size_t first = 0; first < totals->blocks; first += TILE)
        for (size_t u = 0; u < totals->blocks; u++)
            for (size_t v = first; v < SBM_MIN(first + TILE, totals->blocks); v++)
                link[v * stride + u] = (float)totals->links[u * stride + v];
}

static void copy_row(const sbm_partition *totals, const int64_t *from, float *to)
{
    for (uint32_t u = 0; u < totals->stride; u++)
        to[u] = (float)from[u];
}

/* One more edge between u and v saves ln(e_uv + 1). Further ones save a little more each. */
static void fill_corrected_links(const sbm_partition *totals, float *link)
{
    const size_t stride = totals->stride;
    for (size_t v = 0; totals->sides == 1 && v < totals->blocks; v++)
        link[v * stride + v] += 1;
    for (size_t i = 0; i < totals->blocks * stride; i += SBM_LANES)
        sbm_put(link + i, sbm_log(sbm_load(link + i) + 1));
}

/* A node of degree d saves ln(η_ud + 1), and costs about d ln(e_u + (d + 1)/2) and the growth of
 * ln q(e_u, n_u), which is taken as linear. */
static void fill_classes(const sbm_partition *totals, unsigned side, float *spare,
                         const sbm_proposal *proposal)
{
    const size_t stride = totals->stride;
    float *slope = spare + SLOPE_ROW * stride;
    for (uint32_t u = 0; u < totals->blocks; u++) {
        const int64_t ends = totals->ends[side][u];
        const int64_t size = totals->size[u];
        const int64_t step = ends / size + 1;
        const double now = sbm_log_partitions(totals->counting, ends, size);
        const double grown = sbm_log_partitions(totals->counting, ends + step, size);
        slope[u] = (float)((grown - now) / (double)step);
        proposal->prior[u] -= (float)(sbm_log_partitions(totals->counting, ends + step, size + 1) -
                                      grown + (side ? log((double)size + 1) : 0));
    }
    for (size_t c = 0; c < totals->classes->count; c++) {
        const float degree = (float)totals->classes->list[c].degree;
        for (size_t u = 0; totals->classes->list[c].side == side && u < stride; u += SBM_LANES) {
            sbm_ints alike;
            memcpy(&alike, totals->by_degree + c * stride + u, sizeof alike);
            const sbm_floats ends = sbm_load(spare + ENDS_ROW * stride + u) + (degree + 1) / 2;
            sbm_put(proposal->by_class + c * stride + u,
                    sbm_log(sbm_to_floats(alike) + 1) -
                        degree * (sbm_log(ends) + sbm_load(slope + u)));
        }
    }
}

/* With the node, u has N = (n_u + 1) n_v pairs with v. An edge saves the log odds, and each of the
 * n_v new pairs costs −ln(1 − φ), by a series where a float would round 1 − φ. */
static void fill_bernoulli(const sbm_partition *totals, const float *size, float *link,
                           float *prior)
{
    const size_t stride = totals->stride;
    for (size_t v = 0; v < totals->blocks; v++) {
        for (size_t u = 0; u < stride; u += SBM_LANES) {
            const sbm_floats edges = sbm_load(link + v * stride + u);
            const sbm_floats pairs = (sbm_load(size + u) + 1) * size[v];
            const sbm_floats gaps = sbm_lanes_max(pairs - edges, sbm_splat(1));
            const sbm_floats share = edges / pairs;
            const sbm_floats series = share * (1 + share * (0.5F + share / 3));
            const sbm_floats cost = sbm_lanes_max(series, sbm_log(pairs / gaps) - 1e-6F);
            sbm_put(link + v * stride + u, sbm_log((edges + 1) / gaps));
            sbm_put(prior + u, sbm_load(prior + u) - size[v] * cost);
        }
    }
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

sbm_status SBM_KERNEL(sbm_propose)(const sbm_partition *totals, sbm_proposal_use use,
                                   sbm_proposal *proposal)
{
    const size_t stride = totals->stride;
    const bool corrected = use == SBM_PROPOSE_MOVES && totals->model != SBM_MODEL_BERNOULLI;
    const size_t link_rows = totals->blocks + 1; /* the last stays 0, for neighbours in no block */
    const size_t rows =
        1 + SPARE_ROWS + totals->sides * link_rows + (corrected ? totals->classes->count : 0);
    proposal->prior = sbm_alloc(totals->job, rows * stride, sizeof(float), "the k×k tables");
    if (!proposal->prior)
        return SBM_ERROR_MEMORY;
    float *spare = proposal->prior + stride;
    proposal->link[0] = spare + SPARE_ROWS * stride;
    proposal->link[1] = proposal->link[0] + (totals->sides - 1) * link_rows * stride;
    proposal->by_class = corrected ? proposal->link[1] + link_rows * stride : NULL;

    copy_row(totals, totals->size, spare + SIZE_ROW * stride);
    for (uint32_t u = 0; !corrected && use != SBM_PROPOSE_MERGES && u < stride; u += SBM_LANES)
        sbm_put(proposal->prior + u, sbm_log(sbm_load(spare + SIZE_ROW * stride + u) + 1));
    for (unsigned side = 0; side < totals->sides; side++) {
        float *link = proposal->link[side];
        copy_links(totals, side, link);
        copy_row(totals, totals->ends[side], spare + ENDS_ROW * stride);
        if (corrected) {
            fill_corrected_links(totals, link);
            fill_classes(totals, side, spare, proposal);
        } else if (use == SBM_PROPOSE_MOVES) {
            fill_bernoulli(totals, spare + SIZE_ROW * stride, link, proposal->prior);
        } else {
            fill_shares(totals, use, spare + ENDS_ROW * stride, link);
        }
    }
    for (uint32_t u = totals->blocks; u < stride; u++)
        proposal->prior[u] = SBM_NEVER;
    return SBM_OK;
}
