/* Work sets: where they are cut, what they read, and what becomes of their answers. */
#include "hierarchies.h"
#include "search/nested/cut.h"
#include "search/nested/dealt.h"
#include "search/nested/refit.h"

enum { NODES = 600000 };

typedef struct record {
    sbm_placement placement;
    uint32_t payload[6];
} record;

static uint32_t entry_hash(uint32_t before, unsigned side, uint32_t place)
{
    return before * 31 + 2 * place + side + 1;
}

typedef struct reading {
    const sbm_work_set *set;
    uint32_t *hashes;
} reading;

static void hash_row(void *user, const sbm_dealt_row *row)
{
    const reading *from = user;
    uint32_t *hash = &from->hashes[row->place - from->set->first];
    for (uint32_t i = 0; i < row->length[0] + row->length[1]; i++)
        *hash = entry_hash(*hash, i >= row->length[0], row->places[i]);
    if (!row->continues)
        *hash += row->degree[0] + 3 * row->degree[1];
}

static uint8_t new_depth(uint32_t place)
{
    return place % 7 ? 0 : 1 + (place % 5 == 0);
}

/* Reverses every set but the second, and reports a hash of each node's lists. */
static sbm_status reverse_set(void *context, sbm_work_set *set, void *memory)
{
    (void)context;
    reading from = {set, memset(memory, 0, set->count * sizeof(uint32_t))};
    if (set->index == 1)
        return SBM_OK;
    SBM_TRY(sbm_work_set_read(set, hash_row, &from));
    record some[100];
    for (uint32_t i = 0; i < set->count; i++) {
        const uint32_t place = set->first + set->count - 1 - i;
        some[i % 100] = (record){{place, new_depth(place)}, {[5] = from.hashes[i]}};
        if (i % 100 == 99 || i + 1 == set->count)
            SBM_TRY(sbm_work_set_answer(set, some, i % 100 + 1));
    }
    return SBM_OK;
}

typedef struct trial {
    bench own;
    sbm_column payload;
    sbm_nesting next;
    sbm_status status;
} trial;

static void run_trial(trial *run)
{
    const sbm_refit refit = {.task = reverse_set,
                             .memory_bytes = 19 * SBM_MIB,
                             .width = sizeof(record),
                             .payload = &run->payload};
    run->status = sbm_column_open(&run->own.graph, sizeof(uint32_t[6]), &run->payload);
    if (run->status == SBM_OK)
        run->status = sbm_deal_refit(run->own.deal, &refit, &run->next);
}

static void close_trial(trial *run)
{
    sbm_column_close(&run->payload);
    sbm_nesting_close(&run->next);
    close_bench(&run->own);
}

static void check_trial(trial *run, const test_graph *drawn, const hierarchy *plain)
{
    const sbm_deal *deal = run->own.deal;
    hierarchy wanted = draw_hierarchy(NODES, 1, 1, 0, 1);
    uint32_t(*payload)[6] = plain_array(NODES, sizeof *payload);
    assert_ok(run->status);
    assert_ok(sbm_column_read(&run->payload, 0, NODES, payload));
    const arc *each = drawn->arcs;
    for (uint32_t node = 0; node < NODES; node++) {
        uint32_t hash = 0, degrees = 0;
        for (; each < drawn->arcs + drawn->arc_count && each->node == node; each++) {
            hash = entry_hash(hash, each->side, plain->places[each->other]);
            degrees += each->side ? 3 : 1;
        }
        const uint32_t old = plain->places[node];
        const sbm_work_set *set = deal->sets;
        while (old >= set->first + set->count)
            set++;
        const bool kept = set->index == 1;
        const uint32_t place = kept ? old : 2 * set->first + set->count - 1 - old;
        wanted.places[node] = place;
        wanted.depths[place] = kept ? plain->depths[place] : new_depth(place);
        assert_int_equal(payload[node][5], kept ? 0 : hash + degrees);
    }
    assert_nesting_is(&run->next, &wanted);
    assert_nesting_is(&run->own.nesting, plain);
    free(payload);
    free_hierarchy(&wanted);
    close_trial(run);
}

