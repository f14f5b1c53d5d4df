/* The split and the scores, against a dense adjacency matrix and pair-by-pair sums. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#include "analysis/holdout_pairs.h"
#include "base/budget.h"
#include "base/directory.h"
#include "base/random.h"
#include "store/builder.h"
#include "store/codec.h"

#define SHARE 0.25
#define OK(call) assert_int_equal(call, SBM_OK)

/* Node 0 is linked both ways with all others, so its list takes several records. */
enum { SMALL = 120, LARGE = 20000, BLOCKS = 3 };

typedef struct setting {
    sbm_job job;
    sbm_error error;
    char directory[32];
    uint32_t nodes;
    bool directed;
    sbm_fit_options options;
    sbm_store *whole;
    sbm_holdout *holdout;
    sbm_hidden_pair *pairs;
    size_t pair_count;
} setting;

static bool is_edge(const setting *set, uint32_t source, uint32_t target)
{
    const uint32_t low = SBM_MIN(source, target), high = SBM_MAX(source, target);
    if (low == high || low == 0 || high >= SMALL)
        return low != high && low == 0;
    const uint64_t draw = set->directed ? sbm_hash(source, target) : sbm_hash(low, high);
    return draw % 100 < (source % BLOCKS == target % BLOCKS ? 30 : 10);
}

static void build_store(setting *set)
{
    sbm_builder *builder = NULL;
    OK(sbm_builder_open(&set->job, set->directory, set->nodes, set->directed, false, &builder));
    for (uint32_t node = 0; node < set->nodes; node++) {
        const uint32_t end = node == 0 ? set->nodes : node < SMALL ? SMALL : 1;
        for (unsigned side = 0; side <= set->directed; side++)
            for (uint32_t other = 0; other < end; other++)
                if (side ? is_edge(set, other, node) : is_edge(set, node, other))
                    OK(sbm_builder_add(builder, node, side, &other, NULL, 1));
    }
    OK(sbm_builder_finish(builder, 0, 0));
    sbm_builder_close(builder);
    OK(sbm_store_open(&set->job, set->directory, &set->whole));
}

static void set_up(setting *set, uint32_t nodes, bool directed)
{
    *set = (setting){.directory = "/tmp/sbm-test-XXXXXX",
                     .nodes = nodes,
                     .directed = directed,
                     .options = sbm_fit_defaults()};
    set->options.holdout = SHARE;
    OK(sbm_job_start(&set->job, NULL, &set->error));
    set->job.runtime.temp_dir = mkdtemp(set->directory);
    assert_non_null(set->job.runtime.temp_dir);
    build_store(set);
    OK(sbm_holdout_split(&set->job, set->whole, &set->options, &set->holdout));
    set->pair_count = set->holdout->counts[0] + set->holdout->counts[1];
    set->pairs = sbm_alloc(&set->job, set->pair_count, sizeof *set->pairs, "the pairs");
    OK(sbm_file_read(&set->holdout->pairs.file, 0, set->pairs,
                     set->pair_count * sizeof *set->pairs));
}

static void tear_down(setting *set)
{
    sbm_free(&set->job, set->pairs);
    sbm_holdout_free(set->holdout);
    sbm_store_close(set->whole);
    sbm_remove_tree(set->directory);
    assert_int_equal(set->job.charged, SBM_PROCESS_BYTES);
}

static int order_pairs(const void *first, const void *second)
{
    const sbm_hidden_pair *a = first, *b = second;
    return a->source != b->source ? (int)a->source - (int)b->source : a->target - b->target;
}

static bool is_set_aside(const setting *set, uint32_t source, uint32_t target)
{
    const bool turned = !set->directed && source > target;
    const sbm_hidden_pair pair = {turned ? target : source, turned ? source : target, 0};
    return bsearch(&pair, set->pairs, set->pair_count, sizeof pair, order_pairs);
}

static void check_visible_edges(const setting *set)
{
    sbm_store *visible = sbm_holdout_store(set->holdout);
    const sbm_shape *shape = sbm_store_shape(visible);
    assert_int_equal(shape->edges + set->holdout->counts[1], sbm_store_shape(set->whole)->edges);
    sbm_cursor *cursor = NULL;
    OK(sbm_cursor_open(visible, &cursor));
    OK(sbm_cursor_seek(cursor, 0));
    for (uint64_t left = 2 * shape->edges; left > 0;) {
        sbm_record record;
        OK(sbm_cursor_next(cursor, &record));
        for (uint32_t i = 0; i < record.count; i++, left--) {
            const uint32_t other = sbm_unpack_one(record.packed, shape->width, i, set->nodes - 1);
            const bool outgoing = record.first + i < record.degree[0];
            const uint32_t source = outgoing ? record.node : other;
            const uint32_t target = outgoing ? other : record.node;
            assert_true(is_edge(set, source, target) && !is_set_aside(set, source, target));
        }
    }
    sbm_cursor_close(cursor);
}

