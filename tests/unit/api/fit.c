/* A fit through the public calls, on two 4-cliques that one edge joins. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../store/scratch.h"
#include "sbm/fit.h"
#include "sbm/ingest.h"

typedef struct seen {
    char ids[9];
    uint32_t blocks[8];
    unsigned count, limit;
} seen;

static void make_store(scratch *place, char *store)
{
    char edges[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, edges, place->directory, "edges.txt"));
    assert_ok(sbm_path_join(&place->job, store, place->directory, "store"));
    FILE *file = fopen(edges, "w");
    assert_non_null(file);
    fputs("source target\nd e\n", file);
    for (int from = 0; from < 8; from++)
        for (int to = from + 1; to / 4 == from / 4; to++)
            fprintf(file, "%c %c\n", 'a' + from, 'a' + to);
    assert_int_equal(fclose(file), 0);
    assert_ok(sbm_ingest((const char *[]){edges}, 1, store, NULL, NULL, NULL, &place->error));
}

static sbm_fit_options two_blocks(void)
{
    sbm_fit_options options = sbm_fit_defaults();
    options.min_blocks = options.max_blocks = 2;
    options.model = SBM_MODEL_BERNOULLI;
    return options;
}

static bool note_node(void *user, const sbm_visited_node *node)
{
    seen *nodes = user;
    double total = 0;
    for (unsigned i = 0; i < node->membership_count; i++)
        total += node->memberships[i].probability;
    assert_true(total == 1 && node->id_length == 1);
    nodes->ids[nodes->count] = node->id[0];
    nodes->blocks[nodes->count] = node->memberships[0].block;
    return ++nodes->count < nodes->limit;
}

static void results_without_files(void **state)
{
    scratch *place = *state;
    char store[PATH_MAX];
    make_store(place, store);
    const sbm_fit_options options = two_blocks();
    sbm_fit *fit = NULL;
    assert_ok(sbm_fit_store(store, NULL, &options, &place->job.runtime, &fit, &place->error));

    const sbm_fit_summary *summary = sbm_fit_summarise(fit);
    assert_true(summary->nodes == 8 && summary->edges == 13 && summary->blocks == 2);
    assert_float_equal(summary->connectivity[0], 1, 1e-4);
    assert_float_equal(summary->connectivity[1], 1.0 / 16, 1e-4);
    assert_float_equal(summary->block[1].mean_degree[0], 13.0 / 4, 1e-4);
    assert_float_equal(summary->block[1].inside, 12.0 / 13, 1e-4);
    assert_true(isnan(summary->holdout_auc) && isnan(summary->log_likelihood));

    seen some = {.limit = 3}, all = {.limit = 9};
    assert_ok(sbm_fit_visit(fit, note_node, &some, &place->error));
    assert_ok(sbm_fit_visit(fit, note_node, &all, &place->error));
    assert_string_equal(some.ids, "abc");
    assert_string_equal(all.ids, "abcdefgh");
    for (int node = 0; node < 8; node++)
        assert_int_equal(all.blocks[node] == all.blocks[0], node < 4);
    sbm_fit_close(fit);
}

static void a_flat_fit_is_one_level(void **state)
{
    scratch *place = *state;
    char store[PATH_MAX];
    make_store(place, store);
    sbm_fit_options options = two_blocks();
    assert_false(options.nested);
    options.nested = true; /* which the range of blocks overrides */
    sbm_fit *fit = NULL;
    assert_ok(sbm_fit_store(store, NULL, &options, &place->job.runtime, &fit, &place->error));
    const sbm_fit_summary *summary = sbm_fit_summarise(fit);
    assert_true(summary->levels == 1 && summary->overview == 0 && summary->level->blocks == 2);
    assert_float_equal(summary->level->inside, 12.0 / 13, 1e-4);
    assert_float_equal(summary->level->inside_by_chance, 0.5, 1e-4);

    sbm_block_summary block;
    assert_int_equal(sbm_fit_blocks(fit, 1, 0, 1, &block, &place->error), SBM_ERROR_USAGE);
    assert_int_equal(sbm_fit_blocks(fit, 0, 2, 1, &block, &place->error), SBM_ERROR_USAGE);
    assert_ok(sbm_fit_blocks(fit, 0, 1, 1, &block, &place->error));
    assert_true(block.members == 4 && block.parent == 0 && block.partners[0][0].share > 0);
    sbm_fit_close(fit);
}

