/* The measures of agreement that follow from a cross-table. */
#ifndef SBM_ANALYSIS_COMPARE_AGREEMENT_H
#define SBM_ANALYSIS_COMPARE_AGREEMENT_H

#include "sbm/compare.h"

/* Sets `nmi`, `ari` and `accuracy` from the cells, and the classes' sizes and partners. */
void sbm_measure_agreement(sbm_comparison *comparison);

#endif
