/* Passes in batches keep their totals exact and their bound rising, and give the same bytes with
 * any threads, kernels and memory. */
#include <math.h>

#include "fit/steps.h"
#include "graphs.h"

enum { BLOCKS = 4, SLOTS = 3 };

typedef struct bench {
    const test_graph *drawn;
    sbm_graph graph;
    sbm_block_state work;
    uint64_t steps;
} bench;

typedef struct setting {
    sbm_model_kind model;
    uint32_t batches;
    unsigned workers;
    unsigned percent_wrong; /* of the starting labels */
} setting;

static void open_bench(scratch *place, const test_graph *drawn, setting how, bench *self)
{
    *self = (bench){.drawn = drawn};
    open_graph(place, drawn, how.batches, how.workers, &self->graph);
    assert_ok(sbm_block_state_open(&self->graph, how.model, 1, &self->work));
    sbm_random random = {1};
    for (uint32_t node = 0; node < drawn->from.nodes; node++) {
        const sbm_label label = sbm_random_below(&random, 100) < how.percent_wrong
                                    ? sbm_random_below(&random, BLOCKS)
                                    : planted_block(&drawn->from, node) % BLOCKS;
        assert_ok(sbm_column_write(&self->work.labelling.labels, node, 1, &label));
    }
    sbm_labelling_rewritten(&self->work.labelling, BLOCKS);
}

static void close_bench(bench *self)
{
    sbm_block_state_close(&self->work);
    sbm_graph_close(&self->graph);
}

static sbm_finding take(bench *self, sbm_fit_step step)
{
    sbm_finding finding = {0};
    step.key = ++self->steps;
    if (step.action->take(&self->work, &step, &finding) != SBM_OK)
        fail_msg("%s", self->graph.job->error->message);
    return finding;
}

/* Each node's weight in each block, for the caller to free. */
static int64_t *read_memberships(const bench *self)
{
    const sbm_estimator *estimator = &self->work.estimator;
    const uint32_t nodes = self->graph.shape.nodes;
    int64_t *weights = calloc(nodes, BLOCKS * sizeof *weights);
    sbm_label *labels = calloc(nodes, sizeof *labels);
    sbm_slot *slots = calloc(nodes, SLOTS * sizeof *slots);
    assert_ok(sbm_column_read(&self->work.labelling.labels, 0, nodes, labels));
    if (estimator->graph)
        assert_ok(sbm_column_read(&estimator->slots, 0, nodes, slots));
    for (size_t node = 0; node < nodes; node++) {
        sbm_slot found[SLOTS];
        for (unsigned s = sbm_read_slots(labels, slots, estimator->slot_count, node, found); s--;)
            weights[node * BLOCKS + found[s].block] = found[s].weight;
    }
    free(slots);
    free(labels);
    return weights;
}

/* `unit` is what one edge between two certain nodes adds to `links`. */
static void assert_links(const bench *self, sbm_matrix links, int64_t unit)
{
    int64_t *weights = read_memberships(self);
    int64_t counted[BLOCKS][BLOCKS] = {{0}};
    for (const arc *a = self->drawn->arcs; a < self->drawn->arcs + self->drawn->arc_count; a++)
        for (size_t u = 0; a->side == 0 && u < BLOCKS; u++)
            for (size_t v = 0; v < BLOCKS; v++)
                counted[u][v] +=
                    weights[(size_t)a->node * BLOCKS + u] * weights[(size_t)a->other * BLOCKS + v];
    free(weights);
    for (size_t u = 0; u < self->work.labelling.blocks; u++)
        for (size_t v = 0; v < self->work.labelling.blocks; v++)
            assert_int_equal((int64_t)sbm_matrix_real(links, u, v),
                             counted[u][v] / ((int64_t)SBM_ONE * SBM_ONE / unit));
}

static void assert_soft_links(const bench *self)
{
    const sbm_soft_totals *totals = &self->work.estimator.totals;
    assert_links(self, totals->links, (int64_t)SBM_ONE * SBM_ONE);
}

