/* The resources that a call may use, and how it reports. Nothing here changes a result. */
#ifndef SBM_RUNTIME_H
#define SBM_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "error.h"

#define SBM_MIN_MEMORY (UINT64_C(32) << 20)
#define SBM_MAX_THREADS 1024

/* How messages, notes, and the advice in the diagnostics and the report, name an option. */
typedef enum sbm_wording {
    SBM_WORDING_PLAIN,  /* skip_missing=true */
    SBM_WORDING_PYTHON, /* skip_missing=True */
    SBM_WORDING_R,      /* skip_missing = TRUE */
    SBM_WORDING_FLAGS   /* --skip-missing */
} sbm_wording;

typedef struct sbm_runtime {
    uint64_t memory;      /* the cap on peak resident bytes, less what the caller itself holds */
    unsigned threads;     /* at most this many; fewer if the cap cannot hold them */
    const char *temp_dir; /* for spill files; NULL puts them beside the output */
    bool portable;        /* use the portable kernels even where the processor has AVX2 */

    /* The callbacks may be NULL, and run on the calling thread. `total` is 0 when unknown, and
     * `stage` then names what is counted.
     * The stages of a nested search, and all that follow, go on with one count. Its total grows if
     * another model or weight law gets rounds too. */
    void (*progress)(void *user, const char *stage, uint64_t done, uint64_t total);
    void (*note)(void *user, const char *line);
    /* Polled, from any thread. True ends the call with SBM_ERROR_INTERRUPTED. */
    bool (*should_stop)(void *user);
    void *user;

    bool calling_thread_only; /* no other thread polls `should_stop` */
    bool terse; /* `note` hears no forecasts, nor of what was read without a surprise */
    sbm_wording wording;
    struct sbm_folder *folder; /* the library's own; leave it NULL */
} sbm_runtime;

/* The usable cores, and 1 GiB or half of what the machine or container allows if that is less.
 * `portable` is set if the environment has SBM_PORTABLE. */
SBM_API sbm_runtime sbm_runtime_defaults(void);

/* The peak resident size of this process in bytes, or 0 if the system does not tell. */
SBM_API uint64_t sbm_peak_memory(void);

SBM_API const char *sbm_version(void);

#endif
