/* Small conveniences that every folder uses. */
#ifndef SBM_BASE_COMMON_H
#define SBM_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sbm/error.h"

#define SBM_KIB ((size_t)1 << 10)
#define SBM_MIB ((size_t)1 << 20)

#define SBM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SBM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SBM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SBM_INLINE static inline __attribute__((always_inline))

/* Returns a failure to the caller. For functions that hold nothing to release. */
#define SBM_TRY(call)                                                                              \
    do {                                                                                           \
        const sbm_status tried = (call);                                                           \
        if (tried != SBM_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

static inline uint64_t sbm_divide_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline uint64_t sbm_round_up(uint64_t value, uint64_t unit)
{
    return sbm_divide_up(value, unit) * unit;
}

/* The bits needed to write `value`: 0 for 0. */
static inline unsigned sbm_bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Without the instruction, the builtin is a library call, which is slower than this. */
static inline unsigned sbm_count_bits(uint32_t bits)
{
#ifdef __POPCNT__
    return (unsigned)__builtin_popcount(bits);
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
#endif
}

#endif
