/* One node's neighbours, counted by block. */
#ifndef SBM_BLOCKS_TALLY_H
#define SBM_BLOCKS_TALLY_H

#include "base/common.h"
#include "blocks/block.h"

/* Rows of k×k tables are padded to a multiple of this, so that kernels need no remainder loop. */
enum { SBM_STRIDE_UNIT = 32 };

static inline uint32_t sbm_stride(uint32_t blocks)
{
    return (uint32_t)sbm_round_up(blocks, SBM_STRIDE_UNIT);
}

typedef struct sbm_tally {
    int64_t *weight; /* by block; 0 for those not listed */
    uint32_t *blocks;
    uint32_t count;
    uint64_t marks; /* a bit per block, for sbm_tally_mark */
} sbm_tally;

/* A tally has room for one block more than there are, which can stand for "none yet". */
static inline size_t sbm_tally_bytes(uint32_t blocks)
{
    return sbm_stride(blocks + 2) * (sizeof(int64_t) + sizeof(uint32_t));
}

/* Points a tally at its memory, which starts as zeros, and returns the end of that memory. */
static inline void *sbm_tally_place(sbm_tally *tally, void *memory, uint32_t blocks)
{
    tally->weight = memory;
    tally->blocks = (uint32_t *)(tally->weight + sbm_stride(blocks + 2));
    return (char *)memory + sbm_tally_bytes(blocks);
}

/* `weight` is above 0. There is no branch, since whether a block is new cannot be predicted. */
SBM_INLINE void sbm_tally_add(sbm_tally *tally, sbm_block_id block, int64_t weight)
{
    const int64_t before = tally->weight[block];
    tally->blocks[tally->count] = block;
    tally->count += before == 0;
    tally->weight[block] = before + weight;
}

/* With blocks below this, a tally can be filled by marking, and listed afterwards. That is twice as
 * fast, because no store's address has to wait for the tally. */
enum { SBM_MARKED_BLOCKS = 64 };

SBM_INLINE void sbm_tally_mark(sbm_tally *tally, sbm_block_id block, int64_t weight)
{
    tally->weight[block] += weight;
    tally->marks |= UINT64_C(1) << block;
}

/* Makes `blocks` and `count` right, if the tally was marked. So does sbm_tally_terms. */
SBM_INLINE void sbm_tally_list(sbm_tally *tally)
{
    if (tally->marks)
        tally->count = 0;
    for (uint64_t bits = tally->marks; bits; bits &= bits - 1)
        tally->blocks[tally->count++] = (uint32_t)__builtin_ctzll(bits);
}

SBM_INLINE void sbm_tally_put(sbm_tally *tally, bool marking, sbm_block_id block, int64_t weight)
{
    if (marking)
        sbm_tally_mark(tally, block, weight);
    else
        sbm_tally_add(tally, block, weight);
}

SBM_INLINE void sbm_tally_clear(sbm_tally *tally)
{
    /* A loop whose length varies ends in a mispredicted branch, which costs more than this. */
    enum { HALF = SBM_MARKED_BLOCKS / 2 };
    typedef int64_t four __attribute__((vector_size(32)));
    if (tally->marks >> HALF)
        for (unsigned block = HALF; block < 2 * HALF; block += 4)
            __builtin_memcpy(tally->weight + block, &(four){0}, sizeof(four));
    if (tally->marks)
        for (unsigned block = 0; block < HALF; block += 4)
            __builtin_memcpy(tally->weight + block, &(four){0}, sizeof(four));
    else
        for (uint32_t i = 0; i < tally->count; i++)
            tally->weight[tally->blocks[i]] = 0;
    tally->count = 0;
    tally->marks = 0;
}

#endif
