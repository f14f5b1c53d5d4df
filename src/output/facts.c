/* The parts of fit.json that the report holds too. */
#include "model/weights/law.h"
#include "output/writers.h"

enum { DESCRIPTIVE_DIGITS = 6 };

static void write_reservoir(sbm_json *json, const char *key, uint32_t size)
{
    if (size == SBM_RESERVOIR_ALL || size == SBM_RESERVOIR_GROWING)
        sbm_json_text(json, key, size == SBM_RESERVOIR_ALL ? "all" : "growing");
    else
        sbm_json_count(json, key, size);
}

static void write_options(sbm_json *json, const sbm_fit_options *options)
{
    sbm_json_open(json, "options", '{');
    sbm_json_flag(json, "nested", options->nested);
    sbm_json_count(json, "min_blocks", SBM_MAX(options->min_blocks, 1));
    if (options->nested)
        sbm_json_null(json, "max_blocks");
    else
        sbm_json_count(json, "max_blocks",
                       options->max_blocks ? options->max_blocks : SBM_DEFAULT_MAX_BLOCKS);
    sbm_json_text(json, "model", sbm_model_names()[options->model]);
    sbm_json_text(json, "weight_law", sbm_weight_law_names()[options->weight_law]);
    const uint32_t unset =
        options->cases || options->controls ? SBM_RESERVOIR_ALL : SBM_RESERVOIR_GROWING;
    write_reservoir(json, "cases",
                    options->covariates ? SBM_RESERVOIR_ALL
                    : options->cases    ? options->cases
                                        : unset);
    write_reservoir(json, "controls", options->controls ? options->controls : unset);
    sbm_json_flag(json, "init", options->init != NULL);
    sbm_json_flag(json, "hard", options->hard);
    sbm_json_count(json, "runs", SBM_MAX(options->runs, 1));
    sbm_json_count(json, "effort", options->effort);
    sbm_json_close(json, '}');
}

