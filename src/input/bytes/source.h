/* A file or pipe, with its compressions and its encoding taken off. */
#ifndef SBM_INPUT_BYTES_SOURCE_H
#define SBM_INPUT_BYTES_SOURCE_H

#include "base/job.h"

/* Once others have shared out the budget, this part of the cap is still free for windows. */
enum { SBM_WINDOW_SHARE = 8 };

typedef struct sbm_source sbm_source;

typedef struct sbm_source_facts {
    const char *name;
    uint64_t size;     /* of the file; 0 for a pipe */
    uint64_t position; /* in the file */
    size_t charged;    /* for decoders, with their windows */
    bool compressed, transcoded;
    bool unchecked;    /* a member had no checksum */
    bool padded;       /* zeros followed a member */
    char wrappers[48]; /* ", gzip, UTF-16" */
} sbm_source_facts;

/* "-" is standard input. `late` says that the budget has been shared out already, which changes
 * the cap that a refusal must name. */
sbm_status sbm_source_open(sbm_job *job, const char *path, bool late, sbm_source **source);
void sbm_source_close(sbm_source *source);

/* Fills the buffer to within a few bytes, unless the input ends. Polls the job. */
sbm_status sbm_source_read(sbm_source *source, char *buffer, size_t capacity, size_t *length,
                           bool *ended);

const sbm_source_facts *sbm_source_about(const sbm_source *source);

#endif
