/* The conditions of Celisse, Daudin and Pierre (2012), checked on a fit's estimates, and the
 * estimates' standard errors. Two estimates count as equal if they agree to about six digits. */
#ifndef SBM_ANALYSIS_DIAGNOSTICS_H
#define SBM_ANALYSIS_DIAGNOSTICS_H

#include "base/job.h"
#include "sbm/fit.h"

/* A2 asks for some ζ > 0 as the graph grows, and any one fit has such a ζ. Below this one, we
 * call the fit sparse. */
#define SBM_LEAST_ZETA 0.001

/* Matrices are k×k, source by row, and count ordered pairs. */
typedef struct sbm_estimates {
    uint32_t nodes, blocks;
    bool directed, degree_corrected;
    const double *proportions;  /* π */
    const double *pairs;        /* N or D */
    const double *connectivity; /* φ or ω, and NaN where there are no pairs */
    bool left[SBM_MAX_BLOCKS];  /* in two modes; blocks on different sides are never alike */
} sbm_estimates;

/* An undirected pair inside a block stands twice in the totals, but is one observation. */
static inline double sbm_pair_repetition(const sbm_estimates *estimates, uint32_t from, uint32_t to)
{
    return !estimates->directed && from == to ? 2 : 1;
}

/* Blocks in groups. Each block has the number of the first block of its group. */
typedef struct sbm_block_groups {
    uint32_t *first;
    uint32_t repeats; /* blocks that are not the first of their group */
} sbm_block_groups;

typedef struct sbm_diagnostics {
    sbm_block_groups twins; /* A1 fails among these: their rows and their columns are equal */
    double zeta;  /* A2: the least min(φ, 1 − φ) that is not 0. NaN if degree-corrected */
    double gamma; /* A3: the least π */

    /* The coordinates of n φπ and n φ'π; under degree correction, the blocks' mean degrees. */
    double *expected_degrees[2];
    /* Blocks of equal expected degree: out or in, whichever has fewer. */
    sbm_block_groups equal_degrees;

    /* The orbits of the permutations σ with φ[σu][σv] = φ[u][v]. */
    sbm_block_groups symmetric;
    bool symmetry_complete; /* false if the search gave up, so that there may be more */
} sbm_diagnostics;

/* Takes O(k²) time and O(k) memory. Free the diagnostics even after a failure. */
sbm_status sbm_diagnose(sbm_job *job, const sbm_estimates *estimates, sbm_diagnostics *diagnostics);
void sbm_diagnostics_free(sbm_job *job, sbm_diagnostics *diagnostics);

/* Given the labels. Those of rates are NaN where the estimate is. `pairs` counts each pair once. */
double sbm_proportion_error(double proportion, uint32_t nodes);
double sbm_rate_error(bool degree_corrected, double rate, double pairs);
double sbm_connectivity_error(const sbm_estimates *estimates, uint32_t from, uint32_t to);

#endif
