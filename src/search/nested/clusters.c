#include "search/nested/nesting.h"

#include "pass/pass.h"

typedef struct packing {
    uint32_t bin;
    uint64_t load;
} packing;

static void pack_nodes(void *context, const sbm_chunk *chunk)
{
    packing *open = context;
    uint32_t *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t load = sbm_node_load(chunk->degrees[i]);
        if (open->load + load > SBM_SET_LOAD)
            *open = (packing){open->bin + 1, 0};
        open->load += load;
        labels[i] = open->bin;
    }
}

sbm_status sbm_nesting_from_clusters(sbm_graph *graph, uint64_t key, sbm_nesting *nesting)
{
    (void)key;
    uint64_t load = 0;
    *nesting = (sbm_nesting){0};
    SBM_TRY(sbm_graph_load(graph, &load));
    if (load <= SBM_SET_LOAD)
        return sbm_nesting_from_labels(graph, NULL, 1, nesting);
    sbm_column labels;
    packing open = {0};
    sbm_pass sweep = {
        .visit = pack_nodes, .context = &open, .columns = {{&labels, SBM_WRITE}}, .in_order = true};
    if (sbm_column_open(graph, sizeof(uint32_t), &labels) == SBM_OK &&
        sbm_sweep_run(graph, &sweep) == SBM_OK)
        (void)sbm_nesting_from_labels(graph, &labels, open.bin + 1, nesting);
    sbm_column_close(&labels);
    return sbm_job_status(graph->job);
}
