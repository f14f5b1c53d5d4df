/* The access that a new output takes over from the one that it replaces. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/access.h"
#include "base/directory.h"
#include "base/site.h"

typedef struct path {
    char text[PATH_MAX + NAME_MAX + 1];
} path;

typedef struct inheritance {
    const sbm_site *site;
    path newcomer; /* the first file that replaces none, and the model for the others */
    bool bounded;  /* it has the access of an earlier file */
} inheritance;

static path inside(const char *directory, const char *name)
{
    path joined;
    (void)snprintf(joined.text, sizeof joined.text, "%s/%s", directory, name);
    return joined;
}

static bool bound_newcomer(void *context, int directory, const char *name)
{
    inheritance *heir = context;
    if (!sbm_site_owns(heir->site, name) || faccessat(directory, name, F_OK, 0) != 0)
        return true;
    const path earlier = inside(heir->site->target, name);
    if (heir->bounded)
        return sbm_narrow_access(earlier.text, heir->newcomer.text);
    heir->bounded = true;
    return sbm_copy_access(earlier.text, heir->newcomer.text);
}

/* A file that replaces none, such as one more shard, holds the same kind of data as the earlier
 * files. So it gets only what all of them grant. */
static bool settle_newcomer(inheritance *heir)
{
    const char *target = heir->site->target;
    struct stat home, file;
    if (!sbm_each_entry(AT_FDCWD, target, bound_newcomer, heir) || stat(target, &home) != 0 ||
        stat(heir->newcomer.text, &file) != 0)
        return false;
    /* In an empty directory it keeps what it was made with, unless that was for another group. */
    return heir->bounded || !(home.st_mode & S_ISGID) || file.st_gid == home.st_gid ||
           sbm_make_private(heir->newcomer.text);
}

static bool inherit_file(void *context, int directory, const char *name)
{
    (void)directory;
    inheritance *heir = context;
    const path earlier = inside(heir->site->target, name), fresh = inside(heir->site->fresh, name);
    if (access(earlier.text, F_OK) == 0)
        return sbm_copy_access(earlier.text, fresh.text);
    if (*heir->newcomer.text)
        return sbm_copy_access(heir->newcomer.text, fresh.text);
    heir->newcomer = fresh;
    return settle_newcomer(heir);
}

bool sbm_site_inherit_access(const sbm_site *site)
{
    if (site->kind->owner_only)
        return sbm_make_private(site->fresh);
    if (!sbm_entry_exists(AT_FDCWD, site->target))
        return errno == ENOENT;
    inheritance heir = {.site = site};
    return (!site->kind->files || sbm_each_entry(AT_FDCWD, site->fresh, inherit_file, &heir)) &&
           sbm_copy_access(site->target, site->fresh);
}
