/* Whether the nodes need a θ each, once the covariates have explained what they can of the degrees.
 *
 * Where edges are rare, a node's expected degree is in proportion to its θ. So with its block's
 * common θ it would be d θ̄ / θ, and θ̄ = Σ d / Σ (d / θ) keeps the block's edges. */
#include <string.h>

#include "estimate/effects/effects.h"

typedef struct block_sums {
    double degrees, weights; /* Σ d, and Σ d / θ */
} block_sums;

typedef struct leveller {
    sbm_effects *effects;
    block_sums (*blocks)[2];
    double statistic;
    float pull; /* the one for all */
} leveller;

typedef void side_step(leveller *self, uint32_t block, unsigned side, double degree, float *fitted);

typedef struct walk {
    leveller *self;
    side_step *step;
} walk;

static void walk_sides(void *context, const sbm_chunk *chunk)
{
    const walk *each = context;
    const sbm_effects *effects = each->self->effects;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(effects, chunk->own[0], i);
        for (unsigned side = 0; side < effects->graph->sides; side++)
            each->step(each->self, node->slots[0].block, side, chunk->degrees[i][side],
                       sbm_node_side(effects, node, side));
    }
}

static sbm_status for_each_side(leveller *self, side_step *step, unsigned use)
{
    sbm_pass sweep = {.visit = walk_sides,
                      .context = &(walk){self, step},
                      .columns = {{&self->effects->nodes, use}},
                      .in_order = true};
    return sbm_sweep_run(self->effects->graph, &sweep);
}

static void add_sums(leveller *self, uint32_t block, unsigned side, double degree, float *fitted)
{
    self->blocks[block][side].degrees += degree;
    self->blocks[block][side].weights += *fitted > 0 ? degree / *fitted : 0;
}

static double common_pull(const leveller *self, size_t block, unsigned side)
{
    const block_sums *sums = &self->blocks[block][side];
    return sums->weights > 0 ? sums->degrees / sums->weights : 0;
}

static void add_residual(leveller *self, uint32_t block, unsigned side, double degree,
                         float *fitted)
{
    const double expected =
        *fitted > 0 ? degree * common_pull(self, block, side) / *fitted
                    : self->blocks[block][side].degrees / self->effects->blocks[block].members;
    self->statistic += expected > 0 ? (degree - expected) * (degree - expected) / expected : 0;
}

static void level_side(leveller *self, uint32_t block, unsigned side, double degree, float *fitted)
{
    (void)block, (void)side, (void)degree;
    *fitted = self->pull;
    memset(fitted + 1, 0, sbm_term_count(self->effects) * sizeof *fitted);
}

static void free_side(leveller *self, uint32_t block, unsigned side, double degree, float *fitted)
{
    (void)self, (void)block, (void)side;
    *fitted = degree > 0 ? *fitted : 0;
}

static sbm_status sum_blocks(sbm_effects *effects, leveller *self)
{
    *self = (leveller){.effects = effects,
                       .blocks = sbm_alloc(effects->graph->job, effects->figures.blocks.all,
                                           sizeof *self->blocks, "the table of blocks")};
    return self->blocks ? for_each_side(self, add_sums, SBM_READ) : SBM_ERROR_MEMORY;
}

sbm_status sbm_effects_dispersion(sbm_effects *effects, double *ratio)
{
    const sbm_graph *graph = effects->graph;
    leveller self;
    if (sum_blocks(effects, &self) == SBM_OK)
        (void)for_each_side(&self, add_residual, SBM_READ);
    sbm_free(graph->job, self.blocks);
    *ratio = self.statistic / graph->sides /
             SBM_MAX((double)graph->shape.nodes - effects->figures.blocks.all, 1);
    return sbm_job_status(graph->job);
}

sbm_status sbm_effects_level_pulls(sbm_effects *effects)
{
    const sbm_graph *graph = effects->graph;
    const size_t k = effects->figures.blocks.all;
    leveller self;
    if (sum_blocks(effects, &self) == SBM_OK) {
        double mass = 0;
        for (size_t u = 0; u < k; u++)
            mass += effects->blocks[u].mass[0];
        self.pull = mass > 0 ? (float)(mass / graph->shape.nodes) : 1;
        for (size_t cell = 0; cell < k * k; cell++) {
            const double rate = effects->odds[cell] * common_pull(&self, cell / k, 0) *
                                common_pull(&self, cell % k, graph->sides - 1);
            effects->odds[cell] = (float)SBM_MIN(rate / self.pull / self.pull, SBM_MOST_ODDS);
        }
        effects->figures.degree_corrected = false;
        (void)for_each_side(&self, level_side, SBM_WRITE);
    }
    sbm_free(graph->job, self.blocks);
    SBM_TRY(sbm_job_status(graph->job));
    return sbm_effects_sweep(effects, (sbm_node_change){0});
}

sbm_status sbm_effects_free_pulls(sbm_effects *effects)
{
    SBM_TRY(for_each_side(&(leveller){.effects = effects}, free_side, SBM_WRITE));
    effects->figures.degree_corrected = true;
    return sbm_effects_sweep(effects, (sbm_node_change){0});
}
