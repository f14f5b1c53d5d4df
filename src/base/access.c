#include "base/access.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/common.h"

/* With a POSIX list, the group's mode bits are a mask over all its entries. So clearing them shuts
 * out every user and group that the list names. */
#define NOT_OWNER (S_IRWXG | S_IRWXO)

static const char *const LISTS[] = {"system.posix_acl_access", "system.posix_acl_default",
                                    "system.nfs4_acl"};

typedef struct list {
    ssize_t length; /* 0 if there is none, and negative if it cannot be read */
    char bytes[16 * SBM_KIB];
} list;

static void read_list(const char *path, const char *name, list *found)
{
    found->length = getxattr(path, name, found->bytes, sizeof found->bytes);
    if (found->length < 0 && (errno == ENODATA || errno == ENOTSUP))
        found->length = 0;
}

static bool has_list(const char *path, const char *name, const list *wanted)
{
    list found;
    read_list(path, name, &found);
    return found.length >= 0 && found.length == wanted->length &&
           memcmp(found.bytes, wanted->bytes, (size_t)found.length) == 0;
}

static bool same_lists(const char *first, const char *second)
{
    for (size_t i = 0; i < SBM_COUNT(LISTS); i++) {
        list wanted;
        read_list(first, LISTS[i], &wanted);
        if (!has_list(second, LISTS[i], &wanted))
            return false;
    }
    return true;
}

/* Also removes a list that `path` has inherited, if `model` has none. Sets `any` if it has one. */
static bool copy_lists(const char *model, const char *path, bool *any)
{
    bool copied = true;
    for (size_t i = 0; i < SBM_COUNT(LISTS); i++) {
        list wanted;
        read_list(model, LISTS[i], &wanted);
        *any |= wanted.length != 0;
        if (has_list(path, LISTS[i], &wanted))
            continue;
        if (wanted.length > 0)
            copied &= setxattr(path, LISTS[i], wanted.bytes, (size_t)wanted.length, 0) == 0;
        else
            copied &= wanted.length == 0 && removexattr(path, LISTS[i]) == 0;
    }
    return copied;
}

/* A file system that keeps no modes, such as FAT, refuses even the owner. */
static bool set_mode(const char *path, mode_t mode)
{
    struct stat facts;
    mode &= ALLPERMS;
    return stat(path, &facts) == 0 &&
           ((facts.st_mode & ALLPERMS) == mode || chmod(path, mode) == 0 || errno == EPERM ||
            errno == ENOTSUP);
}

/* For a file whose group changes: anyone may have moved between the group and the others. */
static mode_t shared_by_group_and_others(mode_t mode)
{
    const mode_t shared = mode & mode >> 3 & S_IRWXO;
    return (mode & ~NOT_OWNER) | shared << 3 | shared;
}

bool sbm_same_access(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_uid == b.st_uid &&
           a.st_gid == b.st_gid && a.st_mode == b.st_mode && same_lists(first, second);
}

bool sbm_copy_access(const char *model, const char *path)
{
    struct stat wanted, found;
    if (stat(model, &wanted) != 0 || stat(path, &found) != 0)
        return false;
    const bool same_group = found.st_gid == wanted.st_gid || chown(path, -1, wanted.st_gid) == 0;
    bool listed = false;
    mode_t mode = wanted.st_mode & (S_ISDIR(wanted.st_mode) ? ALLPERMS : ACCESSPERMS);
    if (!copy_lists(model, path, &listed) || (listed && !same_group))
        mode &= ~NOT_OWNER;
    else if (!same_group)
        mode = shared_by_group_and_others(mode);
    if (!set_mode(path, mode))
        return false;
    /* Only a privileged process can give a file away. Otherwise it stays with its writer. */
    if (found.st_uid != wanted.st_uid)
        (void)!chown(path, wanted.st_uid, -1);
    return true;
}

bool sbm_narrow_access(const char *model, const char *path)
{
    struct stat bound, found;
    if (stat(model, &bound) != 0 || stat(path, &found) != 0)
        return false;
    const bool comparable = found.st_gid == bound.st_gid && same_lists(model, path);
    return set_mode(path, found.st_mode & (comparable ? bound.st_mode | S_IRWXU : S_IRWXU));
}

bool sbm_make_private(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && set_mode(path, facts.st_mode & ~NOT_OWNER);
}
