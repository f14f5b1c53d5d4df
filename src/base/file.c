#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/folder.h"
#include "base/random.h"

static sbm_status adopt(sbm_job *job, int descriptor, const char *prefix, const char *path,
                        sbm_file *file)
{
    const size_t bytes = strlen(prefix) + strlen(path) + 1;
    char *name = sbm_alloc(job, bytes, 1, "a file's name");
    if (!name) {
        close(descriptor);
        return SBM_ERROR_MEMORY;
    }
    (void)snprintf(name, bytes, "%s%s", prefix, path);
    *file = (sbm_file){.job = job, .descriptor = descriptor, .name = name};
    return SBM_OK;
}

sbm_status sbm_file_open(sbm_job *job, const char *path, int flags, sbm_file *file)
{
    *file = (sbm_file){0};
    const int descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return sbm_fail_errno(job, "cannot %s %s", flags & O_CREAT ? "create" : "open", path);
    return adopt(job, descriptor, "", path, file);
}

sbm_status sbm_file_duplicate(sbm_job *job, int descriptor, const char *name, sbm_file *file)
{
    *file = (sbm_file){0};
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return sbm_fail_errno(job, "cannot use %s", name);
    return adopt(job, copy, "", name, file);
}

bool sbm_spills_to_memory(const sbm_job *job)
{
    return job->runtime.temp_dir && sbm_in_folder(job, job->runtime.temp_dir);
}

const char *sbm_temp_disk(const sbm_job *job)
{
    const char *directory = job->runtime.temp_dir;
    if (!directory || sbm_spills_to_memory(job))
        directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/var/tmp"; /* /tmp is often held in memory */
}

sbm_status sbm_open_nameless(sbm_job *job, int *descriptor)
{
    if (sbm_spills_to_memory(job)) {
        *descriptor = memfd_create("sbm", MFD_CLOEXEC);
        return *descriptor < 0 ? sbm_fail_errno(job, "cannot create a file in memory") : SBM_OK;
    }
    const char *directory = sbm_temp_disk(job);
    *descriptor = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (*descriptor < 0 && errno == EOPNOTSUPP) { /* NFS, for one, has no nameless files */
        char path[PATH_MAX];
        SBM_TRY(sbm_path_join(job, path, directory, ".sbm-spill-XXXXXX"));
        *descriptor = mkostemp(path, O_CLOEXEC);
        if (*descriptor >= 0)
            unlink(path);
    }
    if (*descriptor < 0)
        return sbm_fail_errno(job, "cannot create a temporary file in %s (choose another --temp)",
                              directory);
    return SBM_OK;
}

sbm_status sbm_file_open_spill(sbm_job *job, sbm_file *file)
{
    *file = (sbm_file){0};
    int descriptor = -1;
    SBM_TRY(sbm_open_nameless(job, &descriptor));
    return adopt(job, descriptor, "a temporary file in ",
                 sbm_spills_to_memory(job) ? "memory" : sbm_temp_disk(job), file);
}

sbm_status sbm_file_copy(const sbm_file *from, const sbm_file *to)
{
    char buffer[32 * SBM_KIB];
    uint64_t bytes = 0;
    SBM_TRY(sbm_file_size(from, &bytes));
    for (uint64_t done = 0; done < bytes; done += sizeof buffer) {
        const size_t part = SBM_MIN(sizeof buffer, bytes - done);
        SBM_TRY(sbm_file_read(from, done, buffer, part));
        SBM_TRY(sbm_file_append(to, buffer, part));
        SBM_TRY(sbm_job_poll(from->job));
    }
    return SBM_OK;
}

sbm_status sbm_move_nameless(sbm_job *job, int descriptor)
{
    sbm_file moved;
    SBM_TRY(sbm_file_open_spill(job, &moved));
    if (sbm_file_copy(&(sbm_file){job, descriptor, moved.name}, &moved) == SBM_OK &&
        dup3(moved.descriptor, descriptor, O_CLOEXEC) < 0)
        sbm_record_errno(job, "cannot use %s", moved.name);
    (void)sbm_file_close(&moved);
    return sbm_job_status(job);
}

sbm_status sbm_file_read(const sbm_file *file, uint64_t offset, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t got =
            pread(file->descriptor, (char *)data + done, bytes - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return sbm_fail(file->job, SBM_ERROR_DAMAGED, "%s is cut short", file->name);
        else if (errno != EINTR)
            return sbm_fail_errno(file->job, "cannot read %s", file->name);
    }
    return SBM_OK;
}