static void answers_come_back_by_node_under_any_cap(void **state)
{
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(*state, (recipe){NODES, 100, 2, 50, directed, true});
        hierarchy plain = draw_hierarchy(NODES, directed ? 200000 : 9, 5, 6, NODES);
        for (unsigned mebibytes = 32; mebibytes <= 256; mebibytes *= 8) {
            trial run;
            open_bench(*state, &drawn, &plain, mebibytes, 2, &run.own);
            assert_true(sbm_deal_sets(run.own.deal) > 2);
            run_trial(&run);
            check_trial(&run, &drawn, &plain);
        }
        free_hierarchy(&plain);
        free_graph(&drawn);
    }
}

/* `before` has the load of the places before each. */
static void check_cut(const sbm_work_set *set, const hierarchy *plain, const uint64_t *before)
{
    const uint32_t end = set->first + set->count;
    const uint64_t wanted = sbm_wanted_load(before[NODES], false);
    assert_int_equal(set->load, before[end] - before[set->first]);
    assert_int_equal(set->oversize, set->load > SBM_SET_LOAD);
    if (set->load > wanted)
        assert_int_equal(plain->groups[1][set->first], plain->groups[1][end - 1]);
    if (end == NODES)
        return;
    assert_true(plain->depths[end] > 0);
    assert_true(set->index == 0 || before[NODES] - before[set->first] > wanted);
    for (uint32_t place = set->first; set->index > 0 && place < NODES; place++) {
        const uint64_t load = before[place] - before[set->first];
        if (plain->depths[place] && 2 * load >= wanted && load <= wanted)
            assert_true(plain->depths[place] <= plain->depths[end] && 2 * set->load >= wanted);
    }
}

static void cuts_are_deep_and_move_with_the_key(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){NODES, 1, 2, 0, false, true});
    for (uint32_t block_size = 10; block_size <= 100000; block_size *= 100) {
        hierarchy plain = draw_hierarchy(NODES, block_size, 4, 4, NODES);
        uint64_t *before = plain_array(NODES + 1, sizeof *before);
        for (const arc *each = drawn.arcs; each < drawn.arcs + drawn.arc_count; each++)
            before[plain.places[each->node] + 1]++;
        for (uint32_t place = 1; place <= NODES; place++)
            before[place] =
                before[place - 1] + SBM_NODE_LOAD + SBM_MIN(before[place], SBM_HUB_LOAD);
        bench own;
        open_bench(*state, &drawn, &plain, 128, 1, &own);
        const uint32_t first_cut = own.deal->sets[0].count;
        bool moved = false;
        for (uint64_t key = 2; key < 6; key++) {
            sbm_deal_close(own.deal);
            assert_ok(sbm_deal_open(&own.nesting, key, &own.deal));
            uint32_t place = 0;
            for (uint32_t set = 0; set < own.deal->count; place += own.deal->sets[set++].count) {
                assert_int_equal(own.deal->sets[set].first, place);
                check_cut(&own.deal->sets[set], &plain, before);
            }
            assert_int_equal(place, NODES);
            moved |= own.deal->sets[0].count != first_cut;
        }
        assert_true(moved || block_size == 100000);
        close_bench(&own);
        free(before);
        free_hierarchy(&plain);
    }
    free_graph(&drawn);
}

static bool stop_at_second_poll(void *polls)
{
    return ++*(unsigned *)polls == 2;
}

static void an_interruption_leaves_the_old_nesting(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){NODES, 1, 1, 0, false, false});
    hierarchy plain = draw_hierarchy(NODES, 9, 5, 6, 5000);
    trial run;
    unsigned polls = 0;
    open_bench(*state, &drawn, &plain, 64, 1, &run.own);
    run.own.job.runtime.should_stop = stop_at_second_poll;
    run.own.job.runtime.user = &polls;
    run_trial(&run);
    assert_int_equal(run.status, SBM_ERROR_INTERRUPTED);
    assert_null(run.next.graph);
    assert_nesting_is(&run.own.nesting, &plain);
    close_trial(&run);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(answers_come_back_by_node_under_any_cap),
        scratch_test(cuts_are_deep_and_move_with_the_key),
        scratch_test(an_interruption_leaves_the_old_nesting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
