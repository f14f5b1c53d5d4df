#include "planted_fit.h"

#include "fit/saved/format.h"
#include "output/writers.h"

#define CAP (256 * SBM_MIB)

void planted_shares(const planted_fit *fit, uint32_t node, sbm_share shares[SBM_NESTED_SLOTS])
{
    const uint32_t blocks = fit->plain->count[1], own = group_of(fit, 1, node);
    const unsigned others = fit->options.hard || blocks < 8 ? 0 : node % 3;
    memset(shares, 0, SBM_NESTED_SLOTS * sizeof *shares);
    shares[0] = (sbm_share){own, SBM_ONE};
    for (unsigned i = 1; i <= others; i++) {
        shares[i] =
            (sbm_share){(own + (i == 1 ? 1 : blocks / 2)) % blocks, (node % 50 + 1) * 100 / i};
        shares[0].weight -= shares[i].weight;
    }
}

static void plant(planted_fit *fit)
{
    sbm_nested_fit *nested = &fit->state.nested;
    const uint32_t nodes = fit->plain->nodes;
    nested->model = fit->options.model;
    assert_ok(sbm_nesting_begin(&fit->state.graph, &nested->nesting));
    assert_ok(sbm_column_write(&nested->nesting.places, 0, nodes, fit->plain->places));
    assert_ok(sbm_nesting_finish(&nested->nesting, read_plain_depths, fit->plain));
    sbm_share shares[SBM_NESTED_SLOTS];
    if (!fit->options.hard)
        assert_ok(sbm_column_open(&fit->state.graph, sizeof shares, &nested->shares));
    for (uint32_t node = 0; !fit->options.hard && node < nodes; node++) {
        planted_shares(fit, node, shares);
        assert_ok(sbm_column_write(&nested->shares, node, 1, shares));
    }
    sbm_deal *deal = NULL;
    assert_ok(sbm_deal_open(&nested->nesting, 1, &deal));
    assert_ok(sbm_census_take(deal, true, &nested->census));
    assert_ok(sbm_soft_figures_count(deal, fit->options.hard ? NULL : &nested->shares,
                                     nested->model, 1 - fit->options.holdout, &nested->figures));
    sbm_deal_close(deal);
}

static void leave_room(planted_fit *fit, size_t room)
{
    sbm_graph_end_passes(&fit->state.graph);
    if (room >= sbm_budget_left(&fit->job))
        return;
    while (sbm_columns_give_way(&fit->state.graph, true))
        continue;
    fit->job.runtime.memory = fit->job.charged + room;
}

void open_planted_fit(scratch *place, size_t room, planted_fit *fit)
{
    const sbm_runtime runtime = {
        .memory = CAP, .threads = 1 + fit->more_threads, .temp_dir = place->directory};
    sbm_fit_state *state = &fit->state;
    fit->degrees = plain_array(fit->plain->nodes, sizeof *fit->degrees);
    for (size_t i = 0; i < fit->drawn->arc_count; i++)
        fit->degrees[fit->drawn->arcs[i].node][fit->drawn->arcs[i].side]++;
    fit->options.nested = true;
    assert_ok(sbm_job_start(&fit->job, &runtime, &fit->error));
    state->job = &fit->job;
    state->options = fit->options;
    state->result.state = state;
    state->block_state.graph = &state->graph;
    state->journal.state = &state->block_state;
    assert_ok(sbm_graph_open(&fit->job, fit->drawn->store, NULL, &state->graph));
    assert_ok(sbm_graph_survey(&state->graph));
    plant(fit);
    leave_room(fit, room);
    assert_ok(sbm_fit_conclude_nested(state));
    assert_ok(sbm_refit_law(&state->result));

    fit->finished = (sbm_finished_fit){.job = &fit->job,
                                       .options = &fit->options,
                                       .store_path = "planted.sbm",
                                       .store = fit->drawn->store,
                                       .result = &state->result};
    assert_ok(sbm_names_open(fit->drawn->store, &fit->finished.names));
    assert_ok(sbm_profile_open(&state->result, NULL, &fit->finished.profile));
    assert_ok(sbm_run_checks(&fit->finished));
}

void close_planted_fit(planted_fit *fit)
{
    sbm_diagnostics_free(&fit->job, &fit->finished.diagnostics);
    sbm_profile_close(&fit->finished.profile);
    sbm_names_close(fit->finished.names);
    sbm_fit_release_result(&fit->state);
    sbm_journal_close(&fit->state.journal);
    sbm_graph_close(&fit->state.graph);
    free(fit->degrees);
    assert_int_equal(fit->job.charged, SBM_PROCESS_BYTES);
}

void write_planted_fit(scratch *place, planted_fit *fit)
{
    static const struct {
        const char *name;
        sbm_fit_writer *fill;
    } files[] = {{SBM_MEMBERSHIPS_NAME, sbm_write_memberships},
                 {SBM_POSTERIOR_NAME, sbm_write_posterior},
                 {SBM_HIERARCHY_NAME, sbm_write_hierarchy},
                 {SBM_SAVED_FIT_NAME, sbm_write_saved_fit},
                 {SBM_REPORT_NAME, sbm_write_report}};
    for (size_t i = 0; i < SBM_COUNT(files); i++) {
        char path[PATH_MAX];
        sbm_writer writer;
        assert_ok(sbm_path_join(&fit->job, path, place->directory, files[i].name));
        assert_ok(sbm_writer_open(&fit->job, path, &writer));
        files[i].fill(&writer, &fit->finished);
        assert_ok(sbm_writer_close(&writer));
    }
}
