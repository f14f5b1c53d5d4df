/* Sums of real numbers in fixed point. They are integers, so the order of addition, which threads
 * and the memory cap decide, cannot change them. */
#ifndef SBM_BASE_EXACT_SUM_H
#define SBM_BASE_EXACT_SUM_H

#include <math.h>
#include <stdint.h>

/* In units of 2^−32. */
typedef __int128_t sbm_exact;

static inline sbm_exact sbm_to_exact(double value)
{
    const double units = value * 0x1p32 + copysign(0.5, value);
    return fabs(units) < 0x1p62 ? (int64_t)units : (sbm_exact)units;
}

static inline double sbm_from_exact(sbm_exact sum)
{
    return (double)sum * 0x1p-32;
}

#endif