static void write_covariates(sbm_json *json, const sbm_fit_result *result)
{
    static const char *const statuses[] = {"estimated", "constant", "collinear", "separating",
                                           "skewed"};
    sbm_json_open(json, "covariates", '[');
    for (const sbm_effect *term = result->effects; term < result->effects + result->effect_count;
         term++) {
        sbm_json_open_row(json, NULL, '{');
        sbm_json_text(json, "term", term->term);
        sbm_json_real(json, "effect", term->effect);
        sbm_json_rounded(json, "standard_error", term->standard_error, DESCRIPTIVE_DIGITS);
        sbm_json_rounded(json, "sampling_error", term->sampling_error, DESCRIPTIVE_DIGITS);
        sbm_json_rounded(json, "odds_ratio", term->odds_ratio, DESCRIPTIVE_DIGITS);
        sbm_json_open(json, "interval", '[');
        for (int end = 0; end < 2; end++)
            sbm_json_rounded(json, NULL, term->interval[end], DESCRIPTIVE_DIGITS);
        sbm_json_close(json, ']');
        sbm_json_text(json, "status", statuses[term->status]);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}

static void write_holdout(sbm_json *json, const sbm_finished_fit *fit)
{
    sbm_json_open(json, "holdout", '{');
    sbm_json_real(json, "fraction", fit->options->holdout);
    sbm_json_real(json, "auc", fit->holdout.auc);
    sbm_json_real(json, "log_loss", fit->holdout.log_loss);
    sbm_json_count(json, "hidden_edges", fit->holdout.hidden_edges);
    sbm_json_real(json, "hidden_zeros", fit->holdout.hidden_zeros);
    sbm_json_count(json, "sampled_zeros", fit->holdout.sampled_zeros);
    sbm_json_close(json, '}');
}

static void write_enumeration(sbm_json *json, const sbm_finished_fit *fit)
{
    const sbm_enumeration *exact = fit->enumeration;
    const uint32_t blocks = fit->result->blocks;
    sbm_json_open(json, "enumeration", '{');
    sbm_json_count(json, "labellings", exact->labellings);
    sbm_json_real(json, "log_likelihood", exact->log_likelihood);
    sbm_json_real(json, "divergence", exact->divergence);
    sbm_json_matrix(json, "posterior", exact->posterior, fit->estimates.nodes, blocks);
    sbm_json_open(json, "maximum", '{');
    sbm_json_real(json, "log_likelihood", exact->max_log_likelihood);
    sbm_json_reals(json, "proportions", exact->proportions, blocks);
    sbm_json_matrix(json, "connectivity", exact->connectivity, blocks, blocks);
    sbm_json_count(json, "starts", exact->starts);
    sbm_json_flag(json, "converged", exact->converged);
    sbm_json_close(json, '}');
    sbm_json_close(json, '}');
}

static void write_groups(sbm_json *json, const sbm_block_groups *groups, uint32_t blocks)
{
    sbm_json_open_row(json, "blocks", '[');
    for (uint32_t first = 0; groups->repeats && first < blocks; first++) {
        bool opened = false;
        for (uint32_t block = first + 1; block < blocks; block++) {
            if (groups->first[block] != first)
                continue;
            if (!opened) {
                sbm_json_open(json, NULL, '[');
                sbm_json_count(json, NULL, first);
                opened = true;
            }
            sbm_json_count(json, NULL, block);
        }
        if (opened)
            sbm_json_close(json, ']');
    }
    sbm_json_close(json, ']');
}

static void write_evidence(sbm_json *json, const sbm_finished_fit *fit, sbm_check_kind kind)
{
    const sbm_diagnostics *found = &fit->diagnostics;
    const uint32_t blocks = fit->result->blocks;
    if (kind == SBM_CHECK_A1) {
        write_groups(json, &found->twins, blocks);
    } else if (kind == SBM_CHECK_A2) {
        sbm_json_real(json, "zeta", found->zeta);
    } else if (kind == SBM_CHECK_A3) {
        sbm_json_real(json, "gamma", found->gamma);
    } else if (kind == SBM_CHECK_DISTINCT_DEGREES) {
        write_groups(json, &found->equal_degrees, blocks);
        sbm_json_reals(json, "expected_degrees", found->expected_degrees[0], blocks);
        if (fit->estimates.directed)
            sbm_json_reals(json, "expected_in_degrees", found->expected_degrees[1], blocks);
    } else if (kind == SBM_CHECK_NO_SYMMETRY) {
        write_groups(json, &found->symmetric, blocks);
        sbm_json_flag(json, "complete", found->symmetry_complete);
    }
}

static void write_diagnostics(sbm_json *json, const sbm_finished_fit *fit)
{
    sbm_json_open(json, "diagnostics", '{');
    sbm_json_text(json, "scope", fit->scope);
    for (sbm_check_kind kind = 0; kind < SBM_CHECKS; kind++) {
        const sbm_check *check = &fit->checks[kind];
        sbm_json_open(json, check->name, '{');
        sbm_json_text(json, "title", check->title);
        if (check->applies)
            sbm_json_flag(json, "holds", check->holds);
        else
            sbm_json_null(json, "holds");
        sbm_json_flag(json, "notable", check->notable);
        sbm_json_flag(json, "warns", check->warns);
        sbm_json_text(json, "statement", check->statement);
        if (fit->result->connectivity || kind == SBM_CHECK_A3)
            write_evidence(json, fit, kind);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, '}');
}

static void write_certainty(sbm_json *json, const sbm_finished_fit *fit)
{
    sbm_json_open_row(json, "certainty", '{');
    sbm_json_real(json, "mean", fit->profile.certainty);
    sbm_json_open(json, "histogram", '[');
    for (int bin = 0; bin < SBM_CERTAINTY_BINS; bin++)
        sbm_json_count(json, NULL, fit->result->hierarchy->certainty_bins[bin]);
    sbm_json_close(json, ']');
    sbm_json_close(json, '}');
}

static void write_rules(sbm_json *json, const sbm_finished_fit *fit)
{
    sbm_json_open(json, "rules", '[');
    for (const sbm_applied_rule *rule = fit->rules; rule < fit->rules + fit->rule_count; rule++) {
        sbm_json_open_row(json, NULL, '{');
        sbm_json_text(json, "rule", rule->name);
        sbm_json_count(json, "blocks_before", rule->blocks_before);
        sbm_json_count(json, "blocks_after", rule->blocks_after);
        sbm_json_rounded(json, "cost", rule->cost, DESCRIPTIVE_DIGITS);
        sbm_json_text(json, "statement", rule->statement);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}

static void write_history(sbm_json *json, const sbm_fit_result *result)
{
    sbm_json_open(json, "candidates", '[');
    for (size_t i = 0; i < result->candidate_count; i++) {
        const sbm_candidate *candidate = &result->candidates[i];
        sbm_json_open_row(json, NULL, '{');
        sbm_json_text(json, "model", sbm_model_names()[candidate->model]);
        sbm_json_count(json, "blocks", candidate->blocks);
        sbm_json_text(json, "criterion",
                      candidate->soft ? "penalised_bound" : "description_length");
        sbm_json_real(json, "score", candidate->score);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');

    sbm_json_open(json, "trace", '[');
    for (size_t i = 0; i < result->trace_rows; i++) {
        const sbm_trace_row *row = &result->trace[i];
        sbm_json_open_row(json, NULL, '{');
        sbm_json_count(json, "pass", i + 1);
        write_reservoir(json, "cases", row->cases);
        write_reservoir(json, "controls", row->controls);
        sbm_json_count(json, "changed", row->changed);
        sbm_json_real(json, "objective", row->objective);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}

static void write_side(sbm_json *json, const sbm_finished_fit *fit, bool left)
{
    const sbm_fit_result *result = fit->result;
    sbm_json_open_row(json, left ? "left" : "right", '{');
    sbm_json_count(json, "nodes", left ? result->left_nodes : result->nodes - result->left_nodes);
    sbm_json_count(json, "blocks",
                   left ? result->left_blocks : result->blocks - result->left_blocks);
    sbm_json_open(json, "levels", '[');
    for (unsigned number = 0; number < fit->profile.levels; number++) {
        const sbm_level_summary *level = &fit->profile.level[number];
        sbm_json_count(json, NULL, left ? level->left_blocks : level->blocks - level->left_blocks);
    }
    sbm_json_close(json, ']');
    sbm_json_close(json, '}');
}

static void write_sides(sbm_json *json, const sbm_finished_fit *fit)
{
    sbm_json_flag(json, "bipartite", fit->result->left_nodes > 0);
    if (!fit->result->left_nodes)
        return;
    sbm_json_open(json, "sides", '{');
    write_side(json, fit, true);
    write_side(json, fit, false);
    sbm_json_close(json, '}');
}

void sbm_write_facts(sbm_json *json, const sbm_finished_fit *fit)
{
    const sbm_shape *shape = sbm_store_shape(fit->store);
    const sbm_fit_result *result = fit->result;
    sbm_json_text(json, "format", SBM_FIT_FORMAT);
    /* Version 1 promises the matrices. */
    sbm_json_count(json, "format_version", result->connectivity ? 1 : 2);
    sbm_json_text(json, "sbm_version", sbm_version());
    sbm_json_count(json, "nodes", shape->nodes);
    sbm_json_count(json, "edges", shape->edges);
    sbm_json_flag(json, "directed", shape->directed);
    sbm_json_text(json, "model", sbm_model_names()[result->model->kind]);
    if (result->weighting)
        sbm_json_text(json, "weight_law", sbm_weight_law_names()[result->weighting->law->kind]);
    else
        sbm_json_null(json, "weight_law");
    sbm_json_flag(json, "weights_left_out", shape->weights && !result->weighting);
    sbm_json_count(json, "blocks", result->blocks);
    sbm_json_open_row(json, "levels", '[');
    for (unsigned level = 0; level < fit->profile.levels; level++)
        sbm_json_count(json, NULL, fit->profile.level[level].blocks);
    sbm_json_close(json, ']');
    write_sides(json, fit);
    sbm_json_count(json, "seed", fit->options->seed);
    sbm_json_real(json, "lower_bound", result->lower_bound);
    sbm_json_real(json, "icl", result->icl);
    sbm_json_real(json, "description_length", result->description_length);
    sbm_json_real(json, "entropy", result->entropy);
    sbm_json_count(json, "passes", result->passes);
    sbm_json_count(json, "belief_passes", result->ending.belief_passes);
    sbm_json_flag(json, "converged", result->ending.converged);
    sbm_json_flag(json, "at_block_limit", fit->checks[SBM_CHECK_BLOCK_LIMIT].notable);
    write_covariates(json, result);
    write_options(json, fit->options);
    if (fit->options->holdout > 0)
        write_holdout(json, fit);
    if (fit->enumeration)
        write_enumeration(json, fit);
    if (fit->descriptions)
        sbm_write_attributes(json, fit);
    write_diagnostics(json, fit);
    write_certainty(json, fit);
    sbm_write_succession(json, fit);
    write_rules(json, fit);
    write_history(json, result);
}
