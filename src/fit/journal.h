/* A fit as a journal of steps.
 *
 * The code that decides what to do next sees nothing but the steps' findings. To resume, it simply
 * runs again from the top: the journal answers for the steps that were done, and the block state is
 * already as the last of them left it. Each entry records which step it answers, so a build whose
 * loops ask for other steps refuses the journal. */
#ifndef SBM_FIT_JOURNAL_H
#define SBM_FIT_JOURNAL_H

#include "fit/fit.h"
#include "fit/steps.h"

/* An array that grows. */
typedef struct sbm_array {
    void *items;
    size_t count, room;
} sbm_array;

/* Returns the new, zeroed item. NULL means that the job has failed. */
void *sbm_array_add(sbm_job *job, sbm_array *list, size_t item_bytes);

typedef struct sbm_journal_entry {
    uint64_t question; /* a hash of the step: its action's name, its settings and its key */
    sbm_finding finding;
} sbm_journal_entry;

typedef struct sbm_journal {
    sbm_block_state *state;
    const sbm_fit_options *options;
    /* Only while the fit runs, and NULL for one that is a step of another. */
    const sbm_fit_request *request;
    const sbm_fit_options *given; /* the user's, if a part of the fit has changed those */
    const char *checkpoint;       /* NULL for a fit that is one step of another */
    uint64_t start_hash;          /* of the starting labels and the covariates, if any were given */
    double saved_at;

    sbm_array entries; /* of sbm_journal_entry */
    size_t steps;      /* taken, or answered from the journal */
    uint64_t draws;    /* numbers the random keys */
    sbm_array candidates, trace, stages;
    sbm_ruling rulings[SBM_RULES];
    double stage_began;
} sbm_journal;

void sbm_journal_close(sbm_journal *journal);

static inline bool sbm_journal_ok(const sbm_journal *journal)
{
    return sbm_job_status(journal->state->graph->job) == SBM_OK;
}

/* After a failure this does nothing, so a sequence of steps needs one check at its end, and a loop
 * one in its condition. */
sbm_finding sbm_journal_step(sbm_journal *journal, sbm_fit_step step);

typedef enum sbm_phase { SBM_PHASE_RULES = 1, SBM_PHASE_NESTED, SBM_PHASE_ESTIMATE } sbm_phase;

/* The random draws from here on do not depend on how many steps came before. So a fit that names
 * the model that `auto` would choose goes on as that one does. */
static inline void sbm_journal_begin_phase(sbm_journal *journal, sbm_phase phase)
{
    journal->draws = (uint64_t)phase << 32;
}

/* Records a score, unless the same model, k and criterion have had a better one. */
void sbm_journal_note(sbm_journal *journal, sbm_candidate candidate);

/* Follows the last step. It saves work that would be dear to repeat, in case writing the outputs
 * fails or is killed. */
sbm_status sbm_journal_finish(sbm_journal *journal);

/* Of all but the store that decides the result. */
uint64_t sbm_journal_settings_hash(const sbm_journal *journal);

/* If memory ran out or the fit was interrupted, saves a checkpoint to go on from. The block state
 * must be as the last step left it. */
void sbm_journal_save_after_failure(sbm_journal *journal);

/* Ends the current stage, and starts one that will take about `passes`, unless `name` is NULL.
 * With 0, there is no telling. */
void sbm_journal_stage(sbm_journal *journal, const char *name, uint32_t passes);

#endif
