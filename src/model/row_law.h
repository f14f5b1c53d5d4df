/* How a description length depends on one row of a table of blocks, for searches that change a row
 * at a time. The finest level has its model's law, and every level above has the nested prior's. */
#ifndef SBM_MODEL_ROW_LAW_H
#define SBM_MODEL_ROW_LAW_H

#include "model/counting.h"

/* All of a row but its cells with other blocks. */
typedef struct sbm_row_totals {
    int64_t size;    /* its children */
    int64_t ends[2]; /* out and in; the second is 0 if undirected */
    int64_t inner;   /* edges within it, over ordered pairs */
    int64_t lone;    /* ends of edges that are taken to be alone in their cells */
} sbm_row_totals;

typedef struct sbm_cell_change {
    uint32_t other; /* the size of the block at the other end */
    uint32_t edges, added;
} sbm_cell_change;

typedef struct sbm_row_law {
    /* A cell's cost depends on its blocks' sizes. Otherwise the degrees are described, and a row
     * also has a cell for each of them. */
    bool sized;
    /* The terms of a row that is not empty, with its −ln n! from the labels. */
    double (*own)(const sbm_counting *counting, unsigned sides, const sbm_row_totals *row);
    /* The change in the cost of the cells, as their row goes from `size` to `grown` children. */
    double (*change)(const sbm_counting *counting, int64_t size, int64_t grown,
                     const sbm_cell_change *cells, uint32_t count);
} sbm_row_law;

#endif
