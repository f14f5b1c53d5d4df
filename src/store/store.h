/* Reading a store. Nodes are numbered from 0 in the order of their ids. */
#ifndef SBM_STORE_STORE_H
#define SBM_STORE_STORE_H

#include "base/job.h"
#include "base/two_mode.h"
#include "base/weight.h"
#include "sbm/store.h"

/* No shard is larger, so this is what a cursor can make resident. */
#define SBM_SHARD_BYTES (2 * SBM_MIB)

/* A longer list is cut into records of exactly this many entries, and one of the rest. */
#define SBM_RECORD_ENTRIES 16384U

/* What sbm_cursor_open charges. */
#define SBM_CURSOR_BYTES (SBM_SHARD_BYTES + 64 * SBM_KIB)

typedef struct sbm_store sbm_store;

typedef struct sbm_shape {
    uint32_t nodes;
    uint64_t edges; /* each undirected edge once; either way the lists hold 2 × edges entries */
    bool directed;
    uint32_t max_degree; /* out and in together */
    unsigned width;      /* bits per packed neighbour: see codec.h */
    uint64_t identity;   /* a hash of the ids and the edges */
    uint32_t left_nodes; /* 0 unless it has two modes, and is then undirected */
    sbm_weight_kind weights;
} sbm_shape;

static inline sbm_sided sbm_shape_nodes(const sbm_shape *shape)
{
    return (sbm_sided){shape->nodes, shape->left_nodes};
}

/* One for each side. */
static inline uint32_t sbm_fewest_blocks(const sbm_shape *shape)
{
    return shape->left_nodes ? 2 : 1;
}

/* Here and for cursors, a failure to open leaves NULL, and closing takes NULL. */
sbm_status sbm_store_open(sbm_job *job, const char *path, sbm_store **store);
void sbm_store_close(sbm_store *store);
const sbm_shape *sbm_store_shape(const sbm_store *store);

/* Opens the store just long enough to describe it. */
sbm_status sbm_store_read_info(sbm_job *job, const char *path, sbm_store_info *info);

/* How many list entries come before `node`: exact at shard boundaries, interpolated between. */
uint64_t sbm_store_entries_before(const sbm_store *store, uint32_t node);

/* A node's list is its sorted out-neighbours, then its sorted in-neighbours (none if undirected).
 * Every node has one record, or several in a row if it is a hub. */
typedef struct sbm_record {
    uint32_t node;
    uint32_t degree[2];
    uint32_t first, count; /* the entries of the list that this record holds */
    const uint8_t *packed; /* valid until the cursor moves */
} sbm_record;

/* A record's weights, in a store that has any. `weights` has room for the record's entries. */
void sbm_record_weights(const sbm_shape *shape, const sbm_record *record, double *weights);

/* One thread's place in the store. It maps one shard at a time, and verifies each shard the first
 * time that any cursor reaches it. All its memory is charged when it is opened. Closing it fails
 * the job if its shard has been damaged since. */
typedef struct sbm_cursor sbm_cursor;

sbm_status sbm_cursor_open(sbm_store *store, sbm_cursor **cursor);
void sbm_cursor_close(sbm_cursor *cursor);

/* The next record will be the first of `node`. */
sbm_status sbm_cursor_seek(sbm_cursor *cursor, uint32_t node);
/* The caller stops at the last record of the last node. */
sbm_status sbm_cursor_next(sbm_cursor *cursor, sbm_record *record);

#endif
