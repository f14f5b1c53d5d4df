#include "output/json.h"

#include <math.h>

#include "base/table.h"

/* Room for a separator, an indent, one of our keys and a number. */
enum { VALUE_BYTES = 256, TEXT_BYTES = 16 * 1024 };

static char *start_line(const sbm_json *json, char *at)
{
    *at++ = '\n';
    const size_t indent = 2 * (size_t)json->depth;
    return (char *)memset(at, ' ', indent) + indent;
}

/* Writes what comes before a value, and returns the place for it. */
static inline char *start_value(sbm_json *json, const char *key)
{
    char *at = sbm_writer_reserve(json->writer, VALUE_BYTES);
    if (json->after_key) {
        json->after_key = false;
        return stpcpy(at, ": ");
    }
    if (json->has_values)
        *at++ = ',';
    if (!json->row_depth && json->depth)
        at = start_line(json, at);
    else if (key && json->has_values)
        *at++ = ' ';
    json->has_values = true;
    if (!key)
        return at;
    *at++ = '"';
    return stpcpy(stpcpy(at, key), "\": ");
}

void sbm_json_word(sbm_json *json, const char *key, const char *word)
{
    sbm_writer_advance(json->writer, stpcpy(start_value(json, key), word));
}

void sbm_json_open(sbm_json *json, const char *key, char bracket)
{
    sbm_json_word(json, key, (const char[]){bracket, '\0'});
    json->depth++;
    json->has_values = false;
}

void sbm_json_open_row(sbm_json *json, const char *key, char bracket)
{
    sbm_json_open(json, key, bracket);
    if (!json->row_depth)
        json->row_depth = json->depth;
}

void sbm_json_close(sbm_json *json, char bracket)
{
    char *at = sbm_writer_reserve(json->writer, VALUE_BYTES);
    json->depth--;
    if (!json->row_depth && json->has_values)
        at = start_line(json, at);
    if (json->row_depth > json->depth)
        json->row_depth = 0;
    *at++ = bracket;
    if (!json->depth)
        *at++ = '\n';
    json->has_values = true;
    sbm_writer_advance(json->writer, at);
}

void sbm_json_null(sbm_json *json, const char *key)
{
    sbm_json_word(json, key, "null");
}

void sbm_json_flag(sbm_json *json, const char *key, bool value)
{
    sbm_json_word(json, key, value ? "true" : "false");
}

void sbm_json_count(sbm_json *json, const char *key, uint64_t value)
{
    sbm_writer_advance(json->writer, sbm_table_number(start_value(json, key), value));
}

void sbm_json_rounded(sbm_json *json, const char *key, double value, int digits)
{
    if (isfinite(value))
        sbm_writer_advance(json->writer, sbm_decimal(start_value(json, key), value, digits));
    else
        sbm_json_null(json, key);
}

void sbm_json_real(sbm_json *json, const char *key, double value)
{
    sbm_json_rounded(json, key, value, SBM_MAX_DIGITS);
}

void sbm_json_reals(sbm_json *json, const char *key, const double *values, size_t count)
{
    sbm_json_open_row(json, key, '[');
    for (size_t i = 0; i < count; i++)
        sbm_json_real(json, NULL, values[i]);
    sbm_json_close(json, ']');
}

void sbm_json_text(sbm_json *json, const char *key, const char *text)
{
    if (!text) {
        sbm_json_null(json, key);
        return;
    }
    sbm_json_word(json, key, "\"");
    char shown[TEXT_BYTES];
    sbm_printable(shown, sizeof shown, text, strlen(text));
    char *at = sbm_writer_reserve(json->writer, sizeof "\\u003c" * strlen(shown) + 1);
    for (const char *next = shown; *next; next++) {
        if (*next == '"' || *next == '\\')
            *at++ = '\\';
        if (*next == '<')
            at = stpcpy(at, "\\u003c");
        else
            *at++ = *next;
    }
    *at++ = '"';
    sbm_writer_advance(json->writer, at);
}

void sbm_json_key(sbm_json *json, const char *key)
{
    sbm_json_text(json, NULL, key);
    json->after_key = true;
}

void sbm_json_matrix(sbm_json *json, const char *key, const double *values, size_t rows,
                     size_t columns)
{
    sbm_json_open(json, key, '[');
    for (size_t row = 0; row < rows; row++)
        sbm_json_reals(json, NULL, values + row * columns, columns);
    sbm_json_close(json, ']');
}
