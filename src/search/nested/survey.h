/* The part of a census that goes through the work sets. */
#ifndef SBM_SEARCH_NESTED_SURVEY_H
#define SBM_SEARCH_NESTED_SURVEY_H

#include "pass/keyed_sums.h"
#include "search/nested/ledger.h"

typedef struct sbm_survey {
    const sbm_deal *deal;
    const sbm_tree *tree;
    sbm_ledger ledger;
    /* The cells of unfinished rows, keyed by a row and then a column, of 32 bits each. Rows are
     * numbered through all the tiers. Tier 0 has a row for each side of each block, whose columns
     * are degrees. Each side of a finished block also counts 1 under its sbm_block_key. */
    sbm_keyed_sums pieces;
    uint64_t first_row[SBM_MAX_HEIGHT + 2];
    uint32_t slots;        /* in a worker's largest table */
    uint32_t words, heads; /* for a set's lists */
} sbm_survey;

#define SBM_BLOCK_KEY ((uint64_t)1 << 63)
#define SBM_MOST_KEYED_ENDS (((uint64_t)1 << 43) - 1)

/* Only a correction of hundredths of a nat rests on this key, so its limits do no harm. */
static inline uint64_t sbm_block_key(uint64_t size, uint64_t ends)
{
    const uint64_t sizes = SBM_BLOCK_KEY / (SBM_MOST_KEYED_ENDS + 1);
    return SBM_BLOCK_KEY + SBM_MIN(size, sizes - 1) * (SBM_MOST_KEYED_ENDS + 1) +
           SBM_MIN(ends, SBM_MOST_KEYED_ENDS);
}

/* The first four fields are open, and the rest are zeros. */
sbm_status sbm_survey_sets(sbm_survey *whole);

#endif
