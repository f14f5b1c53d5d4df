#include "model/likelihood.h"

#include <math.h>

#include "model/score.h"

/* Where a rate or a share is 0, the tables use one so near it that the bound cannot tell. A rate
 * stands in for this many edges in all. */
#define LEAST_EDGES 1e-10
#define LEAST_SHARE 1e-12

sbm_rate sbm_rate_from(const sbm_model *model, double visible, double edges, double pairs)
{
    if (pairs * visible <= 0)
        return (sbm_rate){0, 0, NAN};
    return (sbm_rate){edges, pairs * visible,
                      SBM_MIN(edges / (pairs * visible), model->most_rate(visible))};
}

static double independent_edges(const sbm_soft_totals *totals, sbm_block_id u, sbm_block_id v)
{
    return sbm_matrix_real(totals->links, u, v) / ((double)SBM_ONE * SBM_ONE);
}

/* The excess is a pass old, so it may not take a rate all the way to either end of its range. */
sbm_rate sbm_rate_of(const sbm_soft_totals *totals, sbm_block_id u, sbm_block_id v)
{
    const double most_of_the_way = 0.99;
    const size_t at = (size_t)u * totals->stride + v;
    double edges = independent_edges(totals, u, v);
    if (totals->excess && totals->excess[at] != 0 && totals->pairs[at] > 0) {
        const double most =
            totals->model->most_rate(totals->visible) * totals->pairs[at] * totals->visible;
        edges += fmin(fmax(totals->excess[at], -most_of_the_way * edges),
                      most_of_the_way * (most - edges));
    }
    return sbm_rate_from(totals->model, totals->visible, edges, totals->pairs[at]);
}

/* No pair informs a missing rate, so any value leaves the bound as it is: `usual` is neutral. */
static sbm_rate_terms terms_of(const sbm_soft_totals *totals, sbm_rate found, double usual,
                               double log_least)
{
    if (found.edges == 0 && found.pairs > 0)
        return (sbm_rate_terms){log_least, 0, 0};
    if (found.pairs <= 0)
        found.rate = usual;
    return totals->model->rate_terms(found, totals->visible);
}

/* Under degree correction, a block of isolated nodes has no rates. They could be anything, so the
 * block must neither take in nodes nor lose them. */
static bool is_closed(const sbm_soft_totals *totals, uint32_t u)
{
    return u >= totals->blocks || (totals->size[u] > 0 && totals->weight[0][u] == 0 &&
                                   totals->weight[totals->sides - 1][u] == 0);
}

static double fill_prior(const sbm_soft_totals *totals, float *prior)
{
    double sum = 0;
    for (uint32_t u = 0; u < totals->stride; u++) {
        const double size = (double)totals->size[u] / SBM_ONE;
        const double log_share = log(SBM_MAX(size, LEAST_SHARE) / sbm_nodes_beside(totals, u));
        prior[u] = is_closed(totals, u) ? SBM_NEVER : (float)log_share;
        sum += size * log_share;
    }
    sbm_part_prior(prior, totals->left_blocks, totals->stride);
    return sum;
}

/* Each addition to the marks' sums was rounded, so a cell without edges may keep a trace of some.
 */
static sbm_mark_sums mark_sums_of(const void *context, sbm_block_id u, sbm_block_id v)
{
    const sbm_soft_totals *totals = context;
    const double first = (double)sbm_matrix_at(totals->marks[0], u, v) * totals->mark_units[0];
    if (totals->powers == 1)
        return (sbm_mark_sums){independent_edges(totals, u, v), fmax(first, 0), 0};
    return (sbm_mark_sums){independent_edges(totals, u, v), first,
                           (double)sbm_matrix_at(totals->marks[1], u, v) * totals->mark_units[1]};
}

double sbm_maximise(const sbm_soft_totals *totals, const sbm_soft_tables *tables)
{
    double weight = 0;
    for (uint32_t u = 0; u < totals->blocks; u++)
        weight += (double)totals->weight[0][u] / SBM_ONE;
    weight = SBM_MAX(weight, 1);
    const double usual = 0.5 / weight;
    const double log_least = log(LEAST_EDGES / (weight * weight));

    const bool directed = totals->sides == 2;
    double bound = 0;
    for (size_t u = 0; u < totals->blocks; u++) {
        for (size_t v = directed ? 0 : u; v < totals->blocks; v++) {
            const sbm_rate rate = sbm_rate_of(totals, u, v);
            sbm_rate_terms terms = terms_of(totals, rate, usual, log_least);
            /* The excess moves the rate, and has no other part in the bound. */
            if (rate.pairs > 0)
                terms.bound -= (rate.edges - independent_edges(totals, u, v)) * terms.link;
            bound += !directed && u == v ? terms.bound / 2 : terms.bound;
            const size_t out = v * totals->stride + u;
            const size_t in = u * totals->stride + v;
            tables->link[0][out] = tables->link[1][in] = (float)terms.link;
            tables->pair[0][out] = tables->pair[1][in] = (float)terms.pair;
        }
    }
    if (totals->powers)
        bound += sbm_fill_mark_tables(
            totals->weighting,
            (sbm_cell_source){mark_sums_of, totals, totals->blocks, totals->sides}, tables->link,
            &tables->marks);
    return bound + totals->degree_term + fill_prior(totals, tables->prior) + totals->entropy;
}

double sbm_parameter_penalty(const sbm_soft_totals *totals)
{
    const sbm_sided nodes = {totals->nodes, totals->left_nodes};
    const sbm_sided blocks = {totals->blocks, totals->left_blocks};
    const bool directed = totals->sides == 2;
    const double pairs = (double)sbm_node_pairs(nodes, directed) * totals->visible;
    const double left = nodes.left ? (blocks.left - 1.) / 2 * log(nodes.left) : 0;
    double weights = 0;
    for (uint32_t u = 0; totals->powers && u < blocks.all; u++)
        for (uint32_t v = directed ? 0 : u; v < blocks.all; v++)
            weights +=
                totals->powers / 2. *
                log(fmax(independent_edges(totals, u, v) / (!directed && u == v ? 2 : 1), 1));
    return weights + sbm_block_pairs(blocks, directed) / 2 * log(SBM_MAX(pairs, 1)) +
           (sbm_right_of(blocks) - 1.) / 2 * log(sbm_right_of(nodes)) + left;
}