static void every_edge_is_either_visible_or_scored(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        setting set;
        set_up(&set, variant & 1 ? LARGE : SMALL, variant & 2);
        for (size_t i = 0; i < set.pair_count; i++) {
            const sbm_hidden_pair *pair = &set.pairs[i];
            assert_int_equal(pair->linked, is_edge(&set, pair->source, pair->target));
            assert_true(pair->source != pair->target && pair->target < set.nodes);
            assert_true(i == 0 || order_pairs(pair - 1, pair) < 0);
        }
        check_visible_edges(&set);

        const double edges = (double)sbm_store_shape(set.whole)->edges;
        const double zeros = set.nodes * (set.nodes - 1.0) / (set.directed ? 1 : 2) - edges;
        const double sampled = (double)set.holdout->counts[0],
                     hidden = (double)set.holdout->counts[1];
        assert_true(fabs(hidden - SHARE * edges) < 4 * sqrt(hidden));
        assert_true(fabs(sampled - SHARE * zeros / (double)set.holdout->stride) <
                    4 * sqrt(sampled));
        tear_down(&set);
    }
}

static double naive_probability(const setting *set, const sbm_fit_result *fit, sbm_hidden_pair pair)
{
    sbm_share slots[2][SBM_MAX_SLOTS];
    uint32_t degrees[2][2];
    OK(sbm_fit_read(fit, SBM_BY_SIZE, pair.source, 1, slots[0], &degrees[0]));
    OK(sbm_fit_read(fit, SBM_BY_SIZE, pair.target, 1, slots[1], &degrees[1]));
    double sum = 0;
    for (unsigned i = 0; i < fit->slots * fit->slots; i++) {
        const sbm_share a = slots[0][i / fit->slots], b = slots[1][i % fit->slots];
        if (a.weight == 0 || b.weight == 0)
            continue;
        double chance = fit->connectivity[a.block * fit->blocks + b.block];
        if (fit->model->degree_corrected)
            chance = 1 - exp(-chance * degrees[0][0] * degrees[1][set->directed]);
        sum += fmin(chance, 1) * a.weight / SBM_ONE * b.weight / SBM_ONE;
    }
    return sum;
}

static void check_scores(setting *set, const sbm_fit_result *fit)
{
    static double chance[SMALL * SMALL];
    const double least = 1.0 / (SMALL * SMALL);
    double loss = 0, wins = 0, near_ties = 0, contests = 0;
    for (size_t i = 0; i < set->pair_count; i++) {
        chance[i] = naive_probability(set, fit, set->pairs[i]);
        loss -= log(fmax(set->pairs[i].linked ? chance[i] : 1 - chance[i], least));
    }
    for (size_t one = 0; one < set->pair_count; one++) {
        for (size_t zero = 0; set->pairs[one].linked && zero < set->pair_count; zero++) {
            if (set->pairs[zero].linked)
                continue;
            contests++;
            wins += chance[one] == chance[zero] ? 0.5 : chance[one] > chance[zero];
            near_ties += chance[one] != chance[zero] && fabs(chance[one] / chance[zero] - 1) < 1e-3;
        }
    }
    sbm_holdout_scores scores;
    OK(sbm_holdout_score(set->holdout, fit, &scores));
    assert_true(fabs(scores.log_loss - loss / (double)set->pair_count) < 1e-12);
    assert_true(fabs(scores.auc - wins / contests) <= near_ties / 2 / contests + 1e-12);
}

static void the_scores_are_those_of_their_definitions(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        setting set;
        set_up(&set, SMALL, variant & 2);
        set.options.model = variant & 1 ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED;
        set.options.min_blocks = set.options.max_blocks = BLOCKS + 1;
        const sbm_fit_request request = {.options = &set.options,
                                         .store = sbm_holdout_store(set.holdout)};
        sbm_fit_result *fit = NULL;
        OK(sbm_fit_run(&set.job, &request, &fit));
        check_scores(&set, fit);
        sbm_fit_free(fit);
        tear_down(&set);
    }
}

static void only_an_abandoned_scratch_directory_is_cleared(void **state)
{
    (void)state;
    setting set;
    set_up(&set, SMALL, false);
    sbm_scratch killed = {0}, next = {0};
    OK(sbm_scratch_create(&set.job, &killed));
    OK(sbm_file_close(&killed.lock));
    OK(sbm_scratch_create(&set.job, &next));
    assert_int_not_equal(access(killed.path, F_OK), 0);
    check_visible_edges(&set);
    sbm_scratch_remove(&next);
    assert_int_not_equal(access(next.path, F_OK), 0);
    tear_down(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_edge_is_either_visible_or_scored),
        cmocka_unit_test(the_scores_are_those_of_their_definitions),
        cmocka_unit_test(only_an_abandoned_scratch_directory_is_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
