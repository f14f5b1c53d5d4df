#include "base/decimal.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/table.h"

/* Those that a double holds exactly. */
static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
enum { LAST_POWER = 22, MOST_LEADING_ZEROS = 4 };

static double times_ten_to(double value, int exponent)
{
    for (; exponent > LAST_POWER; exponent -= LAST_POWER)
        value *= powers[LAST_POWER];
    for (; exponent < -LAST_POWER; exponent += LAST_POWER)
        value /= powers[LAST_POWER];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/* Exactly `count` digits, with zeros in front. */
static char *put_digits(char *text, uint64_t number, int count)
{
    char *at = text + count;
    for (; at - text >= 2; number /= 100) {
        const unsigned pair = number % 100;
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (at > text)
        *text = (char)('0' + number);
    return text + count;
}

/* number / 10^places, with `whole` digits before the point. */
static char *put_fixed(char *text, uint64_t number, int whole, int places)
{
    char *end = put_digits(text + 1, number, whole + places);
    for (int digit = 0; digit < whole; digit++)
        text[digit] = text[digit + 1];
    text[whole] = '.';
    while (end[-1] == '0')
        end--;
    return end - (end[-1] == '.');
}

char *sbm_decimal(char *text, double value, int digits)
{
    if (value == 0) {
        *text = '0';
        return text + 1;
    }
    if (value < 0)
        *text++ = '-';
    /* 10^exponent ≤ |value|, and at most one power short. The offset makes the cast round down. */
    int exponent = (int)(ilogb(value) * (M_LN2 / M_LN10) + 400) - 400;
    double scaled = times_ten_to(fabs(value), digits - 1 - exponent) + 0.5;
    while (scaled >= powers[digits])
        scaled = times_ten_to(fabs(value), digits - 1 - ++exponent) + 0.5;
    const uint64_t number = (uint64_t)scaled;

    if (exponent >= -MOST_LEADING_ZEROS && exponent < digits)
        return put_fixed(text, number, exponent < 0 ? 1 : exponent + 1, digits - 1 - exponent);
    text = put_fixed(text, number, 1, digits - 1);
    *text++ = 'e';
    if (exponent < 0)
        *text++ = '-';
    const int size = exponent < 0 ? -exponent : exponent;
    return put_digits(text, (uint64_t)size, 1 + (size > 9) + (size > 99));
}

char *sbm_exact_decimal(char *text, double value)
{
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        *text = '-';
        return sbm_table_number(text + (value < 0), (uint64_t)fabs(value));
    }
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const locale_t callers = uselocale(plain);
    char *end = sbm_decimal(text, value, SBM_MAX_DIGITS);
    *end = '\0';
    for (int digits = SBM_MAX_DIGITS; strtod(text, NULL) != value; digits++)
        end = text + snprintf(text, SBM_DECIMAL_BYTES, "%.*g", digits, value);
    uselocale(callers);
    freelocale(plain);
    return end;
}
