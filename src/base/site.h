/* An output's place on the disk, as the parts of staging.h share it. For this folder only.
 * A false result leaves errno set. */
#ifndef SBM_BASE_SITE_H
#define SBM_BASE_SITE_H

#include <fnmatch.h>
#include <limits.h>

#include "base/staging.h"

/* The work directory holds the lock, the output as `fresh`, and the caller's temporaries. */
typedef struct sbm_site {
    const sbm_output_kind *kind;
    char target[PATH_MAX], work[PATH_MAX], fresh[PATH_MAX];
} sbm_site;

#define SBM_LOCK_NAME "lock"

/* Whether an entry of a directory belongs to the output, and not to the user. */
static inline bool sbm_site_owns(const sbm_site *site, const char *name)
{
    for (const char *const *pattern = site->kind->files; pattern && *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

/* Makes the fresh output, and each file that it has so far, no more open than what it replaces. */
bool sbm_site_inherit_access(const sbm_site *site);

/* Puts the fresh output in the target's place. After a failure, sbm_site_clear undoes the rest. */
bool sbm_site_replace(const sbm_site *site);

/* Finishes or undoes a replacement that was cut short, and empties the work directory but for the
 * lock. */
bool sbm_site_clear(const sbm_site *site);

#endif
