/* A fit that is stopped after every one of its steps ends as one that never was. */
#include <stdio.h>
#include <unistd.h>

#include "fit/checkpoint.h"
#include "fit/converge.h"
#include "fit/covariates/search.h"
#include "fit/fit.h"
#include "fit/flat/model_choice.h"
#include "fit/nested/levels.h"
#include "fit/nested/search.h"
#include "graphs.h"

static bool after_a_step(void *user)
{
    unsigned *polls_left = user;
    return (*polls_left)-- == 0;
}

/* Of all that the steps found, but for their times, and of the labels that they left. */
static uint64_t hash_journal(sbm_journal *journal)
{
    const sbm_graph *graph = journal->state->graph;
    sbm_journal_entry *entries = journal->entries.items;
    for (size_t step = 0; step < journal->entries.count; step++)
        entries[step].finding.seconds = 0;
    uint64_t hash =
        XXH3_64bits_withSeed(entries, journal->entries.count * sizeof *entries, graph->passes);
    for (uint32_t node = 0; node < graph->shape.nodes; node++) {
        sbm_label label = 0;
        assert_ok(sbm_column_read(&journal->state->labelling.labels, node, 1, &label));
        hash = sbm_hash(hash, label);
    }
    return hash;
}

static unsigned nested_fits;
static const sbm_covariates *covariates;

/* Goes on from the checkpoint, if there is one. Returns 0 if it was stopped. */
static uint64_t go_on(scratch *place, const test_graph *drawn, uint32_t batches,
                      const sbm_fit_options *options, const char *checkpoint, sbm_ending *ending)
{
    sbm_graph graph;
    sbm_block_state work;
    sbm_journal journal = {.state = &work, .options = options, .checkpoint = checkpoint};
    open_graph(place, drawn, batches, 1, &graph);
    assert_ok(sbm_block_state_open(&graph, sbm_first_model(options), 1, &work));
    work.covariates = covariates;
    /* A nested step polls within itself too, so it is stopped later and later until it ends. */
    static unsigned patience = 1;
    unsigned polls = patience;
    if (checkpoint) {
        assert_ok(sbm_checkpoint_load(&journal));
        place->job.runtime.should_stop = after_a_step;
        place->job.runtime.user = &polls;
    }
    const size_t steps_before = journal.entries.count;
    journal.saved_at = sbm_seconds();
    const sbm_flat_verdict flat = covariates ? (sbm_flat_verdict){0} : sbm_search(&journal);
    if (covariates)
        *ending = sbm_search_with_covariates(&journal, false);
    else if (!options->nested || sbm_search_nested(&journal, flat) == SBM_MODEL_AUTO)
        *ending = sbm_converge(&journal, options->min_blocks);
    else
        nested_fits++;
    place->job.runtime.should_stop = NULL;
    const sbm_status status = atomic_exchange(&place->job.status, SBM_OK);
    assert_true(status == SBM_OK || status == SBM_ERROR_INTERRUPTED);
    patience = status != SBM_OK && journal.entries.count == steps_before ? 2 * patience : 1;
    const uint64_t hash = status == SBM_OK ? hash_journal(&journal) : 0;
    sbm_journal_close(&journal);
    sbm_block_state_close(&work);
    sbm_graph_close(&graph);
    return hash;
}

static sbm_ending check(scratch *place, recipe from, uint32_t batches, sbm_fit_options options)
{
    options.effort = 1;
    options.checkpoint_seconds = 1e9;
    options.min_blocks = SBM_MAX(options.min_blocks, 1);
    test_graph drawn = draw_graph(place, from);
    char checkpoint[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, checkpoint, place->directory, "checkpoint"));
    uint64_t hash = 0;
    unsigned stops = 0;
    sbm_ending ending;
    while (!(hash = go_on(place, &drawn, batches, &options, checkpoint, &ending)))
        stops++;
    assert_true(stops > 10);
    assert_int_equal(hash, go_on(place, &drawn, batches, &options, NULL, &ending));
    assert_int_equal(unlink(checkpoint), 0);
    free_graph(&drawn);
    return ending;
}

static void a_small_graph(void **state)
{
    check(*state, (recipe){400, 4, 10, 60, false, true}, 0, (sbm_fit_options){.max_blocks = 12});
}

static void a_hard_fit(void **state)
{
    check(*state, (recipe){400, 4, 12, 70, true, false}, 0,
          (sbm_fit_options){6, 6, SBM_MODEL_BERNOULLI, .hard = true});
}

static void a_graph_in_batches(void **state)
{
    check(*state, (recipe){2000, 4, 12, 55, true, true}, 8, (sbm_fit_options){.max_blocks = 12});
}

static void beliefs_in_batches(void **state)
{
    const sbm_ending ending = check(*state, (recipe){2000, 2, 5, 62, false, false}, 8,
                                    (sbm_fit_options){.max_blocks = 3});
    assert_true(ending.converged && ending.belief_passes > 0);
}

static void fixed_reservoirs(void **state)
{
    check(*state, (recipe){2000, 4, 12, 60, false, false}, 8,
          (sbm_fit_options){4, 4, .cases = 8, .controls = 30});
}

