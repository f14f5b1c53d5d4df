/* The graph of a fit's blocks, for other programs. */
#ifndef SBM_EXPORT_H
#define SBM_EXPORT_H

#include <stdbool.h>

#include "runtime.h"

typedef enum sbm_export_format {
    SBM_EXPORT_LINKS,   /* the table `from`, `to`, `edges`, `rate` */
    SBM_EXPORT_GRAPHML, /* the same links, and each block's size */
    /* The parameters of odds = θ_i θ_j ω. These take no level, and leave the summary at zeros. */
    SBM_EXPORT_THETAS, /* the table `node`, `theta`, or `node`, `theta_out`, `theta_in` */
    SBM_EXPORT_OMEGAS  /* the table `level`, `from`, `to`, `omega` */
} sbm_export_format;

/* All zeros are the defaults. */
typedef struct sbm_export_options {
    sbm_export_format format;
    uint32_t level; /* 0 is the finest */
} sbm_export_options;

typedef struct sbm_export_summary {
    uint32_t blocks;
    uint64_t links; /* the pairs of blocks, a block with itself too, that have edges */
    double edges;   /* their sum */
    /* The fit has no counts, as in release 0.1: the edges are those expected under its memberships.
     */
    bool expected;
    double hidden; /* the share of the pairs whose edges a holdout kept out of the counts */
} sbm_export_summary;

/* Writes one level of the fit in `directory` to an open descriptor, as sbm-export(1) describes. The
 * links are streamed, in time linear in their number; the fit's store is not needed. */
SBM_API sbm_status sbm_export(const char *directory, int descriptor,
                              const sbm_export_options *options, const sbm_runtime *runtime,
                              sbm_export_summary *summary, sbm_error *error);

#endif
