/* Who may use a file: its owner, group, mode and access control lists. A false result leaves errno
 * set. */
#ifndef SBM_BASE_ACCESS_H
#define SBM_BASE_ACCESS_H

#include <stdbool.h>

bool sbm_same_access(const char *first, const char *second);

/* Gives `path`, which the caller owns, the access of `model`. Where the system does not allow all
 * of that, `path` ends up less open than `model`, and never more. */
bool sbm_copy_access(const char *model, const char *path);

/* Takes from `path` whatever `model` does not grant too. */
bool sbm_narrow_access(const char *model, const char *path);

/* Shuts out all but the owner. */
bool sbm_make_private(const char *path);

#endif
