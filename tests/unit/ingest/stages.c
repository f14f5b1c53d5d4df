/* The stages of an ingest against qsort, with so little memory that small graphs spill. */
#include <stdio.h>

#include "../store/scratch.h"
#include "base/cpu.h"
#include "base/random.h"
#include "ingest/list_stream.h"
#include "ingest/numbering.h"

/* Each node is an end of the pair with its own number, and ids rise with the nodes. So a node's
 * number is known without any table. */
typedef struct graph {
    uint32_t nodes, pairs;
    uint32_t spacing; /* between the ids that are numbers */
    uint32_t words;   /* the last nodes have these instead */
    uint32_t crowd;   /* the later pairs' sources are among this many nodes, and targets among */
    uint32_t reach;   /* this many */
    bool directed;
    size_t reading_memory, sorting_memory;
} graph;

typedef struct expectation {
    uint64_t *keys; /* node << 33 | side << 32 | neighbour */
    size_t count, matched;
    uint64_t loops;
} expectation;

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static sbm_id id_of(const graph *drawn, uint32_t node, char *text)
{
    if (node < drawn->nodes - drawn->words)
        return (sbm_id){.value = node * drawn->spacing};
    return (sbm_id){text, (uint32_t)snprintf(text, 32, "someone-%09u", node)};
}

static void feed(const graph *drawn, sbm_collector *collector, expectation *expected)
{
    enum { BATCH = 200 };
    const sbm_edge_sink sink = sbm_collector_sink(collector);
    assert_ok(sink.start(sink.user, &(sbm_input_outlook){.directed = drawn->directed}));
    sbm_random random = sbm_random_stream(drawn->nodes, drawn->pairs);
    for (uint32_t pair = 0; pair < drawn->pairs;) {
        sbm_id ids[2 * BATCH];
        uint32_t numbers[2 * BATCH];
        char texts[2 * BATCH][32];
        size_t count = 0;
        for (; count < SBM_COUNT(ids) && pair < drawn->pairs; pair++) {
            const uint64_t ends[2] = {pair < drawn->nodes ? drawn->nodes - 1 - pair
                                                          : sbm_random_below(&random, drawn->crowd),
                                      sbm_random_below(&random, drawn->reach)};
            for (unsigned end = 0; end < 2; end++, count++) {
                ids[count] = id_of(drawn, (uint32_t)ends[end], texts[count]);
                numbers[count] = ids[count].value;
                if (ends[0] != ends[1])
                    expected->keys[expected->count++] =
                        ends[end] << 33 | (uint64_t)(end && drawn->directed) << 32 | ends[!end];
            }
            expected->loops += ends[0] == ends[1];
        }
        assert_ok(drawn->words ? sink.edges(sink.user, ids, count / 2)
                               : sink.number_edges(sink.user, numbers, count / 2));
    }
    qsort(expected->keys, expected->count, sizeof *expected->keys, by_value);
}

static bool match(void *user, uint32_t node, unsigned side, const uint32_t *neighbours,
                  const double *weights, size_t count)
{
    assert_null(weights);
    expectation *expected = user;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = (uint64_t)node << 33 | (uint64_t)side << 32 | neighbours[i];
        const size_t before = expected->matched;
        while (expected->matched < expected->count && expected->keys[expected->matched] == key)
            expected->matched++;
        if (expected->matched == before)
            return false;
    }
    return true;
}

static size_t leave_only(sbm_job *job, size_t bytes)
{
    const size_t taken = sbm_budget_left(job) - bytes;
    assert_ok(sbm_charge(job, taken, "the test"));
    return taken;
}

/* Returns the number of epochs. */
static uint64_t check(scratch *place, graph drawn)
{
    sbm_job *job = &place->job;
    expectation expected = {.keys = calloc(2 * (size_t)drawn.pairs, sizeof *expected.keys)};
    sbm_collector collector;
    assert_ok(sbm_collector_open(job, &collector));
    size_t taken = leave_only(job, drawn.reading_memory * SBM_MIB);
    feed(&drawn, &collector, &expected);
    assert_ok(sbm_collector_finish(&collector));
    sbm_refund(job, taken);
    assert_ok(sbm_number_nodes(&collector, place->directory));
    assert_int_equal(collector.nodes, drawn.nodes);

    sbm_edge_sort sort;
    assert_ok(sbm_edge_sort_deal(&collector, &sort));
    sbm_collector_close(&collector);
    assert_int_equal(sort.self_loops, expected.loops);
    taken = leave_only(job, drawn.sorting_memory * SBM_MIB);
    for (int round = 0; round < 2; round++) {
        job->avx2 = job->avx2 && round == 0;
        expected.matched = 0;
        assert_ok(sbm_stream_lists(&sort, "", match, &expected));
        assert_int_equal(expected.matched, expected.count);
    }
    sbm_refund(job, taken);
    sbm_edge_sort_close(&sort);
    free(expected.keys);
    job->avx2 = sbm_cpu_has_avx2();
    return collector.epoch_count;
}

