/* Reservoirs are uniform, and the sums that they stand for are unbiased. The seeds are fixed, and
 * each limit is five standard deviations. */
#include <math.h>

#include "fit/steps.h"
#include "graphs.h"
#include "pass/reservoir.h"
#include "pass/sampler.h"

/* `counts` of `cells` things, each drawn with the chance `share` in each of `rounds`. The statistic
 * is about χ², and is held from below too, since draws that are too even are not random. */
static void assert_uniform(const uint32_t *counts, size_t cells, double rounds, double share)
{
    double statistic = 0;
    for (size_t i = 0; i < cells; i++)
        statistic += pow(counts[i] - rounds * share, 2) / (rounds * share * (1 - share));
    assert_near(statistic, (double)cells, 5 * sqrt(2.2 * (double)cells));
}

/* A population of 128 × (size + 1) or more takes the sparse path. */
static void each_member_is_as_likely(void **state)
{
    (void)state;
    const uint32_t cases[][2] = {{64, 1}, {200, 199}, {129, 40}, {1279, 9}, {1280, 9}, {6000, 40}};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        enum { ROUNDS = 20000 };
        const uint32_t population = cases[c][0];
        const uint32_t size = cases[c][1];
        uint32_t counts[6000] = {0};
        uint64_t *words = calloc(sbm_reservoir_words(size), sizeof *words);
        for (uint32_t round = 0; round < ROUNDS; round++) {
            uint32_t drawn[199];
            sbm_random random = sbm_random_stream(c, round);
            assert_int_equal(sbm_reservoir_draw(&random, population, size, drawn, words), size);
            for (uint32_t i = 0; i < size; i++) {
                assert_true(drawn[i] < population && (i == 0 || drawn[i - 1] < drawn[i]));
                counts[drawn[i]]++;
            }
        }
        free(words);
        assert_uniform(counts, population, ROUNDS, (double)size / population);
    }
}

static void each_pair_is_as_likely(void **state)
{
    (void)state;
    enum { MOST = 384, ROUNDS = 1500000 };
    for (uint32_t population = MOST - 1; population <= MOST; population++) {
        const size_t pairs = population * (population - 1) / 2;
        uint32_t *counts = calloc(pairs, sizeof *counts);
        sbm_random random = {population};
        for (uint32_t round = 0; round < ROUNDS; round++) {
            uint32_t drawn[2];
            uint64_t words[6];
            (void)sbm_reservoir_draw(&random, population, 2, drawn, words);
            counts[drawn[1] * (drawn[1] - 1) / 2 + drawn[0]]++;
        }
        assert_uniform(counts, pairs, ROUNDS, 1 / (double)pairs);
        free(counts);
    }
}

typedef struct watch {
    uint32_t node, nodes;
    uint32_t *counts; /* by cases or controls, side, and node */
    uint32_t rows;
} watch;

static sbm_status count_draws(void *stage, const sbm_graph_rows *rows)
{
    watch *self = stage;
    const uint32_t *ids = rows->ids;
    for (const sbm_graph_row *row = rows->rows; row < rows->rows + rows->row_count; row++) {
        const size_t kind = row->flags & SBM_ROW_CONTROLS ? 2 : 0;
        self->rows++;
        for (unsigned side = 0; side < 2; side++)
            for (uint32_t i = 0; i < row->length[side]; i++)
                self->counts[(kind + side) * self->nodes + *ids++]++;
    }
    return SBM_OK;
}

/* Every draw is of the right kind, and those of one kind are all as likely. */
static void check_draws(const test_graph *drawn, const watch *seen, unsigned side, bool controls,
                        uint32_t size, uint32_t rounds)
{
    uint32_t *counts = seen->counts + (2 * (size_t)controls + side) * seen->nodes;
    size_t population = 0;
    uint64_t total = 0;
    for (uint32_t other = 0; other < seen->nodes; other++) {
        total += counts[other];
        if (other != seen->node && has_arc(drawn, (arc){seen->node, side, other}) != controls)
            counts[population++] = counts[other];
        else
            assert_int_equal(counts[other], 0);
    }
    assert_int_equal(total, SBM_MIN(size, population) * rounds);
    if (size < population)
        assert_uniform(counts, population, rounds, size / (double)population);
}

/* Returns the rows that the node's reservoirs came in. */
static uint32_t check_sampler(const test_graph *drawn, sbm_graph *graph, uint32_t node,
                              sbm_sampling sampling)
{
    enum { ROUNDS = 400 };
    watch seen = {node, graph->shape.nodes, calloc(graph->shape.nodes, 4 * sizeof(uint32_t)), 0};
    sbm_degrees degrees;
    assert_ok(sbm_column_read(&graph->degrees, node, 1, degrees));
    const sbm_chunk batch = {.first = node, .lengths = (const sbm_degrees *)&degrees};
    sbm_feed *feed = sbm_feed_from_store(graph->job, drawn->store, 1, 1);
    for (sampling.key = 0; sampling.key < ROUNDS; sampling.key++) {
        sbm_sampler *sampler = sbm_sampler_create(graph, sampling, &batch);
        const sbm_row_sink sink = sbm_sampler_before(sampler, (sbm_row_sink){count_draws, &seen});
        assert_ok(sbm_feed_read(feed, 0, (sbm_piece){0, node, node + 1}, sink));
        sbm_sampler_destroy(sampler);
    }
    sbm_feed_close(feed);
    for (unsigned side = 0; side < graph->sides; side++) {
        check_draws(drawn, &seen, side, false, sampling.cases, ROUNDS);
        check_draws(drawn, &seen, side, true, sampling.controls, ROUNDS);
    }
    free(seen.counts);
    return seen.rows / ROUNDS;
}

