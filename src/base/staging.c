#include "base/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/access.h"
#include "base/budget.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/site.h"

struct sbm_staging {
    sbm_job *job;
    const char *given; /* the target as the user wrote it */
    bool force;
    bool direct;
    int lock; /* or -1 */
    char parent[PATH_MAX], lock_path[PATH_MAX];
    sbm_site site;
};

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Links are resolved, so that every name for one target meets at one lock. */
static sbm_status resolve(sbm_staging *staging)
{
    sbm_job *job = staging->job;
    char path[PATH_MAX];
    if (!*staging->given)
        return sbm_fail(job, SBM_ERROR_USAGE, "the output's name is empty");
    if (!realpath(staging->given, path))
        SBM_TRY(sbm_path_join(job, path, *staging->given == '/' ? "/" : ".", staging->given));
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    char *name = strrchr(path, '/');
    *name++ = '\0';
    if (!realpath(*path ? path : "/", staging->parent))
        return sbm_fail_errno(job, "cannot create %s (check its directory)", staging->given);

    sbm_site *site = &staging->site;
    SBM_TRY(sbm_path_join(job, site->target, staging->parent, name));
    SBM_TRY(sbm_path_beside(job, site->work, site->target, ".", ".sbm-partial"));
    SBM_TRY(sbm_path_join(job, staging->lock_path, site->work, SBM_LOCK_NAME));
    return sbm_path_join(job, site->fresh, site->work, "new");
}

static sbm_status take_lock(sbm_staging *staging)
{
    /* A run that is ending removes its lock and directory at any point in these steps. */
    for (int attempt = 0; attempt < 100; attempt++) {
        const bool made = mkdir(staging->site.work, S_IRWXU) == 0;
        if (!made && errno != EEXIST)
            break;
        /* What another user has put there is not ours to clear. */
        struct stat held, named;
        if (!made && lstat(staging->site.work, &named) == 0 &&
            (!S_ISDIR(named.st_mode) || named.st_uid != geteuid()))
            return sbm_fail(staging->job, SBM_ERROR_SYSTEM,
                            "%s is in the way, and is no work of yours; have it removed, or choose "
                            "another output",
                            staging->site.work);
        const int lock = open(staging->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (lock < 0)
            continue;
        /* Some cluster file systems have no locks, and must still be usable. */
        if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(lock);
            return sbm_fail(staging->job, SBM_ERROR_SYSTEM,
                            "another run is writing %s; wait for it, or choose another output",
                            staging->given);
        }
        if (fstat(lock, &held) == 0 && stat(staging->lock_path, &named) == 0 &&
            same_file(&held, &named)) {
            staging->lock = lock;
            return SBM_OK;
        }
        close(lock);
    }
    sbm_record_errno(staging->job, "cannot create %s", staging->given);
    (void)rmdir(staging->site.work);
    return SBM_ERROR_SYSTEM;
}

static bool refuse_entry(void *context, int directory, const char *name)
{
    (void)context, (void)directory, (void)name;
    return false;
}

static bool is_empty(const char *path, const struct stat *facts)
{
    if (!S_ISDIR(facts->st_mode))
        return S_ISREG(facts->st_mode) && facts->st_size == 0;
    return sbm_each_entry(AT_FDCWD, path, refuse_entry, NULL);
}

static bool has_signature(const sbm_staging *staging)
{
    const sbm_output_kind *kind = staging->site.kind;
    char path[PATH_MAX + NAME_MAX + 1], head[4 * SBM_KIB];
    (void)snprintf(path, sizeof path, "%s%s%s", staging->site.target, kind->files ? "/" : "",
                   kind->files ? kind->files[0] : "");
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const ssize_t got = read(descriptor, head, sizeof head);
    close(descriptor);
    return got >= 0 && (!kind->signature ||
                        memmem(head, (size_t)got, kind->signature, strlen(kind->signature)));
}

/* Neither a mount point nor the shell's own directory can be replaced by a rename. */
static bool is_pinned(const sbm_staging *staging, const struct stat *facts)
{
    struct stat here;
    return (stat(".", &here) == 0 && same_file(facts, &here)) ||
           sbm_is_mount_point(AT_FDCWD, staging->site.target);
}

