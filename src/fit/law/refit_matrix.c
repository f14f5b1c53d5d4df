/* The law of a fit with a k×k matrix: the maximum, at which every node's expected degree and every
 * pair of blocks' expected edges are the observed ones, all under the memberships. */
#include "base/budget.h"
#include "fit/law/refit.h"

enum {
    FINE_BLOCKS = 16, /* up to here, the finer ladder costs little */
    OCTAVES_BELOW = 8,
    OCTAVES_ABOVE = 10,
    MOST_ROUNDS = 24,
    RATE_STEPS = 2
};

#define FAINT_ODDS 0.01F
/* The rounds end when this share of the edge ends is amiss for each node, within bounds. A last
 * step follows. On a large graph few odds are high, and that step leaves a twentieth or less. */
#define SETTLED_PER_NODE 2e-8
#define LEAST_SETTLED 1e-4
#define MOST_SETTLED 1e-2
/* They also end when little is amiss and a round leaves most of it, as where the maximum is at
 * infinity, or where the edges between blocks come from belief propagation. */
#define LITTLE 4e-3
#define STALLED 0.7
/* Where every pair is an edge, the maximum is at infinity. */
#define MOST_RATE 1e5F

static sbm_status open_matrix(sbm_refit *refit)
{
    const sbm_fit_result *result = refit->result;
    const size_t k = result->blocks;
    sbm_ladder_build(result->job, -OCTAVES_BELOW, sbm_top_octave(refit) + OCTAVES_ABOVE,
                     k <= FINE_BLOCKS, FAINT_ODDS, &refit->ladder);
    refit->law->odds = sbm_alloc(result->job, k * k, sizeof(float), "the k×k tables");
    refit->loops = sbm_alloc(result->job, k * k, sizeof(double), "the k×k tables");
    SBM_TRY(sbm_job_status(result->job));
    for (size_t at = 0; at < k * k; at++)
        refit->law->odds[at] = result->connectivity[at] > 0 ? (float)result->connectivity[at] : 0;
    return sbm_paged_open(result->job, k, refit->sides * sbm_rungs_bytes(&refit->ladder), SIZE_MAX,
                          "the table of blocks", &refit->tiers[1]);
}

/* Refits a cell's rate, and adds its edges to both blocks' curves. */
static void refit_cell(sbm_refit *refit, size_t u, size_t v)
{
    const sbm_fit_result *result = refit->result;
    const size_t k = result->blocks;
    float *odds = refit->law->odds, rate = odds[u * k + v];
    if (rate == 0)
        return;
    sbm_rungs *from = sbm_rungs_of(refit, 1, u, 0);
    sbm_rungs *to = sbm_rungs_of(refit, 1, v, result->directed);
    const float edges =
        (float)(result->edges[u * k + v] / result->visible + refit->loops[u * k + v]);
    for (int step = 0; step < RATE_STEPS; step++)
        rate *= sbm_step_towards(edges, refit->ladder.sums->expect(&refit->ladder, from, to, rate));
    odds[u * k + v] = rate = SBM_MIN(rate, MOST_RATE);
    if (!result->directed)
        odds[v * k + u] = rate;
    sbm_rungs_link(&refit->ladder, from, to, rate, 0, from != to);
}

sbm_status sbm_refit_matrix(sbm_refit *refit)
{
    const size_t k = refit->result->blocks;
    SBM_TRY(open_matrix(refit));
    const double settled =
        SBM_MIN(SBM_MAX(refit->result->nodes * SETTLED_PER_NODE, LEAST_SETTLED), MOST_SETTLED);
    double amiss = 1;
    for (unsigned round = 0; round < MOST_ROUNDS && amiss > settled; round++) {
        const double before = amiss;
        memset(refit->loops, 0, k * k * sizeof *refit->loops);
        SBM_TRY(sbm_tally_pulls(refit));
        for (size_t u = 0; u < k; u++)
            for (size_t v = refit->result->directed ? 0 : u; v < k; v++)
                refit_cell(refit, u, v);
        /* Both ends of an edge move at once, so whole steps alone could swing for ever. */
        SBM_TRY(sbm_step_pulls(refit, round % 3 == 2, &amiss));
        if (amiss < LITTLE && amiss > STALLED * before)
            break;
    }
    return SBM_OK;
}
