/* --init FIT: an earlier fit, joined to the ids of a store whose graph may have changed since. */
#ifndef SBM_ANALYSIS_SUCCESSION_EARLIER_FIT_H
#define SBM_ANALYSIS_SUCCESSION_EARLIER_FIT_H

#include "base/writer.h"
#include "fit/fit.h"

typedef struct sbm_earlier_fit {
    sbm_job *job;
    const char *directory;
    sbm_sided nodes; /* of the store */
    sbm_earlier earlier;
    sbm_writer formers;
    sbm_changes changes; /* those of the levels are known once the new fit has its numbers */
    sbm_level_change level[SBM_MAX_HEIGHT];

    /* For a flat start: each earlier block's label on each side, plus 1. The last is the new
     * nodes'.
     */
    uint16_t labels[2][SBM_MAX_BLOCKS + 1];
    uint32_t label_count;
} sbm_earlier_fit;

/* Whether --init names a fit's directory, and not a table. */
bool sbm_is_fit(const char *path);

/* Clears options->nested if the earlier fit cannot be followed by a nested one. Under --holdout,
 * pass the whole store. It holds little memory. Close it even after a failure. */
sbm_status sbm_earlier_fit_open(sbm_job *job, sbm_store *store, sbm_fit_options *options,
                                sbm_earlier_fit **fit);
/* Takes NULL. */
void sbm_earlier_fit_close(sbm_earlier_fit *fit);

/* Makes the request go on from it, and keep its numbers. */
void sbm_earlier_fit_attach(sbm_earlier_fit *fit, sbm_fit_request *request);

/* numbers.c: gives each block that goes on its earlier number, at every level. */
sbm_renumberer sbm_keep_numbers;

#endif
