#include "base/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

sbm_runtime sbm_folder_runtime(const sbm_runtime *runtime, sbm_folder *folder, bool small)
{
    sbm_runtime changed = *runtime;
    changed.folder = folder;
    if (small && !changed.temp_dir)
        changed.temp_dir = SBM_FOLDER;
    return changed;
}

bool sbm_in_folder(const sbm_job *job, const char *path)
{
    size_t length = 0;
    return job->runtime.folder && (strcmp(path, SBM_FOLDER) == 0 ||
                                   sbm_folder_name_at(job->runtime.folder, path, &length));
}

const char *sbm_lasting_path(const sbm_job *job, const char *path)
{
    const sbm_folder *folder = job->runtime.folder;
    if (!path || !folder)
        return path;
    const bool overflow = folder->overflow && strcmp(path, folder->overflow) == 0;
    return overflow || sbm_in_folder(job, path) ? NULL : path;
}

static sbm_status add_file(sbm_job *job, sbm_folder *folder, const char *name)
{
    if (folder->count == SBM_FOLDER_FILES || strlen(name) >= SBM_FOLDER_NAME_BYTES)
        return sbm_fail(job, SBM_ERROR_SYSTEM, "there is no room for the file %s in memory", name);
    SBM_TRY(sbm_open_nameless(job, &folder->files[folder->count].descriptor));
    memcpy(folder->files[folder->count++].name, name, strlen(name) + 1);
    return SBM_OK;
}

sbm_status sbm_folder_path(sbm_job *job, const char *name, bool create, char *path)
{
    sbm_folder *folder = job->runtime.folder;
    unsigned place = 0;
    while (place < folder->count && strcmp(folder->files[place].name, name) != 0)
        place++;
    if (place == folder->count && create)
        SBM_TRY(add_file(job, folder, name));
    if (place < folder->count)
        (void)snprintf(path, PATH_MAX, SBM_FOLDER "/%d", folder->files[place].descriptor);
    else
        (void)snprintf(path, PATH_MAX, SBM_FOLDER "/%s", name);
    return SBM_OK;
}

const char *sbm_folder_name_at(const sbm_folder *folder, const char *text, size_t *length)
{
    if (!folder || strncmp(text, SBM_FOLDER "/", sizeof SBM_FOLDER) != 0)
        return NULL;
    const char *digits = text + sizeof SBM_FOLDER;
    char *end = NULL;
    const long number = strtol(digits, &end, 10);
    *length = (size_t)(end - text);
    for (unsigned place = 0; end > digits && place < folder->count; place++)
        if (folder->files[place].descriptor == number)
            return folder->files[place].name;
    return NULL;
}

void sbm_folder_close(sbm_folder *folder)
{
    while (folder->count)
        close(folder->files[--folder->count].descriptor);
}
