#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"
#include "sbm/store.h"

typedef enum mode { SHOW_TEXT, SHOW_JSON, LIST_EDGES, VERIFY } mode;

static void print_json(const sbm_store_info *info)
{
    printf("{\n  \"nodes\": %" PRIu32 ",\n  \"edges\": %" PRIu64 ",\n  \"directed\": %s,\n",
           info->nodes, info->edges, info->directed ? "true" : "false");
    printf("  \"bipartite\": %s,\n", info->left_nodes ? "true" : "false");
    if (info->left_nodes)
        printf("  \"left_nodes\": %" PRIu32 ",\n  \"right_nodes\": %" PRIu32 ",\n",
               info->left_nodes, info->nodes - info->left_nodes);
    printf("  \"weighted\": %s,\n  \"weights_left_out\": %s,\n", info->weighted ? "true" : "false",
           info->weights_left_out ? "true" : "false");
    printf("  \"self_loops\": %" PRIu64 ",\n  \"duplicates\": %" PRIu64 ",\n", info->self_loops,
           info->duplicates);
    printf("  \"max_degree\": %" PRIu32 ",\n  \"shards\": %" PRIu32 ",\n", info->max_degree,
           info->shards);
    printf("  \"bytes\": %" PRIu64 ",\n  \"version\": %" PRIu32 ",\n", info->bytes, info->version);
    printf("  \"identity\": \"%016" PRIx64 "\"\n}\n", info->identity);
}

static void print_text(const sbm_store_info *info)
{
    printf("nodes        %s\n", cli_count(info->nodes).text);
    if (info->left_nodes)
        printf("sides        %s left, %s right\n", cli_count(info->left_nodes).text,
               cli_count(info->nodes - info->left_nodes).text);
    printf("edges        %s, %s\n", cli_count(info->edges).text,
           info->directed ? "directed" : "undirected");
    if (info->weighted || info->weights_left_out)
        printf("weights      %s\n", info->weighted ? "kept" : "left out");
    printf("degree       mean %.1f, largest %s\n", 2.0 * (double)info->edges / info->nodes,
           cli_count(info->max_degree).text);
    printf("self-loops   %s dropped\n", cli_count(info->self_loops).text);
    printf("duplicates   %s merged\n", cli_count(info->duplicates).text);
    printf("size         %s in %s shard%s\n", cli_size(info->bytes).text,
           cli_count(info->shards).text, info->shards == 1 ? "" : "s");
    printf("format       version %" PRIu32 "\n", info->version);
    printf("identity     %016" PRIx64 "\n", info->identity);
}

static sbm_status run(cli_session *cli, mode chosen, sbm_error *error)
{
    const char *path = cli->operands[0];
    if (chosen == LIST_EDGES)
        return sbm_store_write_edges(path, STDOUT_FILENO, &cli->runtime, error);
    if (chosen == VERIFY) {
        if (sbm_store_verify(path, &cli->runtime, error) == SBM_OK)
            cli_say(cli, "%s is intact: every checksum matches.", path);
        return error->status;
    }
    sbm_store_info info;
    if (sbm_store_describe(path, &cli->runtime, &info, error) == SBM_OK)
        (chosen == SHOW_JSON ? print_json : print_text)(&info);
    return error->status;
}

int main(int argc, char **argv)
{
    mode chosen = SHOW_TEXT;
    const cli_option own[] = {
        {.heading = "What to do"},
        {"json", 0, NULL, "print the counts as JSON", CLI_SET(&chosen, SHOW_JSON)},
        {"edges", 0, NULL, "print each edge once, as two ids and any weight, between tabs",
         CLI_SET(&chosen, LIST_EDGES)},
        {"verify", 0, NULL, "check every checksum", CLI_SET(&chosen, VERIFY)},
        {0},
    };
    const cli_program program = {
        .name = "sbm-info",
        .usage = "[OPTIONS] [--json | --edges | --verify] STORE",
        .summary = "Describes a store, lists its edges, or checks it for damage.",
        .example = "sbm-info friends.sbm\nsbm-info --edges friends.sbm | head",
        .options = own,
        .shared = CLI_MEMORY | CLI_THREADS | CLI_TEMP,
        .operand = "STORE",
        .min_operands = 1,
        .max_operands = 1,
    };
    cli_session cli;
    cli_start(&cli, &program, argc, argv);
    sbm_error error;
    return run(&cli, chosen, &error) == SBM_OK ? cli_flush(&cli) : cli_fail(&cli, &error);
}
