/* Listing, flushing and removing directories. A false result leaves errno set. */
#ifndef SBM_BASE_DIRECTORY_H
#define SBM_BASE_DIRECTORY_H

#include <stdbool.h>

/* Closes a descriptor without touching errno, and returns `result`. */
bool sbm_close_after(int descriptor, bool result);

typedef bool sbm_entry_visitor(void *context, int directory, const char *name);

/* Visits each entry but "." and "..", until the visitor returns false. `path` starts from `at`, a
 * descriptor or AT_FDCWD. */
bool sbm_each_entry(int at, const char *path, sbm_entry_visitor *visitor, void *context);

/* Whether anything has this name, even a link that leads nowhere. */
bool sbm_entry_exists(int at, const char *path);

bool sbm_is_mount_point(int at, const char *path);

/* Waits until a file, or a directory's list of names, is on the disk. */
bool sbm_flush(int at, const char *path);

/* The same for each file in a directory. */
bool sbm_flush_entries(const char *path);

/* Removes a file, or a directory with all that it holds. It follows no link and enters no mount.
 * True if nothing is left. */
bool sbm_remove_at(int at, const char *path);
void sbm_remove_tree(const char *path);

#endif
