#include "input/fields.h"

static bool is_padding(char byte, char separator)
{
    return byte == ' ' || (byte == '\t' && separator != '\t');
}

/* The closing quote, or `end`. */
static const char *find_closing(const char *at, const char *end, char escape, sbm_field *field,
                                uint32_t *lines)
{
    for (;; at++) {
        at = sbm_scan_to(at, '"');
        if (at >= end)
            return end;
        if (*at != '"') {
            field->control = true;
            *lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
        } else if (escape == '"' ? at[1] == '"' : at[-1] == '\\') {
            field->escape = escape;
            at += escape == '"';
        } else {
            return at;
        }
    }
}

static bool ends_field(const char *at, const char *separators)
{
    for (;; at++) {
        for (const char *each = separators; *each; each++)
            if (*at == *each)
                return true;
        if (!sbm_is_blank(*at))
            return sbm_is_line_end(*at);
    }
}

const char *sbm_scan_quoted(const char *at, const char *end, const char *separators,
                            sbm_field *field, uint32_t *lines)
{
    /* CSV doubles a quote inside quotes. R's write.table and Spark put a backslash before it. */
    for (const char *escape = "\"\\"; *escape; escape++) {
        uint32_t inside = 0;
        *field = (sbm_field){.text = at + 1, .quoted = true};
        const char *closing = find_closing(at + 1, end, *escape, field, &inside);
        const bool needs_backslash = closing < end && closing[-1] == '\\';
        if (closing == end && *escape == '"')
            return end;
        if (closing < end && ends_field(closing + 1, separators)) {
            field->length = (uint32_t)(closing - field->text);
            *lines += inside;
            return closing + 1;
        }
        if (!needs_backslash && !field->escape)
            break;
    }
    return at;
}

SBM_INLINE const char *scan_bare(const char *at, char separator, bool doubled, sbm_field *field)
{
    *field = (sbm_field){.text = at};
    for (;; at++) {
        at = sbm_scan_to(at, separator);
        if ((*at == separator && (!doubled || at[1] == separator)) || sbm_is_line_end(*at) ||
            (*at == '\t' && separator == ' '))
            break;
        field->control = true;
    }
    sbm_trim_field(field, at);
    return at;
}

/* A short cut for the usual quoted field: nothing odd inside, and no padding after it. */
SBM_INLINE const char *scan_simply_quoted(const char *at, char separator, sbm_field *field)
{
    const char *closing = sbm_scan_to(at + 1, '"');
    if (*closing != '"' || (closing[1] != separator && !sbm_is_line_end(closing[1])))
        return at;
    *field = (sbm_field){.text = at + 1, .length = (uint32_t)(closing - at - 1), .quoted = true};
    return closing + 1;
}

/* Returns the line end or the separator's last byte, or NULL if a quote is not closed. */
SBM_INLINE const char *scan_field(const char *at, const char *end, char separator, bool doubled,
                                  sbm_field *field, uint32_t *lines)
{
    while (is_padding(*at, separator))
        at++;
    const char *after = at;
    if (*at == '"')
        after = scan_simply_quoted(at, separator, field);
    if (*at == '"' && after == at)
        after = sbm_scan_quoted(at, end, (char[]){separator, separator == ' ' ? '\t' : '\0', '\0'},
                                field, lines);
    if (after >= end && after > at)
        return NULL;
    if (after == at)
        after = scan_bare(at, separator, doubled, field);
    else if (separator != ' ')
        while (is_padding(*after, separator))
            after++;
    return after + (doubled && after[0] == separator && after[1] == separator);
}

SBM_INLINE bool split_row(const char *at, const char *end, char separator, bool doubled,
                          sbm_split *row)
{
    uint32_t count = 0;
    uint32_t width = 0;
    row->lines = 1;
    for (;; at++) {
        sbm_field *field = &row->fields[count];
        at = scan_field(at, end, separator, doubled, field, &row->lines);
        if (!at) {
            row->count = row->width = 0;
            return false;
        }
        count += count < SBM_MAX_COLUMNS - 1;
        width = field->length ? count : width;
        if (sbm_is_line_end(*at))
            break;
    }
    row->count = separator == ' ' ? SBM_MAX(width, 1) : count;
    row->width = width;
    row->stop = at;
    return at < end;
}

bool sbm_split_row(const char *at, const char *end, char separator, sbm_split *row)
{
    return separator == SBM_SEPARATOR_COLONS ? split_row(at, end, ':', true, row)
                                             : split_row(at, end, separator, false, row);
}

