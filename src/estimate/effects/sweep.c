/* The sweeps that change the nodes between passes. They sum reals, so they go in order. */
#include <string.h>

#include "blocks/block.h"
#include "estimate/effects/effects.h"

typedef struct sweeper {
    sbm_effects *effects;
    sbm_node_change change;
} sweeper;

static void change_side(const sweeper *self, sbm_effect_node *node, unsigned side, uint32_t degree)
{
    sbm_effects *effects = self->effects;
    float *pull = sbm_node_side(effects, node, side);
    const float *slopes = pull + 1;
    float shift = 0;
    for (unsigned t = 0; t < sbm_term_count(effects); t++) {
        shift -= self->change.step ? slopes[t] * (float)self->change.step[t] : 0;
        effects->figures.edge_slopes[t] += (double)degree * slopes[t];
    }
    if (self->change.scales[side])
        *pull *= self->change.scales[side][node->slots[0].block];
    if (*pull > 0) {
        *pull *= expf(SBM_MIN(shift, SBM_MOST_LOG_FACTOR));
        *pull = SBM_MIN(SBM_MAX(*pull, 1 / SBM_MOST_PULL / SBM_MOST_PULL), SBM_MOST_PULL);
        effects->figures.capped += side == 0 && *pull > SBM_MOST_PULL / 4;
        effects->figures.edge_pulls += (double)degree * logf(*pull);
    }
}

static void add_to_blocks(sbm_effects *effects, sbm_effect_node *node, const uint32_t *degrees)
{
    effects->blocks[node->slots[0].block].members++;
    for (unsigned s = 0; s < SBM_EFFECT_SLOTS && node->slots[s].weight; s++) {
        sbm_effect_block *block = &effects->blocks[node->slots[s].block];
        const double share = (double)node->slots[s].weight / SBM_ONE;
        block->holders++;
        block->size += share;
        block->ends += share * ((double)degrees[0] + degrees[1]);
        for (unsigned side = 0; side < effects->graph->sides; side++)
            block->mass[side] += share * *sbm_node_side(effects, node, side);
        if (share < 1)
            effects->figures.entropy -= share * log(share);
    }
}

static void place_node(sbm_effect_node *node, uint16_t block)
{
    *node = (sbm_effect_node){.slots = {{block, SBM_ONE}}};
}

static void sweep_nodes(void *context, const sbm_chunk *chunk)
{
    const sweeper *self = context;
    sbm_effects *effects = self->effects;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(effects, chunk->own[0], i);
        for (unsigned side = 0; side < effects->graph->sides; side++)
            change_side(self, node, side, chunk->degrees[i][side]);
        if (self->change.renumbered)
            place_node(node, self->change.renumbered[node->slots[0].block]);
        add_to_blocks(effects, node, chunk->degrees[i]);
    }
}

static sbm_status sweep_in_order(sbm_effects *effects, sbm_kernel *visit, void *context,
                                 unsigned use, sbm_column *labels)
{
    sbm_pass sweep = {.visit = visit,
                      .context = context,
                      .columns = {{&effects->nodes, use}, {labels, SBM_READ}},
                      .in_order = true};
    return sbm_sweep_run(effects->graph, &sweep);
}

sbm_status sbm_effects_sweep(sbm_effects *effects, sbm_node_change change)
{
    sbm_effect_figures *figures = &effects->figures;
    memset(effects->blocks, 0, figures->blocks.all * sizeof *effects->blocks);
    memset(figures->edge_slopes, 0, sizeof figures->edge_slopes);
    figures->edge_pulls = figures->entropy = 0;
    figures->capped = 0;
    return sweep_in_order(effects, sweep_nodes, &(sweeper){effects, change}, SBM_WRITE, NULL);
}

typedef struct cutter {
    sbm_effects *effects;
    uint32_t count;
    bool placing;
    uint32_t *pieces; /* by block and label: the nodes, and then the new block */
    uint16_t parents[SBM_MAX_BLOCKS];
} cutter;

static void visit_pieces(void *context, const sbm_chunk *chunk)
{
    const cutter *self = context;
    const sbm_label *labels = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(self->effects, chunk->own[0], i);
        uint32_t *piece = &self->pieces[(size_t)node->slots[0].block * self->count + labels[i]];
        if (self->placing)
            place_node(node, (uint16_t)*piece);
        else
            ++*piece;
    }
}

static sbm_sided number_pieces(cutter *self)
{
    const sbm_sided old = self->effects->figures.blocks;
    sbm_sided made = {0};
    for (uint32_t block = 0; block < old.all; block++) {
        uint32_t *pieces = self->pieces + (size_t)block * self->count;
        const uint32_t first = made.all, room = SBM_MAX_BLOCKS - (old.all - block - 1);
        for (uint32_t label = 0; label < self->count; label++)
            pieces[label] = pieces[label] && made.all < room ? made.all++ : first;
        made.all = SBM_MAX(made.all, first + 1);
        for (uint32_t piece = first; piece < made.all; piece++)
            self->parents[piece] = (uint16_t)block;
        made.left = block < old.left ? made.all : made.left;
    }
    return made;
}

/* Each new cell starts with its parent's parameters. */
static sbm_status cut_tables(cutter *self, sbm_sided made)
{
    sbm_effects *effects = self->effects;
    const sbm_effects old = *effects;
    const size_t terms = sbm_term_count(effects);
    const sbm_status status = sbm_effects_new_tables(effects, made.all);
    effects->figures.blocks = made;
    for (size_t cell = 0; status == SBM_OK && cell < (size_t)made.all * made.all; cell++) {
        const size_t from = sbm_effect_cell(&old, 0, self->parents[cell / made.all],
                                            self->parents[cell % made.all]);
        effects->odds[cell] = old.odds[from];
        memcpy(effects->slopes + cell * terms, old.slopes + from * terms, terms * sizeof(float));
    }
    sbm_free(effects->graph->job, old.blocks);
    return status;
}

sbm_status sbm_effects_cut(sbm_effects *effects, sbm_column *labels, uint32_t count)
{
    sbm_job *job = effects->graph->job;
    cutter self = {.effects = effects,
                   .count = count,
                   .pieces = sbm_alloc(job, (size_t)effects->figures.blocks.all * count,
                                       sizeof(uint32_t), "the k×k tables")};
    effects->graph->writes++; /* a failure may leave it without tables */
    if (self.pieces && sweep_in_order(effects, visit_pieces, &self, SBM_READ, labels) == SBM_OK &&
        cut_tables(&self, number_pieces(&self)) == SBM_OK) {
        self.placing = true;
        (void)sweep_in_order(effects, visit_pieces, &self, SBM_WRITE, labels);
    }
    sbm_free(job, self.pieces);
    SBM_TRY(sbm_job_status(job));
    return sbm_effects_sweep(effects, (sbm_node_change){0});
}
