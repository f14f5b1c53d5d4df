#include "values.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char size_units[] = "KMGT";

void cli_append(cli_text *text, const char *format, ...)
{
    const size_t used = strlen(text->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text->text + used, sizeof text->text - used, format, arguments);
    va_end(arguments);
}

cli_text cli_count(uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    cli_text shown = {""};
    cli_append(&shown, "%" PRIu64, count / unit);
    while (unit /= 1000)
        cli_append(&shown, ",%03" PRIu64, count / unit % 1000);
    return shown;
}

cli_text cli_size(uint64_t bytes)
{
    double size = (double)bytes / 1024;
    const char *unit = size_units;
    for (; size >= 1024 && unit[1]; unit++)
        size /= 1024;
    cli_text shown = {""};
    cli_append(&shown, "%.*f%c", size < 100 && size != floor(size), size, *unit);
    return shown;
}

cli_text cli_duration(double seconds)
{
    const long whole = lround(seconds);
    cli_text shown = {""};
    if (whole >= 3600)
        cli_append(&shown, "%ld h %ld min", whole / 3600, whole / 60 % 60);
    else if (whole >= 100)
        cli_append(&shown, "%ld min %ld s", whole / 60, whole % 60);
    else
        cli_append(&shown, "%.*f s", (seconds < 10) + (seconds < 1) + (seconds < 0.1), seconds);
    return shown;
}
