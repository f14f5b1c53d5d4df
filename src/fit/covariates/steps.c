#include "fit/covariates/steps.h"

static sbm_status begin(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)step;
    sbm_graph *graph = state->graph;
    sbm_labelling *labelling = &state->labelling;
    SBM_TRY(sbm_labelling_count(labelling));
    labelling->counted = false;
    sbm_partition_release(&labelling->totals);
    finding->changed = labelling->totals.model->degree_corrected;
    if (sbm_effects_open(graph, state->covariates, state->visible, sbm_fewest_blocks(&graph->shape),
                         &state->effects) != SBM_OK ||
        sbm_effects_begin(&state->effects, finding->changed) != SBM_OK)
        sbm_effects_close(&state->effects);
    return sbm_job_status(graph->job);
}

static sbm_status restart(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)finding;
    return sbm_effects_restart(&state->effects, step->model == SBM_MODEL_DEGREE_CORRECTED);
}

static sbm_status adopt_labels(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    (void)step, (void)finding;
    return sbm_effects_cut(&state->effects, &state->labelling.labels, state->labelling.blocks);
}

static sbm_status update(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    const sbm_effect_figures *figures = &state->effects.figures;
    sbm_effect_result result;
    SBM_TRY(sbm_effects_update(&state->effects, step->effects, step->key, &result));
    finding->score = figures->bound;
    finding->changed = result.changed;
    finding->sketch[SBM_FOUND_MOVED] = (float)result.moved;
    finding->sketch[SBM_FOUND_UNSETTLED] = (float)result.unsettled;
    finding->sketch[SBM_FOUND_STEP] = (float)result.step;
    finding->sketch[SBM_FOUND_SATURATION] = (float)figures->saturation;
    finding->sketch[SBM_FOUND_NOISE] = (float)figures->noise;
    sbm_stray worst = SBM_NO_STRAY;
    for (unsigned t = 0; t < sbm_term_count(&state->effects); t++)
        if (figures->status[t] != SBM_EFFECT_ESTIMATED && figures->effect[t] != 0)
            worst = figures->status[t] == SBM_EFFECT_SKEWED ? SBM_SKEWED_STRAY
                                                            : SBM_MAX(worst, SBM_SOME_STRAY);
    finding->sketch[SBM_FOUND_STRAYS] = (float)worst;
    return SBM_OK;
}

static sbm_status merge(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)finding;
    return sbm_effects_merge(&state->effects, &state->labelling.counting, step->fewest, step->most);
}

static sbm_status weigh_pulls(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding)
{
    (void)step;
    return sbm_effects_dispersion(&state->effects, &finding->score);
}

static uint64_t hash_update(const sbm_fit_step *step)
{
    const sbm_effect_settings *settings = &step->effects;
    return SBM_HASH_SETTINGS(settings->controls, settings->moves, settings->turn,
                             settings->searching, settings->hold_effects, settings->hold_slopes,
                             settings->keep_blocks, settings->with_bound);
}

static uint64_t hash_model(const sbm_fit_step *step)
{
    return sbm_do_switch_model.hash_settings(step);
}

static uint64_t hash_bounds(const sbm_fit_step *step)
{
    return sbm_do_merge.hash_settings(step);
}

const sbm_action sbm_do_begin_effects = {"begin effects", begin, NULL};
const sbm_action sbm_do_restart_effects = {"restart effects", restart, hash_model};
const sbm_action sbm_do_adopt_labels = {"adopt labels", adopt_labels, NULL};
const sbm_action sbm_do_update_effects = {"update effects", update, hash_update};
const sbm_action sbm_do_merge_exposed = {"merge by exposure", merge, hash_bounds};
const sbm_action sbm_do_weigh_pulls = {"weigh pulls", weigh_pulls, NULL};
