#include "input/ids.h"

#include <stdlib.h>

#define EXACT_BELOW (UINT64_C(1) << 53)

typedef enum float_kind { FLOAT_WHOLE, FLOAT_OTHER, FLOAT_ROUNDED } float_kind;

/* The value is digits × 10^exponent. */
typedef struct decimal {
    uint64_t digits; /* without trailing zeros; saturates at EXACT_BELOW */
    long exponent;
    long written, decimals; /* how many digits the text has, and has after the point */
    long implied_zeros;     /* places of the integer that the text does not spell out */
    char point, letter;     /* as written, or 0 */
    bool signed_exponent;
} decimal;

static uint64_t times_ten(uint64_t value, long times)
{
    for (; times > 0 && value && value < EXACT_BELOW; times--)
        value *= 10;
    return SBM_MIN(value, EXACT_BELOW);
}

/* The text is spelt as a float, and has no sign. */
static decimal parse_decimal(const char *at, const char *end)
{
    enum { FAR = 1000000 };
    decimal number = {0};
    long zeros = 0;
    for (; at < end && *at != 'e' && *at != 'E'; at++) {
        if (*at == '.' || *at == ',') {
            number.point = *at;
            continue;
        }
        number.written++;
        number.decimals += number.point != 0;
        zeros++;
        if (*at != '0') {
            number.digits = times_ten(number.digits, zeros) + (uint64_t)(*at - '0');
            zeros = 0;
        }
    }
    long power = 0;
    if (at < end) {
        number.letter = *at;
        number.signed_exponent = at[1] == '+' || at[1] == '-';
        for (const char *digit = at + 1 + number.signed_exponent; digit < end; digit++)
            power = SBM_MIN(power * 10 + (*digit - '0'), FAR);
        power = at[1] == '-' ? -power : power;
    }
    number.implied_zeros = power - number.decimals;
    number.exponent = number.implied_zeros + zeros;
    return number;
}

/* Whether the zeros that an exponent implies were really there. R writes 1e+05 and 1.2e+07 only
 * for round numbers, and Java writes 1.234567E7 with every digit that matters. printf's %g writes
 * 1.23457e+06 and a spreadsheet 1.00005E+14, whatever followed. */
static bool zeros_are_real(const decimal *number, uint64_t value)
{
    if (!number->signed_exponent)
        return true;
    if (number->letter == 'e')
        return number->written <= 4 && value < UINT64_C(1000000000000000);
    return number->digits < 10 && value < UINT64_C(100000000000);
}

bool sbm_may_be_grouped(const sbm_field *field)
{
    if (field->length < sizeof "1,000" - 1 || field->length >= sizeof "100,000" ||
        field->text[0] == '0')
        return false;
    const char *point = field->text + field->length - 4;
    return (*point == ',' || *point == '.') && sbm_field_is_number(field) &&
           sbm_spelling_of(point + 1, 3) == SBM_SPELLING_INTEGER;
}

static float_kind read_float(const sbm_field *field, uint64_t *value)
{
    const char *digits = field->text + (field->text[0] == '-' || field->text[0] == '+');
    const decimal number = parse_decimal(digits, field->text + field->length);
    const bool padded = digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9';
    if (padded || (number.digits && number.exponent < 0))
        return FLOAT_OTHER;
    *value = times_ten(number.digits, number.exponent);
    if (*value >= EXACT_BELOW || (number.implied_zeros > 0 && !zeros_are_real(&number, *value)))
        return FLOAT_ROUNDED;
    return FLOAT_WHOLE;
}

void sbm_census_add(sbm_census *census, const sbm_field *field)
{
    uint64_t value = 0;
    switch (sbm_field_spelling(field)) {
    case SBM_SPELLING_INTEGER:
        census->numbers++;
        census->integers++;
        census->quoted_integers += field->quoted;
        break;
    case SBM_SPELLING_FLOAT:
        census->numbers++;
        if (read_float(field, &value) == FLOAT_OTHER)
            ++*(sbm_may_be_grouped(field) ? &census->grouped : &census->fractions);
        break;
    case SBM_SPELLING_WORD:
        census->words++;
        break;
    default:
        break;
    }
}

sbm_id_rules sbm_id_rules_from(const sbm_census *census, const sbm_input_options *options)
{
    const bool numeric = census->numbers > census->words;
    return (sbm_id_rules){
        .literal = options->literal_ids,
        .numeric = numeric,
        .integral = numeric && census->fractions + census->grouped == 0,
        .groups_possible = numeric && census->fractions == 0 && census->integers > 0,
        .idle_quotes = census->quoted_integers > 0,
    };
}

static sbm_verdict respell(const sbm_id_rules *rules, const sbm_field *field, sbm_id_space *space,
                           sbm_id *id)
{
    uint64_t value = 0;
    const float_kind kind = read_float(field, &value);
    if (kind == FLOAT_ROUNDED && (rules->numeric || memchr(field->text, '+', field->length)))
        return SBM_ID_ROUNDED;
    if (rules->groups_possible && sbm_may_be_grouped(field))
        return SBM_ID_GROUPED;
    if (kind != FLOAT_WHOLE || !rules->integral)
        return SBM_ID_GOOD;
    const bool negative = field->text[0] == '-' && value > 0;
    if (!negative && value < SBM_ID_NUMBER_LIMIT) {
        *id = (sbm_id){.value = (uint32_t)value};
    } else {
        space->bytes[0] = '-';
        const char *end = sbm_table_number(space->bytes + negative, value);
        *id = (sbm_id){space->bytes, (uint32_t)(end - space->bytes)};
    }
    return SBM_ID_RESPELT;
}

