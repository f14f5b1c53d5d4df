/* What the programs share: options, progress, signals and exit statuses.
 *
 *     const cli_option own[] = {
 *         {.heading = "Output"},
 *         {"output", 'o', "STORE", "where to write", CLI_TEXT(&output), .required = true},
 *         {"seed", 0, "N", "for the random draws", CLI_UINT64(&seed, 0, UINT64_MAX)},
 *         {0},
 *     };
 *     cli_session cli;
 *     cli_start(&cli, &(cli_program){.name = "sbm-x", ..., .options = own}, argc, argv);
 *     sbm_error error;
 *     if (sbm_x(cli.operands[0], &cli.runtime, &error) != SBM_OK)
 *         return cli_fail(&cli, &error);
 *     cli_say(&cli, "Wrote %s.", output);
 *     return cli_finish(&cli);
 */
#ifndef SBM_TOOLS_CLI_H
#define SBM_TOOLS_CLI_H

#include "options.h"
#include "progress.h"
#include "sbm/input.h"

enum { CLI_DONE = 0, CLI_FAILED = 1, CLI_WRONG_USAGE = 2 };

/* The shared options that a program takes, beside --quiet, --help and --version. */
enum { CLI_FORCE = 1, CLI_MEMORY = 2, CLI_THREADS = 4, CLI_TEMP = 8 };

typedef struct cli_program {
    const char *name;    /* "sbm-ingest" */
    const char *usage;   /* "[OPTIONS] -o STORE INPUT..."; a line for each form */
    const char *summary; /* what it does, in a sentence or two; --help wraps it */
    const char *example; /* command lines for the end of --help, or NULL */
    const cli_option *options;
    unsigned shared;
    sbm_input_options *graph_input; /* if set, the options for reading a graph fill it in */
    sbm_input_options *table_input; /* or else, those for reading other tables */
    const char *operand;            /* "INPUT", for the message when too few are given */
    size_t min_operands, max_operands;
} cli_program;

typedef struct cli_session {
    const char *name;
    sbm_runtime runtime; /* its callbacks point at this session, which must not move */
    bool force;
    bool quiet; /* may be set later too, as on every rank but one */
    const char *const *operands;
    size_t operand_count;
    cli_progress progress;
} cli_session;

/* Sets up malloc and the signals, and parses the command line, which it leaves in its order.
 * Exits after --help, --version or wrong usage. Targets hold their defaults beforehand. */
void cli_start(cli_session *cli, const cli_program *program, int argc, char **argv);

/* Prints the message with a pointer to --help, and exits with CLI_WRONG_USAGE. */
_Noreturn void cli_wrong_usage(const cli_session *cli, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints to standard error unless --quiet, made safe for a terminal, and ends the line. */
void cli_say(cli_session *cli, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The part of a summary that tells how the inputs were read. */
void cli_say_reading(cli_session *cli, const sbm_input_options *options,
                     const sbm_input_report *report);

/* Prints the error and returns the exit status. After a closed pipe, ends silently by SIGPIPE. */
int cli_fail(cli_session *cli, const sbm_error *error);

/* Checks that standard output was written whole, and returns the exit status. */
int cli_flush(cli_session *cli);

/* As cli_flush, and then the closing line, with the time and the peak memory. */
int cli_finish(cli_session *cli);

#endif
