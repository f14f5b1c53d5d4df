/* sbm-fit: finds the blocks of a store's graph. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/cli.h"
#include "ranks/ranks.h"
#include "sbm/fit.h"
#include "summary/summary.h"

static bool parse_blocks(const cli_option *option, const char *text, cli_text *expected)
{
    sbm_fit_options *options = option->target;
    cli_append(expected, "a number of blocks from 1 to %d, or a range such as 2:50",
               SBM_MAX_BLOCKS);
    return sbm_parse_blocks(text, &options->min_blocks, &options->max_blocks);
}

static bool parse_reservoir(const cli_option *option, const char *text, cli_text *expected)
{
    if (strcasecmp(text, "all") == 0) {
        *(uint32_t *)option->target = SBM_RESERVOIR_ALL;
        return true;
    }
    cli_append(expected, "all, or ");
    return cli_parse_uint32(option, text, expected);
}
#define RESERVOIR(size)                                                                            \
    .parse = parse_reservoir, .target = (size), .least = 1, .most = SBM_MAX_RESERVOIR

static bool parse_fraction(const cli_option *option, const char *text, cli_text *expected)
{
    double *fraction = option->target;
    cli_append(expected, "a fraction below 1, such as 0.1");
    return sbm_parse_real(text, fraction) && *fraction >= 0 && *fraction < 1;
}

static bool any_given(const sbm_input_options *reading)
{
    return reading->columns || reading->separator || reading->header || reading->comments ||
           reading->skip_missing || reading->literal_ids;
}

static void check_tables(cli_session *cli, const sbm_fit_options *options)
{
    if (!options->init && !options->attributes && any_given(&options->reading))
        cli_wrong_usage(cli, "options for reading, such as --columns, describe the table of "
                             "--init or --attributes, which is not given");
    if (!options->init && options->reading.columns)
        cli_wrong_usage(cli,
                        "--columns describes the table of --init, which is not given; name the "
                        "ids' column of --attributes with --id-column");
    if (options->id_column && !options->attributes)
        cli_wrong_usage(cli, "--id-column describes the table of --attributes, which is not given");
}

static int fit_store(cli_session *cli, const char *output, const sbm_fit_options *options)
{
    sbm_fit *fit = NULL;
    sbm_error error;
    sbm_status status =
        sbm_fit_store(cli->operands[0], output, options, &cli->runtime, &fit, &error);
    ranks_gather(&error);
    if (status != SBM_OK)
        return cli_fail(cli, &error);
    if (options->dry_run)
        puts(sbm_fit_summarise(fit)->forecast);
    else
        status = summarise_fit(cli, fit, output, &error);
    sbm_fit_close(fit);
    if (status != SBM_OK)
        return cli_fail(cli, &error);
    return options->dry_run ? cli_flush(cli) : cli_finish(cli);
}

int main(int argc, char **argv)
{
    sbm_fit_options options = sbm_fit_defaults();
    const char *output = NULL;
    bool flat = false;
    options.runs = 1;
    const cli_option own[] = {
        {.heading = "Output"},
        {"output", 'o', "DIR", "where to write the fit", CLI_TEXT(&output)},
        {"posterior", 0, NULL, "also write posterior.tsv, with every membership that is not 0",
         CLI_FLAG(&options.posterior)},
        {"holdout", 0, "FRACTION", "hide this share of the pairs, and score the fit on them",
         .parse = parse_fraction, .target = &options.holdout},
        {"enumerate", 0, NULL, "for a tiny graph, the exact likelihood and posterior too",
         CLI_FLAG(&options.enumerate)},

        {.heading = "Model"},
        {"flat", 0, NULL,
         "one level of blocks, not a hierarchy; -k, --init TABLE, --cases, --controls, "
         "--covariates and --enumerate imply it",
         CLI_FLAG(&flat)},
        {"blocks", 'k', "K|MIN:MAX", "the number of blocks, or its range (default: from the data)",
         .parse = parse_blocks, .target = &options},
        {"model", 0, "NAME", "auto, bernoulli or degree-corrected",
         CLI_CHOICE(&options.model, sbm_model_names())},
        {"weight-law", 0, "NAME",
         "auto, geometric, log-normal, normal or none, if there are weights",
         CLI_CHOICE(&options.weight_law, sbm_weight_law_names())},
        {"hard", 0, NULL, "the best single partition, with every probability 1",
         CLI_FLAG(&options.hard)},

        {.heading = "Attributes"},
        {"attributes", 0, "FILE",
         "a table of the nodes' attributes (see Reading), to describe the blocks",
         CLI_TEXT(&options.attributes)},
        {"id-column", 0, "NAME", "its column of ids, by name or counting from 1 (default: found)",
         CLI_TEXT(&options.id_column)},
        {"covariates", 0, "TERM,...",
         "fit the effects of same:COLUMN or distance:COLUMN[+COLUMN] on the odds of an edge",
         CLI_TEXT(&options.covariates)},

        {.heading = "Search and estimator"},
        {"effort", 0, "N", "search about N times as long, for a better fit",
         CLI_UINT32(&options.effort, 1, SBM_MAX_EFFORT)},
        {"runs", 0, "N", "keep the best of N searches, and say how far they agree",
         CLI_UINT32(&options.runs, 1, SBM_MAX_RUNS)},
        {"init", 0, "TABLE|FIT",
         "take the blocks of a `node block` table (see Reading); or go on from a fit, whose graph "
         "may have changed, and keep its blocks' numbers",
         CLI_TEXT(&options.init)},
        {"cases", 0, "M|all", "edges drawn per node and pass (default: growing until exact)",
         RESERVOIR(&options.cases)},
        {"controls", 0, "M|all", "non-edges drawn, likewise", RESERVOIR(&options.controls)},
        {"seed", 0, "N", "for the random draws", CLI_UINT64(&options.seed, 0, UINT64_MAX)},

        {.heading = "Long fits"},
        {"dry-run", 0, NULL, "only print the memory, disk and time per pass to expect",
         CLI_FLAG(&options.dry_run)},
        {"resume", 0, NULL, "go on from DIR.checkpoint", CLI_FLAG(&options.resume)},
        {"checkpoint-every", 0, "SECONDS", "the time between checkpoints",
         CLI_REAL(&options.checkpoint_seconds, 0, 1e9)},
        {0},
    };
    const cli_program program = {
        .name = "sbm-fit",
        .usage = "[OPTIONS] -o DIR STORE",
        .summary = "Finds the blocks of the graph in STORE, which sbm-ingest wrote. DIR gets each "
                   "node's block (memberships.tsv), the levels above the blocks (hierarchy.tsv), "
                   "the model (fit.json) and a report (report.html).",
        .example = "sbm-fit -o fit friends.sbm\n"
                   "sbm-fit -k 2:20 --model bernoulli --holdout 0.1 -o checked friends.sbm",
        .options = own,
        .shared = CLI_FORCE | CLI_MEMORY | CLI_THREADS | CLI_TEMP,
        .table_input = &options.reading,
        .operand = "STORE",
        .min_operands = 1,
        .max_operands = 1,
    };
    cli_session cli;
    const sbm_ranks *ranks = ranks_join(&cli, program.name);
    cli_start(&cli, &program, argc, argv);
    check_tables(&cli, &options);
    if (!output && !options.dry_run)
        cli_wrong_usage(&cli, "-o DIR is required");
    ranks_release();
    options.nested = !flat;
    options.ranks = ranks;
    options.force = cli.force;

    return fit_store(&cli, output, &options);
}
