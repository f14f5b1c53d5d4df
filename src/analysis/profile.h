/* What each block of each level is like: its size, its members' degrees and certainty, and the
 * blocks that it links to. */
#ifndef SBM_ANALYSIS_PROFILE_H
#define SBM_ANALYSIS_PROFILE_H

#include "fit/fit.h"

typedef struct sbm_profile {
    const sbm_fit_result *result;
    unsigned levels;
    unsigned overview; /* the level that a person can read */
    sbm_level_summary level[SBM_MAX_HEIGHT];
    double certainty;         /* the mean probability of a node's likeliest block */
    sbm_group_table links[2]; /* outward, and inward if directed */
} sbm_profile;

/* A zeroed profile, or one that failed to open, may be closed. */
sbm_status sbm_profile_open(const sbm_fit_result *result, sbm_profile *profile);
void sbm_profile_close(sbm_profile *profile);

/* A failure to read is recorded in the job. */
sbm_block_summary sbm_profile_block(sbm_profile *profile, unsigned level, uint32_t number);

#endif
