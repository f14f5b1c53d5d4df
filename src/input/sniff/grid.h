/* Whether a table is a matrix, and where its names are. */
#ifndef SBM_INPUT_SNIFF_GRID_H
#define SBM_INPUT_SNIFF_GRID_H

#include "input/sniff/sample.h"

typedef struct sbm_grid {
    sbm_evidence evidence; /* that it is a matrix */
    uint32_t titles;       /* the sample's rows above it */
    uint32_t columns;      /* of entries */
    bool column_names, row_names;
    bool corner; /* the header has a field over the row names */
} sbm_grid;

/* `top` is working space. The sample must have a row. */
sbm_grid sbm_find_grid(sbm_sample *sample, sbm_split *top);

#endif
