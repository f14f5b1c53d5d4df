/* An array of any length in a fixed amount of memory. If it does not fit, it lives in a spill file
 * behind a direct-mapped cache of small pages. Any `stripe` consecutive records are then resident
 * together, and a miss costs one or two system calls. For one thread at a time.
 *
 * An access cannot fail: a failure is recorded in the job, and the records then read as zeros. */
#ifndef SBM_BASE_PAGED_H
#define SBM_BASE_PAGED_H

#include "base/file.h"

typedef struct sbm_paged {
    sbm_job *job; /* NULL when closed, so a zeroed array may be closed */
    size_t width;
    uint64_t stripe;
    char *data;
    uint64_t direct; /* until the first miss, the records below this lie in `data` in order */

    struct sbm_page_tag {
        uint32_t page : 31, dirty : 1;
    } * tags; /* one per cached page; NULL if all is resident */
    uint32_t cached;
    unsigned page_bits; /* of a page's number of records */
    sbm_file file;
} sbm_paged;

/* Starts as zeros, and takes about `memory` at most. Close it even after a failure. */
sbm_status sbm_paged_open(sbm_job *job, uint64_t count, size_t width, size_t memory,
                          const char *what, sbm_paged *array);
/* The same with longer pages, for an array that is used a stripe at a time. */
sbm_status sbm_paged_open_striped(sbm_job *job, uint64_t count, size_t width, size_t memory,
                                  const char *what, sbm_paged *array);
void sbm_paged_close(sbm_paged *array);

/* Leaves every record undefined, and makes the first ones as quick to reach as they were at first.
 */
void sbm_paged_forget(sbm_paged *array);

void *sbm_paged_fetch(sbm_paged *array, uint64_t index, bool to_edit);

/* Both pointers are valid until the array's next access. */
static inline const void *sbm_paged_get(sbm_paged *array, uint64_t index)
{
    return index < array->direct ? array->data + index * array->width
                                 : sbm_paged_fetch(array, index, false);
}

static inline void *sbm_paged_edit(sbm_paged *array, uint64_t index)
{
    return index < array->direct ? array->data + index * array->width
                                 : sbm_paged_fetch(array, index, true);
}

/* Starts to bring a record into the processor's cache, if it is resident. */
static inline void sbm_paged_prefetch(const sbm_paged *array, uint64_t index)
{
    if (array->tags) {
        const uint32_t page = (uint32_t)(index >> array->page_bits);
        index -= (uint64_t)(page - page % array->cached) << array->page_bits;
    }
    __builtin_prefetch(array->data + index * array->width);
}

/* The last of `count` records from `first` on for which `passes` holds, or else the first. Those
 * that pass come first. */
SBM_INLINE uint64_t sbm_paged_search(sbm_paged *array, uint64_t first, uint32_t count,
                                     bool (*passes)(const void *record, double limit), double limit)
{
    for (; count > 1 && first + count > array->direct; count -= count / 2)
        first += passes(sbm_paged_get(array, first + count / 2), limit) ? count / 2 : 0;
    for (; count > 1; count -= count / 2)
        first += (count / 2) &
                 -(uint32_t)passes(array->data + (first + count / 2) * array->width, limit);
    return first;
}

#endif
