/* An external sort of records of any length, in a fixed amount of memory. */
#ifndef SBM_BASE_SORT_H
#define SBM_BASE_SORT_H

#include <endian.h>
#include <string.h>

#include "base/job.h"

#define SBM_SORT_MIN_MEMORY (2 * SBM_MIB)
#define SBM_SORT_MOST_MEMORY (256 * SBM_MIB) /* more makes a sort no faster */
#define SBM_SORT_MAX_RECORD (256 * SBM_KIB)

/* Records come out by `key`, then by their bytes as memcmp orders them, a prefix first. The sort
 * is fastest when keys seldom tie. `value` is only carried along. */
typedef struct sbm_sort_record {
    uint64_t key;
    uint64_t value;
    const char *bytes;
    uint32_t length;
} sbm_sort_record;

static inline int sbm_sort_compare(const sbm_sort_record *a, const sbm_sort_record *b)
{
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    const uint32_t shared = SBM_MIN(a->length, b->length);
    const int order = shared ? memcmp(a->bytes, b->bytes, shared) : 0;
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

/* The first eight bytes, padded with zeros, as a key that never contradicts memcmp. */
static inline uint64_t sbm_sort_prefix(const char *bytes, size_t length)
{
    uint64_t prefix = 0;
    if (length >= sizeof prefix) {
        memcpy(&prefix, bytes, sizeof prefix);
        return be64toh(prefix);
    }
    for (size_t i = 0; i < length; i++)
        prefix |= (uint64_t)(uint8_t)bytes[i] << (56 - 8 * i);
    return prefix;
}

typedef struct sbm_sorter sbm_sorter;

/* Charges `memory` at once, but touches only what it needs. NULL means that the job has failed. */
sbm_sorter *sbm_sorter_create(sbm_job *job, size_t memory);
void sbm_sorter_destroy(sbm_sorter *sorter);

/* Copies the record. Spills to job->runtime.temp_dir when the memory is full. */
sbm_status sbm_sorter_add(sbm_sorter *sorter, const sbm_sort_record *record);

/* The first call ends the adding. The bytes stay valid until the next call. False at the end, and
 * after a failure: look at the job's status. */
bool sbm_sorter_next(sbm_sorter *sorter, sbm_sort_record *record);

#endif
