#include "base/format.h"

#include <locale.h>
#include <stdio.h>

/* uselocale touches only this thread. glibc's C locale is static, so asking for it cannot fail. */
int sbm_vformat(char *text, size_t capacity, const char *format, va_list arguments)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t callers = uselocale(plain);
    const int length = vsnprintf(text, capacity, format, arguments);
    uselocale(callers);
    freelocale(plain);
    return length;
}
