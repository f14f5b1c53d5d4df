/* sbm-predict: the probability of an edge between each of some pairs of nodes. */
#include <unistd.h>

#include "common/cli.h"
#include "sbm/predict.h"

int main(int argc, char **argv)
{
    sbm_predict_options options = {0};
    const cli_option own[] = {
        {.heading = "Ids"},
        {"allow-unknown", 0, NULL, "give NA for a pair with an id that the fit lacks, and go on",
         CLI_FLAG(&options.allow_unknown)},
        {0},
    };
    const cli_program program = {
        .name = "sbm-predict",
        .usage = "[OPTIONS] DIR [PAIRS]",
        .summary = "Prints the probability of an edge between each pair of ids, under the fit in "
                   "DIR. Without PAIRS, or with -, the pairs come from standard input.",
        .example = "sbm-predict fit pairs.csv > probabilities.tsv\n"
                   "echo 17 42 | sbm-predict fit",
        .options = own,
        .shared = CLI_MEMORY | CLI_THREADS | CLI_TEMP,
        .table_input = &options.input,
        .operand = "DIR",
        .min_operands = 1,
        .max_operands = 2,
    };
    cli_session cli;
    cli_start(&cli, &program, argc, argv);

    sbm_predict_summary summary;
    sbm_error error;
    if (sbm_predict(cli.operands[0], cli.operand_count > 1 ? cli.operands[1] : "-", STDOUT_FILENO,
                    &options, &cli.runtime, &summary, &error) != SBM_OK)
        return cli_fail(&cli, &error);
    cli_say(&cli, "Pairs: %s; edges expected among them: %.6g.", cli_count(summary.pairs).text,
            summary.expected_edges);
    if (summary.unknown_pairs)
        cli_say(&cli, "Pairs with an unknown id, marked NA: %s.",
                cli_count(summary.unknown_pairs).text);
    return cli_finish(&cli);
}
