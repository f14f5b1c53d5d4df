#include <endian.h>
#include <fcntl.h>
#include <lmdb.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/budget.h"
#include "store/codec.h"
#include "store/files.h"
#include "store/weight_codec.h"

enum { SHARDS_AHEAD = 3, LINE_BYTES = 64 };

struct sbm_cursor {
    sbm_store *store;
    MDB_env *environment; /* NULL while no shard is mapped */
    MDB_txn *transaction;
    MDB_cursor *place;
    MDB_cursor_op step; /* what yields the next record */
    uint32_t shard;
    uint32_t requested;   /* the shards after `shard` and before this one are being read ahead */
    uint32_t node, first; /* of the next record */
    const char *page;     /* of the last record */
    uint64_t stamp;       /* of the mapped file, when it had its checksum */
    sbm_store_file file;
};

static void unmap(sbm_cursor *cursor)
{
    if (cursor->place)
        mdb_cursor_close(cursor->place);
    if (cursor->transaction)
        mdb_txn_abort(cursor->transaction);
    if (cursor->environment)
        mdb_env_close(cursor->environment);
    cursor->place = NULL;
    cursor->transaction = NULL;
    cursor->environment = NULL;
}

static sbm_status request_shard(sbm_cursor *cursor, uint32_t shard)
{
    SBM_TRY(sbm_store_shard_file(cursor->store, shard, &cursor->file));
    const int descriptor =
        open(sbm_store_file_path(&cursor->file), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return SBM_OK; /* reported when the shard is reached */
    /* Linux cuts each request to the device's read-ahead size, which may be this small. */
    const off_t step = 128 * SBM_KIB;
    for (off_t offset = 0; offset < cursor->store->shards[shard].bytes; offset += step)
        (void)posix_fadvise(descriptor, offset, step, POSIX_FADV_WILLNEED);
    close(descriptor);
    return SBM_OK;
}

static sbm_status read_ahead(sbm_cursor *cursor, uint32_t shard)
{
    if (shard < cursor->shard || shard > cursor->requested)
        cursor->requested = shard;
    const uint64_t end =
        SBM_MIN((uint64_t)shard + 1 + SHARDS_AHEAD, cursor->store->manifest.shards);
    for (; cursor->requested < end; cursor->requested++)
        SBM_TRY(request_shard(cursor, cursor->requested));
    return SBM_OK;
}

/* LMDB trusts what it maps, so no file reaches it without having passed its checksum. */
static sbm_status verify(sbm_cursor *cursor)
{
    sbm_store *store = cursor->store;
    struct stat facts = {0};
    (void)stat(sbm_store_file_path(&cursor->file), &facts);
    cursor->stamp = sbm_stamp_of(&facts);
    if (atomic_load(&store->checked[cursor->shard]) == cursor->stamp)
        return SBM_OK;
    sbm_file file;
    SBM_TRY(sbm_open_verified(store, &cursor->file, &file));
    atomic_store(&store->checked[cursor->shard], cursor->stamp);
    return sbm_file_close(&file);
}

static bool mapped_file_changed(const sbm_cursor *cursor)
{
    int descriptor = -1;
    struct stat facts;
    return cursor->environment &&
           (mdb_env_get_fd(cursor->environment, &descriptor) != 0 ||
            fstat(descriptor, &facts) != 0 || sbm_stamp_of(&facts) != cursor->stamp);
}

/* A map shows what others write to its file, so what was read counts only if the file is sound. */
static sbm_status leave_shard(sbm_cursor *cursor)
{
    const bool changed = mapped_file_changed(cursor);
    unmap(cursor);
    return changed ? verify(cursor) : SBM_OK;
}

static int open_database(sbm_cursor *cursor)
{
    MDB_dbi database = 0;
    int code = mdb_env_create(&cursor->environment);
    if (!code)
        code = mdb_env_set_mapsize(cursor->environment, SBM_SHARD_BYTES);
    if (!code)
        code = mdb_env_open(cursor->environment, sbm_store_file_path(&cursor->file),
                            MDB_NOSUBDIR | MDB_RDONLY | MDB_NOLOCK | MDB_NOTLS, 0);
    if (!code)
        code = mdb_txn_begin(cursor->environment, NULL, MDB_RDONLY, &cursor->transaction);
    if (!code)
        code = mdb_dbi_open(cursor->transaction, NULL, 0, &database);
    return code ? code : mdb_cursor_open(cursor->transaction, database, &cursor->place);
}

static sbm_status map(sbm_cursor *cursor, uint32_t shard)
{
    const sbm_store *store = cursor->store;
    SBM_TRY(leave_shard(cursor));
    SBM_TRY(read_ahead(cursor, shard));
    cursor->shard = shard;
    SBM_TRY(sbm_store_shard_file(store, shard, &cursor->file));
    SBM_TRY(verify(cursor));
    const int code = open_database(cursor);
    if (!code && !mapped_file_changed(cursor))
        return SBM_OK;
    unmap(cursor);
    SBM_TRY(sbm_store_check_unreplaced(store));
    return code ? sbm_fail_lmdb(store->job, code, "read", cursor->file.name)
                : sbm_fail_damaged(store->job, cursor->file.name,
                                   "this file changed while it was read");
}

sbm_status sbm_cursor_open(sbm_store *store, sbm_cursor **cursor)
{
    *cursor = NULL;
    SBM_TRY(sbm_charge(store->job, SBM_CURSOR_BYTES - 2 * sizeof **cursor, "a shard of the store"));
    *cursor = sbm_alloc(store->job, 1, sizeof **cursor, "a shard of the store");
    if (!*cursor) {
        sbm_refund(store->job, SBM_CURSOR_BYTES - 2 * sizeof **cursor);
        return SBM_ERROR_MEMORY;
    }
    (*cursor)->store = store;
    (*cursor)->step = MDB_SET_RANGE;
    return SBM_OK;
}

void sbm_cursor_close(sbm_cursor *cursor)
{
    if (!cursor)
        return;
    (void)leave_shard(cursor);
    sbm_refund(cursor->store->job, SBM_CURSOR_BYTES - 2 * sizeof *cursor);
    sbm_free(cursor->store->job, cursor);
}

sbm_status sbm_cursor_seek(sbm_cursor *cursor, uint32_t node)
{
    if (mapped_file_changed(cursor))
        SBM_TRY(leave_shard(cursor));
    if (node != cursor->node || cursor->first != 0 || !cursor->environment)
        cursor->step = MDB_SET_RANGE;
    cursor->node = node;
    cursor->first = 0;
    return SBM_OK;
}

/* Reaches the next record after a seek, or at the end of a shard. */
static sbm_status find(sbm_cursor *cursor, MDB_val *key, MDB_val *value)
{
    const sbm_store *store = cursor->store;
    const bool seeking = cursor->step == MDB_SET_RANGE;
    const uint32_t shard = seeking ? sbm_shard_of(store, cursor->node) : cursor->shard + 1;
    if (shard >= store->manifest.shards)
        return sbm_fail_damaged(store->job, cursor->file.name, "records are missing");
    if (!cursor->environment || shard != cursor->shard)
        SBM_TRY(map(cursor, shard));
    uint32_t sought = htobe32(cursor->node);
    MDB_val found = {sizeof sought, &sought};
    if (mdb_cursor_get(cursor->place, &found, value, MDB_SET_RANGE) != 0)
        return sbm_fail_damaged(store->job, cursor->file.name, "records are missing");
    *key = found;
    cursor->step = MDB_NEXT;
    return SBM_OK;
}

/* LMDB fills each page from its end but lays the pages out forwards, a pattern that the processor
 * does not foresee. */
static void prefetch_pages(sbm_cursor *cursor, const char *record)
{
    const char *page = record - (uintptr_t)record % SBM_PAGE_BYTES;
    if (page == cursor->page)
        return;
    cursor->page = page;
    for (size_t offset = 0; offset < SBM_PAGE_BYTES; offset += LINE_BYTES)
        __builtin_prefetch(page + SBM_PAGE_BYTES + offset);
}

sbm_status sbm_cursor_next(sbm_cursor *cursor, sbm_record *record)
{
    MDB_val key, value;
    if (cursor->step != MDB_NEXT || mdb_cursor_get(cursor->place, &key, &value, MDB_NEXT) != 0)
        SBM_TRY(find(cursor, &key, &value));
    prefetch_pages(cursor, key.mv_data);

    const sbm_shape *shape = &cursor->store->shape;
    const bool directed = cursor->store->manifest.directed;
    uint32_t degree[2] = {0, 0};
    size_t header = SBM_PIECE_HEADER_BYTES;
    if (key.mv_size == SBM_WHOLE_KEY_BYTES) {
        uint16_t narrow[2];
        memcpy(narrow, value.mv_data, sizeof narrow);
        degree[0] = narrow[0];
        degree[1] = directed ? narrow[1] : 0;
        header = sbm_whole_header_bytes(directed);
    } else {
        memcpy(degree, value.mv_data, sizeof degree);
    }
    if (directed != shape->directed) { /* two modes, where a node has only one of its lists */
        degree[0] += degree[1];
        degree[1] = 0;
    }
    const uint32_t left = degree[0] + degree[1] - cursor->first;
    const uint32_t count = SBM_MIN(left, SBM_RECORD_ENTRIES);
    *record = (sbm_record){.node = cursor->node,
                           .degree = {degree[0], degree[1]},
                           .first = cursor->first,
                           .count = count,
                           .packed = (const uint8_t *)value.mv_data + header};
    cursor->first = count == left ? 0 : cursor->first + count;
    cursor->node += count == left;

    uint32_t node = 0;
    memcpy(&node, key.mv_data, sizeof node);
    size_t bytes = header + sbm_packed_bytes(shape->width, count);
    if (sbm_has_weights(shape->weights) && count)
        bytes += bytes < value.mv_size
                     ? sbm_packed_weight_bytes(((const uint8_t *)value.mv_data)[bytes], count)
                     : 1;
    if (be32toh(node) != record->node || value.mv_size != bytes)
        return sbm_fail_damaged(cursor->store->job, cursor->file.name, "a record is malformed");
    return SBM_OK;
}
