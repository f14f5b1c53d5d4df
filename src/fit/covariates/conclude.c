/* From the effects to a result. The memberships go to the dense estimator, which counts the plain
 * figures that every flat fit has, and the parameters become the result's law. */
#include "base/table.h"
#include "estimate/effects/newton.h"
#include "fit/covariates/search.h"

#define NORMAL_95 1.959963984540054

enum { NODES = SBM_DEGREES, PULLS }; /* beside the estimator's columns */

static void hand_over_nodes(void *context, const sbm_chunk *chunk)
{
    const sbm_block_state *state = context;
    const unsigned slots = state->estimator.slot_count, sides = state->graph->sides;
    for (size_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(&state->effects, chunk->own[NODES], i);
        ((sbm_label *)chunk->own[SBM_LABELS])[i] =
            node->slots[0].block | (node->slots[0].weight < SBM_ONE ? SBM_UNSURE : 0);
        for (unsigned s = 0; s < slots; s++)
            ((sbm_slot *)chunk->own[SBM_SLOTS])[i * slots + s] =
                node->slots[s].weight ? node->slots[s] : (sbm_slot){0, 0};
        for (unsigned side = 0; side < sides; side++)
            ((float *)chunk->own[PULLS])[i * sides + side] =
                *sbm_node_side(&state->effects, node, side);
    }
}

static sbm_status hand_over(sbm_fit_state *fit)
{
    sbm_block_state *state = &fit->block_state;
    sbm_labelling *labelling = &state->labelling;
    const sbm_effect_figures *figures = &state->effects.figures;
    sbm_estimator_close(&state->estimator); /* a checkpoint may have been made after this */
    labelling->totals.model = sbm_model_of(
        fit->job, figures->degree_corrected ? SBM_MODEL_DEGREE_CORRECTED : SBM_MODEL_BERNOULLI);
    labelling->totals.left_blocks = figures->blocks.left;
    sbm_labelling_rewritten(labelling, figures->blocks.all);
    SBM_TRY(sbm_block_state_open_estimator(state, SBM_MIN(figures->blocks.all, SBM_EFFECT_SLOTS)));
    SBM_TRY(sbm_column_open(&fit->graph, fit->graph.sides * sizeof(float), &fit->law.pulls));
    sbm_pass sweep = {.visit = hand_over_nodes,
                      .context = state,
                      .columns = {[SBM_LABELS] = {&labelling->labels, SBM_WRITE},
                                  [SBM_SLOTS] = {&state->estimator.slots, SBM_WRITE},
                                  [NODES] = {&state->effects.nodes, SBM_READ},
                                  [PULLS] = {&fit->law.pulls, SBM_WRITE}}};
    SBM_TRY(sbm_sweep_run(&fit->graph, &sweep));
    return SBM_PICK(fit->job, sbm_update)->recount(&state->estimator);
}

static sbm_status take_law(sbm_fit_state *fit)
{
    sbm_effects *effects = &fit->block_state.effects;
    const size_t k = effects->figures.blocks.all;
    sbm_fitted_law *law = &fit->law;
    law->odds = sbm_alloc(fit->job, k * k, sizeof *law->odds, "the k×k tables");
    if (!law->odds)
        return SBM_ERROR_MEMORY;
    size_t numbers[SBM_MAX_BLOCKS];
    for (size_t u = 0; u < k; u++)
        numbers[u] = sbm_number_of(&fit->hierarchy, 1, fit->group[u]);
    for (size_t cell = 0; cell < k * k; cell++)
        law->odds[numbers[cell / k] * k + numbers[cell % k]] = effects->odds[cell];
    law->covariates.terms = effects->covariates->terms;
    memcpy(law->covariates.effects, effects->figures.effect, sizeof law->covariates.effects);
    sbm_column_move(&law->values, &effects->values);
    return sbm_job_status(fit->job);
}

static sbm_effect effect_of(const sbm_effects *effects, unsigned t)
{
    const sbm_effect_figures *figures = &effects->figures;
    const double unit = effects->covariates->unit[t];
    double sampling = NAN;
    const double variance = figures->status[t] == SBM_EFFECT_ESTIMATED
                                ? sbm_effect_variance(figures, t, &sampling)
                                : NAN;
    const double effect = figures->effect[t] / unit, error = sqrt(variance) / unit;
    return (sbm_effect){effects->covariates->name[t],
                        figures->status[t],
                        effect,
                        error,
                        sqrt(sampling) / unit,
                        exp(effect),
                        {exp(effect - NORMAL_95 * error), exp(effect + NORMAL_95 * error)}};
}

static void note_far_nodes(sbm_job *job, const sbm_effects *effects, unsigned t)
{
    const sbm_effect_figures *figures = &effects->figures;
    const char *name = effects->covariates->name[t];
    if (figures->capped &&
        figures->effect[t] * effects->covariates->longest[t] < -logf(SBM_MOST_PULL))
        sbm_note(job,
                 "%s puts %u node%s so far from all partners that the edges get probabilities near "
                 "0. If a value such as 999 means that it is missing, write NA.",
                 SBM_SHOW(name, strlen(name)), figures->capped, figures->capped == 1 ? "" : "s");
}

sbm_status sbm_fit_conclude_covariates(sbm_fit_state *state)
{
    sbm_fit_result *result = &state->result;
    sbm_effects *effects = &state->block_state.effects;
    SBM_TRY(hand_over(state));
    SBM_TRY(sbm_fit_conclude(state));
    /* Both other scores are the plain bound and a charge for the blocks, so they gain what it does.
     */
    double gain = effects->figures.bound - result->lower_bound;
    result->lower_bound = effects->figures.bound;
    const sbm_sided nodes = {result->nodes, result->left_nodes};
    for (unsigned t = 0; t < sbm_term_count(effects); t++) {
        result->effects[result->effect_count++] = effect_of(effects, t);
        note_far_nodes(state->job, effects, t);
        if (effects->figures.effect[t] != 0)
            gain -= log((double)sbm_node_pairs(nodes, result->directed)) / 2;
    }
    result->icl += gain;
    result->description_length -= gain;
    SBM_TRY(take_law(state));
    sbm_effects_close(effects);
    return SBM_OK;
}
