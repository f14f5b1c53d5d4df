#include "analysis/simulate/shuffle.h"

#include "base/budget.h"
#include "base/random.h"

sbm_status sbm_shuffle_create(sbm_job *job, uint32_t count, uint64_t key, sbm_shuffle *shuffle)
{
    unsigned low_bits = 0;
    while (UINT64_C(1) << 2 * low_bits < count)
        low_bits++;
    const uint32_t lows = UINT32_C(1) << low_bits;
    *shuffle = (sbm_shuffle){
        .count = count,
        .low_bits = low_bits,
        .low_mask = lows - 1,
        .highs = (uint32_t)sbm_divide_up(count, lows), /* at most `lows` */
        .steps = sbm_alloc(job, lows, sizeof *shuffle->steps, "the nodes' numbering"),
    };
    if (!shuffle->steps)
        return SBM_ERROR_MEMORY;
    for (uint32_t half = 0; half < lows; half++) {
        sbm_random random = sbm_random_stream(key, half);
        for (int round = 0; round < SBM_SHUFFLE_ROUNDS; round++) {
            shuffle->steps[half][round].low = (uint16_t)sbm_random_below(&random, lows);
            shuffle->steps[half][round].high = (uint16_t)sbm_random_below(&random, shuffle->highs);
        }
    }
    return SBM_OK;
}

uint32_t sbm_shuffle_backward(const sbm_shuffle *shuffle, uint32_t value)
{
    do {
        uint32_t low = value & shuffle->low_mask, high = value >> shuffle->low_bits;
        for (int round = SBM_SHUFFLE_ROUNDS; round-- > 0;) {
            low ^= shuffle->steps[high][round].low;
            high -= shuffle->steps[low][round].high;
            high = SBM_MIN(high, high + shuffle->highs);
        }
        value = high << shuffle->low_bits | low;
    } while (value >= shuffle->count);
    return value;
}
