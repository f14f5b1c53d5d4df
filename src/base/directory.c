#include "base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool sbm_close_after(int descriptor, bool result)
{
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return result;
}

static bool visit_entries(DIR *directory, sbm_entry_visitor *visitor, void *context)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno == 0;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            !visitor(context, dirfd(directory), entry->d_name))
            return false;
    }
}

bool sbm_each_entry(int at, const char *path, sbm_entry_visitor *visitor, void *context)
{
    const int descriptor = openat(at, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    DIR *directory = fdopendir(descriptor);
    if (!directory)
        return sbm_close_after(descriptor, false);
    const bool visited = visit_entries(directory, visitor, context);
    const int cause = errno;
    closedir(directory);
    errno = cause;
    return visited;
}

bool sbm_entry_exists(int at, const char *path)
{
    struct stat facts;
    return fstatat(at, path, &facts, AT_SYMLINK_NOFOLLOW) == 0;
}

bool sbm_is_mount_point(int at, const char *path)
{
    struct statx facts;
    return statx(at, path, AT_SYMLINK_NOFOLLOW, 0, &facts) == 0 &&
           facts.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

bool sbm_flush(int at, const char *path)
{
    const int descriptor = openat(at, path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 &&
           sbm_close_after(descriptor, fsync(descriptor) == 0 || errno == EINVAL);
}

static bool start_flush(void *context, int directory, const char *name)
{
    (void)context;
    const int descriptor = openat(directory, name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    (void)sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return sbm_close_after(descriptor, true);
}

static bool await_flush(void *context, int directory, const char *name)
{
    (void)context;
    return sbm_flush(directory, name);
}

/* All files are started before any is waited for, so that they share one journal commit. */
bool sbm_flush_entries(const char *path)
{
    return sbm_each_entry(AT_FDCWD, path, start_flush, NULL) &&
           sbm_each_entry(AT_FDCWD, path, await_flush, NULL);
}

static bool remove_entry(void *context, int directory, const char *name)
{
    (void)context;
    (void)sbm_remove_at(directory, name);
    return true;
}

/* Device numbers cannot tell a mount: on overlayfs, a file has that of the layer that holds it.
 * But rmdir refuses a mount point with EBUSY before it looks at what is inside. */
bool sbm_remove_at(int at, const char *path)
{
    if (unlinkat(at, path, 0) == 0 || errno == ENOENT || unlinkat(at, path, AT_REMOVEDIR) == 0)
        return true;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return false;
    (void)sbm_each_entry(at, path, remove_entry, NULL);
    return unlinkat(at, path, AT_REMOVEDIR) == 0;
}

void sbm_remove_tree(const char *path)
{
    (void)sbm_remove_at(AT_FDCWD, path);
}
