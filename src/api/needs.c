#include "api/needs.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/phrase.h"
#include "store/builder.h"

/* Typical sizes, beside the ids: a row of a table, a node in the saved fit, and a pair of blocks in
 * that and in fit.json. */
enum { ROW_BYTES = 12, SAVED_NODE_BYTES = 20, CELL_BYTES = 20, POSTERIOR_ROWS = 2 };

/* A nested fit of a social graph has a block for every few nodes, with its rows in fit.json and
 * hierarchy.tsv, and a link in the saved fit for most edges. */
enum { NODES_PER_BLOCK = 8, BLOCK_BYTES = 300, DESCRIPTION_BYTES = 300, LINK_BYTES = 2 };

/* Per edge: the lists, dealt by work set, and the links. Only the search can tell if it needs them.
 */
enum { WORK_SET_BYTES = 12 };

static uint64_t hierarchy_bytes(const sbm_shape *shape, bool described)
{
    const uint64_t block_bytes = BLOCK_BYTES + (described ? DESCRIPTION_BYTES : 0);
    return shape->nodes / NODES_PER_BLOCK * block_bytes + shape->edges * LINK_BYTES;
}

static uint64_t output_bytes(const sbm_fit_request *request, uint64_t id_bytes)
{
    const sbm_fit_options *options = request->options;
    const uint64_t nodes = sbm_store_shape(request->store)->nodes;
    const uint64_t rows = 1 + (options->posterior ? POSTERIOR_ROWS : 0);
    return rows * (id_bytes + nodes * ROW_BYTES) + nodes * SAVED_NODE_BYTES +
           (uint64_t)options->min_blocks * options->min_blocks * CELL_BYTES +
           (options->nested
                ? hierarchy_bytes(sbm_store_shape(request->store), options->attributes != NULL)
                : 0);
}

static uint64_t mebibytes(uint64_t bytes)
{
    return sbm_divide_up(bytes, SBM_MIB);
}

sbm_status sbm_forecast_needs(sbm_job *job, const sbm_fit_request *request, uint64_t id_bytes,
                              sbm_needs *needs)
{
    const sbm_fit_options *options = request->options;
    const sbm_shape *shape = sbm_store_shape(request->store);
    sbm_fit_forecast fit;
    SBM_TRY(sbm_fit_predict_cost(job, request, options->dry_run, &fit));
    needs->output_bytes =
        output_bytes(request, id_bytes) + SBM_MAX(options->runs, 1) * fit.checkpoint_bytes;
    needs->temporary_bytes = fit.spill_bytes;
    needs->temporary_bytes +=
        options->runs > 1 ? (uint64_t)options->runs * shape->nodes * sizeof(sbm_block_id) : 0;
    if (options->holdout > 0)
        needs->temporary_bytes += sbm_store_estimate_bytes(shape->nodes, shape->edges);

    (void)snprintf(needs->text, sizeof needs->text,
                   "Expecting about %" PRIu64 "M of memory (the cap is %" PRIu64 "M), %" PRIu64
                   "M of disk for the results and checkpoint, and %" PRIu64
                   "M for temporary files.",
                   mebibytes(fit.memory), mebibytes(job->runtime.memory),
                   mebibytes(needs->output_bytes), mebibytes(needs->temporary_bytes));
    if (options->nested && shape->edges * WORK_SET_BYTES >= SBM_MIB)
        sbm_append(needs->text, sizeof needs->text,
                   " If the graph has many blocks, those take up to %" PRIu64 "M more.",
                   mebibytes(shape->edges * WORK_SET_BYTES));
    if (fit.block_limit)
        sbm_append(needs->text, sizeof needs->text,
                   " Beyond %u blocks, the search may stop for more memory.", fit.block_limit);
    if (options->dry_run)
        sbm_append(needs->text, sizeof needs->text, " A pass takes about %.*f seconds.",
                   1 + (fit.pass_seconds < 1) + 2 * (fit.pass_seconds < 0.1) +
                       2 * (fit.pass_seconds < 0.001),
                   fit.pass_seconds);
    return SBM_OK;
}

sbm_status sbm_require_room(sbm_job *job, const sbm_needs *needs, const char *directory)
{
    const char *temp_dir = job->runtime.temp_dir;
    struct stat output, temporary;
    if (directory && stat(directory, &output) == 0 && stat(temp_dir, &temporary) == 0 &&
        output.st_dev == temporary.st_dev)
        return sbm_require_disk(job, directory, needs->output_bytes + needs->temporary_bytes,
                                "the fit's results and temporary files");
    SBM_TRY(sbm_require_disk(job, temp_dir, needs->temporary_bytes, "the fit's temporary files"));
    return directory ? sbm_require_disk(job, directory, needs->output_bytes, "the fit's results")
                     : SBM_OK;
}
