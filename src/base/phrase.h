/* Text built up piece by piece. */
#ifndef SBM_BASE_PHRASE_H
#define SBM_BASE_PHRASE_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/format.h"

/* What does not fit in `capacity` is dropped. */
__attribute__((format(printf, 3, 4))) static inline void sbm_append(char *text, size_t capacity,
                                                                    const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)sbm_vformat(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

#endif
