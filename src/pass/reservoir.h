/* Uniform draws without replacement. */
#ifndef SBM_PASS_RESERVOIR_H
#define SBM_PASS_RESERVOIR_H

#include "base/common.h"
#include "base/random.h"

/* The 64-bit words of scratch that a draw of `size` needs. */
static inline size_t sbm_reservoir_words(uint32_t size)
{
    return 2 * (size_t)size + 2;
}

/* Fills `drawn`, in rising order, with min(size, population) different numbers below `population`,
 * and returns how many. Every such set is as likely. Takes O(size) time. */
uint32_t sbm_reservoir_draw(sbm_random *random, uint32_t population, uint32_t size, uint32_t *drawn,
                            uint64_t *scratch);

/* Draws in no order, with a hash table that finds a number among them. That is several times as
 * fast as sorting them. */
typedef struct sbm_reservoir {
    uint32_t *drawn, count;
    uint32_t *table, slots; /* a slot has a place in `drawn` plus 1, or 0 */
} sbm_reservoir;

/* A power of two, for draws of at most `size`. */
static inline uint32_t sbm_reservoir_slots(uint32_t size)
{
    return size ? 8U << sbm_bit_length(size - 1) : 0;
}

/* Draws as sbm_reservoir_draw does. */
void sbm_reservoir_fill(sbm_reservoir *reservoir, sbm_random *random, uint32_t population,
                        uint32_t size);

/* The slot that has `number`, or else the empty one that it would take. */
static inline uint32_t *sbm_reservoir_find(const sbm_reservoir *reservoir, uint32_t number)
{
    for (uint32_t at = number;; at++) {
        uint32_t *slot = reservoir->table + (at & (reservoir->slots - 1));
        if (!*slot || reservoir->drawn[*slot - 1] == number)
            return slot;
    }
}

#endif
