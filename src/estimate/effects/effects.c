#include "estimate/effects/effects.h"

#include <string.h>

#include "base/exact_sum.h"

size_t sbm_effects_table_bytes(const sbm_covariates *covariates, size_t blocks)
{
    return blocks * sizeof(sbm_effect_block) +
           blocks * blocks * (3 + covariates->terms.count) * sizeof(float);
}

size_t sbm_effects_node_bytes(const sbm_covariates *covariates, unsigned sides)
{
    return sizeof(sbm_effect_node) + sides * (1 + (size_t)covariates->terms.count) * sizeof(float);
}

sbm_status sbm_effects_new_tables(sbm_effects *effects, uint32_t blocks)
{
    const size_t cells = (size_t)blocks * blocks;
    effects->figures.blocks.all = blocks;
    effects->blocks =
        sbm_alloc(effects->graph->job, 1, sbm_effects_table_bytes(effects->covariates, blocks),
                  "the k×k tables");
    if (!effects->blocks)
        return SBM_ERROR_MEMORY;
    effects->odds = (float *)(effects->blocks + blocks);
    effects->edges = effects->odds + cells;
    effects->exposure = effects->edges + cells;
    effects->slopes = effects->exposure + cells;
    return SBM_OK;
}

static sbm_status read_values(sbm_effects *effects)
{
    const sbm_covariates *covariates = effects->covariates;
    const uint32_t nodes = effects->graph->shape.nodes;
    for (uint64_t first = 0; first < nodes; first += SBM_TERM_READ_NODES) {
        sbm_term_value values[SBM_TERM_READ_NODES * SBM_MAX_TERM_COLUMNS];
        const uint32_t count = SBM_MIN(SBM_TERM_READ_NODES, nodes - first);
        SBM_TRY(covariates->read(covariates->user, first, count, values));
        SBM_TRY(sbm_column_write(&effects->values, first, count, values));
    }
    return SBM_OK;
}

sbm_status sbm_effects_open(sbm_graph *graph, const sbm_covariates *covariates, double visible,
                            uint32_t blocks, sbm_effects *effects)
{
    *effects = (sbm_effects){.graph = graph, .covariates = covariates, .visible = visible};
    SBM_TRY(sbm_effects_new_tables(effects, blocks));
    SBM_TRY(sbm_column_open(graph, SBM_EFFECT_SLOTS * sizeof(sbm_slot), &effects->slots));
    SBM_TRY(sbm_column_open(graph, covariates->terms.values * sizeof(sbm_term_value),
                            &effects->values));
    SBM_TRY(
        sbm_column_open(graph, sbm_effects_node_bytes(covariates, graph->sides), &effects->nodes));
    return read_values(effects);
}

void sbm_effects_close(sbm_effects *effects)
{
    if (!effects->graph)
        return;
    sbm_column_close(&effects->nodes);
    sbm_column_close(&effects->values);
    sbm_column_close(&effects->slots);
    sbm_free(effects->graph->job, effects->blocks);
    *effects = (sbm_effects){0};
}

/* Each term has two sums, of whole units and of the rest, so that neither overflows. */
#define FRACTION_UNIT 0x1p24

static void add_edge_terms(void *context, const sbm_chunk *chunk)
{
    const sbm_terms *terms = context;
    const sbm_term_value *near = chunk->near[0];
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const sbm_term_value *own = (const sbm_term_value *)chunk->own[0] +
                                    (size_t)(row->node - chunk->first) * terms->values;
        for (uint32_t t = 0; t < terms->count; t++) {
            int64_t sum = 0;
            for (uint32_t i = 0; i < row->length[0]; i++)
                sum += (int64_t)(sbm_term_between(terms->term[t], own,
                                                  near + (size_t)index[i] * terms->values) *
                                     FRACTION_UNIT +
                                 0.5);
            chunk->sums[2 * (size_t)t] += sum / (int64_t)FRACTION_UNIT;
            chunk->sums[2 * (size_t)t + 1] += sum % (int64_t)FRACTION_UNIT;
        }
        index += row->length[0] + row->length[1];
    }
}

