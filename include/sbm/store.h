/* Looking into a store, the directory that sbm_ingest writes and sbm_fit reads. */
#ifndef SBM_STORE_H
#define SBM_STORE_H

#include "runtime.h"

#define SBM_MAX_NODES UINT32_C(2147483647)
#define SBM_MAX_EDGES UINT64_C(1000000000000)

typedef struct sbm_store_info {
    uint32_t version; /* of the store's format */
    uint32_t nodes;
    uint64_t edges; /* distinct, without loops; an undirected edge counts once */
    bool directed;
    uint32_t max_degree; /* out and in together */
    uint64_t self_loops; /* pairs in the input that were dropped as loops */
    uint64_t duplicates; /* pairs in the input that repeated an earlier edge */
    uint32_t shards;
    uint64_t bytes;      /* of all its files */
    uint64_t identity;   /* a hash of the ids and the edges */
    uint32_t left_nodes; /* in a two-mode graph, those whose ids start with left:; otherwise 0 */
    bool weighted;
    bool weights_left_out; /* the input had some, or a column that may have been */
} sbm_store_info;

/* In each call, a NULL runtime means the defaults. */

/* Checks the manifest, the index and the size of every file, and reads no edges. */
SBM_API sbm_status sbm_store_describe(const char *path, const sbm_runtime *runtime,
                                      sbm_store_info *info, sbm_error *error);

/* Checks every checksum and record. Time is linear in the store's size. */
SBM_API sbm_status sbm_store_verify(const char *path, const sbm_runtime *runtime, sbm_error *error);

/* Verifies the store, then writes each edge once to an open descriptor, in node order, as a line of
 * two original ids and any weight, with tabs between them. If the ids do not fit under the cap, the
 * edges pass through a sort in runtime->temp_dir, or else TMPDIR or /var/tmp. */
SBM_API sbm_status sbm_store_write_edges(const char *path, int descriptor,
                                         const sbm_runtime *runtime, sbm_error *error);

#endif
