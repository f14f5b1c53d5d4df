/* Writing a store from its nodes' sorted lists. The same lists always give the same bytes. */
#ifndef SBM_STORE_BUILDER_H
#define SBM_STORE_BUILDER_H

#include "base/staging.h"
#include "store/store.h"

/* No builder charges more. */
#define SBM_BUILDER_BYTES (3 * SBM_MIB)

/* For staging a store. */
extern const sbm_output_kind SBM_STORE_OUTPUT;

typedef struct sbm_builder sbm_builder;

/* `directory` exists, is empty but for the names, and outlives the builder. A store that is not
 * `lasting` has no names. Hubs pass through job->runtime.temp_dir. */
sbm_status sbm_builder_open(sbm_job *job, const char *directory, uint32_t nodes, bool directed,
                            bool lasting, sbm_builder **builder);
/* Takes NULL. */
void sbm_builder_close(sbm_builder *builder);

/* Comes before any list. Of the kinds that are kept, the builder finds the right one itself. */
sbm_status sbm_builder_expect(sbm_builder *builder, sbm_weight_kind weights);

/* Extends a node's out-list (`side` 0, the only one if undirected) or in-list (1). Calls come in
 * the order of node, side and entry, and may cut a list anywhere. Nodes may be left out. Each edge
 * is given from both of its ends. `weights` is NULL unless the store has any. For one thread at a
 * time. */
sbm_status sbm_builder_add(sbm_builder *builder, uint32_t node, unsigned side,
                           const uint32_t *entries, const double *weights, size_t count);

/* Writes the manifest, after which the store can be opened. `pairs` counts the input's pairs, of
 * which `self_loops` were loops; both are 0 if there was no input. */
sbm_status sbm_builder_finish(sbm_builder *builder, uint64_t pairs, uint64_t self_loops);

/* About how large the shards of such a store are. */
uint64_t sbm_store_estimate_bytes(uint32_t nodes, uint64_t edges);
/* And what its weights add. */
static inline uint64_t sbm_weights_estimate_bytes(sbm_weight_kind kind, uint64_t edges)
{
    if (!sbm_has_weights(kind))
        return 0;
    return edges * (kind == SBM_WEIGHTS_COUNTS ? 2 : 18);
}

#endif
