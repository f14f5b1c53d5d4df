#include "store/shard_writer.h"

#include <endian.h>
#include <fcntl.h>
#include <malloc.h>

#include "base/budget.h"
#include "store/blank_shard.h"
#include "store/codec.h"

/* LMDB holds a transaction's pages on the heap, beside its lists of them. */
#define TRANSACTION_BYTES (SBM_SHARD_BYTES + 256 * SBM_KIB)

/* Beyond the tree's counted pages: two meta pages, the splits that one record can cause, and the
 * padding at the end. */
enum { SPARE_PAGES = 8, RECORD_OVERHEAD = 24 };

sbm_status sbm_shard_writer_open(sbm_job *job, const char *directory, bool lasting,
                                 sbm_shard_writer *writer)
{
    SBM_TRY(sbm_charge(job, TRANSACTION_BYTES, "a shard of the store"));
    *writer = (sbm_shard_writer){.job = job, .directory = directory, .lasting = lasting};
    SBM_TRY(sbm_path_join(job, writer->path, directory, SBM_INDEX_FILE));
    return sbm_writer_open(job, writer->path, &writer->index);
}

static void close_database(sbm_shard_writer *writer)
{
    if (writer->transaction)
        mdb_txn_abort(writer->transaction);
    if (writer->environment)
        mdb_env_close(writer->environment);
    writer->transaction = NULL;
    writer->environment = NULL;
}

void sbm_shard_writer_close(sbm_shard_writer *writer)
{
    if (!writer->job)
        return;
    close_database(writer);
    (void)sbm_writer_close(&writer->index);
#ifdef M_TRIM_THRESHOLD
    (void)malloc_trim(0); /* the refund is honest only once the heap has shrunk */
#endif
    sbm_refund(writer->job, TRANSACTION_BYTES);
}

static sbm_status begin_shard(sbm_shard_writer *writer, const sbm_record *record)
{
    writer->shard = (sbm_shard){
        .node = record->node, .first = record->first, .entries_before = writer->entries};
    SBM_TRY(sbm_shard_path(writer->job, writer->path, writer->directory, writer->shards));
    SBM_TRY(sbm_create_blank_shard(writer->job, writer->path));
    MDB_dbi database = 0;
    int code = mdb_env_create(&writer->environment);
    if (!code)
        code = mdb_env_set_mapsize(writer->environment, SBM_SHARD_BYTES);
    if (!code)
        code = mdb_env_open(writer->environment, writer->path,
                            MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOTLS | MDB_NOSYNC, 0666);
    if (!code)
        code = mdb_txn_begin(writer->environment, NULL, 0, &writer->transaction);
    if (!code)
        code = mdb_dbi_open(writer->transaction, NULL, 0, &database);
    if (!code)
        code = mdb_cursor_open(writer->transaction, database, &writer->place);
    return code ? sbm_fail_lmdb(writer->job, code, "write", writer->path) : SBM_OK;
}

/* The padding lets a reader load a whole vector at the end of the file's last list. */
static sbm_status seal(sbm_shard_writer *writer, const sbm_file *file)
{
    static const char padding[SBM_CODEC_READ_SLACK] = {0};
    uint64_t bytes = 0;
    SBM_TRY(sbm_file_size(file, &bytes));
    SBM_TRY(sbm_file_write(file, bytes, padding, sizeof padding));
    writer->shard.bytes = (uint32_t)(bytes + sizeof padding);
    if (writer->lasting)
        (void)sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return sbm_file_checksum(file, writer->shard.bytes, &writer->shard.checksum);
}

static sbm_status end_shard(sbm_shard_writer *writer)
{
    const int code = mdb_txn_commit(writer->transaction);
    writer->transaction = NULL;
    close_database(writer);
    if (code)
        return sbm_fail_lmdb(writer->job, code, "write", writer->path);
    sbm_file file;
    SBM_TRY(sbm_file_open(writer->job, writer->path, O_RDWR, &file));
    (void)seal(writer, &file);
    (void)sbm_file_close(&file);
    sbm_write(&writer->index, &writer->shard, sizeof writer->shard);
    writer->shards++;
    return sbm_job_poll(writer->job);
}

/* No record takes more than four times its size, so LMDB is asked only now and then. */
static bool take_room(sbm_shard_writer *writer, size_t bytes)
{
    const size_t at_most = 4 * (bytes + RECORD_OVERHEAD);
    if (at_most > writer->room) {
        MDB_stat tree = {0};
        (void)mdb_stat(writer->transaction, mdb_cursor_dbi(writer->place), &tree);
        const size_t used = tree.ms_psize * (tree.ms_branch_pages + tree.ms_leaf_pages +
                                             tree.ms_overflow_pages + SPARE_PAGES);
        if (used + bytes > SBM_SHARD_BYTES)
            return false;
        writer->room = SBM_SHARD_BYTES - used;
    }
    writer->room -= SBM_MIN(at_most, writer->room);
    return true;
}

sbm_status sbm_shard_writer_add(sbm_shard_writer *writer, const sbm_record *record, bool directed,
                                size_t bytes, uint8_t **packed)
{
    const bool whole = record->count == record->degree[0] + record->degree[1];
    const size_t header = whole ? sbm_whole_header_bytes(directed) : SBM_PIECE_HEADER_BYTES;
    if (writer->environment && !take_room(writer, header + bytes))
        SBM_TRY(end_shard(writer));
    if (!writer->environment) {
        SBM_TRY(begin_shard(writer, record));
        writer->room = 0;
    }

    uint32_t words[2] = {htobe32(record->node), htobe32(record->first)};
    MDB_val key = {whole ? SBM_WHOLE_KEY_BYTES : SBM_PIECE_KEY_BYTES, words};
    MDB_val value = {header + bytes, NULL};
    const int code = mdb_cursor_put(writer->place, &key, &value, MDB_APPEND | MDB_RESERVE);
    if (code)
        return sbm_fail_lmdb(writer->job, code, "write", writer->path);
    const uint16_t narrow[2] = {(uint16_t)record->degree[0], (uint16_t)record->degree[1]};
    memcpy(value.mv_data, whole ? (const void *)narrow : record->degree, header);
    *packed = (uint8_t *)value.mv_data + header;
    writer->shard.records++;
    writer->entries += record->count;
    return SBM_OK;
}

sbm_status sbm_shard_writer_finish(sbm_shard_writer *writer)
{
    SBM_TRY(end_shard(writer));
    return sbm_writer_close(&writer->index);
}
