/* The nodes of a model to draw from, and one node's links, without any memory per node.
 *
 * A pair is linked with probability 1 − exp(−source's pull × target's pull × their blocks' rate).
 * The nodes stand in a line, by block and then by pull, each as wide as its pull. A source's
 * targets are then the nodes hit by a Poisson process along that line. They come in order, so
 * repeats are seen at once, and the cost follows the links, not the pairs. */
#ifndef SBM_ANALYSIS_SIMULATE_POPULATION_H
#define SBM_ANALYSIS_SIMULATE_POPULATION_H

#include "base/job.h"
#include "base/random.h"

/* The nodes of one block that have the same pull. */
typedef struct sbm_cohort {
    double start; /* where they begin on the line */
    float pull;
    uint32_t first; /* their first position; before sbm_population_arrange, their number */
} sbm_cohort;

/* Consecutive target blocks that share one rate from some source block. */
typedef struct sbm_span {
    double reach; /* the integral of the rate along the line, up to this span */
    float rate;
    uint32_t first_block;
} sbm_span;

typedef struct sbm_population {
    uint32_t nodes, blocks;
    uint32_t classes; /* cohorts per block */
    uint32_t spans;   /* per source block */
    bool directed;
    bool odds; /* the products are odds, so the hits are thinned: see sbm_keep_hit */

    sbm_cohort *cohorts; /* block by block, and one more that marks the end */
    sbm_span *rows;      /* each source block's spans, and one more that marks the end */
    uint32_t *guide;     /* the first cohort in each equal part of the line */
    uint32_t guide_parts;
    double guide_scale;
} sbm_population;

/* Set the sizes and the direction, allocate, fill in each cohort's size and pull and each span's
 * rate and first block, and arrange. A population that failed to allocate may be freed. */
sbm_status sbm_population_allocate(sbm_job *job, sbm_population *population);
void sbm_population_arrange(sbm_population *population);
void sbm_population_free(sbm_job *job, sbm_population *population);

static inline sbm_span *sbm_population_row(const sbm_population *population, uint32_t block)
{
    return population->rows + (size_t)block * (population->spans + 1);
}

uint32_t sbm_population_cohort_of(const sbm_population *population, uint32_t position);

/* One source's way along the line. */
typedef struct sbm_walk {
    uint32_t position, cohort; /* of the source */
    double pull;               /* its own, which for a directed node need not be its cohort's */
    sbm_random random;

    double reach;  /* how far the process has come */
    uint32_t next; /* the first position that may still be hit */
    uint32_t hits; /* to draw in the next batch */
    bool ended;
} sbm_walk;

/* After the first four fields are set. An undirected pair belongs to its earlier node. */
void sbm_walk_start(const sbm_population *population, sbm_walk *walk);

/* Gives the positions of the next targets, and their number. Call it until the walk has ended. */
enum { SBM_WALK_BATCH = 64 };
size_t sbm_walk_next(const sbm_population *population, sbm_walk *walk,
                     uint32_t targets[SBM_WALK_BATCH]);

#endif
