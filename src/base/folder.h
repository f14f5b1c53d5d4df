/* A directory whose files have no names on any disk, so that nothing can leave them behind.
 *
 * Its path is SBM_FOLDER, where the system lists a process's open files by number. If a job's
 * runtime has a folder, sbm_path_join turns a name in that directory into its number, and so all
 * that reads or writes a store or a fit works on a folder as it is. */
#ifndef SBM_BASE_FOLDER_H
#define SBM_BASE_FOLDER_H

#include "base/job.h"

/* As a runtime's `temp_dir`, it keeps the temporary files in memory. */
#define SBM_FOLDER "/proc/self/fd"

/* Work on no more than this is small. All its files together then take a few MiB at most. */
#define SBM_FOLDER_MEMORY_BYTES (512 * SBM_KIB)

enum { SBM_FOLDER_FILES = 24, SBM_FOLDER_NAME_BYTES = 24 };

/* A zeroed one is empty. */
typedef struct sbm_folder {
    bool filling;         /* a name that is joined gets an empty file, in the job's `temp_dir` */
    const char *overflow; /* any store that was too large for it, and is as short-lived */
    unsigned count;
    struct {
        char name[SBM_FOLDER_NAME_BYTES];
        int descriptor;
    } files[SBM_FOLDER_FILES];
} sbm_folder;

/* The runtime with a folder. If the work is `small` and has no `temp_dir`, it stays in memory. */
sbm_runtime sbm_folder_runtime(const sbm_runtime *runtime, sbm_folder *folder, bool small);

/* Whether `path` is the job's folder, or lies in it. */
bool sbm_in_folder(const sbm_job *job, const char *path);

/* `path`, unless it is NULL or will mean nothing once the folder is closed. */
const char *sbm_lasting_path(const sbm_job *job, const char *path);

/* `path` has room for PATH_MAX bytes. Nothing is at the path of a file that the folder lacks. */
sbm_status sbm_folder_path(sbm_job *job, const char *name, bool create, char *path);

/* The name of the file whose path starts `text`, and the length of that path; or NULL. */
const char *sbm_folder_name_at(const sbm_folder *folder, const char *text, size_t *length);

void sbm_folder_close(sbm_folder *folder);

#endif
