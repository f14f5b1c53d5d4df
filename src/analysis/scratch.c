#include "analysis/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/directory.h"

/* Its owner holds this file's lock from before the file has this name. */
#define LOCK_NAME "sbm-lock"
#define UNIQUE_PART "XXXXXX"

static bool is_abandoned(const char *path)
{
    struct stat facts;
    if (lstat(path, &facts) != 0 || !S_ISDIR(facts.st_mode) || facts.st_uid != geteuid())
        return false;
    char name[PATH_MAX + NAME_MAX + sizeof LOCK_NAME + 2];
    (void)snprintf(name, sizeof name, "%s/" LOCK_NAME, path);
    const int lock = open(name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        return false;
    const bool unheld = flock(lock, LOCK_EX | LOCK_NB) == 0;
    close(lock);
    return unheld;
}

static void clear_abandoned(const char *parent, const char *pattern)
{
    DIR *directory = opendir(parent);
    if (!directory)
        return;
    const size_t length = strlen(pattern);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char path[PATH_MAX + NAME_MAX + 1];
        (void)snprintf(path, sizeof path, "%s/%s", parent, entry->d_name);
        if (strlen(entry->d_name) == length &&
            strncmp(entry->d_name, pattern, length - strlen(UNIQUE_PART)) == 0 &&
            is_abandoned(path))
            sbm_remove_tree(path);
    }
    closedir(directory);
}

sbm_status sbm_scratch_create(sbm_job *job, sbm_scratch *scratch)
{
    /* The name has the host's, since on a shared disk another host's locks may not show. */
    const char *parent = sbm_temp_disk(job);
    struct utsname host = {0};
    char pattern[NAME_MAX], path[PATH_MAX], locked[PATH_MAX];
    (void)uname(&host);
    (void)snprintf(pattern, sizeof pattern, ".sbm-scratch-%s-" UNIQUE_PART, host.nodename);
    clear_abandoned(parent, pattern);

    SBM_TRY(sbm_path_join(job, path, parent, pattern));
    if (!mkdtemp(path))
        return sbm_fail_errno(job, "cannot create a directory in %s (choose another --temp)",
                              parent);
    memcpy(scratch->path, path, strlen(path) + 1);
    SBM_TRY(sbm_path_join(job, path, scratch->path, "new-" LOCK_NAME));
    SBM_TRY(sbm_path_join(job, locked, scratch->path, LOCK_NAME));
    SBM_TRY(sbm_file_open(job, path, O_RDWR | O_CREAT, &scratch->lock));
    /* Where there are no locks, the directory still serves, but is never taken for abandoned. */
    if (flock(scratch->lock.descriptor, LOCK_EX | LOCK_NB) == 0)
        (void)rename(path, locked);
    return SBM_OK;
}

void sbm_scratch_remove(sbm_scratch *scratch)
{
    (void)sbm_file_close(&scratch->lock);
    if (*scratch->path)
        sbm_remove_tree(scratch->path);
}
