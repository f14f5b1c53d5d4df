/* sbm-fit: finds the blocks of a store's graph. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/cli.h"
#include "ranks/ranks.h"
#include "sbm/fit.h"

enum { LISTED_BLOCKS = 8 };

static bool read_blocks(const char *text, uint32_t *blocks)
{
    uint64_t number = 0;
    const bool good = cli_read_whole(text, &number) && number >= 1 && number <= SBM_MAX_BLOCKS;
    *blocks = (uint32_t)number;
    return good;
}

static bool parse_blocks(const cli_option *option, const char *text, cli_text *expected)
{
    sbm_fit_options *options = option->target;
    cli_append(expected, "a number of blocks from 1 to %d, or a range such as 2:50",
               SBM_MAX_BLOCKS);
    const char *colon = strchr(text, ':');
    cli_text least = {""};
    cli_append(&least, "%.*s", (int)strcspn(text, ":"), text);
    return read_blocks(least.text, &options->min_blocks) &&
           read_blocks(colon ? colon + 1 : text, &options->max_blocks) &&
           options->min_blocks <= options->max_blocks;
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
    return cli_read_real(text, fraction) && *fraction >= 0 && *fraction < 1;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Never 0% or 100% for a share that is not. */
static cli_text percent(double share)
{
    cli_text shown = {""};
    if (isnan(share))
        cli_append(&shown, "-");
    else if (share > 0 && share < 0.005)
        cli_append(&shown, "<1%%");
    else if (share < 1 && share >= 0.995)
        cli_append(&shown, ">99%%");
    else
        cli_append(&shown, "%.0f%%", 100 * share);
    return shown;
}

static void say_block(cli_session *cli, const sbm_block_summary *block, uint32_t number)
{
    cli_text partners = {""};
    for (int place = 0; place < SBM_PARTNERS && block->partners[0][place].share > 0; place++)
        cli_append(&partners, "%s%u (%s)", place ? ", " : "", block->partners[0][place].block,
                   percent(block->partners[0][place].share).text);
    cli_say(cli, "  %5u  %13s  %11.1f  %6s  %s", number, cli_count(block->members).text,
            block->mean_degree[0] + block->mean_degree[1], percent(block->inside).text,
            *partners.text ? partners.text : "no other block");
}

static void say_levels(cli_session *cli, const sbm_fit_summary *fit)
{
    cli_say(cli, "  %5s  %13s  %13s  %13s  %6s", "Level", "Blocks", "Most nodes", "Median",
            "Inside");
    for (unsigned number = fit->levels; number-- > 0;) {
        const sbm_level_summary *level = &fit->level[number];
        cli_say(cli, "  %5u  %13s  %13s  %13s  %6s", number, cli_count(level->blocks).text,
                cli_count(level->largest).text, cli_count(level->median).text,
                percent(level->inside).text);
    }
    cli_say(cli, "The blocks of level %u:", fit->overview);
}

/* `largest` has the first LISTED_BLOCKS of the overview's level, or all that it has. */
static void say_blocks(cli_session *cli, const sbm_fit_summary *fit,
                       const sbm_block_summary *largest)
{
    const uint32_t blocks = fit->level[fit->overview].blocks;
    cli_say(cli, "  %5s  %13s  %11s  %6s  %s", "Block", "Nodes", "Mean degree", "Inside",
            fit->directed ? "Sends most to" : "Links most to");
    uint32_t listed = 0, rest = fit->nodes;
    for (; listed < blocks && listed < LISTED_BLOCKS && rest > 0; listed++) {
        say_block(cli, &largest[listed], listed);
        rest -= largest[listed].members;
    }
    if (rest > 0)
        cli_say(cli, "  and %s more block%s with %s node%s", cli_count(blocks - listed).text,
                plural(blocks - listed), cli_count(rest).text, plural(rest));
}

static void say_failed_checks(cli_session *cli, const sbm_fit_summary *fit)
{
    bool theory = false;
    for (const sbm_check *check = fit->checks; check < fit->checks + fit->check_count; check++)
        if (!check->holds) {
            cli_say(cli, "Not met: %s. %s", check->title, check->statement);
            theory |= check->theory;
        }
    if (theory)
        cli_say(cli, "%s", fit->scope);
}