static void small_graphs(void **state)
{
    for (uint32_t nodes = 2; nodes < 40; nodes++)
        (void)check(*state, (graph){nodes, 5 * nodes, nodes % 3 ? 1 : 50000000, nodes % 5 / 2,
                                    nodes, nodes, nodes % 2, 8, 8});
}

static void words_outgrow_the_table(void **state)
{
    assert_true(check(*state, (graph){60000, 200000, 3, 50000, 60000, 60000, false, 2, 8}) > 3);
}

/* The largest come first, so they are in the table until the bitmap has earned its size. */
static void numbers_move_from_the_table_to_the_bitmap(void **state)
{
    assert_true(check(*state, (graph){80000, 250000, 100, 0, 80000, 80000, true, 6, 8}) > 1);
}

static void numbers_too_sparse_for_the_bitmap(void **state)
{
    assert_true(check(*state, (graph){90000, 150000, 23000, 0, 90000, 90000, false, 2, 8}) > 1);
}

static void a_hub_outgrows_its_bucket(void **state)
{
    (void)check(*state, (graph){150000, 450000, 1, 0, 1, 150000, true, 8, 4});
}

static void one_edge_outgrows_its_bucket(void **state)
{
    (void)check(*state, (graph){70000, 500000, 1, 0, 2, 1, false, 8, 4});
}

static sbm_status note_number(void *user, sbm_id id, bool later)
{
    static uint64_t order;
    assert_true(later);
    return sbm_sorter_add(user, &(sbm_sort_record){.key = order++, .value = id.value, .bytes = ""});
}

/* Each number stands for its own node, and all of them hash into one pile. */
static void a_pile_outgrows_its_sieve(void **state)
{
    enum { TABLES = 9, IDS = 20000, ALL = 70000, STRIDE = 7919 };
    sbm_job *job = &((scratch *)*state)->job;
    static sbm_id ids[ALL];
    for (uint32_t number = 0, found = 0; found < ALL; number++)
        if (XXH3_64bits(&number, sizeof number) >> 56 == 0)
            ids[found++].value = number;
    sbm_id_piles piles = {0};
    assert_ok(sbm_piles_open(job, &piles));
    for (uint32_t t = 0; t < TABLES; t++) {
        sbm_id_table table;
        assert_ok(sbm_id_table_create(job, SBM_ID_TABLE_MIN_BYTES, &table));
        for (uint32_t i = 0, serial = 0; i < IDS; i++) {
            assert_true(sbm_id_table_reserve(&table, 1, sbm_id_entry_bytes(0)));
            sbm_id_table_intern(&table, &ids[(t * STRIDE + i) % ALL], 1, &serial);
        }
        assert_ok(sbm_piles_add(&piles, &table, t + 1 == TABLES));
        sbm_id_table_destroy(job, &table);
    }
    sbm_sorter *nodes = sbm_sorter_create(job, SBM_SORT_MIN_MEMORY);
    assert_ok(sbm_piles_sift(&piles, SBM_ID_TABLE_MIN_BYTES, 0, note_number, nodes));
    assert_true(piles.window < ALL);
    assert_ok(sbm_piles_translate(&piles, nodes));
    static uint32_t codes[TABLES][IDS];
    assert_ok(sbm_file_read(&piles.codes, 0, codes, sizeof codes));
    for (uint32_t t = 0; t < TABLES; t++)
        for (uint32_t i = 0; i < IDS; i++)
            assert_int_equal(codes[t][i], ids[(t * STRIDE + i) % ALL].value);
    sbm_piles_close(&piles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(small_graphs),
        scratch_test(words_outgrow_the_table),
        scratch_test(a_pile_outgrows_its_sieve),
        scratch_test(numbers_move_from_the_table_to_the_bitmap),
        scratch_test(numbers_too_sparse_for_the_bitmap),
        scratch_test(a_hub_outgrows_its_bucket),
        scratch_test(one_edge_outgrows_its_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
