#include "analysis/exact_em.h"

#include <math.h>

/* What an ordered pair adds to N or D. */
static double exposure(const sbm_tiny_graph *graph, uint32_t source, uint32_t target)
{
    if (!sbm_may_link(graph->left_nodes, source, target))
        return 0;
    if (graph->model == SBM_MODEL_BERNOULLI)
        return 1;
    return (double)graph->degrees[source][0] * graph->degrees[target][graph->directed];
}

static double overall_rate(const sbm_tiny_graph *graph)
{
    double edges = 0, pairs = 0;
    for (uint32_t source = 0; source < graph->nodes; source++) {
        for (uint32_t target = 0; target < graph->nodes; target++) {
            edges += graph->linked[source][target];
            pairs += source == target ? 0 : exposure(graph, source, target);
        }
    }
    return pairs > 0 ? edges / pairs : 0;
}

/* The probability of what the pair holds: φ or 1 − φ; or Poisson's, of 1 or 0, at d_i d_j ω. */
static double pair_likelihood(const sbm_tiny_graph *graph, uint32_t source, uint32_t target,
                              double rate, double overall)
{
    const double mean = exposure(graph, source, target) * (isnan(rate) ? overall : rate);
    const bool linked = graph->linked[source][target];
    if (graph->model == SBM_MODEL_BERNOULLI)
        return linked ? mean : fmax(1 - mean, 0);
    return (linked ? mean : 1) * exp(-mean);
}

double sbm_exact_expect(const sbm_tiny_graph *graph, const sbm_tiny_parameters *parameters,
                        sbm_labellings *labellings)
{
    const uint32_t k = graph->blocks, cells = graph->nodes * k;
    const double overall = overall_rate(graph);
    labellings->nodes = graph->nodes;
    labellings->blocks = k;
    for (uint32_t cell = 0; cell < cells; cell++) {
        const uint32_t i = cell / k, u = cell % k;
        const double share =
            (double)sbm_own_side((sbm_sided){graph->nodes, graph->left_nodes}, i).count /
            graph->nodes;
        labellings->prior[cell] =
            sbm_tiny_may_join(graph, i, u) ? parameters->proportions[u] / share : 0;
        for (uint32_t other = (i + 1) * k; other < cells; other++) {
            const uint32_t j = other / k, v = other % k;
            double factor = pair_likelihood(graph, i, j, parameters->connectivity[u][v], overall);
            if (graph->directed)
                factor *= pair_likelihood(graph, j, i, parameters->connectivity[v][u], overall);
            labellings->factor[cell][other] = factor;
        }
    }
    return log(sbm_labellings_sum(labellings));
}

void sbm_exact_maximise(const sbm_tiny_graph *graph, const sbm_labellings *labellings,
                        sbm_tiny_parameters *parameters)
{
    const uint32_t k = graph->blocks, cells = graph->nodes * k;
    double edges[SBM_TINY_BLOCKS][SBM_TINY_BLOCKS] = {0};
    double pairs[SBM_TINY_BLOCKS][SBM_TINY_BLOCKS] = {0};
    *parameters = (sbm_tiny_parameters){0};
    for (uint32_t cell = 0; cell < cells; cell++) {
        const uint32_t i = cell / k, u = cell % k;
        parameters->proportions[u] += labellings->single[cell] / graph->nodes;
        for (uint32_t other = (i + 1) * k; other < cells; other++) {
            const uint32_t j = other / k, v = other % k;
            const double both = labellings->joint[cell][other];
            edges[u][v] += both * graph->linked[i][j];
            edges[v][u] += both * graph->linked[j][i];
            pairs[u][v] += both * exposure(graph, i, j);
            pairs[v][u] += both * exposure(graph, j, i);
        }
    }
    for (uint32_t u = 0; u < k; u++)
        for (uint32_t v = 0; v < k; v++)
            parameters->connectivity[u][v] = pairs[u][v] > 0 ? edges[u][v] / pairs[u][v] : NAN;
}
