/* The part of a fit's block state that the nested search works on. */
#ifndef SBM_FIT_NESTED_STATE_H
#define SBM_FIT_NESTED_STATE_H

#include "search/nested/deal.h"

typedef struct sbm_nested_state {
    sbm_nesting nestings[2]; /* the current one, closed if there is none, and one on trial */
    unsigned current;
    sbm_column shares; /* once the estimator has run */

    /* The last step's deal, which saves the next one dealing again if it has the same key. */
    sbm_deal *deal;
    uint64_t deal_key;
} sbm_nested_state;

static inline sbm_nesting *sbm_current_nesting(sbm_nested_state *state)
{
    return &state->nestings[state->current];
}

static inline sbm_nesting *sbm_trial_nesting(sbm_nested_state *state)
{
    return &state->nestings[!state->current];
}

sbm_status sbm_nested_open_shares(sbm_graph *graph, sbm_nested_state *state);

/* Makes `deal` that of the current nesting under `key`. */
sbm_status sbm_nested_deal(sbm_nested_state *state, uint64_t key);
void sbm_nested_drop_deal(sbm_nested_state *state);

/* Closes the one on trial, or if `accept`, the current one, whose place the other then takes. */
void sbm_nested_end_trial(sbm_nested_state *state, bool accept);

/* Takes a zeroed one. */
void sbm_nested_state_close(sbm_nested_state *state);

#endif
