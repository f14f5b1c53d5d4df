#include "fit/nested/state.h"

#include "estimate/soft_figures.h"

sbm_status sbm_nested_open_shares(sbm_graph *graph, sbm_nested_state *state)
{
    return sbm_column_open(graph, SBM_NESTED_SLOTS * sizeof(sbm_share), &state->shares);
}

sbm_status sbm_nested_deal(sbm_nested_state *state, uint64_t key)
{
    if (state->deal && state->deal_key == key)
        return SBM_OK;
    sbm_nested_drop_deal(state);
    state->deal_key = key;
    return sbm_deal_open(sbm_current_nesting(state), key, &state->deal);
}

void sbm_nested_drop_deal(sbm_nested_state *state)
{
    sbm_deal_close(state->deal);
    state->deal = NULL;
}

void sbm_nested_end_trial(sbm_nested_state *state, bool accept)
{
    if (accept)
        state->current = !state->current;
    sbm_nesting_close(sbm_trial_nesting(state));
}

void sbm_nested_state_close(sbm_nested_state *state)
{
    sbm_nested_drop_deal(state);
    sbm_column_close(&state->shares);
    sbm_nesting_close(&state->nestings[0]);
    sbm_nesting_close(&state->nestings[1]);
}
