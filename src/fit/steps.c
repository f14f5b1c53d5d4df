#include "fit/steps.h"

#include <math.h>

#include "model/crowding.h"
#include "model/mixture.h"
#include "model/weights/length.h"
#include "search/isolated.h"
#include "search/merge.h"

static sbm_status count(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)step;
    SBM_TRY(sbm_labelling_count(&state->labelling));
    finding->score = sbm_length(&state->labelling.totals);
    return SBM_OK;
}

static sbm_status switch_model(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    SBM_TRY(sbm_labelling_count(&state->labelling));
    state->labelling.totals.model = sbm_model_of(state->graph->job, step->model);
    sbm_price_blocks(&state->labelling.totals);
    finding->credit = sbm_saving_without_repeats(&state->labelling.totals);
    return count(state, step, finding);
}

static sbm_status move(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_move_settings settings = step->move;
    settings.key = step->key;
    SBM_TRY(SBM_PICK(state->graph->job, sbm_move_nodes)(&state->labelling, settings,
                                                        &finding->changed));
    return count(state, step, finding);
}

static sbm_status regroup(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_regroup_settings settings = step->regroup;
    settings.key = step->key;
    return sbm_regroup(&state->labelling, settings, &finding->changed);
}

static sbm_status merge(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    SBM_TRY(SBM_PICK(state->graph->job, sbm_merge_blocks)(&state->labelling, step->fewest,
                                                          step->most, NULL));
    return count(state, step, finding);
}

static sbm_status fill(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    SBM_TRY(sbm_labelling_fill(&state->labelling, step->fewest));
    return count(state, step, finding);
}

static sbm_status begin(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    SBM_TRY(sbm_count_isolated(state->graph, &finding->changed));
    return switch_model(state, step, finding);
}

static sbm_status set_apart(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    SBM_TRY(sbm_set_isolated_apart(&state->labelling));
    return count(state, step, finding);
}

static sbm_status revert(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    state->graph->writes++;
    SBM_TRY(sbm_column_copy(&state->labelling.labels, &state->kept));
    sbm_labelling_rewritten(&state->labelling, state->kept_blocks);
    return count(state, step, finding);
}

static sbm_status keep(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)step;
    if (state->graph->weighting) {
        SBM_TRY(sbm_labelling_count(&state->labelling));
        finding->saving = sbm_one_cell_cost(state->graph->weighting) -
                          sbm_weights_length(&state->labelling.totals);
    }
    state->kept_blocks = state->labelling.blocks;
    return sbm_column_copy(&state->kept, &state->labelling.labels);
}

static sbm_status weigh_degree_cuts(sbm_block_state *state, const sbm_fit_step *step,
                                    sbm_finding *finding)
{
    SBM_TRY(sbm_labelling_count(&state->labelling));
    finding->saving =
        sbm_degree_cut_saving(&state->labelling.totals, step->model == SBM_MODEL_AUTO);
    return SBM_OK;
}

static sbm_status start_embedding(sbm_block_state *state, const sbm_fit_step *step,
                                  sbm_finding *finding)
{
    (void)finding;
    return SBM_PICK(state->graph->job, sbm_embed)
        ->start(&state->labelling, step->mode, step->key, &state->embedding);
}

static sbm_status embed(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)step;
    SBM_TRY(SBM_PICK(state->graph->job, sbm_embed)->step(&state->labelling, &state->embedding));
    finding->changed = state->embedding.outliers;
    for (uint32_t r = 0; r < state->embedding.blocks; r++) {
        const double chance = 4 / sqrt((double)state->labelling.totals.size[r]);
        const double growth = state->embedding.scales[r].growth - chance;
        if (growth > finding->growth) {
            finding->growth = growth;
            finding->focus = r;
        }
    }
    return SBM_OK;
}

static sbm_status drop_embedding(sbm_block_state *state, const sbm_fit_step *step,
                                 sbm_finding *finding)
{
    (void)step, (void)finding;
    sbm_embedding_close(state->graph, &state->embedding);
    return SBM_OK;
}

static sbm_status split(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)finding;
    sbm_split_settings settings = step->split;
    settings.key = step->key;
    return SBM_PICK(state->graph->job, sbm_split_blocks)(&state->labelling, &state->embedding,
                                                         settings);
}

static sbm_status start_estimator(sbm_block_state *state, const sbm_fit_step *step,
                                  sbm_finding *finding)
{
    sbm_labelling *labelling = &state->labelling;
    SBM_TRY(sbm_labelling_count(labelling));
    const unsigned most = sbm_slots_for(&state->graph->shape, labelling->blocks);
    sbm_status status = sbm_block_state_open_estimator(state, SBM_MIN(step->slot_count, most));
    if (status == SBM_OK)
        sbm_estimator_take_totals(&state->estimator, &labelling->totals);
    if (status != SBM_OK || sbm_estimator_maximise(&state->estimator) != SBM_OK) {
        sbm_estimator_close(&state->estimator);
        return sbm_job_status(state->graph->job);
    }
    labelling->counted = false;
    sbm_partition_release(&labelling->totals);
    finding->score = state->estimator.bound;
    finding->penalty = sbm_parameter_penalty(&state->estimator.totals);
    return SBM_OK;
}

