/* Counter-based random draws: a stream is named by what it is for, so no draw depends on the
 * order in which threads or ranks do their work. */
#ifndef SBM_BASE_RANDOM_H
#define SBM_BASE_RANDOM_H

#include <stdint.h>

/* Makes xxHash read with memcpy. Its default for GCC on ARM breaks the aliasing rules, so that once
 * inlined it may hash a counter before the counter has been written. */
#define XXH_FORCE_MEMORY_ACCESS 0
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct sbm_random {
    uint64_t counter;
} sbm_random;

/* A key for `item` within `key`: keys nest, as in seed, pass, node. */
static inline uint64_t sbm_hash(uint64_t key, uint64_t item)
{
    const uint64_t words[2] = {key, item};
    return XXH3_64bits(words, sizeof words);
}

static inline sbm_random sbm_random_stream(uint64_t key, uint64_t item)
{
    return (sbm_random){sbm_hash(key, item)};
}

static inline uint64_t sbm_random_bits(sbm_random *random)
{
    random->counter++;
    return XXH3_64bits(&random->counter, sizeof random->counter);
}

/* Uniform on [0, bound), to within bound / 2^64. */
static inline uint64_t sbm_random_below(sbm_random *random, uint64_t bound)
{
    return (uint64_t)((__uint128_t)sbm_random_bits(random) * bound >> 64);
}

/* Uniform on (0, 1). */
static inline double sbm_random_unit(sbm_random *random)
{
    return ((double)(int64_t)(sbm_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

#endif
