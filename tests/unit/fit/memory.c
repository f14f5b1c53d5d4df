/* A fit of a few hundred blocks needs no more than the lowest cap, whatever the graph. */
#include "fit/flat/memory.h"
#include "fit/steps.h"
#include "graphs.h"

static void the_lowest_cap_holds_a_frugal_fit(void **state)
{
    (void)state;
    const uint32_t nodes[] = {3000, 1 << 14, 1 << 17, 1 << 19, 600000, 10000000};
    const uint64_t edges[] = {100000, 3 << 20, 4000000, 1000000000};
    for (size_t i = 0; i < SBM_COUNT(nodes) * SBM_COUNT(edges); i++) {
        const uint32_t n = nodes[i / SBM_COUNT(edges)];
        const sbm_flat_needs needs = {.shape = {.nodes = n,
                                                .edges = edges[i % SBM_COUNT(edges)],
                                                .directed = true,
                                                .max_degree = 2 * (n - 1)},
                                      .threads = 256,
                                      .held = SBM_PROCESS_BYTES + 128 * SBM_KIB,
                                      .searching = true};
        assert_int_equal(sbm_flat_least_cap(&needs, SBM_FRUGAL_BLOCKS), SBM_MIN_MEMORY);
        assert_true(sbm_flat_least_cap(&needs, SBM_MAX_BLOCKS) > SBM_MIN_MEMORY);
    }
}

static void take(sbm_block_state *work, sbm_fit_step step)
{
    sbm_finding finding = {0};
    step.key = 1;
    if (step.action->take(work, &step, &finding) != SBM_OK)
        fail_msg("%s: %s", step.action->name, work->graph->job->error->message);
}

/* The graph has all the groups and as large batches as one of ten million nodes. It has few
 * degrees, so the room that many would take is withheld. */
static void every_operator_runs_under_the_lowest_cap(void **state)
{
    enum { BATCHES = 5, NODES = BATCHES << 17 };
    scratch *place = *state;
    sbm_job *job = &place->job;
    const uint32_t pieces = sbm_overshoot(SBM_FRUGAL_BLOCKS);
    test_graph drawn = draw_graph(place, (recipe){NODES, 1024, 4, 80, true, true});
    const size_t withheld =
        job->runtime.memory - SBM_MIN_MEMORY + sbm_partition_bytes(pieces, SBM_TABLED_CLASSES, 0) -
        sbm_partition_bytes(pieces, 0, 0) +
        sbm_degree_classes_bytes(sbm_most_degree_classes(1000000000, UINT32_MAX));
    assert_ok(sbm_charge(job, withheld, "the test"));
    sbm_graph graph;
    sbm_block_state work;
    open_graph(place, &drawn, BATCHES, 2, &graph);
    assert_ok(sbm_block_state_open(&graph, SBM_MODEL_DEGREE_CORRECTED, 1, &work));
    sbm_label *labels = calloc(NODES, sizeof *labels);
    for (uint32_t node = 0; node < NODES; node++)
        labels[node] = planted_block(&drawn.from, node) % SBM_FRUGAL_BLOCKS;
    assert_ok(sbm_column_write(&work.labelling.labels, 0, NODES, labels));
    free(labels);
    sbm_labelling_rewritten(&work.labelling, SBM_FRUGAL_BLOCKS);

    take(&work, (sbm_fit_step){&sbm_do_start_embedding, .mode = SBM_EMBED_WITHIN});
    take(&work, (sbm_fit_step){.action = &sbm_do_embed});
    take(&work, (sbm_fit_step){&sbm_do_split, .split = {.ways = 2, .max_blocks = pieces}});
    take(&work, (sbm_fit_step){&sbm_do_move, .move = {.tries = 1, .min_blocks = pieces}});
    assert_int_equal(work.labelling.blocks, pieces);
    take(&work,
         (sbm_fit_step){&sbm_do_merge, .fewest = SBM_FRUGAL_BLOCKS, .most = SBM_FRUGAL_BLOCKS});
    take(&work,
         (sbm_fit_step){&sbm_do_regroup, .regroup = {.min_blocks = SBM_FRUGAL_BLOCKS, .ways = 4}});
    take(&work, (sbm_fit_step){&sbm_do_start_estimator, .slot_count = SBM_MAX_SLOTS});
    take(&work, (sbm_fit_step){&sbm_do_update, .update = {.cases = 128, .controls = 512}});
    assert_int_equal(work.estimator.totals.blocks, SBM_FRUGAL_BLOCKS);
    sbm_block_state_close(&work);
    sbm_graph_close(&graph);
    sbm_refund(job, withheld);
    free_graph(&drawn);
}

static void count_controls(void *context, const sbm_chunk *chunk)
{
    (void)context;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++)
        chunk->sums[0] += row->flags & SBM_ROW_CONTROLS ? row->length[0] + row->length[1] : 0;
}

/* There is room for one worker's reservoirs, and not for two. */
static void the_largest_reservoirs_leave_room_for_fewer_workers(void **state)
{
    enum { NODES = 50 };
    scratch *place = *state;
    test_graph drawn = draw_graph(place, (recipe){NODES, 2, 4, 80, true, false});
    sbm_graph graph;
    open_graph(place, &drawn, 1, 2, &graph);
    assert_ok(sbm_graph_survey(&graph));
    const size_t withheld = sbm_budget_left(&place->job) - 10 * SBM_MIB;
    assert_ok(sbm_charge(&place->job, withheld, "the test"));
    int64_t controls = 0;
    sbm_pass pass = {.visit = count_controls,
                     .sums = &controls,
                     .sum_count = 1,
                     .sampling = {SBM_MAX_RESERVOIR, SBM_MAX_RESERVOIR, 1}};
    assert_ok(sbm_pass_run(&graph, &pass));
    assert_int_equal(controls, (size_t)2 * NODES * (NODES - 1) - drawn.arc_count);
    sbm_refund(&place->job, withheld);
    sbm_graph_close(&graph);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_cap_holds_a_frugal_fit),
        scratch_test(every_operator_runs_under_the_lowest_cap),
        scratch_test(the_largest_reservoirs_leave_room_for_fewer_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