/* A negative offset means the descriptor's own position. */
static sbm_status write_all(const sbm_file *file, off_t offset, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t put =
            offset < 0 ? write(file->descriptor, data + done, bytes - done)
                       : pwrite(file->descriptor, data + done, bytes - done, offset + (off_t)done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno == EINTR)
            SBM_TRY(sbm_job_poll(file->job));
        else
            return sbm_fail_errno(file->job, "cannot write %s", file->name);
    }
    return SBM_OK;
}

sbm_status sbm_file_write(const sbm_file *file, uint64_t offset, const void *data, size_t bytes)
{
    return write_all(file, (off_t)offset, data, bytes);
}

sbm_status sbm_file_append(const sbm_file *file, const void *data, size_t bytes)
{
    return write_all(file, -1, data, bytes);
}

sbm_status sbm_file_size(const sbm_file *file, uint64_t *bytes)
{
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return sbm_fail_errno(file->job, "cannot read %s", file->name);
    *bytes = (uint64_t)facts.st_size;
    return SBM_OK;
}

sbm_status sbm_file_checksum(const sbm_file *file, uint64_t bytes, uint64_t *checksum)
{
    char buffer[32 * SBM_KIB];
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (uint64_t done = 0; done < bytes; done += sizeof buffer) {
        const size_t part = SBM_MIN(sizeof buffer, bytes - done);
        SBM_TRY(sbm_file_read(file, done, buffer, part));
        XXH3_64bits_update(&state, buffer, part);
    }
    *checksum = XXH3_64bits_digest(&state);
    return SBM_OK;
}

static bool punch_hole(const sbm_file *file, uint64_t offset, uint64_t bytes)
{
    return fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                     (off_t)bytes) == 0;
}

void sbm_file_discard(const sbm_file *file, uint64_t offset, uint64_t bytes)
{
    (void)punch_hole(file, offset, bytes);
}

/* A hole past the end changes nothing. */
bool sbm_file_can_discard(const sbm_file *file)
{
    struct stat facts;
    return fstat(file->descriptor, &facts) == 0 && punch_hole(file, (uint64_t)facts.st_size, 1);
}

sbm_status sbm_file_close(sbm_file *file)
{
    if (!file->job)
        return SBM_OK;
    sbm_status status = SBM_OK;
    if (close(file->descriptor) != 0 && errno != EINTR)
        status = sbm_fail_errno(file->job, "cannot finish %s", file->name);
    sbm_free(file->job, file->name);
    *file = (sbm_file){0};
    return status;
}

sbm_status sbm_path_join(sbm_job *job, char *path, const char *directory, const char *name)
{
    if (sbm_in_folder(job, directory))
        return sbm_folder_path(job, name, job->runtime.folder->filling, path);
    const size_t length = strlen(directory);
    const char *slash = length > 0 && directory[length - 1] == '/' ? "" : "/";
    if (snprintf(path, PATH_MAX, "%s%s%s", directory, slash, name) >= PATH_MAX)
        return sbm_fail(job, SBM_ERROR_USAGE, "this path is too long: %s", directory);
    return SBM_OK;
}

sbm_status sbm_path_beside(sbm_job *job, char *path, const char *original, const char *prefix,
                           const char *suffix)
{
    const char *slash = strrchr(original, '/');
    const char *name = slash ? slash + 1 : original;
    const size_t room = NAME_MAX - strlen(prefix) - strlen(suffix);
    size_t kept = strlen(name);
    char hash[sizeof "-0123456789abcdef"] = "";
    if (kept > room) {
        (void)snprintf(hash, sizeof hash, "-%016" PRIx64, (uint64_t)XXH3_64bits(name, kept));
        kept = room - strlen(hash);
        while (kept > 0 && (name[kept] & 0xC0) == 0x80) /* within a character of UTF-8 */
            kept--;
    }
    if (snprintf(path, PATH_MAX, "%.*s%s%.*s%s%s", (int)(name - original), original, prefix,
                 (int)kept, name, hash, suffix) >= PATH_MAX)
        return sbm_fail(job, SBM_ERROR_USAGE, "this path is too long: %s", original);
    return SBM_OK;
}

sbm_status sbm_require_disk(sbm_job *job, const char *directory, uint64_t bytes, const char *what)
{
    struct statvfs disk;
    if (statvfs(directory, &disk) != 0)
        return sbm_fail_errno(job, "cannot use %s", directory);
    const uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize;
    /* A file system that reports no size at all has no limit that can be checked. */
    if (disk.f_blocks == 0 || available >= bytes)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_SYSTEM,
                    "not enough disk space in %s: about %" PRIu64 "M is needed for %s, and %" PRIu64
                    "M is free; make room or choose another disk",
                    directory, sbm_divide_up(bytes, SBM_MIB), what, available / SBM_MIB);
}