static void a_failure_gives_no_fit(void **state)
{
    scratch *place = *state;
    sbm_fit *fit = (sbm_fit *)place;
    assert_int_not_equal(sbm_fit_store(place->directory, NULL, NULL, NULL, &fit, &place->error), 0);
    assert_null(fit);
    assert_non_null(strstr(place->error.message, place->directory));
}

static void a_dry_run_has_only_a_forecast(void **state)
{
    scratch *place = *state;
    char store[PATH_MAX], output[PATH_MAX];
    make_store(place, store);
    assert_ok(sbm_path_join(&place->job, output, place->directory, "fit"));
    sbm_fit_options options = two_blocks();
    options.dry_run = true;
    sbm_fit *fit = NULL;
    assert_ok(sbm_fit_store(store, output, &options, NULL, &fit, &place->error));
    assert_int_equal(sbm_fit_summarise(fit)->blocks, 0);
    assert_non_null(strstr(sbm_fit_summarise(fit)->forecast, "memory"));
    assert_int_equal(sbm_fit_visit(fit, note_node, NULL, &place->error), SBM_ERROR_USAGE);
    assert_int_not_equal(access(output, F_OK), 0);
    sbm_fit_close(fit);
}

typedef struct told {
    uint64_t done, total;
    const char *stage;
    unsigned stages, totals;
} told;

static void follow_progress(void *user, const char *stage, uint64_t done, uint64_t total)
{
    told *last = user;
    if (!last->total && strcmp(stage, "levels") != 0)
        return;
    assert_true(done >= last->done && done <= total && total >= last->total);
    *last = (told){done, total, stage, last->stages + (strcmp(stage, last->stage) != 0),
                   last->totals + (total != last->total)};
}

static void ingest_cliques(scratch *place, char *store)
{
    enum { CLIQUE = 12, NODES = 200 * CLIQUE };
    char edges[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, edges, place->directory, "edges.txt"));
    assert_ok(sbm_path_join(&place->job, store, place->directory, "store"));
    FILE *file = fopen(edges, "w");
    assert_non_null(file);
    for (int from = 0; from < NODES; from++)
        for (int to = from + 1; to / CLIQUE == from / CLIQUE; to++)
            fprintf(file, "%d %d\n", from, to);
    assert_int_equal(fclose(file), 0);
    assert_ok(sbm_ingest((const char *[]){edges}, 1, store, NULL, NULL, NULL, &place->error));
}

static void a_nested_fit_has_one_count_to_its_end(void **state)
{
    scratch *place = *state;
    char store[PATH_MAX], output[PATH_MAX];
    ingest_cliques(place, store);
    assert_ok(sbm_path_join(&place->job, output, place->directory, "fit"));
    sbm_runtime runtime = place->job.runtime;
    runtime.progress = follow_progress;
    sbm_fit_options options = sbm_fit_defaults();
    options.nested = true;
    options.force = true;
    /* The Bernoulli model adds rounds of its own, so the total grows once. */
    const sbm_model_kind models[] = {SBM_MODEL_DEGREE_CORRECTED, SBM_MODEL_AUTO};
    for (unsigned extensions = 0; extensions < SBM_COUNT(models); extensions++) {
        told last = {.stage = ""};
        runtime.user = &last;
        options.model = models[extensions];
        sbm_fit *fit = NULL;
        assert_ok(sbm_fit_store(store, output, &options, &runtime, &fit, &place->error));
        sbm_fit_close(fit);
        assert_int_equal(last.stages, 5);
        assert_int_equal(last.totals, 1 + extensions);
        assert_string_equal(last.stage, "writing");
        assert_true(last.done > last.total / 10 * 9);
    }
}

static void count_passes(void *user, const char *stage, uint64_t done, uint64_t total)
{
    if (total)
        return;
    assert_string_equal(stage, "passes over the graph");
    *(uint64_t *)user = SBM_MAX(*(uint64_t *)user, done);
}

static void a_count_without_a_total_says_what_it_counts(void **state)
{
    scratch *place = *state;
    char store[PATH_MAX];
    ingest_cliques(place, store);
    uint64_t passes = 0;
    sbm_runtime runtime = sbm_runtime_defaults();
    runtime.progress = count_passes;
    runtime.user = &passes;
    assert_ok(sbm_fit_store(store, NULL, NULL, &runtime, NULL, &place->error));
    assert_true(passes > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(results_without_files),
        scratch_test(a_nested_fit_has_one_count_to_its_end),
        scratch_test(a_flat_fit_is_one_level),
        scratch_test(a_count_without_a_total_says_what_it_counts),
        scratch_test(a_failure_gives_no_fit),
        scratch_test(a_dry_run_has_only_a_forecast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
