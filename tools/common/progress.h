/* Progress on standard error: a bar on a terminal, sparse plain lines elsewhere. */
#ifndef SBM_TOOLS_PROGRESS_H
#define SBM_TOOLS_PROGRESS_H

#include "values.h"

typedef struct cli_progress {
    bool terminal, bar_drawn;
    double started, next_due;
    cli_text stage;
    /* The time left follows from the pace since this point. Several stages may share one count. */
    double count_started;
    uint64_t first_done, last_done, total;
} cli_progress;

void cli_progress_start(cli_progress *progress);
void cli_progress_update(cli_progress *progress, const char *stage, uint64_t done, uint64_t total);

/* Erases the bar, so that a line can be printed. */
void cli_progress_clear(cli_progress *progress);

double cli_progress_elapsed(const cli_progress *progress);

#endif
