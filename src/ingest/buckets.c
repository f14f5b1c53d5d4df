#include "ingest/buckets.h"

#include <string.h>

#include "base/budget.h"

enum { LINK_BYTES = sizeof(uint64_t) };

static size_t entry_bytes(const sbm_buckets *buckets)
{
    return buckets->key_bytes + buckets->load_bytes;
}

static char *chunk_of(const sbm_buckets *buckets, size_t bucket)
{
    return buckets->chunks + bucket * (buckets->chunk_bytes + SBM_CHUNK_GAP);
}

sbm_status sbm_buckets_open(sbm_job *job, uint32_t count, unsigned shift, unsigned load_bytes,
                            char *chunks, size_t chunk_bytes, sbm_buckets *buckets)
{
    *buckets = (sbm_buckets){.job = job,
                             .count = count,
                             .shift = shift,
                             .key_bytes = sbm_bucket_key_bytes(shift),
                             .load_bytes = load_bytes,
                             .chunk_bytes = chunk_bytes};
    buckets->chunks = chunks;
    buckets->chunk_keys = (chunk_bytes - LINK_BYTES) / entry_bytes(buckets);
    buckets->chains = sbm_alloc(job, count, sizeof *buckets->chains, "the sort's buckets");
    buckets->filling = sbm_alloc(job, count, sizeof *buckets->filling, "the sort's buckets");
    if (!buckets->chains || !buckets->filling)
        return SBM_ERROR_MEMORY;
    for (uint32_t bucket = 0; bucket < count; bucket++) {
        char *start = chunk_of(buckets, bucket) + LINK_BYTES;
        buckets->filling[bucket] =
            (struct sbm_filling){start, start + buckets->chunk_keys * entry_bytes(buckets)};
    }
    return sbm_file_open_spill(job, &buckets->file);
}

void sbm_buckets_close(sbm_buckets *buckets)
{
    (void)sbm_file_close(&buckets->file);
    sbm_free(buckets->job, buckets->chains);
    sbm_free(buckets->job, buckets->filling);
    *buckets = (sbm_buckets){0};
}

static sbm_status write_chunk(sbm_buckets *buckets, size_t bucket)
{
    char *chunk = chunk_of(buckets, bucket);
    sbm_bucket *chain = &buckets->chains[bucket];
    const size_t filled = (size_t)(buckets->filling[bucket].next - chunk);
    const size_t keys = (filled - LINK_BYTES) / entry_bytes(buckets);
    if (keys == 0)
        return SBM_OK;
    const size_t bytes = keys == buckets->chunk_keys ? buckets->chunk_bytes : filled;
    memcpy(chunk, &chain->last, LINK_BYTES);
    SBM_TRY(sbm_file_append(&buckets->file, chunk, bytes));
    *chain = (sbm_bucket){chain->keys + keys, buckets->file_bytes};
    buckets->file_bytes += bytes;
    buckets->filling[bucket].next = chunk + LINK_BYTES;
    return SBM_OK;
}

SBM_INLINE sbm_status add(sbm_buckets *buckets, const uint64_t *keys, const uint64_t *loads,
                          unsigned load_bytes, size_t count)
{
    const unsigned shift = buckets->shift, key_bytes = buckets->key_bytes;
    struct sbm_filling *filling = buckets->filling;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = keys[i], bucket = key >> shift;
        char *next = filling[bucket].next;
        memcpy(next, &key, sizeof key); /* the next key overwrites the high bytes */
        __builtin_prefetch(next + 64, 1);
        if (load_bytes)
            memcpy(next + key_bytes, loads + i, sizeof *loads);
        next += key_bytes + load_bytes;
        filling[bucket].next = next;
        if (next == filling[bucket].end)
            SBM_TRY(write_chunk(buckets, bucket));
    }
    return SBM_OK;
}

sbm_status sbm_buckets_add(sbm_buckets *buckets, const uint64_t *keys, const uint64_t *loads,
                           size_t count)
{
    return buckets->load_bytes ? add(buckets, keys, loads, buckets->load_bytes, count)
                               : add(buckets, keys, NULL, 0, count);
}

sbm_status sbm_buckets_flush(sbm_buckets *buckets)
{
    for (uint32_t bucket = 0; bucket < buckets->count; bucket++)
        SBM_TRY(write_chunk(buckets, bucket));
    return SBM_OK;
}

sbm_status sbm_buckets_read(const sbm_buckets *buckets, sbm_bucket *rest, char *buffer,
                            uint64_t *keys, uint64_t *loads, size_t *count)
{
    /* Only a chain's last chunk, which is read first, can be short. */
    const size_t held = (rest->keys - 1) % buckets->chunk_keys + 1, bytes = entry_bytes(buckets);
    SBM_TRY(sbm_file_read(&buckets->file, rest->last, buffer, LINK_BYTES + held * bytes));
    memcpy(&rest->last, buffer, LINK_BYTES);
    rest->keys -= held;
    const uint64_t mask = (UINT64_C(1) << buckets->shift) - 1;
    for (size_t i = 0; i < held; i++) {
        uint64_t key = 0;
        memcpy(&key, buffer + LINK_BYTES + i * bytes, sizeof key);
        keys[i] = key & mask;
    }
    const char *load = buffer + LINK_BYTES + buckets->key_bytes;
    for (size_t i = 0, unused = 64 - 8 * buckets->load_bytes; unused < 64 && i < held; i++) {
        memcpy(loads + i, load + i * bytes, sizeof *loads);
        loads[i] &= UINT64_MAX >> unused;
    }
    *count = held;
    return SBM_OK;
}
