/* The files of a store, as sbm-store(5) describes them. For this folder only. */
#ifndef SBM_STORE_LAYOUT_H
#define SBM_STORE_LAYOUT_H

#include "base/file.h"
#include "store/manifest.h"
#include "store/store.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stores are little-endian");
_Static_assert(sizeof(size_t) == sizeof(uint64_t), "stores have 64-bit words");

#define SBM_MANIFEST_FILE "manifest.json"
#define SBM_INDEX_FILE "index"
#define SBM_NAMES_FILE "names"

/* Of the shards that are written. Those with other pages are read too. */
enum { SBM_PAGE_BYTES = 4096 };

/* One entry of the index. */
typedef struct sbm_shard {
    uint32_t node, first; /* of its first record */
    uint32_t records;
    uint32_t bytes;
    uint64_t entries_before;
    uint64_t checksum;
} sbm_shard;

/* A record's key is its node, big-endian. Its value is one 16-bit degree per direction, then the
 * packed list. A piece of a longer list adds its first entry to the key, and has 32-bit degrees. */
enum { SBM_WHOLE_KEY_BYTES = 4, SBM_PIECE_KEY_BYTES = 8, SBM_PIECE_HEADER_BYTES = 8 };

static inline size_t sbm_whole_header_bytes(bool directed)
{
    return directed ? 4 : 2;
}

struct sbm_store {
    sbm_job *job;
    char path[PATH_MAX];
    sbm_manifest manifest;
    sbm_shape shape;
    sbm_shard *shards;          /* with one more that marks the end */
    _Atomic(uint64_t) *checked; /* per shard: which file passed its checksum, or 0 */
    uint64_t manifest_stamp;
    int *held; /* descriptors of the names and then of each shard, or -1: see files.h */
    uint64_t held_count;
};

sbm_status sbm_shard_path(sbm_job *job, char *path, const char *directory, uint32_t shard);

/* The shard that holds the first record of `node`. */
uint32_t sbm_shard_of(const sbm_store *store, uint32_t node);

/* Records one of LMDB's failures. `verb` is "read" or "write". */
sbm_status sbm_fail_lmdb(sbm_job *job, int code, const char *verb, const char *path);

#endif
