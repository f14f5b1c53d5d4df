#include "input/real.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DIGITS = 64, EXACT_DIGITS = 15, FAR_EXPONENT = 9999 };

static bool read_exponent(const char *at, const char *end, long *exponent)
{
    if (at == end)
        return true;
    if (sbm_lower(*at++) != 'e')
        return false;
    const bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    uint64_t size = 0;
    if (!sbm_field_count(&(sbm_field){.text = at, .length = (uint32_t)(end - at)}, &size))
        return false;
    *exponent += (negative ? -1 : 1) * (long)SBM_MIN(size, FAR_EXPONENT);
    return true;
}

bool sbm_field_real(const sbm_field *field, double *value)
{
    static const double tens[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = field->text, *end = at + field->length;
    const bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    char plain[MOST_DIGITS + 24]; /* as DIGITSeEXPONENT, which no locale changes */
    unsigned digits = 0;
    uint64_t whole = 0;
    long exponent = 0;
    for (bool after_point = false; at < end && digits < MOST_DIGITS; at++) {
        if (*at >= '0' && *at <= '9') {
            plain[digits++] = *at;
            whole = whole * 10 + (uint64_t)(*at - '0');
            exponent -= after_point;
        } else if ((*at == '.' || *at == ',') && !after_point) {
            after_point = true;
        } else {
            break;
        }
    }
    if (!digits || !read_exponent(at, end, &exponent))
        return false;
    if (digits <= EXACT_DIGITS && exponent <= 0 && exponent >= -EXACT_DIGITS) {
        *value = (double)whole / tens[-exponent]; /* both are exact, so this rounds once */
    } else {
        *sbm_table_number(stpcpy(plain + digits, exponent < 0 ? "e-" : "e"),
                          (uint64_t)labs(exponent)) = '\0';
        *value = strtod(plain, NULL);
    }
    *value = negative ? -*value : *value;
    return isfinite(*value);
}
