/* The variational bound of a model, its parameters, and the tables for a node's update.
 *
 * The models differ in a node's weight w (1, or its degree) and in two functions of the rate:
 *
 *     ln τ[i][u] = ln π[u] + Σ_v a[v] link(u, v) + w_i Σ_v c[v] pair(u, v) + constant
 *
 * where a[v] sums τ[j][v] over i's neighbours, and c[v] sums w_j τ[j][v] over all j ≠ i.
 * A directed node has these terms for each side. */
#ifndef SBM_MODEL_LIKELIHOOD_H
#define SBM_MODEL_LIKELIHOOD_H

#include "base/two_mode.h"
#include "model/membership.h"
#include "model/model.h"
#include "model/weights/tables.h"

/* Sums are in units of 1/SBM_ONE for each τ in them. Matrices are over ordered pairs. */
typedef struct sbm_soft_totals {
    const sbm_model *model;
    uint32_t nodes, left_nodes;
    unsigned sides;
    double visible; /* the share of the pairs that is not held out */
    uint32_t blocks, left_blocks, stride;

    int64_t *size;      /* Σ τ[i][u] */
    int64_t *weight[2]; /* Σ w_i τ[i][u], by out- and in-weight: the same if undirected */
    sbm_matrix links;   /* E */
    double *pairs;      /* N or D, visible or not, in plain units */
    /* What the joint memberships of the edges' ends add to E, in plain units, or NULL. */
    float *excess;
    double entropy;
    double degree_term; /* Σ_edges ln(d_i d_j), for the degree-corrected model */

    /* With a weighting, Σ τ τ x and Σ τ τ x² over the edges, each in its own unit: the least that
     * cannot overflow. Their words follow those of the links. */
    const sbm_weighting *weighting;
    unsigned powers;
    sbm_matrix marks[SBM_MOST_POWERS];
    double mark_units[SBM_MOST_POWERS];
} sbm_soft_totals;

/* Of the links and the marks. */
static inline size_t sbm_soft_words(const sbm_soft_totals *totals)
{
    return sbm_matrix_words(totals->links) + totals->powers * sbm_matrix_words(totals->marks[0]);
}

/* Each table has a row per neighbour's block v, and a column per u. */
typedef struct sbm_soft_tables {
    float *prior; /* two rows: see sbm_part_prior */
    float *link[2];
    float *pair[2];
    sbm_mark_tables marks;
} sbm_soft_tables;

/* π is a block's share of these nodes: those of its side. */
static inline uint32_t sbm_nodes_beside(const sbm_soft_totals *totals, sbm_block_id u)
{
    return u < totals->left_blocks ? totals->left_nodes : totals->nodes - totals->left_nodes;
}

/* From E, and N or D whether visible or not, in plain units. */
sbm_rate sbm_rate_from(const sbm_model *model, double visible, double edges, double pairs);
sbm_rate sbm_rate_of(const sbm_soft_totals *totals, sbm_block_id u, sbm_block_id v);

/* The M step: fills in the tables for the best parameters, given any excess, and returns the bound
 * J there. */
double sbm_maximise(const sbm_soft_totals *totals, const sbm_soft_tables *tables);

/* What Daudin, Picard and Robin's ICL takes off for the parameters. */
double sbm_parameter_penalty(const sbm_soft_totals *totals);

#endif
