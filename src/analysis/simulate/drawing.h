/* A drawn graph on its way out: its ids, the edge list and the table of true blocks. */
#ifndef SBM_ANALYSIS_SIMULATE_DRAWING_H
#define SBM_ANALYSIS_SIMULATE_DRAWING_H

#include "analysis/simulate/kept_ids.h"
#include "analysis/simulate/population.h"
#include "analysis/simulate/shuffle.h"
#include "base/staging.h"
#include "base/writer.h"
#include "fit/weights/saved.h"
#include "sbm/simulate.h"

/* What a random stream is for. */
typedef enum sbm_draw_purpose {
    SBM_DRAW_IDS,
    SBM_DRAW_BLOCKS,
    SBM_DRAW_LINKS,
    SBM_DRAW_WEIGHTS
} sbm_draw_purpose;

typedef struct sbm_drawn_file {
    sbm_staging *staging; /* NULL for standard output */
    sbm_writer writer;
} sbm_drawn_file;

/* A model puts its nodes in some order, and knows each by its position in that. */
typedef uint32_t sbm_block_finder(void *user, uint32_t position);

typedef struct sbm_drawing {
    sbm_job *job;
    const sbm_simulate_options *options;
    sbm_shuffle ids;     /* from positions */
    sbm_kept_ids kept;   /* in their place under `keep_ids`: the model fills it before it begins */
    double (*yields)[2]; /* or NULL: see sbm_find_yields */
    sbm_drawn_file edge_file, truth_file;
    sbm_saved_weights weights; /* of a fit that has any */
    sbm_block_finder *block_at;
    void *model;
    uint32_t sources;
    bool turned; /* the source is a right node, which goes in the second column */
    sbm_simulate_summary drawn;
} sbm_drawing;

static inline uint64_t sbm_drawing_key(const sbm_drawing *drawing, sbm_draw_purpose purpose)
{
    return sbm_hash(drawing->options->seed, purpose);
}

/* Claims the outputs and writes the truth. `graph` has no edges yet. */
sbm_status sbm_drawing_begin(sbm_drawing *drawing, sbm_simulate_summary graph,
                             sbm_block_finder *block_at, void *user);

/* Call it once for every node, in any order. It gives the stream to draw that node's links from. */
sbm_status sbm_drawing_next_source(sbm_drawing *drawing, uint32_t position, sbm_random *random);

/* Writes the edges to at most a few thousand positions, and overwrites those. */
void sbm_drawing_write(sbm_drawing *drawing, uint32_t source, uint32_t *targets, size_t count);

/* The same steps for an arranged population: one to begin, and one for each node. */
sbm_status sbm_drawing_begin_population(sbm_drawing *drawing, sbm_population *population);
sbm_status sbm_drawing_link(sbm_drawing *drawing, const sbm_population *population,
                            uint32_t position, uint32_t cohort, double pull);

/* Puts the outputs in place unless the job has failed, and frees all. Returns the job's status. */
sbm_status sbm_drawing_finish(sbm_drawing *drawing, sbm_simulate_summary *summary);

#endif
