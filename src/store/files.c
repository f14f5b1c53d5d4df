#include "store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/budget.h"
#include "base/random.h"

/* LMDB opens a file only by a path, and this one outlives the file's name. */
static void set_route(sbm_store_file *file, int descriptor)
{
    *file->route = '\0';
    if (descriptor >= 0)
        (void)snprintf(file->route, sizeof file->route, "/proc/self/fd/%d", descriptor);
}

static void describe(sbm_store_file *file, uint64_t bytes, uint64_t checksum, int descriptor)
{
    file->bytes = bytes;
    file->checksum = checksum;
    set_route(file, descriptor);
}

static int held(const sbm_store *store, uint64_t place)
{
    return place < store->held_count ? store->held[place] : -1;
}

sbm_status sbm_store_index_file(const sbm_store *store, sbm_store_file *file)
{
    describe(file, store->manifest.shards * sizeof(sbm_shard), store->manifest.index_checksum, -1);
    return sbm_path_join(store->job, file->name, store->path, SBM_INDEX_FILE);
}

sbm_status sbm_store_names_file(const sbm_store *store, sbm_store_file *file)
{
    describe(file, store->manifest.names_bytes, store->manifest.names_checksum, held(store, 0));
    return sbm_path_join(store->job, file->name, store->path, SBM_NAMES_FILE);
}

sbm_status sbm_store_shard_file(const sbm_store *store, uint32_t shard, sbm_store_file *file)
{
    const sbm_shard *entry = &store->shards[shard];
    describe(file, entry->bytes, entry->checksum, held(store, (uint64_t)shard + 1));
    return sbm_shard_path(store->job, file->name, store->path, shard);
}

uint64_t sbm_stamp_of(const struct stat *facts)
{
    const uint64_t words[] = {facts->st_ino, (uint64_t)facts->st_size,
                              (uint64_t)facts->st_mtim.tv_sec, (uint64_t)facts->st_mtim.tv_nsec};
    return XXH3_64bits(words, sizeof words) | 1;
}

sbm_status sbm_store_check_unreplaced(const sbm_store *store)
{
    char path[PATH_MAX];
    struct stat facts;
    SBM_TRY(sbm_path_join(store->job, path, store->path, SBM_MANIFEST_FILE));
    if (stat(path, &facts) == 0 ? sbm_stamp_of(&facts) == store->manifest_stamp : errno != ENOENT)
        return SBM_OK;
    return sbm_fail(store->job, SBM_ERROR_SYSTEM,
                    "the store %s was replaced or removed while this run was reading it; run "
                    "again, and leave the store alone until the run ends",
                    store->path);
}

sbm_status sbm_store_fail_file(const sbm_store *store, const sbm_store_file *file,
                               const char *symptom)
{
    SBM_TRY(sbm_store_check_unreplaced(store));
    return sbm_fail_damaged(store->job, file->name, symptom);
}

static sbm_status fail_to_reach(const sbm_store *store, const sbm_store_file *file)
{
    const int cause = errno;
    if (cause == ENOENT)
        return sbm_store_fail_file(store, file, "this file is missing");
    SBM_TRY(sbm_store_check_unreplaced(store));
    errno = cause;
    return sbm_fail_errno(store->job, "cannot read %s", file->name);
}

static sbm_status check_size(const sbm_store *store, const sbm_store_file *file,
                             const struct stat *facts)
{
    if (S_ISREG(facts->st_mode) && (uint64_t)facts->st_size == file->bytes)
        return SBM_OK;
    return sbm_store_fail_file(store, file, "this file has the wrong size");
}

static sbm_status verify(const sbm_store *store, const sbm_store_file *file, const sbm_file *opened)
{
    struct stat facts;
    if (fstat(opened->descriptor, &facts) != 0)
        return fail_to_reach(store, file);
    SBM_TRY(check_size(store, file, &facts));
    uint64_t found = 0;
    SBM_TRY(sbm_file_checksum(opened, file->bytes, &found));
    return found == file->checksum
               ? SBM_OK
               : sbm_store_fail_file(store, file, "this file's checksum differs");
}

sbm_status sbm_open_verified(const sbm_store *store, const sbm_store_file *file, sbm_file *opened)
{
    *opened = (sbm_file){0};
    const int descriptor = open(sbm_store_file_path(file), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_reach(store, file);
    sbm_status status = sbm_file_duplicate(store->job, descriptor, file->name, opened);
    close(descriptor);
    if (status == SBM_OK)
        status = verify(store, file, opened);
    if (status != SBM_OK)
        (void)sbm_file_close(opened);
    return status;
}

/* Returns a descriptor, or -1 where none can be spared or there is no /proc. A new descriptor has
 * the lowest free number, so that number tells how many are in use. */
static int try_to_hold(sbm_store_file *file)
{
    struct rlimit limit;
    const int descriptor = open(file->name, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    set_route(file, descriptor);
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor < limit.rlim_cur / 2 &&
        access(file->route, F_OK) == 0)
        return descriptor;
    set_route(file, -1);
    close(descriptor);
    return -1;
}

/* An unfinished copy should fail now, not an hour into a fit. */
static sbm_status hold(sbm_store *store, sbm_store_file *file)
{
    store->held[store->held_count++] = try_to_hold(file);
    struct stat facts;
    if (stat(sbm_store_file_path(file), &facts) == 0)
        return check_size(store, file, &facts);
    /* A temporary store has no names. */
    return file->bytes ? fail_to_reach(store, file) : SBM_OK;
}

sbm_status sbm_store_hold_files(sbm_store *store)
{
    store->held =
        sbm_alloc(store->job, store->manifest.shards + 1, sizeof *store->held, "the store's index");
    if (!store->held)
        return SBM_ERROR_MEMORY;
    sbm_store_file file;
    SBM_TRY(sbm_store_names_file(store, &file));
    SBM_TRY(hold(store, &file));
    for (uint32_t shard = 0; shard < store->manifest.shards; shard++) {
        SBM_TRY(sbm_store_shard_file(store, shard, &file));
        SBM_TRY(hold(store, &file));
    }
    return SBM_OK;
}

void sbm_store_release_files(sbm_store *store)
{
    for (uint64_t place = 0; place < store->held_count; place++)
        if (store->held[place] >= 0)
            close(store->held[place]);
    sbm_free(store->job, store->held);
}
