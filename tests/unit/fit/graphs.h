/* Seeded graphs, held as plain lists for the tests' own counts, and as stores for the engine. */
#ifndef SBM_TESTS_GRAPHS_H
#define SBM_TESTS_GRAPHS_H

#include "../store/scratch.h"
#include "fit/block_state.h"

/* Node i is in block i × blocks / nodes, so the ids follow the blocks. */
typedef struct recipe {
    uint32_t nodes, blocks, degree;
    unsigned percent_inside;
    bool directed;
    bool hub; /* the middle node has edges to and from about 3 in 4 of the others */
} recipe;

typedef struct arc {
    uint32_t node, side, other;
} arc;

typedef struct test_graph {
    recipe from;
    arc *arcs; /* sorted, with each edge from both of its ends */
    size_t arc_count;
    sbm_store *store;
} test_graph;

static inline sbm_label planted_block(const recipe *from, uint32_t node)
{
    return (sbm_label)((uint64_t)node * from->blocks / from->nodes);
}

test_graph draw_graph(scratch *place, recipe from);
void free_graph(test_graph *drawn);
bool has_arc(const test_graph *drawn, arc wanted);

/* If `batches` is not 0, the graph is passed over as a large one is, in that many. */
void open_graph(scratch *place, const test_graph *drawn, uint32_t batches, unsigned workers,
                sbm_graph *graph);

/* cmocka's own works in single precision. */
#define assert_near(found, expected, tolerance) check_near(found, expected, tolerance, __LINE__)
static inline void check_near(double found, double expected, double tolerance, int line)
{
    if (!(found - expected <= tolerance && expected - found <= tolerance))
        fail_msg("line %d: %.12g is not within %g of %.12g", line, found, tolerance, expected);
}

#endif
