/* The exact figures of soft memberships over any number of blocks. */
#ifndef SBM_ESTIMATE_SOFT_FIGURES_H
#define SBM_ESTIMATE_SOFT_FIGURES_H

#include "model/membership.h"
#include "search/nested/deal.h"

enum { SBM_NESTED_SLOTS = 4, SBM_DENSE_FIGURE_BLOCKS = 1024 };

/* A node's shares are in order of falling weight, and add up to SBM_ONE. Unused ones weigh 0. */
typedef struct sbm_share {
    sbm_block_id block;
    uint32_t weight;
} sbm_share;

typedef struct sbm_soft_figures {
    sbm_job *job;                     /* NULL when closed, so zeroed figures may be closed */
    double lower_bound, entropy, icl; /* as in docs/models.md, at the plain E/N or E/D */
    /* k×k in the tree's numbering, as in sbm_fit_result. NULL above SBM_DENSE_FIGURE_BLOCKS. */
    double *pairs, *connectivity;
} sbm_soft_figures;

/* `shares` has SBM_NESTED_SLOTS per node, in the tree's numbering. NULL means that every node is
 * wholly in its block. `visible` is the share of the pairs that is not held out. Leaves the figures
 * closed after a failure. */
sbm_status sbm_soft_figures_count(sbm_deal *deal, sbm_column *shares, sbm_model_kind model,
                                  double visible, sbm_soft_figures *figures);
void sbm_soft_figures_close(sbm_soft_figures *figures);

#endif
