/* The adjusted mutual information of Vinh, Epps and Bailey (2010), over the arithmetic mean of the
 * two entropies. */
#ifndef SBM_ANALYSIS_COMPARE_ADJUSTED_INFORMATION_H
#define SBM_ANALYSIS_COMPARE_ADJUSTED_INFORMATION_H

#include "base/job.h"
#include "sbm/compare.h"

/* Reads only the comparison's `nodes`, and the `nodes` of its classes and cells, none of which is
 * 0. The time goes with the pairs of distinct class sizes, of which there are under 2 × nodes. */
sbm_status sbm_adjusted_information(sbm_job *job, const sbm_comparison *comparison, double *ami);

#endif
