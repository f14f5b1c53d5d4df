#include "fit/weights/choice.h"

#include <math.h>

#include "fit/flat/improve.h"

#define EACH_LAW(law)                                                                              \
    for (sbm_weight_law_kind law = SBM_WEIGHT_LAW_GEOMETRIC; (law) < SBM_WEIGHT_LAW_NONE; (law)++)

static sbm_status refuse_law(sbm_job *job, sbm_weight_law_kind law)
{
    return sbm_fail(job, SBM_ERROR_USAGE,
                    "--weight-law %s is for %s, and this store has others; leave it out, or use %s",
                    sbm_weight_law_names()[law],
                    law == SBM_WEIGHT_LAW_GEOMETRIC
                        ? "whole numbers from 1 to 2,147,483,647 that add up to less than 2^61"
                        : "positive weights",
                    law == SBM_WEIGHT_LAW_GEOMETRIC ? "log-normal or normal" : "normal");
}

sbm_status sbm_check_weight_options(sbm_job *job, const sbm_shape *shape,
                                    const sbm_fit_options *options)
{
    const sbm_weight_law *law = sbm_weight_law_of(options->weight_law);
    if (options->weight_law > SBM_WEIGHT_LAW_NONE)
        return sbm_fail(job, SBM_ERROR_USAGE, "there is no weight law number %d",
                        options->weight_law);
    if (law && !sbm_has_weights(shape->weights))
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--weight-law %s needs weights, and this store has none; make it again "
                        "with sbm-ingest --weights",
                        sbm_weight_law_names()[law->kind]);
    if (law && shape->weights > law->widest)
        return refuse_law(job, law->kind);
    if (options->enumerate && sbm_fits_weights(shape, options))
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--enumerate has no model of the weights; add --weight-law none");
    return SBM_OK;
}

void sbm_use_weight_law(sbm_graph *graph, sbm_weighting *weighting, sbm_weight_law_kind law)
{
    sbm_weighting_use(weighting, sbm_weight_law_of(law));
    sbm_graph_mark(graph, weighting, sbm_weighting_marker(weighting));
}

sbm_status sbm_start_weighting(sbm_graph *graph, sbm_weight_law_kind asked_for,
                               sbm_weighting *weighting)
{
    SBM_TRY(sbm_weighting_open(graph->job, graph->store, weighting));
    sbm_weight_law_kind best = SBM_WEIGHT_LAW_AUTO;
    double least = INFINITY;
    EACH_LAW(law)
    {
        if ((asked_for && law != asked_for) ||
            !sbm_weight_law_takes(sbm_weight_law_of(law), &weighting->survey))
            continue;
        sbm_weighting_use(weighting, sbm_weight_law_of(law));
        const double cost = sbm_one_cell_cost(weighting) + sbm_weights_constant(weighting);
        if (!best || cost < least) {
            best = law;
            least = cost;
        }
    }
    if (!best)
        return refuse_law(graph->job, asked_for);
    sbm_use_weight_law(graph, weighting, best);
    return SBM_OK;
}

void sbm_switch_weight_law(sbm_block_state *state, sbm_weight_law_kind law, sbm_finding *finding)
{
    sbm_graph *graph = state->graph;
    if (law != SBM_WEIGHT_LAW_AUTO && law != sbm_law_in_use(graph)) {
        sbm_nested_drop_deal(&state->nested);
        sbm_use_weight_law(graph, graph->weighting, law);
        sbm_labelling_rewritten(&state->labelling, state->labelling.blocks);
    }
    finding->focus = sbm_law_in_use(graph);
    finding->credit = sbm_weights_constant(graph->weighting);
}

/* `score` is the search's, and `sketch[0]` the law's cost per edge with one block. */
static sbm_status switch_law(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    const sbm_graph *graph = state->graph;
    sbm_switch_weight_law(state, step->law, finding);
    finding->sketch[0] = (float)(sbm_one_cell_cost(graph->weighting) / (double)graph->shape.edges);
    return sbm_do_count.take(state, step, finding);
}

uint64_t sbm_hash_weight_law(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->law);
}

const sbm_action sbm_do_switch_weight_law = {"switch weight law", switch_law, sbm_hash_weight_law};

static bool has_choice(const sbm_journal *journal)
{
    const sbm_graph *graph = journal->state->graph;
    return graph->weighting && graph->store && journal->options->weight_law == SBM_WEIGHT_LAW_AUTO;
}

bool sbm_try_weight_laws(sbm_journal *journal, sbm_fit_step step, sbm_finding before,
                         sbm_finding *best)
{
    *best = before;
    if (!has_choice(journal))
        return false;
    sbm_weight_law_kind last = (sbm_weight_law_kind)before.focus;
    EACH_LAW(law)
    {
        if (law == before.focus || !sbm_weight_law_takes(sbm_weight_law_of(law),
                                                         &journal->state->graph->weighting->survey))
            continue;
        step.law = last = law;
        const sbm_finding found = sbm_journal_step(journal, step);
        if (found.score + found.credit < best->score + best->credit)
            *best = found;
    }
    step.law = (sbm_weight_law_kind)best->focus;
    if (step.law != last)
        (void)sbm_journal_step(journal, step);
    return best->focus != before.focus && sbm_journal_ok(journal);
}

/* Returns false if there is nothing to choose, or `before` stays the best. */
static bool choose(sbm_journal *journal, sbm_finding *before, sbm_finding *best)
{
    const sbm_fit_step step = {&sbm_do_switch_weight_law, .law = SBM_WEIGHT_LAW_AUTO};
    if (!has_choice(journal))
        return false;
    *before = sbm_journal_step(journal, step);
    return sbm_try_weight_laws(journal, step, *before, best);
}

bool sbm_choose_weight_law(sbm_journal *journal)
{
    sbm_finding before, best;
    return choose(journal, &before, &best);
}

void sbm_search_weight_laws(sbm_searcher *self)
{
    for (sbm_finding before, best; choose(self->journal, &before, &best);) {
        self->journal->candidates.count = 0;
        self->single += (best.sketch[0] - before.sketch[0]) * (double)self->graph->shape.edges;
        sbm_search_change(self, (sbm_fit_step){.action = &sbm_do_count});
        sbm_search_keep(self);
        sbm_search_refine(self, self->best.blocks);
        sbm_search_revert(self);
        sbm_search_improve(self, sbm_search_effort(self));
    }
}
