/* When the nested search gives up on single changes. A graph that offers enough of them has
 * hundreds of thousands of nodes, so a script stands in for the action, under the real loop and
 * journal. */
#include "../store/scratch.h"
#include "fit/nested/search.c" /* NOLINT(bugprone-suspicious-include): the loop is static */

/* A character for each label that has a change to try: + if it pays, and - if not. */
static const char *script;

static sbm_status try_next(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    (void)state;
    const char outcome = script[step->nested->label];
    finding->label = outcome ? step->nested->label + 1 : 0;
    finding->score = step->nested->bar + (outcome == '+' ? -1 : 1);
    return SBM_OK;
}

static void check(scratch *place, const char *outcomes, size_t steps, double saved)
{
    sbm_graph graph = {.job = &place->job};
    sbm_block_state state = {.graph = &graph};
    const sbm_fit_options options = sbm_fit_defaults();
    sbm_journal journal = {.state = &state, .options = &options};
    searcher self = searcher_of(&journal, SBM_MODEL_DEGREE_CORRECTED, 0);
    script = outcomes;
    try_each(&self, &(const sbm_action){"try the next", try_next, NULL});
    assert_ok(sbm_job_status(&place->job));
    assert_int_equal(journal.steps, steps);
    assert_true(self.best.score == -saved);
    assert_int_equal(self.settings.label, 0);
    sbm_journal_close(&journal);
}

static void eight_more_failures_than_successes_end_the_trials(void **state)
{
    check(*state, "--------+", 8, 0);
    check(*state, "++----------+", 12, 2);
    check(*state, "-------+--+", 10, 1);
}

/* The last step finds nothing left to try. */
static void short_of_that_every_change_is_tried(void **state)
{
    check(*state, "", 1, 0);
    check(*state, "-------+", 9, 1);
    check(*state, "-+-+-+-+-+-+-+-+-+-+", 21, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(eight_more_failures_than_successes_end_the_trials),
        scratch_test(short_of_that_every_change_is_tried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