static sbm_verdict unescape(const sbm_field *field, sbm_id_space *space, sbm_id *id)
{
    *id = (sbm_id){space->bytes, 0};
    for (uint32_t i = 0; i < field->length; i++) {
        i += field->text[i] == field->escape && i + 1 < field->length && field->text[i + 1] == '"';
        if (id->value == SBM_MAX_ID_BYTES)
            return SBM_ID_TOO_LONG;
        space->bytes[id->value++] = field->text[i];
    }
    return SBM_ID_GOOD;
}

/* False if the field is text just as it stands. */
static bool is_bare(const sbm_id_rules *rules, const sbm_field *field)
{
    if (rules->literal || !field->quoted)
        return !rules->literal;
    return rules->numeric && (rules->idle_quotes ||
                              (rules->commas_separate && memchr(field->text, ',', field->length)));
}

/* A short cut for 123.0, which fills whole columns that have been through pandas. */
static bool is_small_float(const sbm_field *field, sbm_id *id)
{
    if (field->length < 3 || memcmp(field->text + field->length - 2, ".0", 2) != 0)
        return false;
    const uint64_t number = sbm_id_number(field->text, field->length - 2);
    if (number < SBM_ID_NUMBER_LIMIT)
        *id = (sbm_id){.value = (uint32_t)number};
    return number < SBM_ID_NUMBER_LIMIT;
}

sbm_verdict sbm_id_from_text(const sbm_id_rules *rules, const sbm_field *field, sbm_id_space *space,
                             sbm_id *id)
{
    *id = (sbm_id){field->text, field->length};
    if (field->length == 0)
        return SBM_ID_MISSING;
    const bool bare = is_bare(rules, field);
    if (bare && rules->integral && is_small_float(field, id))
        return SBM_ID_RESPELT;
    if (field->control && memchr(field->text, '\0', field->length))
        return SBM_ID_BINARY;
    if (field->escape)
        return unescape(field, space, id);
    if (field->length > SBM_MAX_ID_BYTES)
        return SBM_ID_TOO_LONG;
    if (!bare)
        return SBM_ID_GOOD;
    switch (sbm_field_spelling(field)) {
    case SBM_SPELLING_FLOAT:
        return respell(rules, field, space, id);
    case SBM_SPELLING_MISSING:
        return SBM_ID_MISSING;
    case SBM_SPELLING_NO_NUMBER:
        return rules->numeric ? SBM_ID_MISSING : SBM_ID_GOOD;
    default:
        return SBM_ID_GOOD;
    }
}

sbm_status sbm_literal_text(sbm_text *text, const sbm_field *field, sbm_id_space *space,
                            sbm_field *literal)
{
    static const sbm_id_rules as_written = {.literal = true};
    sbm_id id;
    const sbm_verdict verdict = sbm_id_from_text(&as_written, field, space, &id);
    *literal = (sbm_field){.text = id.text, .length = id.value};
    return verdict > SBM_ID_MISSING ? sbm_id_refuse(text, verdict, field) : SBM_OK;
}

sbm_id sbm_id_of_text(const char *text, uint32_t length)
{
    char digits[2 * SBM_NUMBER_DIGITS] = {0};
    memcpy(digits, text, SBM_MIN(length, SBM_NUMBER_DIGITS));
    const uint64_t number = sbm_id_number(digits, length);
    return number < SBM_ID_NUMBER_LIMIT ? (sbm_id){.value = (uint32_t)number}
                                        : (sbm_id){text, length};
}

sbm_status sbm_id_refuse(sbm_text *text, sbm_verdict verdict, const sbm_field *field)
{
    if (verdict == SBM_ID_MISSING && field->length == 0)
        return sbm_text_fail(text, "an id is missing; use --skip-missing to skip such rows");
    if (verdict == SBM_ID_MISSING)
        return sbm_text_fail(text,
                             "'%s' is a missing value, not a node; use --skip-missing to skip such "
                             "rows, or --literal-ids if it is a name",
                             SBM_SHOW_FIELD(field));
    if (verdict == SBM_ID_ROUNDED)
        return sbm_text_fail(text,
                             "the id %s was rounded by a spreadsheet or a float, which merges "
                             "different nodes; export the ids again as text, or use --literal-ids",
                             SBM_SHOW_FIELD(field));
    if (verdict == SBM_ID_GROUPED)
        return sbm_text_fail(
            text,
            "the id %s could be a decimal, or an integer with a mark for thousands; "
            "export the ids without formatting, or use --literal-ids",
            SBM_SHOW_FIELD(field));
    if (verdict == SBM_ID_TOO_LONG)
        return sbm_text_fail(text,
                             "the id '%s' is longer than the limit of %d bytes; check the "
                             "separator and the quotes",
                             SBM_SHOW_FIELD(field), SBM_MAX_ID_BYTES);
    return sbm_text_fail(text,
                         "'%s' holds a NUL byte, so the input is damaged or is not text; save it "
                         "again as UTF-8",
                         SBM_SHOW_FIELD(field));
}
