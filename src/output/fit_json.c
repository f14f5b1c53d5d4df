/* fit.json. Whatever depends on more than the graph, the options and the seed goes under "run". */
#include "base/folder.h"
#include "output/writers.h"

enum { TABLE_DIGITS = 6, ERROR_DIGITS = 5, TIME_DIGITS = 4 };

static void write_partners(sbm_json *json, const char *key, const sbm_partner *partners)
{
    sbm_json_open(json, key, '[');
    for (int place = 0; place < SBM_PARTNERS && partners[place].share > 0; place++) {
        sbm_json_open(json, NULL, '[');
        sbm_json_count(json, NULL, partners[place].block);
        sbm_json_rounded(json, NULL, partners[place].share, TABLE_DIGITS);
        sbm_json_close(json, ']');
    }
    sbm_json_close(json, ']');
}

static void write_block_table(sbm_json *json, sbm_finished_fit *fit, unsigned level)
{
    sbm_json_open(json, "block_table", '[');
    for (uint32_t number = 0; number < fit->profile.level[level].blocks; number++) {
        const sbm_block_summary row = sbm_profile_block(&fit->profile, level, number);
        sbm_json_open_row(json, NULL, '{');
        sbm_json_count(json, "members", row.members);
        if (row.side)
            sbm_json_text(json, "side", row.side == SBM_SIDE_LEFT ? "left" : "right");
        if (level + 1 < fit->profile.levels)
            sbm_json_count(json, "parent", row.parent);
        sbm_json_rounded(json, "mean_degree", row.mean_degree[0], TABLE_DIGITS);
        sbm_json_rounded(json, "inside", row.inside, TABLE_DIGITS);
        sbm_json_rounded(json, "certainty", row.certainty, TABLE_DIGITS);
        if (fit->result->weights) {
            sbm_json_rounded(json, "mean_weight", row.mean_weight, TABLE_DIGITS);
            sbm_json_rounded(json, "mean_weight_inside", row.mean_weight_inside, TABLE_DIGITS);
        }
        write_partners(json, "partners", row.partners[0]);
        if (fit->estimates.directed) {
            sbm_json_rounded(json, "mean_in_degree", row.mean_degree[1], TABLE_DIGITS);
            write_partners(json, "in_partners", row.partners[1]);
        }
        if (fit->descriptions)
            sbm_write_description(json, fit->descriptions, level, number);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}

static void write_blocks(sbm_json *json, sbm_finished_fit *fit)
{
    const uint32_t blocks = fit->result->blocks;
    sbm_json_open_row(json, "unused_blocks", '[');
    for (uint32_t number = sbm_used_blocks(fit->result->hierarchy, 1); number < blocks; number++)
        sbm_json_count(json, NULL, number);
    sbm_json_close(json, ']');
    write_block_table(json, fit, 0);
    sbm_json_open(json, "upper_levels", '[');
    for (unsigned level = 1; level < fit->profile.levels; level++) {
        sbm_json_open(json, NULL, '{');
        sbm_json_count(json, "level", level);
        write_block_table(json, fit, level);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}

static void write_parameters(sbm_json *json, const sbm_fit_result *result)
{
    sbm_json_open_row(json, "proportions", '[');
    for (uint32_t number = 0; number < result->blocks; number++)
        sbm_json_real(json, NULL, sbm_proportion_of(result->hierarchy, number));
    sbm_json_close(json, ']');
    if (result->connectivity)
        sbm_json_matrix(json, "connectivity", result->connectivity, result->blocks, result->blocks);
    else
        sbm_json_null(json, "connectivity");
}

static void write_connectivity_errors(sbm_json *json, const sbm_estimates *estimates)
{
    sbm_json_open(json, "connectivity", '[');
    for (uint32_t from = 0; from < estimates->blocks; from++) {
        sbm_json_open_row(json, NULL, '[');
        for (uint32_t to = 0; to < estimates->blocks; to++)
            sbm_json_rounded(json, NULL, sbm_connectivity_error(estimates, from, to), ERROR_DIGITS);
        sbm_json_close(json, ']');
    }
    sbm_json_close(json, ']');
}

static void write_errors(sbm_json *json, const sbm_finished_fit *fit)
{
    const sbm_fit_result *result = fit->result;
    sbm_json_open(json, "standard_errors", '{');
    sbm_json_open_row(json, "proportions", '[');
    for (uint32_t number = 0; number < result->blocks; number++) {
        /* The sizes of the sides are given, so a block varies only within its own. */
        const uint32_t nodes = sbm_number_is_left(result->hierarchy, 1, number)
                                   ? result->left_nodes
                                   : result->nodes - result->left_nodes;
        const double share = (double)nodes / result->nodes;
        const double proportion = sbm_proportion_of(result->hierarchy, number) / share;
        sbm_json_rounded(json, NULL, share * sbm_proportion_error(proportion, nodes), ERROR_DIGITS);
    }
    sbm_json_close(json, ']');
    if (result->connectivity)
        write_connectivity_errors(json, &fit->estimates);
    else
        sbm_json_null(json, "connectivity");
    sbm_json_close(json, '}');
}

static void write_stage(sbm_json *json, const sbm_stage_cost *stage)
{
    sbm_json_open_row(json, NULL, '{');
    sbm_json_text(json, "name", stage->name);
    sbm_json_count(json, "passes", stage->passes);
    sbm_json_rounded(json, "seconds", stage->seconds, TIME_DIGITS);
    sbm_json_count(json, "peak_memory", stage->peak_memory);
    sbm_json_close(json, '}');
}

static void write_run(sbm_json *json, const sbm_finished_fit *fit)
{
    const sbm_fit_result *result = fit->result;
    const sbm_fit_options *options = fit->options;
    const double now = sbm_seconds();
    const uint64_t peak_memory = sbm_peak_memory();
    char command[SBM_COMMAND_BYTES];

    sbm_json_open(json, "run", '{');
    sbm_json_text(json, "command", sbm_repeat_command(fit, command));
    sbm_json_text(json, "store", sbm_lasting_path(fit->job, fit->store_path));
    sbm_json_text(json, "output", sbm_lasting_path(fit->job, fit->output_path));
    sbm_json_rounded(json, "seconds", now - fit->started, TIME_DIGITS);
    sbm_json_count(json, "peak_memory", peak_memory);
    sbm_json_count(json, "memory_cap", fit->job->runtime.memory);
    sbm_json_count(json, "threads", result->threads);
    sbm_json_count(json, "ranks", options->ranks ? options->ranks->count : 1);
    sbm_json_count(json, "bytes_exchanged", result->bytes_exchanged);
    sbm_json_open(json, "stages", '[');
    for (size_t i = 0; i < result->stage_count; i++)
        write_stage(json, &result->stages[i]);
    write_stage(json, &(sbm_stage_cost){.name = "output",
                                        .seconds = now - fit->fitted,
                                        .peak_memory = peak_memory});
    sbm_json_close(json, ']');
    sbm_json_open_row(json, "trace_seconds", '[');
    for (size_t i = 0; i < result->trace_rows; i++)
        sbm_json_rounded(json, NULL, result->trace[i].seconds, TIME_DIGITS);
    sbm_json_close(json, ']');
    sbm_json_close(json, '}');
}

void sbm_write_fit_json(sbm_writer *writer, sbm_finished_fit *fit)
{
    sbm_json json = {.writer = writer};
    sbm_json_open(&json, NULL, '{');
    sbm_write_facts(&json, fit);
    write_blocks(&json, fit);
    write_parameters(&json, fit->result);
    write_errors(&json, fit);
    write_run(&json, fit);
    sbm_json_close(&json, '}');
}
