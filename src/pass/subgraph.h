/* The edges among some of a graph's nodes, as rows in memory for sbm_graph_open_rows. */
#ifndef SBM_PASS_SUBGRAPH_H
#define SBM_PASS_SUBGRAPH_H

#include "pass/pass.h"

enum { SBM_OUTSIDE = UINT16_MAX };

typedef struct sbm_subgraph {
    sbm_column *numbers; /* uint16_t: from 0 in the nodes' order, or SBM_OUTSIDE */
    uint32_t nodes;
    uint64_t entries;
    int64_t *places; /* per node and side: the length of its list, then where that starts */
    sbm_graph_rows rows;
} sbm_subgraph;

/* Given `numbers` and `nodes`, counts `entries` in one pass. It may be repeated with others. */
sbm_status sbm_subgraph_measure(sbm_subgraph *self);
/* Fills in `rows` for the nodes last measured, in one more pass. */
sbm_status sbm_subgraph_extract(sbm_subgraph *self);
void sbm_subgraph_close(sbm_subgraph *self);

#endif
