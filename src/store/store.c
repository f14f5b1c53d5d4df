#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <lmdb.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/budget.h"
#include "base/random.h"
#include "store/codec.h"
#include "store/files.h"
#include "store/sides.h"

sbm_status sbm_shard_path(sbm_job *job, char *path, const char *directory, uint32_t shard)
{
    char name[32];
    (void)snprintf(name, sizeof name, "shard-%06" PRIu32 ".mdb", shard);
    return sbm_path_join(job, path, directory, name);
}

sbm_status sbm_fail_lmdb(sbm_job *job, int code, const char *verb, const char *path)
{
    /* LMDB reports a short write as EIO. */
    const bool short_write = code == EIO && strcmp(verb, "write") == 0;
    return sbm_fail(job, code == ENOMEM ? SBM_ERROR_MEMORY : SBM_ERROR_SYSTEM, "cannot %s %s: %s",
                    verb, path,
                    short_write ? "no space left on the disk, or it failed" : mdb_strerror(code));
}

static sbm_status read_manifest(sbm_store *store, const char *directory)
{
    sbm_job *job = store->job;
    struct stat facts;
    if (stat(directory, &facts) != 0)
        return sbm_fail_errno(job, "cannot open the store %s (sbm-ingest makes one)", directory);
    if (!S_ISDIR(facts.st_mode))
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s is not a store; if it is an edge list, make a store from it with "
                        "sbm-ingest",
                        directory);
    char path[PATH_MAX];
    SBM_TRY(sbm_path_join(job, path, directory, SBM_MANIFEST_FILE));
    const bool found = stat(path, &facts) == 0;
    if (!found && errno != ENOENT)
        return sbm_fail_errno(job, "cannot read %s", path);
    if (!found || !S_ISREG(facts.st_mode))
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s is not a store: %s is missing; make a store with sbm-ingest", directory,
                        path);

    char text[SBM_MANIFEST_BYTES];
    sbm_file file;
    SBM_TRY(sbm_file_open(job, path, O_RDONLY, &file));
    (void)fstat(file.descriptor, &facts); /* the name may have passed to another file since */
    store->manifest_stamp = sbm_stamp_of(&facts);
    const size_t length = SBM_MIN((size_t)facts.st_size, sizeof text);
    const sbm_status status = sbm_file_read(&file, 0, text, length);
    (void)sbm_file_close(&file);
    SBM_TRY(status);
    return sbm_manifest_parse(job, path, text, length, &store->manifest);
}

static bool index_is_ordered(const sbm_store *store)
{
    bool ordered = store->shards[0].node == 0 && store->shards[0].first == 0;
    for (const sbm_shard *shard = store->shards; shard < store->shards + store->manifest.shards;
         shard++)
        ordered = ordered && shard->node <= shard[1].node && shard->records > 0 &&
                  shard->entries_before <= shard[1].entries_before &&
                  shard->bytes <= SBM_SHARD_BYTES;
    return ordered;
}

static sbm_status read_index(sbm_store *store)
{
    sbm_job *job = store->job;
    const size_t count = store->manifest.shards;
    sbm_store_file index;
    sbm_file file;
    SBM_TRY(sbm_store_index_file(store, &index));
    SBM_TRY(sbm_open_verified(store, &index, &file));
    store->shards = sbm_alloc(job, count + 1, sizeof *store->shards, "the store's index");
    store->checked = sbm_alloc(job, count, sizeof *store->checked, "the store's index");
    const sbm_status status = store->shards && store->checked
                                  ? sbm_file_read(&file, 0, store->shards, index.bytes)
                                  : SBM_ERROR_MEMORY;
    (void)sbm_file_close(&file);
    SBM_TRY(status);
    store->shards[count] = (sbm_shard){.node = (uint32_t)store->manifest.nodes,
                                       .entries_before = 2 * store->manifest.edges};
    return index_is_ordered(store) ? SBM_OK
                                   : sbm_fail_damaged(job, index.name, "it is out of order");
}

static sbm_status load(sbm_store *store, const char *path)
{
    SBM_TRY(read_manifest(store, path));
    (void)snprintf(store->path, sizeof store->path, "%s", path);
    SBM_TRY(read_index(store));
    const sbm_manifest *manifest = &store->manifest;
    store->shape = (sbm_shape){
        .nodes = (uint32_t)manifest->nodes,
        .edges = manifest->edges,
        .directed = manifest->directed,
        .max_degree = (uint32_t)manifest->max_degree,
        .width = sbm_codec_width((uint32_t)manifest->nodes),
        .weights = (sbm_weight_kind)manifest->weights,
        .left_nodes = (uint32_t)manifest->left_nodes,
        .identity = sbm_hash(manifest->index_checksum, manifest->names_checksum),
    };
    SBM_TRY(sbm_store_hold_files(store));
    if (manifest->version == 1)
        SBM_TRY(sbm_store_find_sides(store, &store->shape.left_nodes));
    /* Where every edge leads from left to right, the sides say all that its direction does. */
    store->shape.directed &= !store->shape.left_nodes;
    return SBM_OK;
}

sbm_status sbm_store_open(sbm_job *job, const char *path, sbm_store **store)
{
    *store = sbm_alloc(job, 1, sizeof **store, "the store");
    if (!*store)
        return SBM_ERROR_MEMORY;
    (*store)->job = job;
    const sbm_status status = load(*store, path);
    if (status != SBM_OK) {
        sbm_store_close(*store);
        *store = NULL;
    }
    return status;
}

void sbm_store_close(sbm_store *store)
{
    if (!store)
        return;
    sbm_store_release_files(store);
    sbm_free(store->job, store->shards);
    sbm_free(store->job, (void *)store->checked);
    sbm_free(store->job, store);
}

const sbm_shape *sbm_store_shape(const sbm_store *store)
{
    return &store->shape;
}

uint32_t sbm_shard_of(const sbm_store *store, uint32_t node)
{
    uint32_t low = 0, high = (uint32_t)store->manifest.shards;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        const sbm_shard *shard = &store->shards[middle];
        if (shard->node < node || (shard->node == node && shard->first == 0))
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint64_t sbm_store_entries_before(const sbm_store *store, uint32_t node)
{
    if (node >= store->shape.nodes)
        return 2 * store->shape.edges;
    const sbm_shard *shard = &store->shards[sbm_shard_of(store, node)];
    const uint64_t end = shard[1].entries_before - shard[1].first;
    if (node == shard[1].node)
        return end;
    return shard->entries_before +
           (end - shard->entries_before) * (node - shard->node) / (shard[1].node - shard->node);
}
