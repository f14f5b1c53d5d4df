/* Whole reads and writes whose failures name the file, and spill files that cannot be left over. */
#ifndef SBM_BASE_FILE_H
#define SBM_BASE_FILE_H

#include <limits.h>

#include "base/job.h"

typedef struct sbm_file {
    sbm_job *job; /* NULL when closed, so a zeroed file may be closed */
    int descriptor;
    char *name; /* for messages */
} sbm_file;

/* `flags` are those of open(2). A file that fails to open is left closed. */
sbm_status sbm_file_open(sbm_job *job, const char *path, int flags, sbm_file *file);

/* A copy of a descriptor that stays the caller's. */
sbm_status sbm_file_duplicate(sbm_job *job, int descriptor, const char *name, sbm_file *file);

bool sbm_spills_to_memory(const sbm_job *job);

/* job->runtime.temp_dir, or if that is NULL or in memory, TMPDIR or /var/tmp. */
const char *sbm_temp_disk(const sbm_job *job);

/* A file without a name, in that directory, or in memory if `temp_dir` is the job's folder. */
sbm_status sbm_file_open_spill(sbm_job *job, sbm_file *file);
sbm_status sbm_open_nameless(sbm_job *job, int *descriptor);

/* Moves such a file to where new ones now go. It keeps its descriptor, which is then at its end. */
sbm_status sbm_move_nameless(sbm_job *job, int descriptor);

/* Appends the whole of one file to another. */
sbm_status sbm_file_copy(const sbm_file *from, const sbm_file *to);

/* Thread-safe. Reading past the end is a failure. */
sbm_status sbm_file_read(const sbm_file *file, uint64_t offset, void *data, size_t bytes);
sbm_status sbm_file_write(const sbm_file *file, uint64_t offset, const void *data, size_t bytes);

/* Writes at the descriptor's own position, so it also serves pipes. */
sbm_status sbm_file_append(const sbm_file *file, const void *data, size_t bytes);

sbm_status sbm_file_size(const sbm_file *file, uint64_t *bytes);

/* XXH3 of the first `bytes`. */
sbm_status sbm_file_checksum(const sbm_file *file, uint64_t bytes, uint64_t *checksum);

/* Gives the disk under a consumed part of a spill file back, where the file system can. */
void sbm_file_discard(const sbm_file *file, uint64_t offset, uint64_t bytes);
bool sbm_file_can_discard(const sbm_file *file);

sbm_status sbm_file_close(sbm_file *file);

/* `path` has room for PATH_MAX bytes. */
sbm_status sbm_path_join(sbm_job *job, char *path, const char *directory, const char *name);

/* The path beside `original` whose last part has a prefix and a suffix added. Where that would be
 * too long a name, a hash stands for the end of the original one. */
sbm_status sbm_path_beside(sbm_job *job, char *path, const char *original, const char *prefix,
                           const char *suffix);

/* Fails, naming both sizes, unless the disk under `directory` has `bytes` free for `what`. */
sbm_status sbm_require_disk(sbm_job *job, const char *directory, uint64_t bytes, const char *what);

#endif
