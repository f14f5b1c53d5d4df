/* Whether the nodes need a θ each, once the covariates have explained what they can of the degrees.
 *
 * Where edges are rare, a node's expected degree is in proportion to its θ. So with its block's
 * common θ it would be d θ̄ / θ, and θ̄ = Σ d / Σ (d / θ) keeps the block's edges. */
#include "estimate/effects/effects.h"

typedef struct block_sums {
    double degrees, weights; /* Σ d, and Σ d / θ */
} block_sums;

typedef struct weigher {
    sbm_effects *effects;
    block_sums (*blocks)[2];
    bool summed;
    double statistic;
} weigher;

static void weigh_nodes(void *context, const sbm_chunk *chunk)
{
    weigher *self = context;
    const sbm_effects *effects = self->effects;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(effects, chunk->own[0], i);
        const uint32_t block = node->slots[0].block;
        for (unsigned side = 0; side < effects->graph->sides; side++) {
            block_sums *sums = &self->blocks[block][side];
            const double degree = chunk->degrees[i][side],
                         pull = *sbm_node_side(effects, node, side);
            if (!self->summed) {
                sums->degrees += degree;
                sums->weights += pull > 0 ? degree / pull : 0;
                continue;
            }
            const double expected = pull > 0 ? degree * sums->degrees / sums->weights / pull
                                             : sums->degrees / effects->blocks[block].members;
            self->statistic +=
                expected > 0 ? (degree - expected) * (degree - expected) / expected : 0;
        }
    }
}

sbm_status sbm_effects_dispersion(sbm_effects *effects, double *ratio)
{
    sbm_graph *graph = effects->graph;
    const uint32_t k = effects->figures.blocks.all;
    weigher self = {effects, sbm_alloc(graph->job, k, sizeof *self.blocks, "the table of blocks"),
                    false, 0};
    sbm_pass sweep = {.visit = weigh_nodes,
                      .context = &self,
                      .columns = {{&effects->nodes, SBM_READ}},
                      .in_order = true};
    self.summed = self.blocks && sbm_sweep_run(graph, &sweep) == SBM_OK;
    if (self.summed)
        (void)sbm_sweep_run(graph, &sweep);
    sbm_free(graph->job, self.blocks);
    *ratio = self.statistic / graph->sides / SBM_MAX((double)graph->shape.nodes - k, 1);
    return sbm_job_status(graph->job);
}
