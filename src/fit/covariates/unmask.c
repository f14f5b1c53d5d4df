/* The steps that look for blocks that the covariates have hidden.
 *
 * The embedding shows what the labels leave unexplained, in axes that all labels share. So it is
 * given labels that stand for the covariates, and its vectors then cut the effects' blocks. */
#include "fit/covariates/steps.h"

/* A class stands for its term if that multiplies the odds by e or more, and has this many nodes. */
#define STRONG_EFFECT 1.0
enum { CLASS_NODES = 16 };

enum { LABELS, KEPT, NODES, VALUES };

/* A label is a sum of the kept one, the effects' block and the classes, each times its stride. */
typedef struct crosser {
    const sbm_effects *effects;
    uint32_t kept, block, right, classes[SBM_MAX_TERMS];
} crosser;

static void write_labels(void *context, const sbm_chunk *chunk)
{
    const crosser *self = context;
    const sbm_covariates *covariates = self->effects->covariates;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const sbm_term_value *values =
            (const sbm_term_value *)chunk->own[VALUES] + (size_t)i * covariates->terms.values;
        uint32_t label =
            ((const sbm_label *)chunk->own[KEPT])[i] * self->kept +
            sbm_effect_node_at(self->effects, chunk->own[NODES], i)->slots[0].block * self->block +
            (chunk->first + i >= self->effects->graph->shape.left_nodes) * self->right;
        for (uint32_t t = 0; t < covariates->terms.count; t++)
            label += (values[covariates->terms.term[t].first].code + 1) * self->classes[t];
        ((sbm_label *)chunk->own[LABELS])[i] = (sbm_label)label;
    }
}

static sbm_status relabel(sbm_block_state *state, crosser strides, uint32_t labels)
{
    strides.effects = &state->effects;
    sbm_pass sweep = {.visit = write_labels,
                      .context = &strides,
                      .columns = {[LABELS] = {&state->labelling.labels, SBM_WRITE},
                                  [KEPT] = {&state->kept, SBM_READ},
                                  [NODES] = {&state->effects.nodes, SBM_READ},
                                  [VALUES] = {&state->effects.values, SBM_READ}}};
    SBM_TRY(sbm_sweep_run(state->graph, &sweep));
    sbm_labelling_rewritten(&state->labelling, labels);
    return sbm_labelling_count(&state->labelling);
}

static sbm_status label_classes(sbm_block_state *state, const sbm_fit_step *step,
                                sbm_finding *finding)
{
    (void)step;
    const sbm_covariates *covariates = state->covariates;
    const double *effects = state->effects.figures.effect;
    const uint32_t modes = sbm_fewest_blocks(&state->graph->shape);
    const uint64_t most =
        SBM_MIN(state->graph->shape.nodes / CLASS_NODES, SBM_MOST_STAND_INS) / modes;
    crosser strides = {0};
    uint32_t labels = 1;
    for (;; finding->changed++) {
        unsigned best = SBM_MAX_TERMS;
        for (unsigned t = 0; t < covariates->terms.count; t++)
            if (covariates->classes[t] && !strides.classes[t] &&
                labels * (covariates->classes[t] + UINT64_C(1)) <= most &&
                effects[t] > (best < SBM_MAX_TERMS ? effects[best] : STRONG_EFFECT))
                best = t;
        if (best == SBM_MAX_TERMS)
            break;
        strides.classes[best] = labels;
        labels *= covariates->classes[best] + 1;
    }
    strides.right = labels * (modes - 1);
    return finding->changed ? relabel(state, strides, labels * modes) : SBM_OK;
}

static sbm_status cross_labels(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    (void)step, (void)finding;
    const uint32_t blocks = state->effects.figures.blocks.all;
    return relabel(state, (crosser){.kept = blocks, .block = 1}, blocks * state->kept_blocks);
}

static sbm_status cut_across(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_labelling *labelling = &state->labelling;
    SBM_TRY(relabel(state, (crosser){.block = 1}, state->effects.figures.blocks.all));
    SBM_TRY(sbm_do_split.take(state, step, finding));
    sbm_embedding_close(state->graph, &state->embedding);
    labelling->counted = false;
    sbm_partition_release(&labelling->totals);
    return sbm_do_adopt_labels.take(state, step, finding);
}

static uint64_t hash_cut(const sbm_fit_step *step)
{
    return sbm_do_split.hash_settings(step);
}

const sbm_action sbm_do_label_classes = {"label classes", label_classes, NULL};
const sbm_action sbm_do_cross_labels = {"cross labels", cross_labels, NULL};
const sbm_action sbm_do_cut_across = {"cut across", cut_across, hash_cut};
