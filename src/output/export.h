/* A graph of blocks, as a table of links or as GraphML. */
#ifndef SBM_OUTPUT_EXPORT_H
#define SBM_OUTPUT_EXPORT_H

#include "analysis/export/block_graph.h"
#include "base/writer.h"
#include "sbm/export.h"

/* A failure is recorded in the job. */
void sbm_write_block_graph(sbm_writer *writer, sbm_block_graph *graph, sbm_export_format format,
                           sbm_export_summary *summary);

#endif
