/* Which blocks the report lists, when there is no room for all. */
#include "output/figures/listing.h"

#include "../analysis/planted_fit.h"

static void grades_rise_with_their_counts(void **state)
{
    (void)state;
    for (uint64_t count = 0; count < UINT64_C(1) << 40; count += 1 + count / 37) {
        const unsigned grade = sbm_grade_of(count);
        assert_in_range(count, sbm_least_of_grade(grade), sbm_least_of_grade(grade + 1) - 1);
    }
}

static void check_listing(const sbm_listing *listing, uint32_t most)
{
    sbm_hierarchy *blocks = listing->hierarchy;
    const sbm_tree *tree = &blocks->tree;
    uint32_t listed = 0, all = 0, smallest_listed = UINT32_MAX, largest_other = 0;
    for (unsigned tier = 1; tier < tree->height; tier++) {
        uint32_t position = 0;
        for (sbm_block_id group = 0; group < tree->count[tier]; group++, all++) {
            const uint32_t members = sbm_totals_of(blocks, tier, group).members;
            if (!sbm_is_listed(listing, tier, group)) {
                largest_other = SBM_MAX(largest_other, members);
                continue;
            }
            smallest_listed = SBM_MIN(smallest_listed, members);
            assert_int_equal(sbm_listed_position(listing, tier, group), position++);
            assert_true(sbm_is_listed(listing, tier + 1, sbm_tree_parent(tree, tier, group)));
        }
        assert_int_equal(listing->count[tier], position);
        listed += position;
    }
    assert_int_equal(listed, SBM_MIN(most, all));
    assert_true(8 * (uint64_t)largest_other <= 9 * (uint64_t)smallest_listed);
}

static void the_largest_blocks_are_listed_with_their_ancestors(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){4000, 40, 6, 70, false, true});
    hierarchy plain = draw_hierarchy(4000, 3, 6, 4, 50);
    planted_fit fit = {&drawn, &plain, .options.model = SBM_MODEL_DEGREE_CORRECTED};
    open_planted_fit(*state, SIZE_MAX, &fit);
    for (uint32_t most = 1; most < 4000; most += 1 + most / 3) {
        sbm_listing listing;
        assert_ok(sbm_listing_open(&fit.state.hierarchy, most, &listing));
        check_listing(&listing, most);
        sbm_listing_close(&listing);
    }
    close_planted_fit(&fit);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grades_rise_with_their_counts),
        scratch_test(the_largest_blocks_are_listed_with_their_ancestors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
