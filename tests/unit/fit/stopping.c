/* A request to stop is met inside a pass, unless a checkpoint needs the pass's end. */
#include <unistd.h>

#include "graphs.h"
#include "pass/pass.h"
#include "sbm/builder.h"

enum { NODES = 700 };

typedef struct visits {
    pthread_t caller;
    atomic_uint nodes;
    atomic_bool delayed;
} visits;

/* The first of the other workers is slow, and the calling thread is left to wait for it. */
static void count_rows(void *context, const sbm_chunk *chunk)
{
    visits *seen = context;
    if (pthread_equal(pthread_self(), seen->caller))
        usleep(2000);
    else if (!atomic_exchange(&seen->delayed, true))
        usleep(150000);
    seen->nodes += chunk->row_count;
}

static bool after_a_visit(void *user)
{
    return ((visits *)user)->nodes > 0;
}

static unsigned nodes_visited(scratch *place, unsigned workers, bool stops, sbm_status expected)
{
    test_graph drawn = draw_graph(place, (recipe){NODES, 2, 6, 60, false, false});
    sbm_graph graph;
    open_graph(place, &drawn, 1, workers, &graph);
    graph.stops_in_passes = stops;
    visits seen = {.caller = pthread_self()};
    sbm_runtime *runtime = &place->job.runtime;
    runtime->calling_thread_only = true;
    runtime->should_stop = after_a_visit;
    runtime->user = &seen;
    assert_int_equal(sbm_pass_run(&graph, &(sbm_pass){.visit = count_rows, .context = &seen}),
                     expected);
    runtime->should_stop = NULL;
    runtime->user = NULL;
    atomic_store(&place->job.status, SBM_OK);
    sbm_graph_close(&graph);
    free_graph(&drawn);
    return seen.nodes;
}

static void a_pass_stops_inside_its_batch(void **state)
{
    assert_in_range(nodes_visited(*state, 1, true, SBM_ERROR_INTERRUPTED), 1, NODES / 2);
}

static void a_pass_that_must_end_does(void **state)
{
    assert_int_equal(nodes_visited(*state, 2, false, SBM_OK), NODES);
}

static bool at_the_last_poll(void *user)
{
    unsigned *polls_left = user;
    return (*polls_left)-- == 0;
}

/* Of a ring of six cliques. */
static sbm_status fit_with_polls(const char *name, const char *value, unsigned *polls_left)
{
    enum { SIZE = 8, RING = 6 * SIZE };
    int32_t ends[2][RING * SIZE];
    for (int i = 0; i < RING * SIZE; i++) {
        const int from = ends[0][i] = i / SIZE, to = from - from % SIZE + i % SIZE;
        ends[1][i] = to == from ? (from + SIZE) % RING : to;
    }
    const sbm_values sources = {SBM_VALUE_INT32, ends[0], 0},
                     targets = {SBM_VALUE_INT32, ends[1], 0};
    sbm_error error;
    sbm_settings *settings = sbm_settings_new();
    assert_ok(sbm_settings_set(settings, name, value, &error));
    sbm_runtime *runtime = sbm_settings_runtime(settings);
    runtime->calling_thread_only = true;
    sbm_graph_builder *builder = NULL;
    sbm_result *result = NULL;
    runtime->should_stop = at_the_last_poll;
    runtime->user = polls_left;
    sbm_status status = sbm_graph_builder_open(settings, &builder, &error);
    if (status == SBM_OK)
        status = sbm_graph_builder_add_edges(builder, &sources, &targets, NULL, SBM_COUNT(ends[0]),
                                             &error);
    if (status == SBM_OK)
        status = sbm_graph_builder_fit(builder, &result, &error);
    assert_int_equal(result != NULL, status == SBM_OK);
    sbm_result_close(result);
    sbm_graph_builder_close(builder);
    sbm_settings_free(settings);
    return status;
}

static void a_fit_stops_wherever_it_is_asked(void **state)
{
    (void)state;
    const char *options[][2] = {{"flat", "false"}, {"k", "6"}, {"weights", "count"}};
    for (size_t i = 0; i < SBM_COUNT(options); i++) {
        unsigned left = UINT32_MAX;
        assert_ok(fit_with_polls(options[i][0], options[i][1], &left));
        const unsigned polls = UINT32_MAX - left;
        for (unsigned allowed = 0; allowed < polls; allowed += 1 + polls / 60) {
            left = allowed;
            assert_int_equal(fit_with_polls(options[i][0], options[i][1], &left),
                             SBM_ERROR_INTERRUPTED);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_pass_stops_inside_its_batch),
        scratch_test(a_pass_that_must_end_does),
        cmocka_unit_test(a_fit_stops_wherever_it_is_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
