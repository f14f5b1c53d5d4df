/* Showing ids, paths and messages, which may hold any bytes. */
#ifndef SBM_TEXT_H
#define SBM_TEXT_H

#include <stddef.h>

#include "error.h"

/* Copies `length` bytes so that a terminal shows them and does not obey them: control characters,
 * direction overrides and bytes that are not UTF-8 become \xNN. What does not fit in `capacity`
 * (at least 8) is cut, and marked with "...". Returns `shown`, which ends in a NUL.
 * A signal handler may call it. */
SBM_API const char *sbm_printable(char *shown, size_t capacity, const char *text, size_t length);

#endif
