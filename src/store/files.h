/* Reaching the files of an open store. For this folder only.
 *
 * The store holds its files open, so that a reader goes on with the graph that it began with when
 * another run replaces or removes the store. */
#ifndef SBM_STORE_FILES_H
#define SBM_STORE_FILES_H

#include <sys/stat.h>

#include "store/layout.h"

/* One of a store's files, and what the manifest or the index says of it. */
typedef struct sbm_store_file {
    char name[PATH_MAX]; /* for messages */
    char route[32];      /* to the file that is held; empty if none is */
    uint64_t bytes, checksum;
} sbm_store_file;

sbm_status sbm_store_index_file(const sbm_store *store, sbm_store_file *file);
sbm_status sbm_store_names_file(const sbm_store *store, sbm_store_file *file);
sbm_status sbm_store_shard_file(const sbm_store *store, uint32_t shard, sbm_store_file *file);

/* The path to open. */
static inline const char *sbm_store_file_path(const sbm_store_file *file)
{
    return *file->route ? file->route : file->name;
}

/* Checks the size of the names and of each shard, and holds as many of them as leave half of the
 * process's descriptors free. */
sbm_status sbm_store_hold_files(sbm_store *store);
void sbm_store_release_files(sbm_store *store);

/* Fails unless the file has its size and checksum. */
sbm_status sbm_open_verified(const sbm_store *store, const sbm_store_file *file, sbm_file *opened);

/* Changes when a file is rewritten or replaced. Never 0. */
uint64_t sbm_stamp_of(const struct stat *facts);

/* Call this first when a file is not as it should be: the cause may be no damage. */
sbm_status sbm_store_check_unreplaced(const sbm_store *store);

/* Fails for a file that is damaged, or for a store that has been replaced. */
sbm_status sbm_store_fail_file(const sbm_store *store, const sbm_store_file *file,
                               const char *symptom);

#endif
