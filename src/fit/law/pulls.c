/* The refit's passes over the nodes. */
#include <math.h>

#include "base/exact_sum.h"
#include "fit/law/refit.h"

/* A node's pair with itself is left in the sums where it is this small a part of its degree. */
#define NEGLIGIBLE_LOOP 1e-5F

static float weight_of(sbm_share share)
{
    return (float)share.weight * (1.0F / SBM_ONE);
}

static unsigned count_shares(const sbm_share *shares)
{
    unsigned count = 0;
    for (uint32_t weight = 0; weight < SBM_ONE; count++)
        weight += shares[count].weight;
    return count;
}

/* Under the Bernoulli model, a node expects the mean degree of its likeliest block. */
static void find_degrees(const sbm_refit *refit, sbm_fitted_node node, float degrees[2])
{
    const sbm_fit_result *result = refit->result;
    if (result->model->degree_corrected) {
        degrees[0] = (float)node.degrees[0];
        degrees[1] = (float)node.degrees[1];
        return;
    }
    const sbm_group_totals totals = sbm_totals_of(result->hierarchy, 1, node.shares->block);
    for (unsigned side = 0; side < 2; side++)
        degrees[side] = (float)totals.degrees[side] / (float)totals.members;
}

static float *pulls_of(const sbm_refit *refit, uint32_t node)
{
    return refit->range.pulls + (size_t)(node - refit->range.first) * refit->sides;
}

static sbm_status store_pulls(sbm_refit *refit)
{
    const sbm_node_range *range = &refit->range;
    return sbm_column_write(&refit->law->pulls, range->first, range->count, range->pulls);
}

static float chance_of(float odds)
{
    return odds / (1 + odds);
}

/* What the tallies count for a node's pair with itself, under a matrix. If `tally`, each pair of
 * blocks' part is added to the loops. */
static float matrix_loop(sbm_refit *refit, sbm_fitted_node node, unsigned count, bool tally)
{
    const size_t k = refit->result->blocks;
    const float pull = node.pulls[0] * node.pulls[refit->sides - 1];
    float sum = 0;
    for (const sbm_share *from = node.shares; from < node.shares + count; from++)
        for (const sbm_share *to = node.shares; to < node.shares + count; to++) {
            const size_t at = from->block * k + to->block;
            const float part =
                weight_of(*from) * weight_of(*to) * chance_of(pull * refit->law->odds[at]);
            sum += part;
            if (tally)
                refit->loops[at] += part;
            /* The likeliest block gives the scale. */
            if (to == node.shares && from == to &&
                part < NEGLIGIBLE_LOOP * weight_of(*to) * weight_of(*to) * node.pulls[0])
                return sum;
        }
    return sum;
}

static void start_pulls(const sbm_refit *refit, sbm_fitted_node node, float *pulls)
{
    float degrees[2];
    find_degrees(refit, node, degrees);
    for (unsigned side = 0; side <= refit->result->directed; side++)
        pulls[side] =
            refit->result->model->degree_corrected ? degrees[side] : (float)(degrees[side] > 0);
}

static void tally_node(sbm_refit *refit, sbm_fitted_node node, sbm_block_id first, sbm_block_id end)
{
    const unsigned count = count_shares(node.shares);
    for (unsigned side = 0; side < refit->sides; side++) {
        if (node.pulls[side] == 0)
            continue;
        const sbm_foothold at = sbm_foothold_of(&refit->ladder, node.pulls[side]);
        for (const sbm_share *share = node.shares; share < node.shares + count; share++)
            if (share->block >= first && share->block < end)
                sbm_rungs_add_node(sbm_rungs_of(refit, 1, share->block, side), &at,
                                   weight_of(*share));
    }
    if (refit->loops && first == 0)
        (void)matrix_loop(refit, node, count, true);
}

/* One pass over the nodes, for blocks that are resident together. */
static sbm_status tally_stripe(sbm_refit *refit, sbm_block_id first, sbm_block_id end)
{
    const sbm_fit_result *result = refit->result;
    sbm_node_range *range = &refit->range;
    for (sbm_block_id block = first; block < end; block++)
        memset(sbm_paged_edit(&refit->tiers[1], block), 0, refit->tiers[1].width);
    for (uint32_t node = 0; node < result->nodes;) {
        SBM_TRY(sbm_node_range_load(range, node));
        for (; sbm_node_range_holds(range, node); node++) {
            if (!refit->started)
                start_pulls(refit, sbm_node_range_get(range, node), pulls_of(refit, node));
            tally_node(refit, sbm_node_range_get(range, node), first, end);
        }
        if (!refit->started)
            SBM_TRY(store_pulls(refit));
    }
    refit->started = true;
    for (sbm_block_id block = first; block < end; block++)
        for (unsigned side = 0; side < refit->sides; side++)
            sbm_rungs_close_tally(&refit->ladder, sbm_rungs_of(refit, 1, block, side));
    return sbm_job_poll(result->job);
}