/* The square roots of edge counts have about the same sampling noise, whatever their size. */
static void sketch_parameters(const sbm_soft_totals *totals, float *sketch)
{
    for (uint32_t u = 0; u < totals->blocks; u++) {
        for (uint32_t v = 0; v < totals->blocks; v++) {
            const uint64_t hash = sbm_hash(u, v);
            const float root = (float)sqrt(sbm_rate_of(totals, u, v).edges);
            sketch[hash / 2 % SBM_SKETCH] += hash % 2 ? root : -root;
        }
    }
}

static sbm_status update(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_update_settings settings = step->update;
    settings.key = step->key;
    sbm_update_result result;
    SBM_TRY(SBM_PICK(state->graph->job, sbm_update)->update(&state->estimator, settings, &result));
    finding->score = state->estimator.bound;
    finding->changed = result.changed;
    finding->undone = result.undone;
    if (settings.plain)
        sketch_parameters(&state->estimator.totals, finding->sketch);
    return SBM_OK;
}

static sbm_status recount(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)step;
    SBM_TRY(SBM_PICK(state->graph->job, sbm_update)->recount(&state->estimator));
    finding->score = state->estimator.bound;
    return SBM_OK;
}

static sbm_status weigh_doubt(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding)
{
    (void)step;
    finding->score = sbm_estimator_gain(&state->estimator);
    finding->entropy = state->estimator.totals.entropy;
    return SBM_OK;
}

static sbm_status propagate(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_belief_result result;
    SBM_TRY(SBM_PICK(state->graph->job, sbm_update)
                ->propagate(&state->estimator, step->relaxation, &result));
    finding->score = result.likelihood;
    finding->gain = result.gain;
    finding->changed = result.changed;
    return SBM_OK;
}

static sbm_status count_unused(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    (void)step;
    for (uint32_t u = 0; u < state->estimator.totals.blocks; u++)
        finding->changed += state->estimator.members[u] == 0;
    return SBM_OK;
}

static sbm_status stop_estimator(sbm_block_state *state, const sbm_fit_step *step,
                                 sbm_finding *finding)
{
    (void)step, (void)finding;
    SBM_TRY(sbm_estimator_harden(&state->estimator));
    sbm_estimator_close(&state->estimator);
    return SBM_OK;
}

static uint64_t hash_model(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->model);
}

static uint64_t hash_range(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->fewest, step->most);
}

static uint64_t hash_mode(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->mode);
}

static uint64_t hash_slot_count(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->slot_count);
}

static uint64_t hash_move(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->move.temperature, step->move.tries, step->move.min_blocks);
}

static uint64_t hash_regroup(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->regroup.min_blocks, step->regroup.ways, step->regroup.max_blocks,
                             step->regroup.turn);
}

static uint64_t hash_split(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->split.scope, step->split.block, step->split.ways,
                             step->split.max_blocks);
}

static uint64_t hash_relaxation(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->relaxation);
}

static uint64_t hash_update(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->update.cases, step->update.controls, step->update.plain,
                             step->update.restraint);
}

const sbm_action sbm_do_count = {"count", count, NULL};
const sbm_action sbm_do_switch_model = {"switch model", switch_model, hash_model};
const sbm_action sbm_do_move = {"move", move, hash_move};
const sbm_action sbm_do_regroup = {"regroup", regroup, hash_regroup};
const sbm_action sbm_do_merge = {"merge", merge, hash_range};
const sbm_action sbm_do_fill = {"fill", fill, hash_range};
const sbm_action sbm_do_begin = {"begin", begin, hash_model};
const sbm_action sbm_do_set_apart = {"set apart", set_apart, NULL};
const sbm_action sbm_do_revert = {"revert", revert, NULL};
const sbm_action sbm_do_keep = {"keep", keep, NULL};
const sbm_action sbm_do_weigh_degree_cuts = {"weigh degree cuts", weigh_degree_cuts, hash_model};
const sbm_action sbm_do_start_embedding = {"start embedding", start_embedding, hash_mode};
const sbm_action sbm_do_embed = {"embed", embed, NULL};
const sbm_action sbm_do_drop_embedding = {"drop embedding", drop_embedding, NULL};
const sbm_action sbm_do_split = {"split", split, hash_split};
const sbm_action sbm_do_start_estimator = {"start estimator", start_estimator, hash_slot_count};
const sbm_action sbm_do_update = {"update", update, hash_update};
const sbm_action sbm_do_recount = {"recount", recount, NULL};
const sbm_action sbm_do_weigh_doubt = {"weigh doubt", weigh_doubt, NULL};
const sbm_action sbm_do_propagate = {"propagate", propagate, hash_relaxation};
const sbm_action sbm_do_measure_beliefs = {"measure beliefs", propagate, NULL};
const sbm_action sbm_do_count_unused = {"count unused", count_unused, NULL};
const sbm_action sbm_do_stop_estimator = {"stop estimator", stop_estimator, NULL};
