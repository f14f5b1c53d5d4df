#include "sbm/export.h"

#include "analysis/export/parameters.h"
#include "output/export.h"

sbm_status sbm_export(const char *directory, int descriptor, const sbm_export_options *options,
                      const sbm_runtime *runtime, sbm_export_summary *summary, sbm_error *error)
{
    sbm_job job;
    *summary = (sbm_export_summary){0};
    SBM_TRY(sbm_job_start(&job, runtime, error));
    if (options->format == SBM_EXPORT_THETAS || options->format == SBM_EXPORT_OMEGAS)
        return sbm_export_parameters(&job, directory, descriptor, options->format);
    if (options->format != SBM_EXPORT_LINKS && options->format != SBM_EXPORT_GRAPHML)
        return sbm_fail(&job, SBM_ERROR_USAGE, "%d is no sbm_export_format", (int)options->format);

    sbm_block_graph graph;
    sbm_writer writer = {0};
    if (sbm_block_graph_open(&job, directory, options->level, &graph) == SBM_OK &&
        sbm_writer_open_descriptor(&job, descriptor, "standard output", &writer) == SBM_OK)
        sbm_write_block_graph(&writer, &graph, options->format, summary);
    (void)sbm_writer_close(&writer);
    sbm_block_graph_close(&graph);
    return sbm_job_status(&job);
}