sbm_status sbm_tally_pulls(sbm_refit *refit)
{
    const uint64_t blocks = refit->result->blocks, stripe = refit->tiers[1].stripe;
    for (uint64_t first = 0; first < blocks; first += stripe)
        SBM_TRY(tally_stripe(refit, (sbm_block_id)first,
                             (sbm_block_id)SBM_MIN(first + stripe, blocks)));
    return SBM_OK;
}

/* Valid until the next access to a block. Reading alone leaves no page to write back. */
static const sbm_rungs *block_rungs(sbm_refit *refit, sbm_block_id block, unsigned side)
{
    const char *record = sbm_paged_get(&refit->tiers[1], block);
    return (const sbm_rungs *)(record + side * sbm_rungs_bytes(&refit->ladder));
}

/* In a hierarchy, the rate between two of a node's blocks is not at hand. It is taken as half of
 * theirs with themselves. */
static float hierarchy_loop(sbm_refit *refit, sbm_fitted_node node, unsigned count)
{
    const float pull = node.pulls[0] * node.pulls[refit->sides - 1];
    float sum = 0;
    for (const sbm_share *share = node.shares; share < node.shares + count; share++)
        sum += weight_of(*share) * (1 + weight_of(*share)) / 2 *
               chance_of(pull * block_rungs(refit, share->block, 0)->own_rate);
    return sum;
}

/* Returns how far the node's expected degrees were from its own. */
static float step_node(sbm_refit *refit, sbm_fitted_node node, bool half, float *pulls)
{
    const sbm_ladder *ladder = &refit->ladder;
    const unsigned count = count_shares(node.shares);
    const float loop =
        refit->loops ? matrix_loop(refit, node, count, false) : hierarchy_loop(refit, node, count);
    const float hidden = 1 / (float)refit->result->visible;
    float degrees[2], amiss = 0;
    find_degrees(refit, node, degrees);
    for (unsigned side = 0; side <= refit->result->directed; side++) {
        if (pulls[side] == 0)
            continue;
        const sbm_foothold at = sbm_foothold_of(ladder, pulls[side]);
        sbm_expectation sum = {-loop, -loop * loop};
        for (const sbm_share *share = node.shares; share < node.shares + count; share++) {
            const sbm_expectation part =
                sbm_rungs_read(ladder, block_rungs(refit, share->block, side), &at);
            sum.edges += weight_of(*share) * part.edges;
            sum.squares += weight_of(*share) * part.squares;
        }
        const float degree = degrees[side] * hidden;
        const float step = sbm_step_towards(degree, sum);
        const float pull = pulls[side] * (half ? sqrtf(step) : step);
        pulls[side] = SBM_MIN(SBM_MAX(pull, ladder->least), ladder->most);
        amiss += fabsf(sum.edges - degree);
    }
    return amiss;
}

/* One pass, for the nodes whose likeliest blocks are resident together. Their others are near. */
static sbm_status step_stripe(sbm_refit *refit, uint64_t first, bool half, sbm_exact *amiss)
{
    sbm_node_range *range = &refit->range;
    for (uint32_t node = 0; node < refit->result->nodes;) {
        SBM_TRY(sbm_node_range_load(range, node));
        for (; sbm_node_range_holds(range, node); node++) {
            const sbm_fitted_node fitted = sbm_node_range_get(range, node);
            if (fitted.shares->block - first < refit->tiers[1].stripe)
                *amiss += sbm_to_exact(step_node(refit, fitted, half, pulls_of(refit, node)));
        }
        SBM_TRY(store_pulls(refit));
    }
    return sbm_job_poll(refit->result->job);
}

sbm_status sbm_step_pulls(sbm_refit *refit, bool half, double *amiss)
{
    const sbm_fit_result *result = refit->result;
    for (sbm_block_id block = 0; block < result->blocks; block++)
        for (unsigned side = 0; side < refit->sides; side++)
            sbm_rungs_close_curve(&refit->ladder, sbm_rungs_of(refit, 1, block, side));
    sbm_exact sum = 0;
    for (uint64_t first = 0; first < result->blocks; first += refit->tiers[1].stripe)
        SBM_TRY(step_stripe(refit, first, half, &sum));
    const sbm_group_totals all =
        sbm_totals_of(result->hierarchy, result->hierarchy->tree.height, 0);
    *amiss =
        sbm_from_exact(sum) * result->visible / (double)SBM_MAX(all.degrees[0] + all.degrees[1], 1);
    return sbm_job_status(result->job);
}
