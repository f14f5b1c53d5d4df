#include "base/real_sum.h"

#include <math.h>

#include "base/weight.h"

enum { LIMB_BITS = 32, FRACTION_BITS = 52, LEAST_EXPONENT = -1074, MOST_TERMS = 1 << 30 };
#define LIMB_MASK INT64_C(0xFFFFFFFF)

/* Leaves every limb but the last from 0 to its mask, and the last, which has the sign, as small. */
static void carry(sbm_real_sum *sum)
{
    for (unsigned i = sum->first; i < sum->end; i++) {
        const bool last = i + 1 == sum->end;
        if (last && sum->limbs[i] >= -LIMB_MASK && sum->limbs[i] <= LIMB_MASK)
            break;
        sum->end += last;
        sum->limbs[i + 1] += sum->limbs[i] >> LIMB_BITS;
        sum->limbs[i] &= LIMB_MASK;
    }
    sum->terms = 0;
}

void sbm_real_sum_add(sbm_real_sum *sum, double term)
{
    const uint64_t bits = sbm_weight_bits(fabs(term)), one = UINT64_C(1) << FRACTION_BITS;
    const unsigned place = (unsigned)SBM_MAX(bits >> FRACTION_BITS, 1) - 1;
    const unsigned first = place / LIMB_BITS;
    __uint128_t digits = (__uint128_t)(bits < one ? bits : bits % one + one) << place % LIMB_BITS;
    sum->first = sum->end ? SBM_MIN(sum->first, first) : first;
    sum->end = SBM_MAX(sum->end, first + 3);
    for (unsigned i = first; i < first + 3; i++, digits >>= LIMB_BITS)
        sum->limbs[i] += (term < 0 ? -1 : 1) * (int64_t)(digits & LIMB_MASK);
    if (++sum->terms == MOST_TERMS)
        carry(sum);
}

double sbm_real_sum_take(sbm_real_sum *sum, int exponent)
{
    carry(sum);
    const bool negative = sum->end && sum->limbs[sum->end - 1] < 0;
    for (unsigned i = sum->first; negative && i < sum->end; i++)
        sum->limbs[i] = -sum->limbs[i];
    carry(sum);
    /* The top limbs decide the rounding, with one bit for whether anything lies below them. */
    __uint128_t top = 0;
    unsigned lowest = 0;
    for (unsigned i = sum->end; i-- > sum->first; sum->limbs[i] = 0) {
        if (top >> 64) {
            top |= sum->limbs[i] != 0;
        } else {
            top = top << LIMB_BITS | (uint64_t)sum->limbs[i];
            lowest = i;
        }
    }
    sum->first = sum->end = 0;
    const double size = ldexp((double)top, (int)lowest * LIMB_BITS + LEAST_EXPONENT + exponent);
    return negative ? -size : size;
}
