/* printf into memory, always with a decimal point, whatever locale the library's caller has set. */
#ifndef SBM_BASE_FORMAT_H
#define SBM_BASE_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

/* As vsnprintf in the C locale. */
int sbm_vformat(char *text, size_t capacity, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

#endif