static sbm_status sum_edge_terms(sbm_effects *effects)
{
    sbm_terms terms = effects->covariates->terms;
    int64_t sums[SBM_MAX_TERMS][2] = {{0}};
    sbm_pass pass = {.visit = add_edge_terms,
                     .context = &terms,
                     .columns = {{&effects->values, SBM_NEAR}},
                     .sums = sums[0],
                     .sum_count = sizeof sums / sizeof(int64_t)};
    SBM_TRY(sbm_pass_run(effects->graph, &pass));
    for (uint32_t t = 0; t < terms.count; t++) {
        const sbm_exact units = (sbm_exact)sums[t][0] * (int64_t)FRACTION_UNIT + sums[t][1];
        effects->figures.edge_terms[t] =
            (double)units / FRACTION_UNIT / (effects->graph->shape.directed ? 1 : 2);
    }
    return SBM_OK;
}

typedef struct starter {
    sbm_effects *effects;
    bool placing;
} starter;

/* θ = d / √(Σ d), at which ω is about 1. */
static void start_nodes(void *context, const sbm_chunk *chunk)
{
    const starter *self = context;
    const sbm_effects *effects = self->effects;
    const sbm_shape *shape = &effects->graph->shape;
    const double ends = (double)shape->edges * (shape->directed ? 1 : 2);
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(effects, chunk->own[0], i);
        if (self->placing)
            node->slots[0] =
                (sbm_slot){shape->left_nodes && chunk->first + i >= shape->left_nodes, SBM_ONE};
        memset(node->sides, 0, effects->nodes.width - sizeof *node);
        for (unsigned side = 0; side < effects->graph->sides; side++) {
            const double degree =
                effects->figures.degree_corrected ? chunk->degrees[i][side] : ends / shape->nodes;
            *sbm_node_side(effects, node, side) = (float)(degree / sqrt(SBM_MAX(ends, 1)));
        }
    }
}

/* A float cannot hold the usual distances beside one that is this many times as long. */
#define MOST_SKEW 3e4

/* A term may stray to its limit once, while the blocks change. The second time it stays out. */
static sbm_effect_status first_status(const sbm_effects *effects, unsigned t)
{
    const sbm_covariates *covariates = effects->covariates;
    if (covariates->constant[t])
        return SBM_EFFECT_CONSTANT;
    const double usual = covariates->usual[t];
    return effects->figures.strikes[t] >= 2 ||
                   (usual > 0 && covariates->longest[t] > MOST_SKEW * usual)
               ? SBM_EFFECT_SKEWED
               : SBM_EFFECT_ESTIMATED;
}

static sbm_status start(sbm_effects *effects, bool placing)
{
    sbm_effect_figures *figures = &effects->figures;
    const uint32_t k = figures->blocks.all;
    for (unsigned t = 0; t < sbm_term_count(effects); t++) {
        figures->strikes[t] += figures->status[t] == SBM_EFFECT_SKEWED && figures->effect[t] != 0;
        figures->status[t] = first_status(effects, t);
        figures->effect[t] = figures->pushes[t] = 0;
    }
    sbm_pass sweep = {.visit = start_nodes,
                      .context = &(starter){effects, placing},
                      .columns = {{&effects->nodes, SBM_WRITE}}};
    SBM_TRY(sbm_sweep_run(effects->graph, &sweep));
    memset(effects->slopes, 0, (size_t)k * k * sbm_term_count(effects) * sizeof(float));
    for (uint32_t cell = 0; cell < k * k; cell++)
        effects->odds[cell] = (float)sbm_may_link(figures->blocks.left, cell / k, cell % k);
    return sbm_effects_sweep(effects, (sbm_node_change){0});
}

sbm_status sbm_effects_begin(sbm_effects *effects, bool degree_corrected)
{
    effects->figures.degree_corrected = degree_corrected;
    effects->figures.blocks.left = effects->graph->shape.left_nodes > 0;
    SBM_TRY(sum_edge_terms(effects));
    return start(effects, true);
}

sbm_status sbm_effects_restart(sbm_effects *effects, bool degree_corrected)
{
    effects->figures.degree_corrected = degree_corrected;
    return start(effects, false);
}
