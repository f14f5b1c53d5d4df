/* Putting an output in place, and clearing up after that.
 *
 * A directory that holds nothing of the user's is exchanged whole: the fresh one is renamed SWAP
 * and changes places with the target. Any other, and one that cannot be renamed, is refilled. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/access.h"
#include "base/directory.h"
#include "base/site.h"
#include "base/site_refill.h"

/* A file that the user adds just before the exchange ends up in one of these, so they are never
 * removed blindly. */
#define SWAP "swap"
#define OLD "old"

static bool is_owned(void *site, int directory, const char *name)
{
    (void)directory;
    return sbm_site_owns(site, name);
}

static bool exchange(const sbm_site *site, int work)
{
    if (renameat(AT_FDCWD, site->fresh, work, SWAP) != 0)
        return sbm_refill(site, work, site->fresh);
    if (renameat2(work, SWAP, AT_FDCWD, site->target, RENAME_EXCHANGE) == 0)
        return true;
    /* NFS cannot exchange. If these two steps are cut apart, sbm_site_clear undoes the first. */
    if (errno == EINVAL && renameat(AT_FDCWD, site->target, work, OLD) == 0)
        return renameat(work, SWAP, AT_FDCWD, site->target) == 0;
    /* Overlayfs, for one, renames no directory of a lower layer. */
    return sbm_refill(site, work, SWAP);
}

static bool replace_directory(const sbm_site *site, int work)
{
    if (!sbm_same_access(site->fresh, site->target) ||
        !sbm_each_entry(AT_FDCWD, site->target, is_owned, (void *)site))
        return sbm_refill(site, work, site->fresh);
    return rename(site->fresh, site->target) == 0 || exchange(site, work);
}

/* Deletes a replaced directory's own file, or hands another to the target. */
static bool retire_entry(void *context, int directory, const char *name)
{
    const sbm_site *site = context;
    if (sbm_site_owns(site, name) && unlinkat(directory, name, 0) == 0)
        return true;
    char path[PATH_MAX + NAME_MAX + 1];
    (void)snprintf(path, sizeof path, "%s/%s", site->target, name);
    if (!sbm_site_owns(site, name) && !sbm_entry_exists(AT_FDCWD, path))
        (void)renameat(directory, name, AT_FDCWD, path);
    return true;
}

static bool clear_entry(void *site, int work, const char *name)
{
    if (strcmp(name, SWAP) == 0 || strcmp(name, OLD) == 0) {
        (void)sbm_each_entry(work, name, retire_entry, site);
        (void)unlinkat(work, name, AT_REMOVEDIR);
    } else if (strcmp(name, SBM_LOCK_NAME) != 0) {
        (void)sbm_remove_at(work, name);
    }
    return true;
}

static bool clear(const sbm_site *site, int work)
{
    if (sbm_entry_exists(work, OLD) && !sbm_entry_exists(AT_FDCWD, site->target) &&
        renameat(work, OLD, AT_FDCWD, site->target) != 0)
        return false;
    return sbm_refill_settle(site, work) && sbm_each_entry(work, ".", clear_entry, (void *)site);
}

static bool in_work(const sbm_site *site, bool (*action)(const sbm_site *site, int work))
{
    const int work = open(site->work, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return work >= 0 && sbm_close_after(work, action(site, work));
}

bool sbm_site_replace(const sbm_site *site)
{
    if (site->kind->files && sbm_entry_exists(AT_FDCWD, site->target))
        return in_work(site, replace_directory);
    return rename(site->fresh, site->target) == 0;
}

bool sbm_site_clear(const sbm_site *site)
{
    return in_work(site, clear);
}
