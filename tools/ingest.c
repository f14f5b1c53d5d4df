#include "sbm/ingest.h"
#include "common/cli.h"

static void summarize(cli_session *cli, const char *path, const sbm_input_options *options,
                      const sbm_ingest_summary *summary)
{
    const sbm_store_info *store = &summary->store;
    cli_say_reading(cli, options, &summary->input);
    if (summary->all_returned)
        cli_say(cli, "The input is in a directed form but returns every edge, so the graph is "
                     "undirected (--directed keeps both directions).");
    if (summary->listed_twice)
        cli_say(cli, "Every edge is listed in both directions with the same weight, so the two "
                     "count once (--directed keeps both).");
    if (store->weights_left_out)
        cli_say(cli, "The weights were left out; --weights COLUMN keeps them.");
    cli_say(cli, "Merged %s duplicate%s%s and dropped %s self-loop%s.",
            cli_count(store->duplicates).text, store->duplicates == 1 ? "" : "s",
            store->weighted && store->duplicates && !summary->listed_twice
                ? ", adding up their weights,"
                : "",
            cli_count(store->self_loops).text, store->self_loops == 1 ? "" : "s");
    cli_say(cli, "Wrote %s (%s): %s nodes and %s %s edge%s%s.", path, cli_size(store->bytes).text,
            cli_count(store->nodes).text, cli_count(store->edges).text,
            store->directed ? "directed" : "undirected", store->edges == 1 ? "" : "s",
            store->weighted ? ", with weights" : "");
}

int main(int argc, char **argv)
{
    sbm_ingest_options options = {0};
    const char *output = NULL;
    const cli_option own[] = {
        {.heading = "Output"},
        {"output", 'o', "STORE", "the directory to write", CLI_TEXT(&output), .required = true},
        {0},
    };
    const cli_program program = {
        .name = "sbm-ingest",
        .usage = "[OPTIONS] -o STORE INPUT...",
        .summary = "Reads edge lists, matrices or graph files, plain or compressed, and writes the "
                   "store that sbm-fit "
                   "takes. Several inputs make one graph; - is standard input.",
        .example = "sbm-ingest -o friends.sbm friends.txt.gz\n"
                   "sbm-ingest --weights minutes -o calls.sbm calls.csv\n"
                   "sbm-ingest --directed --columns follower,followed -o follows.sbm part-*.csv",
        .options = own,
        .shared = CLI_FORCE | CLI_MEMORY | CLI_THREADS | CLI_TEMP,
        .graph_input = &options.input,
        .operand = "INPUT",
        .min_operands = 1,
        .max_operands = SIZE_MAX,
    };
    cli_session cli;
    cli_start(&cli, &program, argc, argv);
    options.force = cli.force;

    sbm_ingest_summary summary;
    sbm_error error;
    if (sbm_ingest(cli.operands, cli.operand_count, output, &options, &cli.runtime, &summary,
                   &error) != SBM_OK)
        return cli_fail(&cli, &error);
    summarize(&cli, output, &options.input, &summary);
    return cli_finish(&cli);
}
