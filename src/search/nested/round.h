/* The rounds of a nested search. Each makes a new nesting, and leaves the old one as it was. */
#ifndef SBM_SEARCH_NESTED_ROUND_H
#define SBM_SEARCH_NESTED_ROUND_H

#include "search/nested/refit.h"
#include "search/window/improve.h"

typedef struct sbm_round_settings {
    const sbm_counting *counting;
    const sbm_row_law *law; /* of the finest blocks */
    double cell_price;      /* as in sbm_subtree */
    size_t task_bytes;
    sbm_rounds rounds;
    unsigned restraint; /* only one work set in 2^restraint may change */
    uint32_t isolated;  /* the nodes that have been set apart, and stay so */
    bool nodes_wait;    /* as in sbm_subtree */
    uint64_t key;
    sbm_side_range places; /* if there are any, only their work sets may change */
    sbm_stage_part progress;
} sbm_round_settings;

/* The memory that a task on a work set gets. It follows from the graph alone. */
size_t sbm_task_bytes(const sbm_graph *graph);

/* An empty subtree for such a task. */
sbm_subtree sbm_round_subtree(const sbm_round_settings *settings, const sbm_work_set *set,
                              void *memory);

/* Gives each work set a first hierarchy of its own. */
sbm_status sbm_round_seed(sbm_deal *deal, const sbm_round_settings *settings, sbm_nesting *next);

/* Cuts a two-mode graph's first blocks by their weights, while they still have both sides. Later,
 * no such cut of one side would pay while the other is whole. */
sbm_status sbm_round_split_mixed(const sbm_nesting *nesting, sbm_round_settings settings,
                                 sbm_nesting *next);

/* Searches each work set at all its tiers, with every label outside it frozen. */
sbm_status sbm_round_improve(sbm_deal *deal, const sbm_round_settings *settings, sbm_nesting *next);

/* Searches the highest tiers as a whole, which takes one pass. */
sbm_status sbm_round_top(const sbm_nesting *nesting, const sbm_round_settings *settings,
                         sbm_nesting *next);

#endif
