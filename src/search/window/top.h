/* The search in the tiers above the work sets, on the graph of one high tier's groups. */
#ifndef SBM_SEARCH_WINDOW_TOP_H
#define SBM_SEARCH_WINDOW_TOP_H

#include "base/two_mode.h"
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
    /* In a two-mode graph, so many groups come first, by number and in order. The next has the
     * greatest depth. */
    uint32_t left;
} sbm_top;

typedef struct sbm_tier_figures {
    sbm_sided groups;
    /* The edges within them. In two modes, those between each group of the side that has more and
     * its main partner. */
    uint64_t inside;
    double above; /* what the tiers above add to the description, in nats */
} sbm_tier_figures;

/* Fills in the figures of the top's own groups, and of each tier above, up to the root's. */
sbm_status sbm_measure_top(const sbm_counting *counting, const sbm_top *top,
                           sbm_tier_figures tiers[SBM_MAX_HEIGHT + 1]);

/* Makes two groups of each that holds both sides, and puts the left side first. */
void sbm_part_top(sbm_top *top);

/* Rewrites `order` and `depths`. */
sbm_status sbm_improve_top(const sbm_counting *counting, uint64_t key, sbm_rounds rounds,
                           sbm_top *top);

#endif
