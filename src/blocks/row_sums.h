/* Adds up one sparse row at a time, in a table of fixed size.
 *
 * A column is its own hash, so neighbouring blocks share cache lines and seldom collide. */
#ifndef SBM_BLOCKS_ROW_SUMS_H
#define SBM_BLOCKS_ROW_SUMS_H

#include "blocks/links.h"

typedef struct sbm_row_sums {
    sbm_link *slots; /* an empty one has no edges */
    uint32_t *used;  /* the slots that are not empty */
    uint32_t mask, count;
    uint32_t limit; /* with more cells than this, the table must be emptied before the next add */
} sbm_row_sums;

/* `most` is a power of two. */
static inline uint32_t sbm_row_sums_slots(uint64_t columns, uint32_t most)
{
    return SBM_MIN(most, (uint64_t)1 << sbm_bit_length(SBM_MAX(columns, 4) - 1));
}

static inline size_t sbm_row_sums_bytes(uint32_t slots)
{
    return (slots + 4) * (sizeof(sbm_link) + sizeof(uint32_t));
}

/* In sbm_row_sums_bytes of zeros. */
static inline sbm_row_sums sbm_row_sums_in(void *memory, uint32_t slots, uint64_t columns)
{
    return (sbm_row_sums){.slots = memory,
                          .used = (uint32_t *)((sbm_link *)memory + slots),
                          .mask = slots - 1,
                          .limit = columns <= slots ? slots : slots / 2};
}

static inline bool sbm_row_sums_full(const sbm_row_sums *row)
{
    return row->count > row->limit;
}

/* The slot that has the column, or the empty one that would. Which of the two cannot be predicted,
 * so that takes no branch. */
SBM_INLINE uint32_t sbm_row_sums_find(const sbm_row_sums *row, uint32_t column)
{
    uint32_t at = column & row->mask;
    while (
        __builtin_expect((row->slots[at].to ^ column) & -(uint32_t)(row->slots[at].edges != 0), 0))
        at = (at + (column * 2654435761U >> 12 | 1)) & row->mask;
    return at;
}

/* `weight` is above 0. */
SBM_INLINE void sbm_row_sums_add(sbm_row_sums *row, uint32_t column, uint64_t weight)
{
    const uint32_t at = sbm_row_sums_find(row, column);
    const uint64_t before = row->slots[at].edges;
    row->used[row->count] = at;
    row->count += before == 0;
    row->slots[at].to = column;
    row->slots[at].edges = before + weight;
}

/* Empties the table into `cells`, and returns how many there are. */
static inline uint32_t sbm_row_sums_take(sbm_row_sums *row, sbm_link *cells)
{
    const uint32_t count = row->count;
    for (uint32_t i = 0; i < count; i++) {
        sbm_link *slot = &row->slots[row->used[i]];
        cells[i] = (sbm_link){slot->to, slot->edges};
        slot->edges = 0;
    }
    row->count = 0;
    return count;
}

#endif
