/* The figures that only the report holds, from which its script draws the blocks. */
#ifndef SBM_OUTPUT_FIGURES_FIGURES_H
#define SBM_OUTPUT_FIGURES_FIGURES_H

#include "analysis/finished_fit.h"
#include "output/figures/listing.h"
#include "output/figures/packed.h"

/* These keep the page to a few megabytes, whatever the graph. Each is for all levels together. */
enum {
    SBM_REPORT_BLOCKS = 180000,     /* about 11 bytes each */
    SBM_REPORT_PARTNERED = 15000,   /* blocks whose partners are given, in about 15 bytes */
    SBM_REPORT_CELLS = 540000,      /* pairs of blocks, about 2.5 bytes each */
    SBM_REPORT_NODE_BYTES = 540000, /* for the nodes that are named */
    SBM_REPORT_MARK_BYTES = 700000, /* for the blocks' descriptions */
    SBM_REPORT_VALUES = 16384,      /* the distinct values in those */
};

enum { SBM_REPORT_WEIGHT_DIGITS = 3 };

typedef struct sbm_figures {
    sbm_json *json;
    sbm_finished_fit *fit;
    sbm_listing listing;
} sbm_figures;

/* Each writes some keys of the page's object. A failure is recorded in the job. */
void sbm_write_block_figures(sbm_figures *figures); /* blocks.c */
void sbm_write_cell_figures(sbm_figures *figures);  /* cells.c */
void sbm_write_node_figures(sbm_figures *figures);  /* nodes.c */
void sbm_write_mark_figures(sbm_figures *figures);  /* marks.c, with attributes */

#endif
