#include "base/table.h"

#include <string.h>
#include <strings.h>

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

static const char *skip_sign(const char *at, const char *end)
{
    return at + (at < end && (*at == '-' || *at == '+'));
}

static sbm_spelling spelling_of_number(const char *text, const char *end)
{
    const char *digits = skip_sign(text, end);
    const char *at = skip_digits(digits, end);
    if (at == digits)
        return SBM_SPELLING_WORD;
    if (at == end)
        return SBM_SPELLING_INTEGER;
    if (*at == '.' || *at == ',')
        at = skip_digits(at + 1, end);
    /* Programs write an exponent with its sign, or after a point. 12e45 is more likely a hash. */
    const bool pointed = at > skip_digits(digits, end);
    if (at < end && (*at == 'e' || *at == 'E')) {
        const char *exponent = skip_sign(at + 1, end);
        if (exponent == end || (exponent == at + 1 && !pointed))
            return SBM_SPELLING_WORD;
        at = skip_digits(exponent, end);
    }
    return at == end ? SBM_SPELLING_FLOAT : SBM_SPELLING_WORD;
}

sbm_spelling sbm_spelling_of(const char *text, size_t length)
{
    /* As R, databases, pandas and spreadsheets write them. */
    static const char missing[][8] = {"NA",      "NULL",    "\\N",    "N/A",  "<NA>",
                                      "NaN",     "nan",     "null",   "#N/A", "#REF!",
                                      "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"};
    if (length == 0)
        return SBM_SPELLING_MISSING;
    const char letter = (char)(text[0] | ' ');
    const bool short_word = length <= SBM_LONGEST_MISSING_WORD &&
                            (letter == 'n' || letter == 'i' || text[0] == '\\' || text[0] == '<');
    if (!short_word && (text[0] != '#' || length >= sizeof missing[0]))
        return spelling_of_number(text, text + length);
    char word[sizeof missing[0]] = {0};
    memcpy(word, text, length);
    bool alike = strcasecmp(word, "none") == 0 || strcasecmp(word, "inf") == 0;
    for (size_t i = 0; i < SBM_COUNT(missing); i++) {
        if (memcmp(word, missing[i], sizeof word) == 0)
            return SBM_SPELLING_MISSING;
        alike = alike ||
                ((missing[i][1] | ' ') == (word[1] | ' ') && strcasecmp(word, missing[i]) == 0);
    }
    return alike ? SBM_SPELLING_NO_NUMBER : SBM_SPELLING_WORD;
}

static bool starts_with(const char *text, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static bool needs_quotes(const char *id, size_t length)
{
    const sbm_spelling spelling = sbm_spelling_of(id, length);
    if (spelling != SBM_SPELLING_WORD)
        return spelling != SBM_SPELLING_INTEGER;
    bool special = id[0] == '#' || id[0] == '%' || id[0] == ' ' || id[length - 1] == ' ';
    for (size_t i = 0; i < length; i++)
        special |= (id[i] == '"') | ((unsigned char)id[i] < ' ');
    /* Readers take a no-break space for padding too. */
    special |= starts_with(id, length, "\xC2\xA0") ||
               (length >= 2 && starts_with(id + length - 2, 2, "\xC2\xA0"));
    return special || starts_with(id, length, "\xEF\xBB\xBF") ||
           starts_with(id, length, "\xFF\xFE") || starts_with(id, length, "\xFE\xFF");
}

char *sbm_table_field(char *field, const char *id, size_t length)
{
    if (!needs_quotes(id, length))
        return mempcpy(field, id, length);
    *field++ = '"';
    for (size_t i = 0; i < length; i++) {
        if (id[i] == '"')
            *field++ = '"';
        *field++ = id[i];
    }
    *field++ = '"';
    return field;
}

#define TENS(first)                                                                                \
    first "0" first "1" first "2" first "3" first "4" first "5" first "6" first "7" first          \
          "8" first "9"

char *sbm_table_number(char *field, uint64_t number)
{
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
    char *end = field + 1;
    for (uint64_t power = 10; end - field < 20 && number >= power; power *= 10)
        end++;
    char *at = end;
    for (; number >= 100; number /= 100)
        memcpy(at -= 2, pairs + 2 * (number % 100), 2);
    /* One or two digits are left, and are written without a branch. */
    at[-1] = pairs[2 * number + 1];
    field[0] = pairs[2 * number + (number < 10)];
    return end;
}
