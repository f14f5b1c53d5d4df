/* Seeded hierarchies, held as plain arrays for the tests' own counts, and the graphs under them. */
#ifndef SBM_TESTS_HIERARCHIES_H
#define SBM_TESTS_HIERARCHIES_H

#include "../fit/graphs.h"
#include "search/nested/deal.h"

typedef struct hierarchy {
    uint32_t nodes;
    unsigned height;
    uint32_t *places; /* by node */
    uint8_t *depths;  /* by place */
    uint32_t count[SBM_MAX_HEIGHT + 1];
    uint32_t *groups[SBM_MAX_HEIGHT + 1]; /* of each tier, by place */
} hierarchy;

void *plain_array(size_t count, size_t size);

/* A place starts a block once in `block_size`, and a group starts its parent once in `children`, up
 * to `most_depth`. Nodes change places within runs of `mixing`. */
hierarchy draw_hierarchy(uint32_t nodes, uint32_t block_size, uint32_t children,
                         unsigned most_depth, uint32_t mixing);
/* Fills in the rest from `nodes` and `depths`. */
void number_groups(hierarchy *plain);
void free_hierarchy(hierarchy *plain);

sbm_status read_plain_depths(void *plain, uint32_t first, uint32_t count, uint8_t *depths);
void assert_nesting_is(const sbm_nesting *nesting, const hierarchy *plain);

/* A surveyed graph with a job of its own. It must not move. */
typedef struct bench {
    sbm_job job;
    sbm_error error;
    sbm_graph graph;
    sbm_nesting nesting;
    sbm_deal *deal;
} bench;

/* With a hierarchy, also makes its nesting and deals it. `mebibytes` is the cap. */
void open_bench(scratch *place, const test_graph *drawn, hierarchy *plain, unsigned mebibytes,
                unsigned threads, bench *opened);
/* Checks that all memory came back. */
void close_bench(bench *opened);

#endif
