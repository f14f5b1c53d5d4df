/* The one way that an output, a file or a directory of files, appears whole or not at all.
 *
 * Claim the target before the long work, write at sbm_staging_path, commit, and release in any
 * case. The work is done in a locked directory beside the target, `.NAME.sbm-partial`, and the
 * next claim clears whatever a killed run left there. That directory is its owner's alone, and an
 * output is never more open than the one that it replaces. */
#ifndef SBM_BASE_STAGING_H
#define SBM_BASE_STAGING_H

#include "base/job.h"

/* How to tell an earlier output, which `force` may replace, from anything else. */
typedef struct sbm_output_kind {
    const char *noun; /* for messages: "store" */
    /* For a directory: fnmatch patterns, ended by NULL, of all the files that it may be given.
     * Other entries are the user's, and are never touched. NULL for a single file. */
    const char *const *files;
    /* Text within the first 4 KiB of the file, or of the directory's files[0]. NULL accepts any. */
    const char *signature;
    bool owner_only; /* for a single file that is work in progress, and no result */
} sbm_output_kind;

typedef struct sbm_staging sbm_staging;

/* Fails if another run holds the target, or if it exists and may not be replaced. An empty file or
 * directory counts as absent. A device or a pipe, given for a single file, is written directly.
 * If job->runtime.temp_dir is NULL, it names the work directory until the release.
 * `kind` and `target` must outlive the staging, which is NULL after a failure. */
sbm_status sbm_staging_claim(sbm_job *job, const char *target, const sbm_output_kind *kind,
                             bool force, sbm_staging **staging);

/* The file to create, or the empty directory to fill. */
const char *sbm_staging_path(const sbm_staging *staging);

/* The directory that holds the target, for checks of its disk. Empty for a device or a pipe. */
const char *sbm_staging_directory(const sbm_staging *staging);

/* Flushes the output to disk and puts it in place in one step, unless the job has failed. */
sbm_status sbm_staging_commit(sbm_staging *staging);

/* Removes whatever was not committed. Takes NULL. */
void sbm_staging_release(sbm_staging *staging);

#endif
