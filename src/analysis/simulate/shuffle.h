/* A random permutation of 0 to n − 1 and its inverse, in O(√n) memory.
 *
 * It is a Feistel network on the two halves of a number, with tables of random shifts as its round
 * functions. The halves span slightly more than n values, so a result past n is sent through
 * again (cycle walking), which is rare. */
#ifndef SBM_ANALYSIS_SIMULATE_SHUFFLE_H
#define SBM_ANALYSIS_SIMULATE_SHUFFLE_H

#include "base/job.h"

enum { SBM_SHUFFLE_ROUNDS = 2 };

typedef struct sbm_shuffle {
    uint32_t count;
    unsigned low_bits;
    uint32_t low_mask, highs;
    /* Per round, for each value of one half, how far it moves the other. */
    struct {
        uint16_t low, high;
    } (*steps)[SBM_SHUFFLE_ROUNDS];
} sbm_shuffle;

/* Free `steps` with sbm_free. */
sbm_status sbm_shuffle_create(sbm_job *job, uint32_t count, uint64_t key, sbm_shuffle *shuffle);

uint32_t sbm_shuffle_backward(const sbm_shuffle *shuffle, uint32_t value);

static inline uint32_t sbm_shuffle_forward(const sbm_shuffle *shuffle, uint32_t value)
{
    do {
        uint32_t low = value & shuffle->low_mask, high = value >> shuffle->low_bits;
        for (int round = 0; round < SBM_SHUFFLE_ROUNDS; round++) {
            high += shuffle->steps[low][round].high;
            high = SBM_MIN(high, high - shuffle->highs); /* modulo `highs`, without a branch */
            low ^= shuffle->steps[high][round].low;
        }
        value = high << shuffle->low_bits | low;
    } while (value >= shuffle->count);
    return value;
}

#endif