static void check_totals(scratch *place, const test_graph *drawn, setting how)
{
    bench self;
    open_bench(place, drawn, how, &self);
    const sbm_partition *totals = &self.work.labelling.totals;
    assert_true(
        take(&self, (sbm_fit_step){&sbm_do_move, .move = {0, .tries = 2, .min_blocks = BLOCKS}})
            .changed > 0);
    assert_links(&self, totals->links, 1);
    const double followed = sbm_length(totals);
    self.work.labelling.counted = false;
    assert_near(take(&self, (sbm_fit_step){.action = &sbm_do_count}).score, followed, 1e-6);

    take(&self, (sbm_fit_step){&sbm_do_start_estimator, .slot_count = SLOTS});
    const sbm_update_settings passes[] = {{.cases = 5, .controls = 50}, {0}, {.restraint = 1}};
    for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++) {
        const sbm_finding finding =
            take(&self, (sbm_fit_step){&sbm_do_update, .update = passes[pass]});
        assert_true(finding.changed > 0 || finding.undone);
        assert_soft_links(&self);
    }
    close_bench(&self);
}

/* The last graph has more edges within its one batch than a worker can keep. */
static void the_totals_equal_a_recount(void **state)
{
    for (unsigned kind = 0; kind < 6; kind++) {
        const bool crowded = kind >= 4;
        test_graph drawn =
            draw_graph(*state, (recipe){crowded ? 24000 : 2000, BLOCKS, 12, 55, kind & 1, true});
        const sbm_model_kind model = kind & 2 ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED;
        check_totals(*state, &drawn, (setting){model, crowded ? 1 : 8, crowded ? 1 : 3, 50});
        free_graph(&drawn);
    }
}

/* 95% of the pairs are edges, so a cell's cost is far from linear in its size. */
static void cold_moves_never_lengthen_a_dense_graph(void **state)
{
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn =
            draw_graph(*state, (recipe){200, BLOCKS, 600 << directed, 5, directed, false});
        bench self;
        open_bench(*state, &drawn, (setting){SBM_MODEL_BERNOULLI, 0, 1, 100}, &self);
        double length = take(&self, (sbm_fit_step){.action = &sbm_do_count}).score;
        for (unsigned pass = 0; pass < 12; pass++) {
            const sbm_fit_step step = {&sbm_do_move, .move = {0, .tries = 1, .min_blocks = BLOCKS}};
            const double before = length;
            length = take(&self, step).score;
            assert_true(length <= before);
        }
        close_bench(&self);
        free_graph(&drawn);
    }
}

/* A node that is alone in its batch sees just what it would if the nodes moved in order. */
static void each_batch_sees_the_moves_before_it(void **state)
{
    enum { NODES = 600 };
    for (unsigned kind = 0; kind < 4; kind++) {
        test_graph drawn = draw_graph(*state, (recipe){NODES, 30, 8, 80, kind & 1, false});
        const sbm_model_kind model = kind & 2 ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED;
        sbm_label labels[2][NODES];
        for (unsigned batched = 0; batched < 2; batched++) {
            bench self;
            open_bench(*state, &drawn, (setting){model, batched * NODES, 2, 90}, &self);
            const sbm_fit_step step = {&sbm_do_move, .move = {0, .tries = 1, .min_blocks = 1}};
            assert_true(take(&self, step).changed > NODES / 4);
            assert_ok(sbm_column_read(&self.work.labelling.labels, 0, NODES, labels[batched]));
            close_bench(&self);
        }
        assert_memory_equal(labels[0], labels[1], sizeof labels[0]);
        free_graph(&drawn);
    }
}

/* Each batch holds whole communities of two or three nodes, which take each other's blocks. */
static void the_bound_never_falls(void **state)
{
    unsigned undone = 0;
    for (unsigned kind = 0; kind < 8; kind++) {
        const recipe from = {1200, kind & 4 ? 600 : BLOCKS, 6, kind & 4 ? 100 : 70, kind & 1,
                             false};
        test_graph drawn = draw_graph(*state, from);
        const sbm_model_kind model = kind & 2 ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED;
        bench self;
        open_bench(*state, &drawn, (setting){model, 2, 2, 40}, &self);
        double bound =
            take(&self, (sbm_fit_step){&sbm_do_start_estimator, .slot_count = SLOTS}).score;
        sbm_update_settings settings = {0};
        for (unsigned pass = 0; pass < 25; pass++) {
            int64_t *before = read_memberships(&self);
            const sbm_finding finding =
                take(&self, (sbm_fit_step){&sbm_do_update, .update = settings});
            int64_t *after = read_memberships(&self);
            if (finding.undone) {
                assert_memory_equal(before, after, sizeof *before * from.nodes * BLOCKS);
                settings.restraint++;
                undone++;
            }
            free(before);
            free(after);
            assert_true(finding.score >= bound - 1e-9 * fabs(bound));
            assert_soft_links(&self);
            bound = finding.score;
        }
        close_bench(&self);
        free_graph(&drawn);
    }
    assert_true(undone > 0);
}

