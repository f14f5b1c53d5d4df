/* What each block of each level is like: its size, its members' degrees and certainty, and the
 * blocks that it links to. Edges are counted between the blocks' members, in the whole graph. */
#ifndef SBM_ANALYSIS_PROFILE_H
#define SBM_ANALYSIS_PROFILE_H

#include "analysis/holdout.h"
#include "analysis/ranking.h"

/* A group's edges in one direction, over ordered pairs. Partners go by their numbers. */
typedef struct sbm_group_links {
    uint64_t all, inside;
    sbm_ranked partners[SBM_PARTNERS];
} sbm_group_links;

typedef struct sbm_profile {
    const sbm_fit_result *result;
    sbm_link_rows *counts; /* the result's, or `whole` */
    sbm_link_rows *whole;  /* NULL without a holdout */
    unsigned levels;
    unsigned overview; /* the level that a person can read */
    sbm_level_summary level[SBM_MAX_HEIGHT];
    double certainty;         /* the mean probability of a node's likeliest block */
    sbm_group_table links[2]; /* outward, and inward if directed */
} sbm_profile;

/* `holdout` may be NULL. A zeroed profile, or one that failed to open, may be closed. */
sbm_status sbm_profile_open(const sbm_fit_result *result, sbm_holdout *holdout,
                            sbm_profile *profile);
void sbm_profile_close(sbm_profile *profile);

/* In both, a failure to read is recorded in the job. */
sbm_block_summary sbm_profile_block(sbm_profile *profile, unsigned level, uint32_t number);

static inline sbm_group_links sbm_profile_links(sbm_profile *profile, bool inward, unsigned tier,
                                                sbm_block_id group)
{
    return *(const sbm_group_links *)sbm_group_get(&profile->links[inward], tier, group);
}

#endif
