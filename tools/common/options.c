/* The kinds of value that an option can take. */
#include "options.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

bool cli_parse_flag(const cli_option *option, const char *text, cli_text *expected)
{
    (void)text, (void)expected;
    *(bool *)option->target = true;
    return true;
}

bool cli_parse_set(const cli_option *option, const char *text, cli_text *expected)
{
    (void)text, (void)expected;
    memcpy(option->target, &option->value, sizeof option->value);
    return true;
}

bool cli_parse_text(const cli_option *option, const char *text, cli_text *expected)
{
    cli_append(expected, "a value");
    *(const char **)option->target = text;
    return *text != '\0';
}

static bool in_range(const cli_option *option, uint64_t number)
{
    return number >= option->least && number <= option->most;
}

static bool read_in_range(const cli_option *option, const char *text, cli_text *expected,
                          uint64_t *number)
{
    cli_append(expected, "a whole number from %" PRIu64 " to %" PRIu64, option->least,
               option->most);
    return sbm_parse_whole(text, number) && in_range(option, *number);
}

bool cli_parse_uint32(const cli_option *option, const char *text, cli_text *expected)
{
    uint64_t number = 0;
    const bool good = read_in_range(option, text, expected, &number);
    *(uint32_t *)option->target = (uint32_t)number;
    return good;
}

bool cli_parse_uint64(const cli_option *option, const char *text, cli_text *expected)
{
    return read_in_range(option, text, expected, option->target);
}

static void print_in_range(const cli_option *option, uint64_t number, cli_text *shown)
{
    if (in_range(option, number))
        cli_append(shown, "%" PRIu64, number);
}

void cli_print_uint32(const cli_option *option, cli_text *shown)
{
    print_in_range(option, *(const uint32_t *)option->target, shown);
}

void cli_print_uint64(const cli_option *option, cli_text *shown)
{
    print_in_range(option, *(const uint64_t *)option->target, shown);
}

static bool real_in_range(const cli_option *option)
{
    const double number = *(const double *)option->target;
    return number >= option->low && number <= option->high;
}

bool cli_parse_real(const cli_option *option, const char *text, cli_text *expected)
{
    cli_append(expected, "a number from %g to %g", option->low, option->high);
    return sbm_parse_real(text, option->target) && real_in_range(option);
}

void cli_print_real(const cli_option *option, cli_text *shown)
{
    if (real_in_range(option))
        cli_append(shown, "%g", *(const double *)option->target);
}

bool cli_parse_size(const cli_option *option, const char *text, cli_text *expected)
{
    cli_append(expected, "a size such as 512M or 2G, and at least %s",
               cli_size(option->least).text);
    return sbm_parse_size(text, option->target) && *(uint64_t *)option->target >= option->least;
}

void cli_print_size(const cli_option *option, cli_text *shown)
{
    *shown = cli_size(*(const uint64_t *)option->target);
}

bool cli_parse_choice(const cli_option *option, const char *text, cli_text *expected)
{
    for (int i = 0; option->choices[i]; i++) {
        if (strcasecmp(text, option->choices[i]) == 0) {
            memcpy(option->target, &i, sizeof i);
            return true;
        }
        const char *joint = option->choices[i + 1] ? ", " : " or ";
        cli_append(expected, "%s%s", i ? joint : "", option->choices[i]);
    }
    return false;
}

void cli_print_choice(const cli_option *option, cli_text *shown)
{
    int index = 0;
    memcpy(&index, option->target, sizeof index);
    cli_append(shown, "%s", option->choices[index]);
}
