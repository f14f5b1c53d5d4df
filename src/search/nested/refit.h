/* One round over the work sets of a deal, and the nesting that their answers make. */
#ifndef SBM_SEARCH_NESTED_REFIT_H
#define SBM_SEARCH_NESTED_REFIT_H

#include "search/nested/deal.h"

/* What a task says of the node that had the place set->first + i. Its record, of `width` bytes,
 * starts with this and goes on with the payload. */
typedef struct sbm_placement {
    uint32_t place; /* its new one, within the set's range */
    uint32_t depth; /* of that new place: see blocks/tree.h */
} sbm_placement;

typedef struct sbm_refit {
    /* Runs on any thread, once per set, on one rank. `memory` is `memory_bytes` of scratch, which
     * is the worker's for all its sets, and is not cleared. The task allocates nothing, and hands
     * its records to sbm_work_set_answer. A task that hands none leaves its set as it was, with a
     * payload of zeros. */
    sbm_status (*task)(void *context, sbm_work_set *set, void *memory);
    void *context;
    size_t memory_bytes; /* up to 19 MiB can be had under the lowest cap */
    size_t width;        /* a multiple of 4 */
    sbm_column *payload; /* NULL, or open and of width − sizeof(sbm_placement); filled by node */
    sbm_stage_part progress;
} sbm_refit;

/* In rising i, in any number of pieces. */
sbm_status sbm_work_set_answer(sbm_work_set *set, const void *records, uint32_t count);

/* As many workers as the threads and the cap allow take whole sets, the largest first. Ranks divide
 * the sets and exchange the records. Builds `next`, and leaves the old nesting as it was. */
sbm_status sbm_deal_refit(sbm_deal *deal, const sbm_refit *refit, sbm_nesting *next);

#endif
