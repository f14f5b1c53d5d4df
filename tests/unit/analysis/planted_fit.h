/* A finished fit whose hierarchy and memberships the test chose, with plain counts to check it by.
 */
#ifndef SBM_TESTS_PLANTED_FIT_H
#define SBM_TESTS_PLANTED_FIT_H

#include "analysis/finished_fit.h"
#include "fit/result.h"

#include "../nested/hierarchies.h"

/* It must not move. Set `drawn`, `plain`, the options and any threads, and zero the rest. */
typedef struct planted_fit {
    const test_graph *drawn;
    hierarchy *plain;
    sbm_fit_options options; /* `model`, `hard` and `holdout` are read */
    unsigned more_threads;   /* than one */

    sbm_job job;
    sbm_error error;
    sbm_fit_state state;
    sbm_finished_fit finished;
    uint32_t (*degrees)[2];
} planted_fit;

static inline uint32_t group_of(const planted_fit *fit, unsigned tier, uint32_t node)
{
    return fit->plain->groups[tier][fit->plain->places[node]];
}

/* Unless the fit is hard, two nodes in three also have a share in one or two other blocks. */
void planted_shares(const planted_fit *fit, uint32_t node, sbm_share shares[SBM_NESTED_SLOTS]);

/* Once the links are counted, all of the cap but `room` is taken away. */
void open_planted_fit(scratch *place, size_t room, planted_fit *fit);
void close_planted_fit(planted_fit *fit);

/* Writes every file but fit.json, whose times vary, in the scratch directory. */
void write_planted_fit(scratch *place, planted_fit *fit);

#endif
