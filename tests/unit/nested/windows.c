/* The search in windows, against the census, which census.c checks against plain counts. */
#include <math.h>
#include <stdlib.h>

#include "estimate/conditional.h"
#include "hierarchies.h"
#include "search/nested/census.h"
#include "search/nested/load.h"
#include "search/window/operators.h"

typedef struct trial {
    sbm_round_settings settings;
    unsigned tier, operation;
    uint32_t set;
    size_t room; /* if not 0, all that the windows get of the arena */
    double gain;
} trial;

enum { OPERATIONS = 4 };

static void operate(void *context, sbm_window *window)
{
    const trial *self = context;
    if (self->operation == 0)
        sbm_move_items(window, 5);
    else if (self->operation == 1)
        sbm_split_rows(window);
    else if (self->operation == 2)
        sbm_move_knots(window);
    else
        sbm_merge_rows(window);
}

static sbm_status operate_on_set(void *context, sbm_work_set *set, void *memory)
{
    trial *self = context;
    if (set->index != self->set)
        return SBM_OK;
    sbm_subtree tree = sbm_round_subtree(&self->settings, set, memory);
    assert_true(sbm_load_subtree(set, SBM_LOAD_ALL, &tree));
    const sbm_arena arena = tree.arena;
    tree.arena.left = self->room ? self->room : arena.left;
    self->gain = sbm_each_window(&tree, self->tier, INFINITY, operate, self);
    tree.arena = arena;
    sbm_subtree_link(&tree);
    return sbm_answer_with_subtree(set, &tree, (sbm_answer){.width = sizeof(sbm_placement)});
}

/* With the ln k that a flat length leaves out. */
static double length_of(const sbm_nesting *nesting, sbm_model_kind model)
{
    sbm_deal *deal = NULL;
    sbm_census census;
    assert_ok(sbm_deal_open(nesting, 1, &deal));
    assert_ok(sbm_census_take(deal, false, &census));
    const double length = census.length[model];
    sbm_census_close(&census);
    sbm_deal_close(deal);
    return length + (nesting->tree.height == 2 ? log(nesting->tree.count[1]) : 0);
}

/* Returns the gain that the census sees. */
static double run_trial(bench *on, sbm_model_kind model, trial *self)
{
    sbm_counting counting;
    assert_ok(sbm_counting_open(&on->job, 1000, &counting));
    self->settings = (sbm_round_settings){.counting = &counting,
                                          .law = &sbm_model_of(&on->job, model)->rows,
                                          .task_bytes = sbm_task_bytes(&on->graph),
                                          .key = self->tier};
    const sbm_refit refit = {.task = operate_on_set,
                             .context = self,
                             .memory_bytes = self->settings.task_bytes,
                             .width = sizeof(sbm_placement)};
    sbm_nesting next = {0};
    assert_ok(sbm_deal_refit(on->deal, &refit, &next));
    const double gain = length_of(&on->nesting, model) - length_of(&next, model);
    sbm_nesting_close(&next);
    sbm_counting_close(&counting);
    return gain;
}

static void check_every_operation(bench *on, sbm_model_kind model, unsigned *changed)
{
    for (unsigned i = 0; i < OPERATIONS * (on->nesting.tree.height - 1); i++) {
        trial self = {.tier = 1 + i / OPERATIONS, .operation = i % OPERATIONS};
        const double gain = run_trial(on, model, &self);
        /* The search counts each block's degree sequences to a few hundredths of a nat. */
        const bool rough = model == SBM_MODEL_DEGREE_CORRECTED && self.tier == 1;
        assert_true(fabs(self.gain - gain) < (rough ? 0.03 * on->nesting.tree.count[1] : 1e-3));
        assert_true(self.operation == 0 || gain > -1e-3);
        changed[self.operation] += fabs(gain) > 1;
    }
}

static void a_whole_tier_gains_what_the_census_sees(void **state)
{
    unsigned changed[OPERATIONS] = {0};
    for (unsigned kind = 0; kind < 8; kind++) {
        test_graph drawn = draw_graph(*state, (recipe){900, 30, 12, 70, kind & 1, kind & 2});
        hierarchy plain = draw_hierarchy(900, kind & 4 ? 40 : 6, 3, 4, 60);
        bench on;
        open_bench(*state, &drawn, &plain, 64, 1, &on);
        check_every_operation(&on, SBM_MODEL_BERNOULLI, changed);
        check_every_operation(&on, SBM_MODEL_DEGREE_CORRECTED, changed);
        close_bench(&on);
        free_hierarchy(&plain);
        free_graph(&drawn);
    }
    for (unsigned operation = 0; operation < OPERATIONS; operation++)
        assert_in_range(changed[operation], 8, UINT32_MAX);
}

