/* The block of one level that each finest block lies in, from a fit's hierarchy.tsv. */
#ifndef SBM_ANALYSIS_ANCESTORS_H
#define SBM_ANALYSIS_ANCESTORS_H

#include "base/paged.h"

typedef struct sbm_ancestors {
    sbm_job *job;
    char path[PATH_MAX];
    uint32_t level;
    uint32_t blocks;   /* of level 0 */
    sbm_paged numbers; /* close this */
} sbm_ancestors;

/* Fails, naming the levels that there are, unless `level` is one of a fit's `levels`. */
sbm_status sbm_require_level(sbm_job *job, const char *directory, uint32_t level, uint32_t levels);

/* Of the fit in a directory. */
sbm_status sbm_count_levels(sbm_job *job, const char *directory, uint32_t *levels);

/* Level 0 needs no file, and a fit without the file has no other. Close `numbers` even after a
 * failure. */
sbm_status sbm_ancestors_open(sbm_job *job, const char *directory, uint32_t level,
                              sbm_ancestors *ancestors);

/* Replaces a finest block's number by its ancestor's. Fails if the table lacks the block. */
sbm_status sbm_ancestors_lift(sbm_ancestors *ancestors, uint32_t *block);

#endif
