#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "sbm/text.h"

enum { BAR_CELLS = 24 };

/* In seconds. A run that ends before the first is due shows no progress. */
static const double first_bar = 0.3, between_bars = 0.1;
static const double first_line = 2, between_lines = 5, most_between_lines = 60;
static const double least_for_estimate = 0.25;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void cli_progress_start(cli_progress *progress)
{
    const char *kind = getenv("TERM");
    const bool terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    *progress = (cli_progress){
        .terminal = terminal,
        .started = now(),
        .next_due = terminal ? first_bar : first_line,
    };
}

double cli_progress_elapsed(const cli_progress *progress)
{
    return now() - progress->started;
}

static void append_share(cli_text *line, const cli_progress *progress, double share)
{
    if (progress->terminal) {
        cli_append(line, " [");
        for (int cell = 0; cell < BAR_CELLS; cell++)
            cli_append(line, "%c", cell + 0.5 < share * BAR_CELLS ? '#' : '-');
        cli_append(line, "]");
    }
    cli_append(line, " %d%%", (int)(100 * share));
}

static cli_text describe(const cli_progress *progress, double elapsed, uint64_t done,
                         uint64_t total)
{
    cli_text line = {""};
    sbm_printable(line.text, sizeof line.text / 2, progress->stage.text,
                  strlen(progress->stage.text));
    cli_append(&line, ":");
    if (total)
        append_share(&line, progress, fmin((double)done / (double)total, 1));
    else if (done)
        cli_append(&line, " %s", cli_count(done).text);

    const double spent = elapsed - progress->count_started;
    const char *joint = total || done ? "," : "";
    if (done > progress->first_done && done < total && spent >= least_for_estimate) {
        const double left = spent * (double)(total - done) / (double)(done - progress->first_done);
        cli_append(&line, ", about %s left", cli_duration(fmin(left, 1e9)).text);
    } else {
        cli_append(&line, "%s %s so far", joint, cli_duration(elapsed).text);
    }
    return line;
}

static void draw(cli_progress *progress, const char *line)
{
    struct winsize window = {0};
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    (void)fprintf(stderr, "\r%.*s\033[K", known ? window.ws_col - 1 : 79, line);
    progress->bar_drawn = true;
}

void cli_progress_update(cli_progress *progress, const char *stage, uint64_t done, uint64_t total)
{
    const double elapsed = cli_progress_elapsed(progress);
    if (strcmp(stage, progress->stage.text) != 0) {
        progress->stage.text[0] = '\0';
        cli_append(&progress->stage, "%s", stage);
    }
    if (done < progress->last_done || total != progress->total) {
        progress->count_started = elapsed;
        progress->first_done = done;
    }
    progress->total = total;
    progress->last_done = done;
    if (elapsed < progress->next_due)
        return;

    const cli_text line = describe(progress, elapsed, done, total);
    if (progress->terminal) {
        draw(progress, line.text);
        progress->next_due = elapsed + between_bars;
    } else {
        (void)fprintf(stderr, "%s\n", line.text);
        progress->next_due = elapsed + fmin(fmax(elapsed / 4, between_lines), most_between_lines);
    }
}

void cli_progress_clear(cli_progress *progress)
{
    if (progress->bar_drawn)
        (void)fputs("\r\033[K", stderr);
    progress->bar_drawn = false;
}
