#include "fit/block_state.h"

sbm_status sbm_block_state_open(sbm_graph *graph, sbm_model_kind model, double visible,
                                sbm_block_state *state)
{
    *state = (sbm_block_state){.graph = graph, .visible = visible, .kept_blocks = 1};
    SBM_TRY(sbm_labelling_open(graph, model, &state->labelling));
    return sbm_column_open(graph, sizeof(sbm_label), &state->kept);
}

void sbm_block_state_close(sbm_block_state *state)
{
    if (!state->graph)
        return;
    sbm_effects_close(&state->effects);
    sbm_nested_state_close(&state->nested);
    sbm_estimator_close(&state->estimator);
    sbm_embedding_close(state->graph, &state->embedding);
    sbm_column_close(&state->kept);
    sbm_labelling_close(&state->labelling);
    state->graph = NULL;
}

sbm_status sbm_block_state_open_estimator(sbm_block_state *state, unsigned slot_count)
{
    const sbm_soft_totals shape = {.model = state->labelling.totals.model,
                                   .visible = state->visible,
                                   .blocks = state->labelling.blocks,
                                   .left_blocks = state->labelling.totals.left_blocks};
    return sbm_estimator_open(state->graph, &state->labelling.labels, shape, slot_count,
                              &state->estimator);
}

sbm_status sbm_embedding_open(sbm_graph *graph, uint32_t blocks, sbm_embedding *embedding)
{
    sbm_free(graph->job, embedding->scales);
    embedding->scales =
        sbm_alloc(graph->job, blocks, sizeof(sbm_block_scale), "the nodes' vectors");
    embedding->blocks = embedding->scales ? blocks : 0;
    for (unsigned i = 0; i < 2; i++)
        if (!embedding->vectors[i].graph)
            SBM_TRY(sbm_column_open(graph, sizeof(sbm_vector), &embedding->vectors[i]));
    return sbm_job_status(graph->job);
}

void sbm_embedding_close(sbm_graph *graph, sbm_embedding *embedding)
{
    sbm_free(graph->job, embedding->scales);
    sbm_column_close(&embedding->vectors[0]);
    sbm_column_close(&embedding->vectors[1]);
    *embedding = (sbm_embedding){0};
}
