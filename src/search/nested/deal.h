/* A graph's lists, by work set and with places for node numbers, in spare memory or on disk. */
#ifndef SBM_SEARCH_NESTED_DEAL_H
#define SBM_SEARCH_NESTED_DEAL_H

#include "search/nested/nesting.h"

typedef struct sbm_deal sbm_deal;

/* Cuts the places into work sets of whole blocks, each of at most sbm_wanted_load, and deals the
 * lists. A block over that load is a set of its own. A graph that fits is one set. Otherwise each
 * cut is at the greatest depth among those that leave the set at least half full; ties and the
 * first set's size go by `key`, so that a new key moves the cuts.
 *
 * Ranks divide the sets by their loads, so every call that goes through a deal is collective.
 * The nesting must outlast the deal, and stay where it is. */
sbm_status sbm_deal_open(const sbm_nesting *nesting, uint64_t key, sbm_deal **deal);
/* Takes NULL. */
void sbm_deal_close(sbm_deal *deal);
uint32_t sbm_deal_sets(const sbm_deal *deal);

/* The part of a stage that one turn through the work sets makes up, for progress. */
typedef struct sbm_stage_part {
    const char *name; /* NULL reports the turn as a pass */
    uint32_t before, size, whole;
} sbm_stage_part;

typedef struct sbm_work_set {
    const sbm_nesting *nesting;
    uint32_t index;
    uint32_t first, count; /* its places */
    uint64_t entries;      /* in its nodes' lists, uncapped */
    uint64_t load;
    bool oversize;
    unsigned rank;                 /* the one that holds its lists */
    struct sbm_set_worker *worker; /* the buffers of the thread that has it */
} sbm_work_set;

/* All or part of one node's lists. Nodes come in the graph's order, and so do the neighbours on
 * each side. A hub's parts are consecutive. A node without edges has one row. */
typedef struct sbm_dealt_row {
    uint32_t place;
    uint32_t degree[2]; /* whole */
    uint32_t length[2]; /* in this part: out, then in */
    bool continues;
    const uint32_t *places;     /* of the neighbours */
    const sbm_edge_mark *marks; /* of the edges to them; NULL if the graph has none */
} sbm_dealt_row;

typedef void sbm_dealt_visitor(void *user, const sbm_dealt_row *row);

/* Thread-safe across sets, and may be called several times. */
sbm_status sbm_work_set_read(const sbm_work_set *set, sbm_dealt_visitor *visit, void *user);

#endif