bool sbm_next_field(sbm_field_cursor *cursor, sbm_field *field)
{
    const bool doubled = cursor->separator == SBM_SEPARATOR_COLONS;
    uint32_t lines = 0;
    const char *after = cursor->at
                            ? scan_field(cursor->at, cursor->end, doubled ? ':' : cursor->separator,
                                         doubled, field, &lines)
                            : NULL;
    cursor->at = after && !sbm_is_line_end(*after) ? after + 1 : NULL;
    /* White space at the end of a row starts no field. */
    return after && (cursor->at || cursor->separator != ' ' || field->length || field->quoted);
}

bool sbm_has_number(const sbm_split *row)
{
    for (uint32_t column = 0; column < row->width; column++)
        if (sbm_field_is_number(&row->fields[column]))
            return true;
    return false;
}

bool sbm_field_count(const sbm_field *field, uint64_t *count)
{
    *count = 0;
    for (uint32_t i = 0; i < field->length; i++) {
        const unsigned digit = (unsigned)field->text[i] - '0';
        if (digit > 9)
            return false;
        *count = *count >= UINT64_MAX / 10 ? UINT64_MAX : *count * 10 + digit;
    }
    return field->length > 0;
}

static bool is_exponent_mark(char byte)
{
    return sbm_lower(byte) == 'e' || sbm_lower(byte) == 'd';
}

static const char *skip_sign(const char *at, const char *end)
{
    return at + (at < end && (*at == '-' || *at == '+'));
}

/* Passes a sign, digits up to `most` and decimal marks, and an exponent. */
static bool is_amount_within(const sbm_field *field, char most)
{
    const char *end = field->text + field->length;
    const char *at = skip_sign(field->text, end);
    bool digits = false;
    for (; at < end && ((*at >= '0' && *at <= most) || *at == '.' || *at == ','); at++)
        digits |= *at >= '0';
    if (at + 1 < end && is_exponent_mark(*at))
        for (at = skip_sign(at + 1, end); at < end && *at >= '0' && *at <= '9';)
            at++;
    return digits && at == end;
}

bool sbm_field_is_amount(const sbm_field *field)
{
    return is_amount_within(field, '9');
}

bool sbm_field_is_zero(const sbm_field *field)
{
    return is_amount_within(field, '0');
}

sbm_entry_kind sbm_entry_of(const sbm_field *field)
{
    if (!field->length || sbm_field_is_zero(field) || sbm_field_is(field, "false"))
        return SBM_ENTRY_NONE;
    if (sbm_field_is_amount(field) || sbm_field_is(field, "true"))
        return SBM_ENTRY_LINK;
    return sbm_field_spelling(field) >= SBM_SPELLING_MISSING ? SBM_ENTRY_MISSING : SBM_ENTRY_WORD;
}

uint32_t sbm_dictionary_column(const sbm_split *row)
{
    for (uint32_t column = 1; column < row->width; column++) {
        const sbm_field *field = &row->fields[column];
        if (field->length > 1 && field->text[0] == '{' &&
            (field->text[1] == '}' || field->text[1] == '\'') && (column > 1 || !field->quoted))
            return column;
    }
    return 0;
}

sbm_field sbm_dictionary_value(const sbm_split *row, const char *key)
{
    const char *at = row->width > 2 ? row->fields[2].text : row->stop;
    const size_t bytes = strlen(key);
    for (;; at++) {
        at = memmem(at, (size_t)(row->stop - at), key, bytes);
        if (!at)
            return (sbm_field){.text = ""};
        if (at[-1] == '\'' && memcmp(at + bytes, "': ", 3) == 0)
            break;
    }
    at += bytes + 3;
    size_t length = strcspn(at, "(,}\r\n");
    if (at[length] == '(') { /* np.float64(0.5) */
        at += length + 1;
        length = strcspn(at, ")\r\n");
    }
    return (sbm_field){.text = at, .length = (uint32_t)length};
}

const char *sbm_separator_name(char separator)
{
    if (separator == SBM_SEPARATOR_COLONS)
        return "double colons";
    static const char *const names[] = {"tabs", "semicolons", "pipes", "commas", "white space"};
    const char *known = strchr(SBM_SEPARATORS, separator);
    return known ? names[strlen(SBM_SEPARATORS) - strlen(known)] : "the given separator";
}
