/* Where the links of a graph of blocks come from. Each source's first call takes a graph whose
 * `saved` is open, and sets its `blocks` and `members`. */
#ifndef SBM_ANALYSIS_EXPORT_SOURCES_H
#define SBM_ANALYSIS_EXPORT_SOURCES_H

#include "analysis/export/block_graph.h"

/* counted.c: the edges between members, from a file of version 2. */
sbm_status sbm_counted_links_open(sbm_block_graph *graph, const char *directory);
sbm_status sbm_counted_links_visit(sbm_block_graph *graph, sbm_block_link_visitor *visit,
                                   void *user);

/* expected.c: the edges under the memberships, from a file of version 1. */
sbm_status sbm_expected_links_open(sbm_block_graph *graph, const char *directory);
sbm_status sbm_expected_links_visit(sbm_block_graph *graph, sbm_block_link_visitor *visit,
                                    void *user);

#endif
