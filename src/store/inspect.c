/* The public calls that look into a store. */
#include "store/edge_list.h"
#include "store/layout.h"
#include "store/names.h"

#define REPORT_EVERY 4096 /* records */

sbm_status sbm_store_read_info(sbm_job *job, const char *path, sbm_store_info *info)
{
    sbm_store *store = NULL;
    SBM_TRY(sbm_store_open(job, path, &store));
    const sbm_manifest *manifest = &store->manifest;
    char text[SBM_MANIFEST_BYTES];
    *info = (sbm_store_info){
        .version = (uint32_t)manifest->version,
        .nodes = store->shape.nodes,
        .edges = store->shape.edges,
        .directed = manifest->directed,
        .left_nodes = store->shape.left_nodes,
        .max_degree = store->shape.max_degree,
        .weighted = sbm_has_weights(store->shape.weights),
        .weights_left_out = store->shape.weights == SBM_WEIGHTS_LEFT_OUT,
        .self_loops = manifest->self_loops,
        .duplicates = manifest->duplicates,
        .shards = (uint32_t)manifest->shards,
        .bytes = sbm_manifest_format(manifest, text) + manifest->names_bytes,
        .identity = store->shape.identity,
    };
    for (uint32_t shard = 0; shard < info->shards; shard++)
        info->bytes += sizeof(sbm_shard) + store->shards[shard].bytes;
    sbm_store_close(store);
    return SBM_OK;
}

sbm_status sbm_store_describe(const char *path, const sbm_runtime *runtime, sbm_store_info *info,
                              sbm_error *error)
{
    sbm_job job;
    SBM_TRY(sbm_job_start(&job, runtime, error));
    return sbm_store_read_info(&job, path, info);
}

static sbm_status walk(const sbm_store *store, sbm_cursor *cursor, sbm_names *names)
{
    uint64_t entries = 0;
    for (uint32_t node = 0; node < store->shape.nodes; node++) {
        sbm_name name;
        sbm_record record;
        SBM_TRY(sbm_names_next(names, &name));
        do {
            SBM_TRY(sbm_cursor_next(cursor, &record));
            entries += record.count;
        } while (record.first + record.count < record.degree[0] + record.degree[1]);
        if (node % REPORT_EVERY == 0) {
            sbm_progress(store->job, "verifying", entries, 2 * store->shape.edges);
            SBM_TRY(sbm_job_poll(store->job));
        }
    }
    if (entries != 2 * store->shape.edges)
        return sbm_fail_damaged(store->job, store->path, "its edges do not match its manifest");
    return SBM_OK;
}

static sbm_status verify(sbm_store *store)
{
    sbm_cursor *cursor = NULL;
    sbm_names *names = NULL;
    if (sbm_names_open(store, &names) == SBM_OK && sbm_cursor_open(store, &cursor) == SBM_OK)
        (void)walk(store, cursor, names);
    sbm_cursor_close(cursor);
    sbm_names_close(names);
    return sbm_job_status(store->job);
}

sbm_status sbm_store_verify(const char *path, const sbm_runtime *runtime, sbm_error *error)
{
    sbm_job job;
    sbm_store *store = NULL;
    SBM_TRY(sbm_job_start(&job, runtime, error));
    SBM_TRY(sbm_store_open(&job, path, &store));
    (void)verify(store);
    sbm_store_close(store);
    return sbm_job_status(&job);
}

sbm_status sbm_store_write_edges(const char *path, int descriptor, const sbm_runtime *runtime,
                                 sbm_error *error)
{
    sbm_job job;
    sbm_store *store = NULL;
    sbm_writer writer = {0};
    SBM_TRY(sbm_job_start(&job, runtime, error));
    SBM_TRY(sbm_store_open(&job, path, &store));
    /* A damaged store must print nothing, since a pipe would pass on a smaller graph. */
    if (verify(store) == SBM_OK &&
        sbm_writer_open_descriptor(&job, descriptor, "the edges", &writer) == SBM_OK)
        (void)sbm_write_edge_list(store, &writer);
    (void)sbm_writer_close(&writer);
    sbm_store_close(store);
    return sbm_job_status(&job);
}
