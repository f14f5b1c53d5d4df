/* The tree's bits, and the nestings made from labels and by regrafting, against plain arrays. */
#include "hierarchies.h"

static void check_tier(const sbm_tree *tree, const hierarchy *plain, unsigned tier)
{
    const uint32_t *groups = plain->groups[tier];
    const uint32_t *children = plain->groups[tier - 1];
    assert_int_equal(tree->count[tier], plain->count[tier]);
    for (uint32_t place = 0; place < plain->nodes; place++) {
        assert_int_equal(sbm_tree_parent(tree, tier - 1, children[place]), groups[place]);
        if (place > 0 && groups[place] == groups[place - 1])
            continue;
        assert_int_equal(sbm_tree_first_child(tree, tier, groups[place]), children[place]);
        assert_int_equal(sbm_tree_first_place(tree, tier, groups[place]), place);
    }
    assert_int_equal(sbm_tree_first_place(tree, tier, plain->count[tier]), plain->nodes);
}

static void a_tree_follows_its_depths(void **state)
{
    const uint32_t sizes[] = {1, 2, 31, 32, 33, 64, 1000, 16384, 40001};
    const uint32_t block_sizes[] = {1, 2, 9, 300, 1000000};
    for (size_t i = 0; i < SBM_COUNT(sizes) * SBM_COUNT(block_sizes); i++) {
        hierarchy plain =
            draw_hierarchy(sizes[i % SBM_COUNT(sizes)], block_sizes[i / SBM_COUNT(sizes)],
                           2 + i % 4, 1 + i % 12, 1);
        sbm_tree tree;
        assert_ok(sbm_tree_build(&((scratch *)*state)->job, plain.nodes, read_plain_depths, &plain,
                                 &tree));
        assert_int_equal(tree.height, plain.height);
        for (unsigned tier = 1; tier <= plain.height; tier++)
            check_tier(&tree, &plain, tier);
        for (uint32_t place = 0; place <= plain.nodes; place++)
            assert_int_equal(sbm_tree_depth(&tree, place),
                             place % plain.nodes ? plain.depths[place] : plain.height);
        sbm_tree_close(&tree);
        free_hierarchy(&plain);
    }
}

static void labels_keep_their_order(void **state)
{
    enum { NODES = 40000, BLOCKS = 20 };
    test_graph drawn = draw_graph(*state, (recipe){NODES, 1, 2, 0, false, false});
    hierarchy plain = draw_hierarchy(NODES, 1, 1, 0, 1);
    static uint16_t labels[NODES];
    for (uint32_t node = 0; node < NODES; node++)
        labels[node] = 1 + sbm_hash(1, node) % 6 * 3;
    for (uint32_t block = 0, place = 0; block < BLOCKS; block++) {
        plain.depths[place] = 1;
        for (uint32_t node = 0; node < NODES; node++)
            if (labels[node] == block)
                plain.places[node] = place++;
    }
    bench own;
    sbm_column column;
    open_bench(*state, &drawn, NULL, 32, 1, &own);
    assert_ok(sbm_column_open(&own.graph, sizeof *labels, &column));
    assert_ok(sbm_column_write(&column, 0, NODES, labels));
    assert_ok(sbm_nesting_from_labels(&own.graph, &column, BLOCKS, &own.nesting));
    assert_nesting_is(&own.nesting, &plain);
    sbm_column_close(&column);
    close_bench(&own);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

/* Reverses the groups of a tier, and puts them in threes. */
static void check_regraft(bench *own, const hierarchy *plain, unsigned tier)
{
    const uint32_t count = plain->count[tier];
    hierarchy wanted = draw_hierarchy(plain->nodes, 1, 1, 0, 1);
    uint32_t *order = plain_array(count, sizeof *order);
    uint32_t *moved = plain_array(plain->nodes, sizeof *moved);
    uint8_t *depths = plain_array(count, 1);
    for (uint32_t i = 0, place = 0; i < count; i++) {
        const uint32_t first = place;
        order[i] = count - 1 - i;
        for (uint32_t old = 0; old < plain->nodes; old++) {
            if (plain->groups[tier][old] == order[i]) {
                wanted.depths[place] = plain->depths[old];
                moved[old] = place++;
            }
        }
        wanted.depths[first] = depths[i] = tier + (i % 3 == 0);
    }
    for (uint32_t node = 0; node < plain->nodes; node++)
        wanted.places[node] = moved[plain->places[node]];
    sbm_nesting next;
    assert_ok(sbm_nesting_regraft(&own->nesting, tier, order, depths, &next));
    assert_nesting_is(&next, &wanted);
    sbm_nesting_close(&next);
    free_hierarchy(&wanted);
    free(depths);
    free(moved);
    free(order);
}

static void a_regraft_moves_whole_subtrees(void **state)
{
    enum { NODES = 20000 };
    test_graph drawn = draw_graph(*state, (recipe){NODES, 1, 2, 0, false, false});
    hierarchy plain = draw_hierarchy(NODES, 30, 4, 3, NODES);
    bench own;
    open_bench(*state, &drawn, &plain, 32, 2, &own);
    for (unsigned tier = 1; tier <= plain.height; tier++)
        check_regraft(&own, &plain, tier);
    close_bench(&own);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_tree_follows_its_depths),
        scratch_test(labels_keep_their_order),
        scratch_test(a_regraft_moves_whole_subtrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
