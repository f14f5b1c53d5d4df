/* What differs from one model of the edges to another. docs/models.md has the formulas.
 *
 * A model is one file that fills in this struct, and one row of the table in model.c. It is called
 * per table or per exact change, never per edge. Its description length, in nats, is
 *
 *     a prior (see flat_prior.h) + Σ_r block_cost + Σ_rs cell costs − [Σ ln η_rd! + Σ ln d_i!]
 *
 * with the last terms only under degree correction. */
#ifndef SBM_MODEL_MODEL_H
#define SBM_MODEL_MODEL_H

#include "blocks/partition.h"
#include "model/row_law.h"
#include "sbm/fit.h"

/* Two blocks r and s, or one block twice. */
typedef struct sbm_cell {
    double pairs;  /* n_r n_s, on the diagonal too */
    int64_t edges; /* e_rs, over ordered pairs: an undirected edge within a block counts twice */
} sbm_cell;

/* The visible edges and pairs from block u to v, and their ratio, which is NaN without pairs. */
typedef struct sbm_rate {
    double edges, pairs, rate;
} sbm_rate;

/* One pair of blocks' part in the tables of likelihood.h, and in the bound. */
typedef struct sbm_rate_terms {
    double link, pair, bound;
} sbm_rate_terms;

/* One side's rows of a proposal (search/proposal.h), each with a column per block. */
typedef struct sbm_move_tables {
    const float *size, *ends;
    float *spare;
    float *prior; /* to add to */
    float *link;  /* a row per neighbour's block, which starts as the edges with it */
    /* Under degree correction, a row per tabled degree class. Then comes one per side for the rare
     * classes, which counts once for each edge. */
    float *by_class;
} sbm_move_tables;

struct sbm_corner;
struct sbm_move;
struct sbm_supports;

typedef struct sbm_model {
    sbm_model_kind kind;
    /* A node weighs its degree, not 1, and the length names the degrees, by class. */
    bool degree_corrected;

    /* The terms of a block that is not empty, with its −ln n_r! from the labels. `sides` is 2 if
     * the graph is directed. Otherwise it is 1, and `in` is 0. */
    double (*block_cost)(const sbm_counting *counting, unsigned sides, int64_t size, int64_t out,
                         int64_t in);
    /* block_cost may be a few hundredths out. For one side of `count` blocks, this adds to `length`
     * what makes it exact. NULL if it is exact already. */
    sbm_status (*correct_costs)(const sbm_counting *counting, const int64_t *size,
                                const int64_t *ends, uint32_t count, double *length);
    /* Sums over cells. An undirected pair of blocks is given once, and an empty cell is free. */
    double (*off_diagonal_cost)(const sbm_counting *counting, const sbm_cell *cells, size_t count);
    double (*diagonal_cost)(const sbm_counting *counting, unsigned sides, const sbm_cell *cells,
                            size_t count);

    /* On a partition's totals, length.c works out the blocks' costs and the terms −ln e_rs! that
     * all models share. These give the rest: in all, within a corner (NULL if there is none there),
     * and the changes outside the corner. */
    double (*rest)(const sbm_partition *partition);
    double (*rest_in_corner)(const sbm_partition *partition, const struct sbm_corner *corner);
    double (*rest_of_move)(const sbm_partition *partition, const struct sbm_move *move);
    double (*rest_of_merge)(const sbm_partition *partition, const struct sbm_supports *supports,
                            sbm_block_id r, sbm_block_id s);
    /* The change in block r's cells with all others if it gained `nodes`, and no edges. This takes
     * k steps, and is NaN where it would not hold for a whole pass. NULL if a cell's cost does not
     * depend on its pairs. */
    double (*growth)(const sbm_partition *partition, sbm_block_id r, int64_t nodes);
    /* Fills in a linear estimate of what a node saves by joining each block. */
    void (*estimate_moves)(const sbm_partition *partition, unsigned side,
                           const sbm_move_tables *tables);

    /* The same length by rows, for the search in windows. */
    sbm_row_law rows;

    /* For the variational bound, where the share `visible` of the pairs is not held out. */
    double (*most_rate)(double visible);
    sbm_rate_terms (*rate_terms)(sbm_rate found, double visible);
} sbm_model;

/* NULL for SBM_MODEL_AUTO, and for a number that is no model's. */
const sbm_model *sbm_model_of(const sbm_job *job, sbm_model_kind kind);

#endif
