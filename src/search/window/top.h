/* The search in the tiers above the work sets, on the graph of one high tier's groups. */
#ifndef SBM_SEARCH_WINDOW_TOP_H
#define SBM_SEARCH_WINDOW_TOP_H

#include "search/window/improve.h"

/* The most that a top has: two workers' tables of their links fit under the lowest cap. */
enum { SBM_TOP_GROUPS = 640 };

/* A few groups of one tier, and the hierarchy above them. */
typedef struct sbm_top {
    uint32_t groups;
    bool directed;
    const uint64_t *links; /* dense, over ordered pairs */
    /* The groups in depth-first order, and for each the number of tiers above in which it starts a
     * new group. The first's is not used. */
    sbm_block_id *order;
    uint8_t *depths;
} sbm_top;

typedef struct sbm_tier_figures {
    uint32_t groups;
    uint64_t inside; /* the edges within them */
    double above;    /* what the tiers above add to the description, in nats */
} sbm_tier_figures;

/* Fills in the figures of the top's own groups, and of each tier above, up to the root's. */
sbm_status sbm_measure_top(const sbm_counting *counting, const sbm_top *top,
                           sbm_tier_figures tiers[SBM_MAX_HEIGHT + 1]);

/* Rewrites `order` and `depths`. */
sbm_status sbm_improve_top(const sbm_counting *counting, uint64_t key, sbm_rounds rounds,
                           sbm_top *top);

#endif
