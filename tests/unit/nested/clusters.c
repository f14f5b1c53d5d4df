/* The first work sets, on graphs with planted communities. */
#include "hierarchies.h"

/* Each node's cluster. Checks the loads on the way. */
static uint32_t *find_clusters(scratch *place, const test_graph *drawn, unsigned mebibytes,
                               unsigned threads)
{
    const uint32_t nodes = drawn->from.nodes;
    bench own;
    open_bench(place, drawn, NULL, mebibytes, threads, &own);
    assert_ok(sbm_nesting_from_clusters(&own.graph, 5, &own.nesting));
    const sbm_tree *tree = &own.nesting.tree;
    uint32_t *labels = plain_array(nodes, sizeof *labels);
    uint64_t *loads = plain_array(tree->count[1], sizeof *loads);
    assert_ok(sbm_column_read(&own.nesting.places, 0, nodes, labels));
    for (uint32_t node = 0; node < nodes; node++) {
        labels[node] = sbm_tree_parent(tree, 0, labels[node]);
        loads[labels[node]] += SBM_NODE_LOAD;
    }
    for (size_t i = 0; i < drawn->arc_count; i++)
        loads[labels[drawn->arcs[i].node]]++;
    for (uint32_t cluster = 0; cluster < tree->count[1]; cluster++)
        assert_in_range(loads[cluster], 1, SBM_SET_LOAD);
    const uint64_t least =
        sbm_divide_up((uint64_t)SBM_NODE_LOAD * nodes + drawn->arc_count, SBM_SET_LOAD);
    assert_in_range(tree->count[1], least, least + (least > 1));
    free(loads);
    close_bench(&own);
    return labels;
}

static void communities_stay_whole(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){150000, 1500, 14, 85, true, true});
    uint32_t *labels = find_clusters(*state, &drawn, 32, 1);
    uint32_t apart = 0;
    for (uint32_t node = 1; node < drawn.from.nodes; node++)
        apart += node % 100 && labels[node] != labels[node - 1];
    assert_in_range(apart, 0, drawn.from.nodes / 500);
    free(labels);
    free_graph(&drawn);
}

/* More nodes than labels, in batches, and a third of them without an edge. */
static void the_cap_and_the_threads_change_nothing(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){1100000, 11000, 1, 90, false, false});
    uint32_t *tight = find_clusters(*state, &drawn, 32, 1);
    uint32_t *roomy = find_clusters(*state, &drawn, 512, 2);
    assert_true(memcmp(tight, roomy, drawn.from.nodes * sizeof *tight) == 0);
    free(tight);
    free(roomy);
    free_graph(&drawn);
}

static void a_graph_that_fits_is_one_block(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){1000, 10, 10, 90, false, false});
    free(find_clusters(*state, &drawn, 32, 1));
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(communities_stay_whole),
        scratch_test(the_cap_and_the_threads_change_nothing),
        scratch_test(a_graph_that_fits_is_one_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
