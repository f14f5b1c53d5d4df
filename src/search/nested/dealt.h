/* The inside of a deal, for the files that go through its sets. */
#ifndef SBM_SEARCH_NESTED_DEALT_H
#define SBM_SEARCH_NESTED_DEALT_H

#include "base/spool.h"
#include "search/nested/deal.h"

/* A set's lists lie together, in words of 32 bits. Each node has its place, its degree on each
 * side, and its neighbours' places. With weights, a second copy of all that follows, which has the
 * marks in place of the neighbours. */
struct sbm_deal {
    const sbm_nesting *nesting;
    sbm_graph *graph;
    uint32_t count;
    sbm_work_set *sets;
    uint64_t *starts; /* in words: each set's, and the end */
    sbm_spool lists;
};

#define SBM_SET_BUFFER_BYTES (2 * sizeof(uint32_t) * SBM_ROWS_IDS)

typedef struct sbm_set_worker {
    const sbm_deal *deal;
    void *context;
    void *memory;      /* zeroed at first */
    void *buffer;      /* for lists that are on disk */
    uint32_t answered; /* nodes of its set */
} sbm_set_worker;

static inline unsigned sbm_deal_copies(const sbm_deal *deal)
{
    return deal->graph->weighting ? 2 : 1;
}

static inline bool sbm_deal_holds(const sbm_deal *deal, uint32_t set)
{
    return !deal->graph->ranks || deal->graph->ranks->rank == deal->sets[set].rank;
}

/* The first block of a set, or one past the last block for one past the last set. */
static inline sbm_block_id sbm_deal_first_block(const sbm_deal *deal, uint32_t set)
{
    const sbm_tree *tree = &deal->nesting->tree;
    return set < deal->count ? sbm_tree_parent(tree, 0, deal->sets[set].first) : tree->count[1];
}

/* The set that holds a place. */
static inline uint32_t sbm_deal_set_of(const sbm_deal *deal, uint32_t place)
{
    uint32_t set = 0;
    for (uint32_t left = deal->count; left > 1; left -= left / 2)
        set += deal->sets[set + left / 2].first <= place ? left / 2 : 0;
    return set;
}

#endif