static void a_nested_fit(void **state)
{
    check(*state, (recipe){2400, 200, 10, 95, true, true}, 0,
          (sbm_fit_options){.max_blocks = SBM_FIRST_STAGE_BLOCKS, .nested = true});
    assert_in_range(nested_fits, 2, UINT32_MAX);
}

/* The class is the planted block, so the blocks merge, and the search then looks for hidden ones.
 */
static sbm_status read_values(void *user, uint32_t first, uint32_t count, sbm_term_value *values)
{
    for (uint32_t node = first; node < first + count; node++) {
        values++->code = planted_block(user, node);
        values++->place = (float)(node % 7) / 2;
    }
    return SBM_OK;
}

static void a_fit_with_covariates(void **state)
{
    recipe from = {600, 4, 12, 80, true, true};
    const sbm_covariates given = {.terms = {2, 2, {{false, 0, 1}, {true, 1, 1}}},
                                  .classes = {4},
                                  .longest = {0, 3},
                                  .read = read_values,
                                  .user = &from};
    covariates = &given;
    check(*state, from, 4, (sbm_fit_options){.max_blocks = 12, .controls = 32});
    covariates = NULL;
}

typedef struct script {
    sbm_fit_step steps[3]; /* up to the first without an action */
} script;

/* Resumes if there is a checkpoint, takes the steps, and saves. */
static sbm_status play(scratch *place, const test_graph *drawn, script played,
                       const char *checkpoint)
{
    sbm_graph graph;
    sbm_block_state work;
    const sbm_fit_options options = {.seed = 1};
    sbm_journal journal = {.state = &work, .options = &options, .checkpoint = checkpoint};
    open_graph(place, drawn, 0, 1, &graph);
    assert_ok(sbm_block_state_open(&graph, SBM_MODEL_BERNOULLI, 1, &work));
    (void)sbm_checkpoint_load(&journal);
    for (const sbm_fit_step *step = played.steps; step->action; step++)
        sbm_journal_step(&journal, *step);
    (void)sbm_journal_finish(&journal);
    sbm_journal_close(&journal);
    sbm_block_state_close(&work);
    sbm_graph_close(&graph);
    return atomic_exchange(&place->job.status, SBM_OK);
}

static void another_search_is_refused(void **state)
{
    scratch *place = *state;
    test_graph drawn = draw_graph(place, (recipe){100, 2, 6, 60, false, false});
    char checkpoint[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, checkpoint, place->directory, "checkpoint"));
    const sbm_fit_step count = {.action = &sbm_do_count};
    const script saved = {{count, {&sbm_do_fill, .fewest = 3}}};
    const script others[] = {{{count, {&sbm_do_merge, .fewest = 3}}},
                             {{count, {&sbm_do_fill, .fewest = 4}}},
                             {{count, {&sbm_do_fill, .key = 5, .fewest = 3}}},
                             {{count}}};
    assert_ok(play(place, &drawn, saved, checkpoint));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        assert_int_equal(play(place, &drawn, others[i], checkpoint), SBM_ERROR_INPUT);
        assert_non_null(strstr(place->job.error->message, "another search (its step 2 "));
    }
    assert_ok(play(place, &drawn, saved, checkpoint));
    assert_int_equal(unlink(checkpoint), 0);
    free_graph(&drawn);
}

/* The release follows the signature, and the file ends in a hash of the rest. */
static void rewrite_release(const char *checkpoint, const char *release)
{
    char bytes[16 * SBM_KIB];
    FILE *file = fopen(checkpoint, "r+b");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file) - sizeof(uint64_t);
    memcpy(bytes + sizeof SBM_CHECKPOINT_MAGIC, release, strlen(release) + 1);
    const uint64_t checksum = XXH3_64bits(bytes, size);
    memcpy(bytes + size, &checksum, sizeof checksum);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fwrite(bytes, size + sizeof checksum, 1, file), 1);
    assert_int_equal(fclose(file), 0);
}

static void another_release_is_named(void **state)
{
    scratch *place = *state;
    test_graph drawn = draw_graph(place, (recipe){100, 2, 6, 60, false, false});
    char checkpoint[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, checkpoint, place->directory, "checkpoint"));
    const script saved = {{{.action = &sbm_do_count}}};
    assert_ok(play(place, &drawn, saved, checkpoint));
    rewrite_release(checkpoint, "97.3.1");
    assert_int_equal(play(place, &drawn, saved, checkpoint), SBM_ERROR_INPUT);
    assert_non_null(
        strstr(place->job.error->message, "by sbm 97.3.1, and this is sbm " SBM_VERSION));
    rewrite_release(checkpoint, "\x01\xf0");
    assert_int_equal(play(place, &drawn, saved, checkpoint), SBM_ERROR_INPUT);
    assert_non_null(strstr(place->job.error->message, "by an earlier release"));
    assert_int_equal(unlink(checkpoint), 0);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_small_graph),
        scratch_test(a_hard_fit),
        scratch_test(a_graph_in_batches),
        scratch_test(beliefs_in_batches),
        scratch_test(fixed_reservoirs),
        scratch_test(a_nested_fit),
        scratch_test(a_fit_with_covariates),
        scratch_test(another_search_is_refused),
        scratch_test(another_release_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
