/* Blocks that the connectivity cannot tell apart. For diagnostics.c. */
#ifndef SBM_ANALYSIS_SYMMETRY_H
#define SBM_ANALYSIS_SYMMETRY_H

#include <math.h>
#include <string.h>

#include "analysis/diagnostics.h"

/* An estimate, rounded to 20 bits. Keys are in the order of their values; 0 has the key 0. */
static inline uint32_t sbm_estimate_key(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT32_MAX : (uint32_t)((bits + (UINT64_C(1) << 31)) >> 32);
}

/* Fills in `twins`, `symmetric` and `symmetry_complete`. Each block starts in its own group. */
sbm_status sbm_find_symmetries(sbm_job *job, const sbm_estimates *estimates,
                               sbm_diagnostics *diagnostics);

#endif
