/* Numbers, sizes and durations, as text that people read. */
#ifndef SBM_TOOLS_VALUES_H
#define SBM_TOOLS_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sbm/parse.h"

/* Short text by value, so that `cli_count(n).text` can be an argument of printf. */
typedef struct cli_text {
    char text[256];
} cli_text;

void cli_append(cli_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

cli_text cli_count(uint64_t count);    /* 1,234,567 */
cli_text cli_size(uint64_t bytes);     /* 12.3M, 1G */
cli_text cli_duration(double seconds); /* 0.04 s, 12 s, 3 min 20 s, 2 h 5 min */

#endif
