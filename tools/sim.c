/* sbm-sim: draws a graph with known blocks. */
#include "common/cli.h"
#include "sbm/fit.h"
#include "sbm/simulate.h"

int main(int argc, char **argv)
{
    sbm_planted_model model = {.degree = -1, .mixing = 0.2};
    sbm_simulate_options options = {.seed = 1};
    const char *fit = NULL;
    bool has_degree = false, has_mixing = false;
    const cli_option own[] = {
        {.heading = "A planted graph"},
        {"nodes", 0, "N", "the number of nodes", CLI_UINT32(&model.nodes, 2, INT32_MAX)},
        {"blocks", 0, "K", "the number of blocks, all of one size",
         CLI_UINT32(&model.blocks, 1, SBM_MAX_BLOCKS)},
        {"degree", 0, "D", "the mean degree, out and in together",
         CLI_REAL(&model.degree, 0, UINT32_MAX), .given = &has_degree},
        {"mixing", 0, "M", "the share of the edges that ignores the blocks",
         CLI_REAL(&model.mixing, 0, 1), .given = &has_mixing},
        {"hubs", 0, NULL, "give the degrees a heavy tail", CLI_FLAG(&model.hubs)},
        {"directed", 0, NULL, "draw a directed graph", CLI_FLAG(&model.directed)},
        {.heading = "A graph like a fitted one"},
        {"from", 0, "DIR", "the directory that sbm-fit wrote", CLI_TEXT(&fit)},
        {"keep-ids", 0, NULL, "keep each node's id, block and expected degree",
         CLI_FLAG(&options.keep_ids)},
        {.heading = "Output"},
        {"output", 'o', "EDGES", "the edge list to write; - is standard output",
         CLI_TEXT(&options.edges), .required = true},
        {"truth", 0, "FILE", "also write each node's block", CLI_TEXT(&options.truth)},
        {"seed", 0, "N", "for the random draws", CLI_UINT64(&options.seed, 0, UINT64_MAX)},
        {0},
    };
    const cli_program program = {
        .name = "sbm-sim",
        .usage = "[OPTIONS] --nodes N --blocks K --degree D -o EDGES\n"
                 "[OPTIONS] --from DIR -o EDGES",
        .summary = "Draws a graph with known blocks, from a planted partition or from a fit.",
        .example = "sbm-sim --nodes 10000 --blocks 8 --degree 20 -o graph.txt --truth graph.truth\n"
                   "sbm-sim --from fit -o - | sbm-ingest -o drawn.sbm -",
        .options = own,
        .shared = CLI_FORCE | CLI_MEMORY | CLI_THREADS | CLI_TEMP,
    };
    cli_session cli;
    cli_start(&cli, &program, argc, argv);
    options.force = cli.force;
    if (fit &&
        (model.nodes || model.blocks || has_degree || has_mixing || model.hubs || model.directed))
        cli_wrong_usage(&cli, "--from takes the whole model from the fit; leave out the options "
                              "for a planted graph");
    if (!fit && !(model.nodes && model.blocks && has_degree))
        cli_wrong_usage(&cli, "give --nodes, --blocks and --degree, or --from");

    sbm_simulate_summary drawn;
    sbm_error error;
    if ((fit ? sbm_simulate_fitted(fit, &options, &cli.runtime, &drawn, &error)
             : sbm_simulate_planted(&model, &options, &cli.runtime, &drawn, &error)) != SBM_OK)
        return cli_fail(&cli, &error);
    cli_say(&cli, "Drew %s %s edges among %s nodes in %s block%s.", cli_count(drawn.edges).text,
            drawn.directed ? "directed" : "undirected", cli_count(drawn.nodes).text,
            cli_count(drawn.blocks).text, drawn.blocks == 1 ? "" : "s");
    return cli_finish(&cli);
}
