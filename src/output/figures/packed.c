#include "output/figures/packed.h"

#include <math.h>

enum { MOST_DIGITS = 13, LEAST_POWER = -300 };

void sbm_pack_open(sbm_json *json, const char *key)
{
    sbm_json_word(json, key, "\"");
}

void sbm_pack_close(sbm_json *json)
{
    sbm_write_text(json->writer, "\"");
}

void sbm_pack_count(sbm_json *json, uint64_t number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *at = sbm_writer_reserve(json->writer, MOST_DIGITS);
    for (; number >= 32; number >>= 5)
        *at++ = digits[32 + number % 32];
    *at++ = digits[number];
    sbm_writer_advance(json->writer, at);
}

/* 0, −1, 1, −2 and so on. */
static uint64_t folded(int64_t number)
{
    return number < 0 ? (uint64_t)(-2 * number - 1) : (uint64_t)(2 * number);
}

/* The digits, folded, plus 1; and the power of ten, folded. */
void sbm_pack_real(sbm_json *json, double value, int digits)
{
    const bool finite = isfinite(value);
    const double power =
        finite && value != 0 ? fmax(floor(log10(fabs(value))) + 1 - digits, LEAST_POWER) : 0;
    sbm_pack_count(json, finite ? folded(llround(value / pow(10, power))) + 1 : 0);
    sbm_pack_count(json, folded((int64_t)power));
}

/* Most are near 1, so what they lack is shorter. */
void sbm_pack_probability(sbm_json *json, double probability)
{
    const double lack = probability < 1 ? fmax(round(1000 * (1 - probability)), 1) : 0;
    sbm_pack_count(json, (uint64_t)lack);
}
