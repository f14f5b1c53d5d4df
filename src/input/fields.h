/* Cutting a row into fields. */
#ifndef SBM_INPUT_FIELDS_H
#define SBM_INPUT_FIELDS_H

#include "base/table.h"
#include "input/bytes/text.h"

/* Fields past the last of these are scanned, and cannot be chosen. */
enum { SBM_MAX_COLUMNS = 1024 };

/* The separators that are found unaided, the likeliest to be meant first. A space stands for any
 * run of spaces and tabs. */
#define SBM_SEPARATORS "\t;|, "

typedef struct sbm_field {
    const char *text; /* without quotes or padding */
    uint32_t length;
    bool quoted;
    char escape;  /* what stands before each quote inside: a quote, a backslash, or 0 if none */
    bool control; /* it may hold a control character */
} sbm_field;

typedef struct sbm_split {
    uint32_t count;   /* of fields */
    uint32_t width;   /* likewise, without the empty ones at the end */
    uint32_t lines;   /* more than 1 if quotes hold line ends */
    const char *stop; /* the row's line end */
    sbm_field fields[SBM_MAX_COLUMNS];
} sbm_split;

/* False if the row is not whole before `end`, which follows a line end or is the text's. A row
 * with a quote that is not closed is left without fields. */
bool sbm_split_row(const char *at, const char *end, char separator, sbm_split *row);

/* For rows of any width, a field at a time. The row must be whole. */
typedef struct sbm_field_cursor {
    const char *at, *end; /* `at` is NULL after the last field */
    char separator;
} sbm_field_cursor;

bool sbm_next_field(sbm_field_cursor *cursor, sbm_field *field);

/* Takes blanks off the end of a bare field, and no-break spaces off both ends. */
SBM_INLINE void sbm_trim_field(sbm_field *field, const char *last)
{
    static const char no_break[2] = {'\xC2', '\xA0'};
    for (;;) {
        while (last > field->text && sbm_is_blank(last[-1]))
            last--;
        if (last - field->text < 2)
            break;
        if (memcmp(last - 2, no_break, 2) == 0)
            last -= 2;
        else if (memcmp(field->text, no_break, 2) == 0)
            field->text = sbm_skip_blanks(field->text + 2);
        else
            break;
    }
    field->length = (uint32_t)(last - field->text);
}

/* Reads a quoted field from its opening quote, and returns what follows the closing one. Returns
 * `at` if the quote is only the start of a bare field, as in `"Weird Al" Yankovic`, and `end` if it
 * is not closed. A field ends at one of `separators`. */
const char *sbm_scan_quoted(const char *at, const char *end, const char *separators,
                            sbm_field *field, uint32_t *lines);

/* An empty field if the row is too short. */
static inline const sbm_field *sbm_field_at(const sbm_split *row, uint32_t column)
{
    static const sbm_field none = {.text = ""};
    return column < row->count ? &row->fields[column] : &none;
}

static inline sbm_spelling sbm_field_spelling(const sbm_field *field)
{
    return sbm_spelling_of(field->text, field->length);
}

static inline bool sbm_field_is_number(const sbm_field *field)
{
    const sbm_spelling spelling = sbm_field_spelling(field);
    return spelling == SBM_SPELLING_INTEGER || spelling == SBM_SPELLING_FLOAT;
}

/* Unlike tolower, this does not depend on the caller's locale. */
static inline char sbm_lower(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

/* In any letter case. */
static inline bool sbm_fields_match(const sbm_field *one, const sbm_field *other)
{
    if (one->length != other->length)
        return false;
    for (uint32_t i = 0; i < one->length; i++)
        if (sbm_lower(one->text[i]) != sbm_lower(other->text[i]))
            return false;
    return true;
}

static inline bool sbm_field_is(const sbm_field *field, const char *word)
{
    return sbm_fields_match(field, &(sbm_field){.text = word, .length = (uint32_t)strlen(word)});
}

bool sbm_has_number(const sbm_split *row);

/* Plain digits. What does not fit becomes UINT64_MAX. */
bool sbm_field_count(const sbm_field *field, uint64_t *count);

/* A number, in the looser spellings of weights too: .5, or Fortran's 1.0D+00. */
bool sbm_field_is_amount(const sbm_field *field);

/* 0, 0.0, -0e3, 0,00 or 0.0D+00. */
bool sbm_field_is_zero(const sbm_field *field);

typedef enum sbm_entry_kind {
    SBM_ENTRY_NONE, /* empty, zero or FALSE */
    SBM_ENTRY_LINK,
    SBM_ENTRY_MISSING,
    SBM_ENTRY_WORD
} sbm_entry_kind;

/* What the field means in a matrix. */
sbm_entry_kind sbm_entry_of(const sbm_field *field);

/* Where networkx's {} or {'weight': 1} starts, or 0 if the row has none. */
uint32_t sbm_dictionary_column(const sbm_split *row);

#define SBM_WEIGHT_KEY "'weight': "

/* The value under `key` in such a row, or an empty field. */
sbm_field sbm_dictionary_value(const sbm_split *row, const char *key);

const char *sbm_separator_name(char separator);

#define SBM_SHOW_FIELD(field) SBM_SHOW((field)->text, (field)->length)

#endif
