#include "fit/result.h"

#include <stdlib.h>

typedef struct ranked {
    uint32_t members, first_node;
    uint32_t block;
} ranked;

static void count_members(void *context, const sbm_chunk *chunk)
{
    ranked *blocks = context;
    const uint16_t *labels = chunk->own[0];
    for (uint32_t node = chunk->begin; node < chunk->end; node++) {
        ranked *block = &blocks[labels[node - chunk->first] & ~SBM_UNSURE];
        if (block->members++ == 0)
            block->first_node = node;
    }
}

static int larger_first(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    if (a->members != b->members)
        return a->members > b->members ? -1 : 1;
    if (a->first_node != b->first_node)
        return a->first_node < b->first_node ? -1 : 1;
    return a->block < b->block ? -1 : 1;
}

static sbm_status copy_parameters(sbm_fit_state *state, ranked *order)
{
    const sbm_soft_totals *totals = &state->block_state.estimator.totals;
    sbm_fit_result *result = &state->result;
    const size_t k = totals->blocks;
    for (uint32_t u = 0; u < k; u++)
        order[u].block = u;
    sbm_pass sweep = {.visit = count_members,
                      .context = order,
                      .columns = {{&state->block_state.labelling.labels, SBM_READ}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(&state->graph, &sweep));
    qsort(order, k, sizeof *order, larger_first);

    result->proportions = sbm_alloc(state->job, 1, sbm_result_table_bytes(k), "the k×k tables");
    if (!result->proportions)
        return SBM_ERROR_MEMORY;
    result->edges = result->proportions + k;
    result->pairs = result->edges + k * k;
    result->connectivity = result->pairs + k * k;
    result->members = (uint32_t *)(result->connectivity + k * k);
    for (size_t u = 0; u < k; u++) {
        state->rank[order[u].block] = (uint16_t)u;
        result->members[u] = order[u].members;
        result->proportions[u] = (double)totals->size[order[u].block] / SBM_ONE / totals->nodes;
        for (size_t v = 0; v < k; v++) {
            const sbm_rate rate = sbm_rate_of(totals, order[u].block, order[v].block);
            result->edges[u * k + v] = rate.edges;
            result->pairs[u * k + v] = rate.pairs;
            result->connectivity[u * k + v] = rate.rate;
        }
    }
    return SBM_OK;
}

static sbm_status take_estimate(sbm_fit_state *state)
{
    sbm_estimator *estimator = &state->block_state.estimator;
    sbm_fit_result *result = &state->result;
    result->model = estimator->totals.model->kind;
    result->blocks = estimator->totals.blocks;
    result->slots = estimator->slot_count;
    result->lower_bound = estimator->bound;
    result->entropy = estimator->totals.entropy;
    result->icl = estimator->bound - result->entropy - sbm_parameter_penalty(&estimator->totals);
    ranked *order = sbm_alloc(state->job, result->blocks, sizeof *order, "the blocks");
    if (order)
        (void)copy_parameters(state, order);
    sbm_free(state->job, order);
    sbm_journal_save_after_failure(&state->journal);
    SBM_TRY(sbm_job_status(state->job));

    sbm_column_move(&state->slots, &estimator->slots);
    sbm_column_move(&state->labels, &state->block_state.kept);
    SBM_TRY(sbm_column_copy(&state->labels, estimator->labels));
    return sbm_do_stop_estimator.take(&state->block_state, NULL, NULL);
}

sbm_status sbm_fit_conclude(sbm_fit_state *state)
{
    sbm_fit_result *result = &state->result;
    sbm_labelling *labelling = &state->block_state.labelling;
    const sbm_fit_options *options = &state->options;
    sbm_journal *journal = &state->journal;
    SBM_TRY(take_estimate(state));
    SBM_TRY(sbm_labelling_count(labelling));
    SBM_TRY(sbm_exact_length(&labelling->totals, &result->description_length));
    sbm_partition_release(&labelling->totals);
    sbm_journal_stage(journal, NULL, 0);

    result->at_block_limit = result->blocks == options->max_blocks &&
                             options->min_blocks < options->max_blocks &&
                             options->max_blocks < state->graph.shape.nodes;
    result->trace = journal->trace.items;
    result->trace_rows = journal->trace.count;
    result->candidates = journal->candidates.items;
    result->candidate_count = journal->candidates.count;
    result->stages = journal->stages.items;
    result->stage_count = journal->stages.count;
    result->passes = state->graph.passes;
    result->threads = state->graph.workers;
    result->bytes_exchanged = state->graph.bytes_exchanged;
    sbm_graph_end_passes(&state->graph);
    return sbm_job_status(state->job);
}

sbm_status sbm_fit_read(const sbm_fit_result *result, uint32_t first, uint32_t count,
                        sbm_slot *slots, uint32_t (*degrees)[2])
{
    enum { STEP = 4096 };
    const sbm_fit_state *state = result->state;
    if (degrees)
        SBM_TRY(sbm_column_read(&state->graph.degrees, first, count, degrees));
    if (!slots)
        return SBM_OK;
    SBM_TRY(sbm_column_read(&state->slots, first, count, slots));
    for (uint32_t done = 0; done < count; done += STEP) {
        uint16_t labels[STEP];
        const uint32_t part = SBM_MIN(STEP, count - done);
        SBM_TRY(sbm_column_read(&state->labels, first + done, part, labels));
        for (uint32_t i = 0; i < part; i++, slots += result->slots) {
            const unsigned used = sbm_read_slots(&labels[i], slots, result->slots, 0, slots);
            for (unsigned s = 0; s < result->slots; s++)
                slots[s] = s < used ? (sbm_slot){state->rank[slots[s].block], slots[s].weight}
                                    : (sbm_slot){0, 0};
        }
    }
    return SBM_OK;
}