static void note_count(void *user, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage;
    memcpy(user, (uint64_t[]){done, total}, 2 * sizeof done);
}

static void a_stage_that_runs_over_only_counts_its_passes(void **state)
{
    scratch *place = *state;
    test_graph drawn = draw_graph(place, (recipe){200, BLOCKS, 6, 70, false, false});
    bench self;
    open_bench(place, &drawn, (setting){SBM_MODEL_BERNOULLI, 4, 1, 0}, &self);
    uint64_t count[2] = {0};
    place->job.runtime.progress = note_count;
    place->job.runtime.user = count;
    sbm_graph_begin_stage(&self.graph, "long", 5);
    for (unsigned pass = 0; pass < 100; pass++)
        take(&self, (sbm_fit_step){&sbm_do_move, .move = {0, .tries = 1, .min_blocks = BLOCKS}});
    assert_true(count[0] >= 99);
    assert_int_equal(count[1], 0);
    close_bench(&self);
    free_graph(&drawn);
}

static uint64_t hash_state(const bench *self, double score, uint64_t seed)
{
    int64_t *weights = read_memberships(self);
    seed = XXH3_64bits_withSeed(weights, sizeof *weights * self->graph.shape.nodes * BLOCKS, seed);
    free(weights);
    return XXH3_64bits_withSeed(&score, sizeof score, seed);
}

/* Leaves the job only `room`, if that is not 0, and returns how much it took. */
static size_t squeeze(bench *self, size_t room)
{
    if (!room)
        return 0;
    while (sbm_columns_give_way(&self->graph, true))
        continue;
    const size_t taken = sbm_budget_left(self->graph.job) - room;
    assert_ok(sbm_charge(self->graph.job, taken, "the test"));
    return taken;
}

/* A pass leaves a column that neighbours read on disk only if it went through the gatherer. */
static uint64_t run_passes(scratch *place, const test_graph *drawn, unsigned workers, size_t room)
{
    bench self;
    open_bench(place, drawn, (setting){SBM_MODEL_DEGREE_CORRECTED, 32, workers, 30}, &self);
    const size_t taken = squeeze(&self, room);
    take(&self, (sbm_fit_step){&sbm_do_move, .move = {1, .tries = 2, .min_blocks = BLOCKS}});
    take(&self, (sbm_fit_step){.action = &sbm_do_start_embedding});
    uint64_t hash =
        hash_state(&self, take(&self, (sbm_fit_step){.action = &sbm_do_embed}).growth, 0);
    take(&self, (sbm_fit_step){.action = &sbm_do_drop_embedding});
    take(&self, (sbm_fit_step){&sbm_do_start_estimator, .slot_count = SLOTS});
    const sbm_update_settings passes[] = {{.cases = 3, .controls = 50}, {0}, {3, 4, .plain = true}};
    for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++) {
        const sbm_finding finding =
            take(&self, (sbm_fit_step){&sbm_do_update, .update = passes[pass]});
        hash = hash_state(&self, finding.score, hash);
        assert_true(!room || !self.work.estimator.slots.data);
    }
    sbm_refund(&place->job, taken);
    close_bench(&self);
    return hash;
}

static void threads_kernels_and_spills_change_nothing(void **state)
{
    scratch *place = *state;
    const bool avx2 = place->job.avx2;
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(place, (recipe){160000, BLOCKS, 4, 80, directed, true});
        const uint64_t expected = run_passes(place, &drawn, 1, 0);
        assert_int_equal(run_passes(place, &drawn, 1 + directed, 2850 * SBM_KIB), expected);
        place->job.avx2 = false;
        assert_int_equal(run_passes(place, &drawn, 5, 0), expected);
        place->job.avx2 = avx2;
        free_graph(&drawn);
    }
}