/* From too little for the list of groups, through each table in turn, to enough for everything. */
static void windows_shrink_to_any_room(void **state)
{
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(*state, (recipe){900, 30, 12, 70, directed, false});
        hierarchy plain = draw_hierarchy(900, 6, 3, 4, 60);
        bench on;
        open_bench(*state, &drawn, &plain, 64, 1, &on);
        double gain = 0;
        for (size_t room = 4096; room < SBM_MIB; room += room / 4) {
            trial self = {.tier = 1, .operation = OPERATIONS - 1, .room = room};
            gain = run_trial(&on, SBM_MODEL_DEGREE_CORRECTED, &self);
            assert_true(room < 64 * SBM_KIB ? gain == 0 : gain >= 0);
        }
        assert_true(gain > 100);
        close_bench(&on);
        free_hierarchy(&plain);
        free_graph(&drawn);
    }
}

/* The middle set shares groups with both the others, and has several windows. */
static void a_work_set_gains_about_what_the_census_sees(void **state)
{
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(*state, (recipe){250000, 2500, 12, 90, directed, false});
        hierarchy plain = draw_hierarchy(250000, 40, 4, 4, 30);
        bench on;
        open_bench(*state, &drawn, &plain, 128, 1, &on);
        assert_in_range(sbm_deal_sets(on.deal), 3, 9);
        trial self = {.tier = 1, .operation = 3, .set = 1};
        const double gain = run_trial(&on, SBM_MODEL_DEGREE_CORRECTED, &self);
        assert_true(gain > 1000 && fabs(self.gain - gain) < 0.05 * gain);
        close_bench(&on);
        free_hierarchy(&plain);
        free_graph(&drawn);
    }
}

static void check_shares(const sbm_nesting *nesting, const sbm_column *column, uint64_t unsure)
{
    for (uint32_t node = 0; node < nesting->tree.count[0]; node++) {
        uint32_t place = 0;
        sbm_share shares[SBM_NESTED_SLOTS];
        assert_ok(sbm_column_read(&nesting->places, node, 1, &place));
        assert_ok(sbm_column_read(column, node, 1, shares));
        assert_int_equal(shares[0].block, sbm_tree_parent(&nesting->tree, 0, place));
        uint32_t total = shares[0].weight;
        for (unsigned i = 1; i < SBM_NESTED_SLOTS; total += shares[i++].weight) {
            assert_in_range(shares[i].weight, 0, shares[i - 1].weight);
            assert_true(!shares[i].weight || shares[i].block != shares[0].block);
            assert_in_range(shares[i].block, 0, nesting->tree.count[1] - 1);
        }
        assert_int_equal(total, SBM_ONE);
        unsure -= shares[0].weight < SBM_ONE;
    }
    assert_int_equal(unsure, 0);
}

static void memberships_keep_every_group(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){250000, 2500, 4, 90, true, true});
    hierarchy plain = draw_hierarchy(250000, 40, 4, 4, 30);
    bench on;
    open_bench(*state, &drawn, &plain, 128, 2, &on);
    sbm_counting counting;
    sbm_column shares;
    assert_ok(sbm_counting_open(&on.job, 1000, &counting));
    assert_ok(sbm_column_open(&on.graph, SBM_NESTED_SLOTS * sizeof(sbm_share), &shares));
    const sbm_round_settings settings = {
        .counting = &counting,
        .law = &sbm_model_of(&on.job, SBM_MODEL_DEGREE_CORRECTED)->rows,
        .task_bytes = sbm_task_bytes(&on.graph)};
    sbm_nesting next = {0};
    uint64_t unsure = 0;
    assert_ok(sbm_estimate_shares(on.deal, &settings, &next, &shares, &unsure));
    assert_in_range(sbm_deal_sets(on.deal), 2, 9);
    assert_in_range(unsure, 1000, 250000);
    assert_memory_equal(next.tree.count, on.nesting.tree.count, sizeof next.tree.count);
    check_shares(&next, &shares, unsure);
    sbm_nesting_close(&next);
    sbm_column_close(&shares);
    sbm_counting_close(&counting);
    close_bench(&on);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_whole_tier_gains_what_the_census_sees),
        scratch_test(windows_shrink_to_any_room),
        scratch_test(a_work_set_gains_about_what_the_census_sees),
        scratch_test(memberships_keep_every_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
