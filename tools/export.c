/* sbm-export: the graph of a fit's blocks, as a table or as GraphML. */
#include <math.h>
#include <unistd.h>

#include "common/cli.h"
#include "sbm/export.h"

static void say_summary(cli_session *cli, uint32_t level, const sbm_export_summary *summary)
{
    cli_say(cli, "Level %u. Blocks: %s; linked pairs: %s; edges: %s.", level,
            cli_count(summary->blocks).text, cli_count(summary->links).text,
            cli_count((uint64_t)llround(summary->edges)).text);
    if (summary->expected)
        cli_say(cli,
                "This fit keeps no counts, so `edges` has the numbers expected under its "
                "memberships. For counts, fit again with --init %s.",
                cli->operands[0]);
    if (summary->hidden > 0)
        cli_say(cli,
                "--holdout hid %.3g%% of the pairs: `edges` leaves their edges out, and `rate` "
                "allows for that.",
                100 * summary->hidden);
}

int main(int argc, char **argv)
{
    sbm_export_options options = {0};
    bool links = false, graphml = false, thetas = false, omegas = false, has_level = false;
    const cli_option own[] = {
        {.heading = "Output"},
        {"links", 0, NULL, "a table of the linked pairs of blocks: from, to, edges, rate",
         CLI_FLAG(&links)},
        {"graphml", 0, NULL, "the graph of the blocks, for Gephi and igraph", CLI_FLAG(&graphml)},
        {"level", 0, "L", "the level of the blocks; 0 is the finest",
         CLI_UINT32(&options.level, 0, UINT32_MAX), .given = &has_level},
        {.heading = "The parameters of odds = theta x theta x omega"},
        {"thetas", 0, NULL, "a table of each node's theta", CLI_FLAG(&thetas)},
        {"omegas", 0, NULL, "a table of omega for the pairs of blocks, at all levels",
         CLI_FLAG(&omegas)},
        {0},
    };
    const cli_program program = {
        .name = "sbm-export",
        .usage = "--links|--graphml [OPTIONS] DIR\n--thetas|--omegas [OPTIONS] DIR",
        .summary = "Prints the links between the blocks of one level of the fit in DIR.",
        .example = "sbm-export --links fit > links.tsv\n"
                   "sbm-export --graphml --level 2 fit > blocks.graphml",
        .options = own,
        .shared = CLI_MEMORY | CLI_THREADS | CLI_TEMP,
        .operand = "DIR",
        .min_operands = 1,
        .max_operands = 1,
    };
    cli_session cli;
    cli_start(&cli, &program, argc, argv);
    if (links + graphml + thetas + omegas != 1)
        cli_wrong_usage(&cli, "give one of --links, --graphml, --thetas and --omegas");
    if (has_level && (thetas || omegas))
        cli_wrong_usage(&cli, "the parameters are those of all levels; leave out --level");
    options.format = graphml  ? SBM_EXPORT_GRAPHML
                     : thetas ? SBM_EXPORT_THETAS
                     : omegas ? SBM_EXPORT_OMEGAS
                              : SBM_EXPORT_LINKS;

    sbm_export_summary summary;
    sbm_error error;
    if (sbm_export(cli.operands[0], STDOUT_FILENO, &options, &cli.runtime, &summary, &error) !=
        SBM_OK)
        return cli_fail(&cli, &error);
    if (links || graphml)
        say_summary(&cli, options.level, &summary);
    return cli_finish(&cli);
}