/* The estimator goes by the graph's edges when it chooses how wide its totals are. */
static void open_huge_estimator(bench *self)
{
    self->graph.shape.edges += SBM_MAX_EDGES;
    take(self, (sbm_fit_step){&sbm_do_start_estimator, .slot_count = SLOTS});
    self->graph.shape.edges -= SBM_MAX_EDGES;
}

static void wide_totals_change_nothing(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){2000, BLOCKS, 12, 55, true, true});
    uint64_t hashes[2] = {0};
    for (unsigned wide = 0; wide < 2; wide++) {
        bench self;
        open_bench(*state, &drawn, (setting){SBM_MODEL_DEGREE_CORRECTED, 8, 3, 50}, &self);
        if (wide)
            open_huge_estimator(&self);
        else
            take(&self, (sbm_fit_step){&sbm_do_start_estimator, .slot_count = SLOTS});
        const sbm_update_settings passes[] = {{.cases = 5}, {0}, {3, 4, .plain = true}};
        for (size_t pass = 0; pass < SBM_COUNT(passes); pass++) {
            const sbm_fit_step step = {&sbm_do_update, .update = passes[pass]};
            hashes[wide] = hash_state(&self, take(&self, step).score, hashes[wide]);
        }
        close_bench(&self);
    }
    assert_int_equal(hashes[0], hashes[1]);
    free_graph(&drawn);
}

/* As in a fresh count, 2,000 nodes each add a billion edges to their own block, from both ends. */
static void a_block_holds_as_many_edges_as_a_store(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){200, BLOCKS, 6, 70, false, false});
    bench self;
    open_bench(*state, &drawn, (setting){SBM_MODEL_DEGREE_CORRECTED, 0, 1, 0}, &self);
    take(&self, (sbm_fit_step){.action = &sbm_do_count});
    const sbm_matrix hard = self.work.labelling.totals.links;
    sbm_matrix_add(hard, 0, 0, 2 * (int64_t)SBM_MAX_EDGES - sbm_matrix_at(hard, 0, 0));
    const double before = (double)sbm_matrix_at(hard, 1, 1);
    open_huge_estimator(&self);
    const sbm_soft_totals *totals = &self.work.estimator.totals;
    assert_near(sbm_rate_of(totals, 0, 0).edges, 2e12, 0);

    const sbm_tally tally = {(int64_t[]){0, INT64_C(1000000000) * SBM_ONE}, (uint32_t[]){1}, 1, 0};
    for (unsigned node = 0; node < 2000; node++)
        sbm_matrix_add_node(totals->links, 1, SBM_ONE, &tally, &tally);
    sbm_matrix_halve(totals->links);
    assert_near(sbm_rate_of(totals, 1, 1).edges, 2e12 + before / 2, 0);
    close_bench(&self);
    free_graph(&drawn);
}

/* The lists of the groups take 4 bytes per edge end: here more than the room that is left. */
static void groups_move_alike_in_several_buffers(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){20000, 400, 90, 50, false, false});
    uint64_t hashes[2];
    uint32_t passes[2];
    for (unsigned tight = 0; tight < 2; tight++) {
        bench self;
        open_bench(*state, &drawn, (setting){SBM_MODEL_DEGREE_CORRECTED, 0, 1, 10}, &self);
        const size_t taken = squeeze(&self, tight * (5 * SBM_MIB));
        assert_true(take(&self, (sbm_fit_step){&sbm_do_regroup, .regroup = {.min_blocks = 1,
                                                                            .ways = 4,
                                                                            .max_blocks = BLOCKS}})
                        .changed > 0);
        hashes[tight] =
            hash_state(&self, take(&self, (sbm_fit_step){.action = &sbm_do_count}).score, 0);
        passes[tight] = self.graph.passes;
        sbm_refund(self.graph.job, taken);
        close_bench(&self);
    }
    assert_int_equal(hashes[0], hashes[1]);
    assert_int_equal(passes[0], passes[1]);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_totals_equal_a_recount),
        scratch_test(cold_moves_never_lengthen_a_dense_graph),
        scratch_test(each_batch_sees_the_moves_before_it),
        scratch_test(the_bound_never_falls),
        scratch_test(a_stage_that_runs_over_only_counts_its_passes),
        scratch_test(threads_kernels_and_spills_change_nothing),
        scratch_test(wide_totals_change_nothing),
        scratch_test(a_block_holds_as_many_edges_as_a_store),
        scratch_test(groups_move_alike_in_several_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