static bool check_entry(void *context, int directory, const char *name)
{
    const sbm_staging *staging = context;
    struct stat facts;
    if (!sbm_site_owns(&staging->site, name) ||
        fstatat(directory, name, &facts, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(facts.st_mode))
        return true;
    sbm_record_failure(staging->job, SBM_ERROR_SYSTEM,
                       "the directory %s in %s has the name of a %s's own file; rename it", name,
                       staging->given, staging->site.kind->noun);
    return false;
}

static sbm_status check_target(const sbm_staging *staging)
{
    struct stat facts;
    if (lstat(staging->site.target, &facts) != 0)
        return errno == ENOENT ? SBM_OK
                               : sbm_fail_errno(staging->job, "cannot create %s", staging->given);
    const bool right_type =
        staging->site.kind->files ? S_ISDIR(facts.st_mode) : S_ISREG(facts.st_mode);
    if (is_pinned(staging, &facts))
        return sbm_fail(staging->job, SBM_ERROR_SYSTEM,
                        "%s is the current directory or a mount point, which cannot be replaced; "
                        "name an output inside it",
                        staging->given);
    if (right_type && access(staging->site.target, W_OK) != 0)
        return sbm_fail_errno(staging->job, "%s already exists, and cannot be replaced",
                              staging->given);
    if (right_type && is_empty(staging->site.target, &facts))
        return SBM_OK;
    if (!right_type || !has_signature(staging))
        return sbm_fail(staging->job, SBM_ERROR_SYSTEM,
                        "%s exists and is no %s that sbm wrote, so not even --force replaces it; "
                        "remove it or choose another output",
                        staging->given, staging->site.kind->noun);
    if (!staging->force)
        return sbm_fail(staging->job, SBM_ERROR_SYSTEM,
                        "%s already exists; use --force to replace it", staging->given);
    if (S_ISDIR(facts.st_mode) &&
        !sbm_each_entry(AT_FDCWD, staging->site.target, check_entry, (void *)staging))
        return sbm_fail_errno(staging->job, "cannot read %s", staging->given);
    return SBM_OK;
}

static sbm_status prepare(sbm_staging *staging)
{
    if (sbm_in_folder(staging->job, staging->given)) {
        staging->direct = staging->job->runtime.folder->filling = true;
        memcpy(staging->parent, SBM_FOLDER, sizeof SBM_FOLDER);
        return SBM_OK;
    }
    struct stat facts;
    staging->direct = !staging->site.kind->files && stat(staging->given, &facts) == 0 &&
                      (S_ISCHR(facts.st_mode) || S_ISFIFO(facts.st_mode));
    if (staging->direct)
        return SBM_OK;
    SBM_TRY(resolve(staging));
    SBM_TRY(take_lock(staging));
    const sbm_site *site = &staging->site;
    if (!sbm_make_private(site->work) || !sbm_site_clear(site))
        return sbm_fail_errno(staging->job, "cannot clear up %s", site->work);
    SBM_TRY(check_target(staging));
    /* Files made in it then get the group and the default list that they would in the target. */
    if (site->kind->files && (mkdir(site->fresh, 0777) != 0 || !sbm_site_inherit_access(site)))
        return sbm_fail_errno(staging->job, "cannot create %s", staging->given);
    if (!staging->job->runtime.temp_dir)
        staging->job->runtime.temp_dir = staging->site.work;
    return SBM_OK;
}

sbm_status sbm_staging_claim(sbm_job *job, const char *target, const sbm_output_kind *kind,
                             bool force, sbm_staging **staging)
{
    *staging = NULL;
    sbm_staging *claim = sbm_alloc(job, 1, sizeof *claim, "the output's paths");
    if (!claim)
        return SBM_ERROR_MEMORY;
    claim->job = job;
    claim->site.kind = kind;
    claim->given = target;
    claim->force = force;
    claim->lock = -1;
    const sbm_status status = prepare(claim);
    if (status == SBM_OK)
        *staging = claim;
    else
        sbm_staging_release(claim);
    return status;
}

const char *sbm_staging_path(const sbm_staging *staging)
{
    return staging->direct ? staging->given : staging->site.fresh;
}

const char *sbm_staging_directory(const sbm_staging *staging)
{
    return staging->parent;
}

sbm_status sbm_staging_commit(sbm_staging *staging)
{
    SBM_TRY(sbm_job_status(staging->job));
    if (staging->direct)
        return SBM_OK;
    const sbm_site *site = &staging->site;
    if ((site->kind->files && !sbm_flush_entries(site->fresh)) || !sbm_flush(AT_FDCWD, site->fresh))
        return sbm_fail_errno(staging->job, "cannot write %s", staging->given);
    SBM_TRY(check_target(staging));
    if (!sbm_site_inherit_access(site))
        return sbm_fail_errno(staging->job, "cannot set the permissions of %s", staging->given);
    if (!sbm_site_replace(site))
        return sbm_fail_errno(staging->job, "cannot put %s in place", staging->given);
    (void)sbm_flush(AT_FDCWD, staging->parent);
    return SBM_OK;
}

void sbm_staging_release(sbm_staging *staging)
{
    if (!staging)
        return;
    if (staging->direct && staging->job->runtime.folder)
        staging->job->runtime.folder->filling = false;
    if (staging->lock >= 0) {
        (void)sbm_site_clear(&staging->site);
        (void)unlink(staging->lock_path);
        close(staging->lock);
        (void)rmdir(staging->site.work);
    }
    if (staging->job->runtime.temp_dir == staging->site.work)
        staging->job->runtime.temp_dir = NULL;
    sbm_free(staging->job, staging);
}
