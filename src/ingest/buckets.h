/* Deals 64-bit keys into buckets on disk, by their high bits.
 *
 * A bucket is a chain of chunks, each of which starts with the place of the one before, so memory
 * does not grow with the keys. A key is stored without the bits that name its bucket, and
 * may be followed by the low bytes of a *load*. */
#ifndef SBM_INGEST_BUCKETS_H
#define SBM_INGEST_BUCKETS_H

#include "base/file.h"

#define SBM_MIN_CHUNK_BYTES (4 * SBM_KIB)
#define SBM_MAX_CHUNK_BYTES (64 * SBM_KIB)

/* Chunks in memory lie a cache line apart, or they would all compete for the same cache sets. */
enum { SBM_CHUNK_GAP = 64 };

typedef struct sbm_bucket {
    uint64_t keys; /* on disk */
    uint64_t last; /* the place of its last chunk */
} sbm_bucket;

typedef struct sbm_buckets {
    sbm_job *job;
    sbm_file file;
    uint64_t file_bytes;
    uint32_t count;
    unsigned shift, key_bytes, load_bytes;
    size_t chunk_bytes, chunk_keys;
    sbm_bucket *chains;
    char *chunks;
    struct sbm_filling {
        char *next, *end;
    } * filling;
} sbm_buckets;

static inline unsigned sbm_bucket_key_bytes(unsigned shift)
{
    return SBM_MAX(1, (shift + 7) / 8);
}

/* Key k goes to bucket k >> shift. `chunks` is the caller's, has room for count × (chunk_bytes +
 * SBM_CHUNK_GAP), and is in use until the flush. Zeroed or failed buckets may be closed. */
sbm_status sbm_buckets_open(sbm_job *job, uint32_t count, unsigned shift, unsigned load_bytes,
                            char *chunks, size_t chunk_bytes, sbm_buckets *buckets);
void sbm_buckets_close(sbm_buckets *buckets);

/* Here and below, `loads` is used only if they have any bytes. */
sbm_status sbm_buckets_add(sbm_buckets *buckets, const uint64_t *keys, const uint64_t *loads,
                           size_t count);
sbm_status sbm_buckets_flush(sbm_buckets *buckets);

/* Reads one chunk's keys, and takes them off `rest`, which starts as a copy of a chain. `keys` has
 * room for what is left of the chain, or for SBM_MAX_CHUNK_BYTES keys. Thread-safe. */
sbm_status sbm_buckets_read(const sbm_buckets *buckets, sbm_bucket *rest, char *buffer,
                            uint64_t *keys, uint64_t *loads, size_t *count);
#define SBM_CHUNK_BUFFER_BYTES (SBM_MAX_CHUNK_BYTES + SBM_CHUNK_GAP)

#endif
