/* The exact sum of any doubles, rounded once, so that their order cannot matter. */
#ifndef SBM_BASE_REAL_SUM_H
#define SBM_BASE_REAL_SUM_H

#include "base/common.h"

/* From 2^−1074 to past 2^1024 times the most terms that there can be. */
enum { SBM_REAL_SUM_LIMBS = 69 };

/* Starts as zeros. Limb i counts units of 2^(32 i − 1074), and has room for carries. */
typedef struct sbm_real_sum {
    int64_t limbs[SBM_REAL_SUM_LIMBS];
    uint32_t terms;      /* since the last carry */
    unsigned first, end; /* the limbs in use */
} sbm_real_sum;

/* `term` is finite. */
void sbm_real_sum_add(sbm_real_sum *sum, double term);

/* The sum times 2^exponent, which is infinite if it overflows. Leaves `sum` empty. */
double sbm_real_sum_take(sbm_real_sum *sum, int exponent);

#endif
