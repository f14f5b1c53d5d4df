/* A hard partition of a graph: each node's block, and the totals that follow. */
#ifndef SBM_SEARCH_LABELLING_H
#define SBM_SEARCH_LABELLING_H

#include "model/length.h"
#include "pass/pass.h"

typedef struct sbm_labelling {
    sbm_graph *graph;
    sbm_counting counting;
    sbm_degree_classes classes;
    sbm_column labels; /* sbm_label */
    uint32_t blocks;
    sbm_partition totals;
    bool counted; /* the totals match the labels, and no block is empty */
} sbm_labelling;

/* Surveys the graph, and puts all of it in one block. */
sbm_status sbm_labelling_open(sbm_graph *graph, sbm_model_kind model, sbm_labelling *labelling);
void sbm_labelling_close(sbm_labelling *labelling);

/* Says that the labels were rewritten, and are now below `blocks`. */
static inline void sbm_labelling_rewritten(sbm_labelling *labelling, uint32_t blocks)
{
    labelling->blocks = blocks;
    labelling->counted = false;
}

/* Counts the totals in one pass, unless they are counted, and drops empty blocks. */
sbm_status sbm_labelling_count(sbm_labelling *labelling);

/* Counts the totals, and gives the description length to report. */
sbm_status sbm_labelling_exact_length(sbm_labelling *labelling, double *length);

/* Drops the empty blocks. If `joined` is set, the nodes labelled r are now counted in joined[r]. */
sbm_status sbm_labelling_compact(sbm_labelling *labelling, const sbm_label *joined);

/* Reaches `blocks`, at most the number of nodes, by giving single nodes blocks of their own. */
sbm_status sbm_labelling_fill(sbm_labelling *labelling, uint32_t blocks);

#endif
