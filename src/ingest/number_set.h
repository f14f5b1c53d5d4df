/* The ids that are small numbers, as a bitmap that also gives each one's rank. */
#ifndef SBM_INGEST_NUMBER_SET_H
#define SBM_INGEST_NUMBER_SET_H

#include "base/job.h"

typedef struct sbm_number_cell {
    uint32_t present; /* 32 numbers */
    uint32_t before;  /* members in earlier cells, once counted */
} sbm_number_cell;

/* Starts zeroed. It can hold the numbers below `limit`. */
typedef struct sbm_number_set {
    sbm_number_cell *cells;
    uint32_t limit;
} sbm_number_set;

static inline size_t sbm_number_set_bytes(uint64_t limit)
{
    return sbm_divide_up(limit, 32) * sizeof(sbm_number_cell);
}

sbm_status sbm_number_set_grow(sbm_job *job, sbm_number_set *set, uint32_t limit);

static inline void sbm_number_set_add(sbm_number_cell *cells, uint32_t number)
{
    cells[number / 32].present |= UINT32_C(1) << number % 32;
}

static inline bool sbm_number_set_has(const sbm_number_cell *cells, uint32_t number)
{
    return cells[number / 32].present >> number % 32 & 1;
}

/* Returns the number of members, and makes the ranks valid until the next is added. */
uint32_t sbm_number_set_count(const sbm_number_set *set);

static inline uint32_t sbm_number_set_rank(const sbm_number_cell *cells, uint32_t number)
{
    const sbm_number_cell cell = cells[number / 32];
    return cell.before +
           (uint32_t)__builtin_popcount(cell.present & ((UINT32_C(1) << number % 32) - 1));
}

#endif
