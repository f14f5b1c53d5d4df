/* Some columns of the attributes, with the nodes lined up in the tree's order, so that the members
 * of any block of any level are a run. */
#ifndef SBM_ANALYSIS_DESCRIBE_LINEUP_H
#define SBM_ANALYSIS_DESCRIBE_LINEUP_H

#include "analysis/describe/descriptions.h"

/* One sort lines up this many. */
enum { SBM_LINEUP_COLUMNS = 8 };

typedef union sbm_lined_value {
    double number; /* in a column of measurements; NaN if it is missing */
    struct {
        uint32_t code; /* in any other; or SBM_NO_CODE */
        uint32_t node;
    };
} sbm_lined_value;

typedef struct sbm_lineup {
    uint32_t first, count;                /* the columns; set these and zero the rest */
    sbm_paged values[SBM_LINEUP_COLUMNS]; /* an sbm_lined_value for each node */
    sbm_paged degrees;                    /* a uint32_t for each, beside the column of names */
} sbm_lineup;

/* Close the lineup even after a failure. */
sbm_status sbm_line_up(const sbm_descriptions *descriptions, const sbm_profile *profile,
                       sbm_store *store, sbm_lineup *lineup);
void sbm_lineup_close(sbm_lineup *lineup);

/* marks.c: gives one of its columns an AMI for each level, and offers each block its marks. */
sbm_status sbm_find_marks(sbm_descriptions *descriptions, const sbm_fit_result *result,
                          sbm_lineup *lineup, uint32_t column);

#endif
