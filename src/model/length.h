/* The microcanonical description length of a partition (Peixoto 2017), in nats, and its changes.
 * docs/models.md has the formulas. */
#ifndef SBM_MODEL_LENGTH_H
#define SBM_MODEL_LENGTH_H

#include "model/model.h"

/* Fills in `cost`, which the functions below rely on, for the partition's model. */
void sbm_price_blocks(sbm_partition *partition);

/* With the quick count of degree sequences, as the search uses it. */
double sbm_length(const sbm_partition *partition);
/* With the exact count. Both leave out the terms −ln η_rd! of the rare degree classes, which
 * sbm_labelling_exact_length has. */
sbm_status sbm_corrected_length(const sbm_partition *partition, double *length);

/* Σ x and Σ x², modulo 2^64: the second may wrap round under a law that does not read it. */
typedef uint64_t sbm_mark_powers __attribute__((vector_size(16), aligned(8)));

SBM_INLINE sbm_mark_powers sbm_powers_of(int32_t mark)
{
    return (sbm_mark_powers){(uint64_t)mark, (uint64_t)((int64_t)mark * mark)};
}

typedef struct sbm_move {
    sbm_node node;
    const sbm_tally *tally[2]; /* out and in: the same one if undirected */
    /* Their marks, by block. If these are NULL the weights are not priced, and the totals of a
     * partition that has some must be counted again after the move. */
    const sbm_mark_powers *marks[2];
    int64_t new_cells; /* set by sbm_move_change */
    sbm_block_id from, to;
    /* For a group of nodes: `node` has their degrees together, and `tally` leaves out the edges
     * among them, which `inner` counts over ordered pairs. All three are 0 for one node. */
    int64_t followers, inner;
    const sbm_tally *classes;
    /* If set, each block's recent `growth` (see model.h) for −1 and 1. A change is then only
     * nearly exact, and takes no time in k. */
    double (*growth)[2];
    double costs[2]; /* set by sbm_move_change: what the two blocks would then cost */
} sbm_move;

/* The block `to` must not be empty. */
double sbm_move_change(const sbm_partition *partition, sbm_move *move);

/* Adds to `links` what the move changes in them. */
static inline void sbm_move_links(sbm_matrix links, const sbm_move *move)
{
    sbm_matrix_add_node(links, move->from, -1, move->tally[0], move->tally[1]);
    sbm_matrix_add_node(links, move->to, 1, move->tally[0], move->tally[1]);
    sbm_matrix_add(links, move->from, move->from, -move->inner);
    sbm_matrix_add(links, move->to, move->to, move->inner);
}

void sbm_move_apply(sbm_partition *partition, const sbm_move *move);

/* For each block, a bit for every block that it links to, every one that links to it, and every
 * degree class that it has. A merge changes only the terms where both blocks have their bit. */
typedef struct sbm_supports {
    size_t block_words, words;
    uint64_t *bits;
    /* What the weights of each cell between two blocks cost, by row. It lies behind the bits, and
     * is NULL without weights or for many blocks. */
    double *weight_costs;
} sbm_supports;

sbm_status sbm_supports_open(const sbm_partition *partition, sbm_supports *supports);

/* The change in length, but for the part that only the number of blocks decides. */
double sbm_merge_change(const sbm_partition *partition, const sbm_supports *supports,
                        sbm_block_id r, sbm_block_id s);
/* That part, for one block fewer on the side of r. */
double sbm_fewer_blocks_change(const sbm_partition *partition, sbm_block_id r);
void sbm_merge_apply(sbm_partition *partition, sbm_supports *supports, sbm_block_id to,
                     sbm_block_id from);

#endif
