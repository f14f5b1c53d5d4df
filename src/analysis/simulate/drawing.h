/* A drawn graph on its way out: shuffled ids, the edge list and the table of true blocks. */
#ifndef SBM_ANALYSIS_SIMULATE_DRAWING_H
#define SBM_ANALYSIS_SIMULATE_DRAWING_H

#include "analysis/simulate/population.h"
#include "analysis/simulate/shuffle.h"
#include "base/staging.h"
#include "base/writer.h"
#include "sbm/simulate.h"

/* What a random stream is for. */
typedef enum sbm_draw_purpose { SBM_DRAW_IDS, SBM_DRAW_BLOCKS, SBM_DRAW_LINKS } sbm_draw_purpose;

typedef struct sbm_drawn_file {
    sbm_staging *staging; /* NULL for standard output */
    sbm_writer writer;
} sbm_drawn_file;

typedef struct sbm_drawing {
    sbm_job *job;
    const sbm_simulate_options *options;
    sbm_population population; /* the model's to set up */
    sbm_shuffle ids;           /* from positions */
    sbm_drawn_file edge_file, truth_file;
    uint32_t sources;
    uint64_t edges;
} sbm_drawing;

static inline uint64_t sbm_drawing_key(const sbm_drawing *drawing, sbm_draw_purpose purpose)
{
    return sbm_hash(drawing->options->seed, purpose);
}

/* Claims the outputs and writes the truth, once the population is arranged. */
sbm_status sbm_drawing_begin(sbm_drawing *drawing);

/* Draws and writes one node's links. Call it once for every node, in any order. */
sbm_status sbm_drawing_link(sbm_drawing *drawing, uint32_t position, uint32_t cohort, double pull);

/* Puts the outputs in place unless the job has failed, and frees all. Returns the job's status. */
sbm_status sbm_drawing_finish(sbm_drawing *drawing, sbm_simulate_summary *summary);

#endif
