/* A program's start, its messages and its end. */
#include "cli.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "arguments.h"
#include "mapped_files.h"
#include "sbm/text.h"
#include "signals.h"

enum { MESSAGE_BYTES = 4096 };

/* An arena per thread, or a threshold that rises as blocks are freed, would keep memory resident
 * that the budget counts as returned. */
static void keep_heap_small(void)
{
#ifdef M_ARENA_MAX
    (void)mallopt(M_ARENA_MAX, 1);
    (void)mallopt(M_MMAP_THRESHOLD, 64 * 1024);
    /* LMDB frees a shard's pages one by one, and each would otherwise be a system call. */
    (void)mallopt(M_TRIM_THRESHOLD, 3 * 1024 * 1024);
#endif
}

/* The library holds a store's files open as far as this limit allows. */
static void allow_many_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static void on_progress(void *user, const char *stage, uint64_t done, uint64_t total)
{
    cli_session *cli = user;
    if (!cli->quiet)
        cli_progress_update(&cli->progress, stage, done, total);
}

static void on_note(void *user, const char *line)
{
    cli_say(user, "%s", line);
}

void cli_start(cli_session *cli, const cli_program *program, int argc, char **argv)
{
    keep_heap_small();
    allow_many_open_files();
    cli_catch_signals();
    cli_report_lost_mappings(program->name);
    *cli = (cli_session){.name = program->name, .runtime = sbm_runtime_defaults()};
    cli_progress_start(&cli->progress);
    cli->runtime.progress = on_progress;
    cli->runtime.note = on_note;
    cli->runtime.should_stop = cli_should_stop;
    cli->runtime.user = cli;
    cli->runtime.wording = SBM_WORDING_FLAGS;
    cli_parse_arguments(cli, program, argc, argv);
}

static void complain(const cli_session *cli, const char *message)
{
    char shown[MESSAGE_BYTES];
    (void)fprintf(stderr, "%s: %s\n", cli->name,
                  sbm_printable(shown, sizeof shown, message, strlen(message)));
}

void cli_wrong_usage(const cli_session *cli, const char *format, ...)
{
    char cause[MESSAGE_BYTES / 4];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    char message[MESSAGE_BYTES];
    (void)snprintf(message, sizeof message, "%s; see %s --help", cause, cli->name);
    complain(cli, message);
    exit(CLI_WRONG_USAGE);
}

void cli_say(cli_session *cli, const char *format, ...)
{
    if (cli->quiet)
        return;
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cli_progress_clear(&cli->progress);
    const char *line = message;
    do {
        const size_t length = strcspn(line, "\n");
        char shown[MESSAGE_BYTES];
        (void)fprintf(stderr, "%s\n", sbm_printable(shown, sizeof shown, line, length));
        line += length + (line[length] == '\n');
    } while (*line);
}

int cli_fail(cli_session *cli, const sbm_error *error)
{
    cli_progress_clear(&cli->progress);
    cli_end_if_pipe_closed();
    complain(cli, error->message);
    return error->status == SBM_ERROR_USAGE ? CLI_WRONG_USAGE : CLI_FAILED;
}

int cli_flush(cli_session *cli)
{
    cli_progress_clear(&cli->progress);
    const int cause = fflush(stdout) == 0 ? EIO : errno;
    if (!ferror(stdout))
        return CLI_DONE;
    sbm_error error = {.status = SBM_ERROR_SYSTEM};
    (void)snprintf(error.message, sizeof error.message, "cannot write standard output: %s",
                   strerror(cause));
    return cli_fail(cli, &error);
}

int cli_finish(cli_session *cli)
{
    const int status = cli_flush(cli);
    if (status == CLI_DONE && !cli->quiet)
        cli_say(cli, "Done in %s; peak memory %s.",
                cli_duration(cli_progress_elapsed(&cli->progress)).text,
                cli_size(sbm_peak_memory()).text);
    return status;
}