static void cases_and_controls_are_uniform(void **state)
{
    enum { NODES = 24000 };
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(*state, (recipe){NODES, 2, 20, 50, directed, true});
        sbm_graph graph;
        open_graph(*state, &drawn, 0, 1, &graph);
        assert_ok(sbm_graph_survey(&graph));
        check_sampler(&drawn, &graph, 0, (sbm_sampling){3, 150, 0});
        check_sampler(&drawn, &graph, NODES - 1, (sbm_sampling){100, 1000, 0});
        assert_true(check_sampler(&drawn, &graph, NODES / 2, (sbm_sampling){130, 40, 0}) > 2);
        check_sampler(&drawn, &graph, NODES / 2, (sbm_sampling){1000, 8000, 0});
        sbm_graph_close(&graph);
        free_graph(&drawn);
    }
}

typedef struct mean {
    double sum, squares, count;
} mean;

static void observe(mean *self, double value)
{
    *self = (mean){self->sum + value, self->squares + value * value, self->count + 1};
}

static void assert_unbiased(mean self, double truth)
{
    const double average = self.sum / self.count;
    const double variance = self.squares / self.count - average * average;
    assert_true(variance > 0);
    assert_near(average, truth, 5 * sqrt(variance / self.count));
}

enum { CLIQUES = 3, CLIQUE_NODES = 300, CELLS = CLIQUES * CLIQUES };

static void count_totals(const test_graph *drawn, bool bernoulli, double *edges, double *pairs)
{
    double weights[2][CLIQUE_NODES] = {{0}};
    for (const arc *a = drawn->arcs; a < drawn->arcs + drawn->arc_count; a++) {
        weights[a->side][a->node]++;
        edges[planted_block(&drawn->from, a->node) * CLIQUES +
              planted_block(&drawn->from, a->other)] += a->side == 0;
    }
    for (uint32_t i = 0; i < CLIQUE_NODES; i++)
        for (uint32_t j = 0; j < CLIQUE_NODES; j++)
            pairs[planted_block(&drawn->from, i) * CLIQUES + planted_block(&drawn->from, j)] +=
                (i != j) * (bernoulli ? 1 : weights[0][i] * weights[drawn->from.directed][j]);
}

/* The blocks are so plain that no node leaves its own, so only the sampling varies the totals. */
static void the_sampled_totals_are_unbiased(void **state)
{
    for (unsigned kind = 0; kind < 4; kind++) {
        const recipe from = {CLIQUE_NODES, CLIQUES, 200, 95, kind & 2, false};
        test_graph drawn = draw_graph(*state, from);
        sbm_graph graph;
        sbm_block_state work;
        sbm_finding finding;
        open_graph(*state, &drawn, 4, 1, &graph);
        assert_ok(sbm_block_state_open(
            &graph, kind & 1 ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED, 1, &work));
        for (uint32_t node = 0; node < from.nodes; node++)
            assert_ok(sbm_column_write(&work.labelling.labels, node, 1,
                                       &(sbm_label){planted_block(&from, node)}));
        sbm_labelling_rewritten(&work.labelling, CLIQUES);
        assert_ok(sbm_do_start_estimator.take(&work, &(sbm_fit_step){.slot_count = 1}, &finding));

        mean edges[CELLS] = {{0}};
        mean pairs[CELLS] = {{0}};
        for (sbm_fit_step step = {.update = {30, 60, .plain = true}}; step.key < 200; step.key++) {
            assert_ok(sbm_do_update.take(&work, &step, &finding));
            assert_int_equal(finding.changed, 0);
            for (uint32_t i = 0; i < CELLS; i++) {
                const sbm_rate rate = sbm_rate_of(&work.estimator.totals, i / CLIQUES, i % CLIQUES);
                observe(&edges[i], rate.edges);
                observe(&pairs[i], rate.pairs);
            }
        }
        double truth[2][CELLS] = {{0}};
        count_totals(&drawn, kind & 1, truth[0], truth[1]);
        for (uint32_t i = 0; i < CELLS; i++) {
            assert_unbiased(edges[i], truth[0][i]);
            assert_unbiased(pairs[i], truth[1][i]);
        }
        sbm_block_state_close(&work);
        sbm_graph_close(&graph);
        free_graph(&drawn);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_member_is_as_likely),
        cmocka_unit_test(each_pair_is_as_likely),
        scratch_test(cases_and_controls_are_uniform),
        scratch_test(the_sampled_totals_are_unbiased),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