static void say_summary(cli_session *cli, const sbm_fit_summary *fit,
                        const sbm_block_summary *largest, const char *output)
{
    cli_text levels = {""};
    if (fit->levels > 1)
        cli_append(&levels, " in %u levels", fit->levels);
    cli_say(cli, "Fitted %s block%s%s to %s node%s and %s %sdirected edge%s, with the %s model.",
            cli_count(fit->blocks).text, plural(fit->blocks), levels.text,
            cli_count(fit->nodes).text, plural(fit->nodes), cli_count(fit->edges).text,
            fit->directed ? "" : "un", plural(fit->edges),
            fit->model == SBM_MODEL_BERNOULLI ? "Bernoulli" : "degree-corrected");
    if (fit->levels > 1)
        say_levels(cli, fit);
    if (fit->blocks > 1)
        say_blocks(cli, fit, largest);
    if (fit->certainty < 1)
        cli_say(cli, "A node's likeliest block has a mean probability of %s.",
                percent(fit->certainty).text);
    /* The ICL charges for all k² rates, which swamps it in a fit too large to list them. */
    cli_text icl = {""};
    if (fit->connectivity)
        cli_append(&icl, ", ICL %.1f", fit->icl);
    cli_say(cli, "In nats: description length %.1f, lower bound %.1f%s.", fit->description_length,
            fit->lower_bound, icl.text);
    if (!isnan(fit->holdout_auc))
        cli_say(cli, "On the hidden pairs: AUC %.4f, log loss %.4g.", fit->holdout_auc,
                fit->holdout_log_loss);
    if (!isnan(fit->log_likelihood))
        cli_say(cli, "Exact log-likelihood: %.4f here, and %.4f at the best maximum found.",
                fit->log_likelihood, fit->max_log_likelihood);
    say_failed_checks(cli, fit);
    const char *slash = output[strlen(output) - 1] == '/' ? "" : "/";
    cli_say(cli, "The blocks are in %s%smemberships.tsv%s; open %s%sreport.html to see them.",
            output, slash, fit->levels > 1 ? " and hierarchy.tsv" : "", output, slash);
}

static sbm_status summarise(cli_session *cli, sbm_fit *fit, const char *output, sbm_error *error)
{
    const sbm_fit_summary *summary = sbm_fit_summarise(fit);
    const uint32_t blocks = summary->level[summary->overview].blocks;
    sbm_block_summary largest[LISTED_BLOCKS];
    const sbm_status status = sbm_fit_blocks(
        fit, summary->overview, 0, blocks < LISTED_BLOCKS ? blocks : LISTED_BLOCKS, largest, error);
    if (status == SBM_OK)
        say_summary(cli, summary, largest, output);
    return status;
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

int main(int argc, char **argv)
{
    sbm_fit_options options = sbm_fit_defaults();
    const char *output = NULL;
    bool flat = false;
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
         "one level of blocks, not a hierarchy; -k, --init, --cases, --controls and --enumerate "
         "imply it",
         CLI_FLAG(&flat)},
        {"blocks", 'k', "K|MIN:MAX", "the number of blocks, or its range (default: from the data)",
         .parse = parse_blocks, .target = &options},
        {"model", 0, "NAME", "auto, bernoulli or degree-corrected",
         CLI_CHOICE(&options.model, sbm_model_names())},
        {"hard", 0, NULL, "the best single partition, with every probability 1",
         CLI_FLAG(&options.hard)},

        {.heading = "Attributes"},
        {"attributes", 0, "FILE",
         "a table of the nodes' attributes (see Reading), to describe the blocks",
         CLI_TEXT(&options.attributes)},
        {"id-column", 0, "NAME", "its column of ids, by name or counting from 1 (default: found)",
         CLI_TEXT(&options.id_column)},

        {.heading = "Search and estimator"},
        {"effort", 0, "N", "search about N times as long, for a better fit",
         CLI_UINT32(&options.effort, 1, SBM_MAX_EFFORT)},
        {"init", 0, "FILE",
         "start from a `node block` table (see Reading) or a fit, and skip the search",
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
    const bool dry_run = options.dry_run;
    check_tables(&cli, &options);
    if (!output && !dry_run)
        cli_wrong_usage(&cli, "-o DIR is required");
    ranks_release();
    options.nested = !flat;
    options.ranks = ranks;
    options.force = cli.force;

    sbm_fit *fit = NULL;
    sbm_error error;
    sbm_status status =
        sbm_fit_store(cli.operands[0], output, &options, &cli.runtime, &fit, &error);
    ranks_gather(&error);
    if (status != SBM_OK)
        return cli_fail(&cli, &error);
    if (dry_run)
        puts(sbm_fit_summarise(fit)->forecast);
    else
        status = summarise(&cli, fit, output, &error);
    sbm_fit_close(fit);
    if (status != SBM_OK)
        return cli_fail(&cli, &error);
    return dry_run ? cli_flush(&cli) : cli_finish(&cli);
}
