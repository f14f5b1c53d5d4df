/* Temporary bytes: in memory where the cap has plenty to spare, and otherwise in a spill file.
 *
 * A spool never gives memory back, so it takes none that a job under the lowest cap could need. */
#ifndef SBM_BASE_SPOOL_H
#define SBM_BASE_SPOOL_H

#include <pthread.h>

#include "base/range.h"

typedef struct sbm_spool {
    sbm_job *job;  /* NULL when closed, so a zeroed spool may be closed */
    char *data;    /* the first `held` bytes */
    uint64_t held; /* all that were expected, or none */
    sbm_file file; /* the rest, at their own offsets */
    pthread_mutex_t opening;
} sbm_spool;

/* The `expected` bytes start as zeros. More may be written, and go to the file. The spool must not
 * move in memory, and may be closed even if it failed to open. */
sbm_status sbm_spool_open(sbm_job *job, uint64_t expected, sbm_spool *spool);
void sbm_spool_close(sbm_spool *spool);

/* Thread-safe, for ranges that do not overlap. */
sbm_status sbm_spool_read(const sbm_spool *spool, uint64_t offset, void *data, size_t bytes);
sbm_status sbm_spool_write(sbm_spool *spool, uint64_t offset, const void *data, size_t bytes);

/* A reader of some of the expected bytes. The buffer is not used if `data` is set. */
sbm_range_reader sbm_spool_range(const sbm_spool *spool, uint64_t offset, uint64_t bytes,
                                 void *buffer, size_t capacity);

#endif
