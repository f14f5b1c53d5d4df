/* Which separator a sample shows. In order: one that gives most rows two numbers, one under which
 * the header has known names, a tab, a mark that is in most rows, and white space. */
#include "input/sniff/sample.h"

typedef struct trial {
    char separator;
    uint32_t rows;
    uint32_t split;   /* rows of two or more fields */
    uint32_t numeric; /* of those, the rows that start with numbers */
    uint32_t tangled; /* or that have another mark inside their first two fields */
    uint32_t python;  /* or that end in a dictionary, as networkx writes */
    uint32_t spaced;  /* or whose second field has a space inside */
    bool named;       /* it cuts a header with known names, and the row below */
} trial;

static bool is_plain_number(const sbm_field *field)
{
    return sbm_field_is_number(field) && !memchr(field->text, ',', field->length);
}

/* A comma before a space is taken for prose, as in "Lee, Ann". */
static bool holds_mark(const sbm_field *field)
{
    for (uint32_t i = 0; i < field->length && !field->quoted; i++) {
        const char byte = field->text[i];
        if (byte == ';' || byte == '|' || (byte == ',' && field->text[i + 1] != ' '))
            return true;
    }
    return false;
}

/* In `Al Li, Bo Wu, {}` the commas separate. */
static bool ends_in_dictionary(const sbm_split *row)
{
    const uint32_t column = sbm_dictionary_column(row);
    const sbm_field *before = &row->fields[column - (column > 0)];
    return column && !(before->length && strchr(",;|", before->text[before->length - 1]));
}

static trial try_separator(sbm_sample *sample, char separator)
{
    sbm_sample_take(sample, separator);
    trial tried = {.separator = separator, .rows = sample->count};
    bool under_names = false;
    for (uint32_t i = 0; i < sample->count; i++) {
        const sbm_split *row = sbm_sample_row(sample, i);
        const sbm_field *fields = row->fields;
        /* `ann,` is a row with a missing id, but a tab at the end may be only padding. */
        if ((separator == '\t' ? row->width : row->count) < 2)
            continue;
        tried.split++;
        tried.named |= under_names;
        const bool numeric = is_plain_number(&fields[0]) && is_plain_number(&fields[1]);
        tried.numeric += numeric;
        tried.tangled += holds_mark(&fields[0]) || holds_mark(&fields[1]);
        tried.python += ends_in_dictionary(row);
        tried.spaced += memchr(fields[1].text, ' ', fields[1].length) != NULL;
        under_names =
            !numeric && i < SBM_MAX_TITLES &&
            sbm_read_names(row, sample->kind).evidence >=
                (sample->kind == SBM_TABLE_NODES ? SBM_EVIDENCE_LIKELY : SBM_EVIDENCE_SURE);
    }
    return tried;
}

static bool most(const trial *tried, uint32_t rows)
{
    return 2 * rows > tried->rows;
}

static bool is_tangled(const trial *tried)
{
    return 2 * tried->tangled > tried->split;
}

enum { TAB, FIRST_MARK, SPACE = sizeof SBM_SEPARATORS - 2, TRIALS };

static const trial *choose_numeric(const trial *trials)
{
    /* "1 2<TAB>1 3" is two ids with spaces. */
    if (most(&trials[TAB], trials[TAB].numeric) || most(&trials[TAB], trials[TAB].spaced))
        return most(&trials[SPACE], trials[SPACE].numeric) ? &trials[TAB] : NULL;
    const trial *best = trials;
    for (const trial *each = trials; each < trials + TRIALS; each++)
        if (each->numeric > best->numeric)
            best = each;
    /* In a tiny table, the header counts for much. */
    return most(best, best->numeric + (best->numeric && !trials[TAB].split)) ? best : NULL;
}

static const trial *choose_mark(const trial *trials, char *rival)
{
    const trial *best = NULL;
    for (const trial *each = trials + FIRST_MARK; each < trials + SPACE; each++) {
        if (!most(each, each->split))
            continue;
        const bool tangled = is_tangled(each);
        if (best && tangled == is_tangled(best) && each->split == best->split) {
            *rival = each->separator;
        } else if (!best || (is_tangled(best) && !tangled) ||
                   (tangled == is_tangled(best) && each->split > best->split)) {
            best = each;
            *rival = '\0';
        }
    }
    return best;
}

static char choose(const trial *trials, char fallback, char *rival)
{
    /* The tables that we write must read back, whatever their ids hold. */
    const trial *chosen = trials[TAB].named ? &trials[TAB] : choose_numeric(trials);
    for (const trial *each = trials; each < trials + TRIALS && !chosen; each++)
        if (each->named)
            chosen = each;
    if (chosen)
        return chosen->separator;
    if (most(&trials[TAB], trials[TAB].split))
        return '\t';
    if (fallback != ' ')
        return fallback;
    if (most(&trials[SPACE], trials[SPACE].python))
        return ' ';
    chosen = choose_mark(trials, rival);
    if (chosen)
        return chosen->separator;
    /* Better a separator that cuts some rows, and a message about the others. */
    chosen = &trials[SPACE];
    for (const trial *each = trials; each < trials + SPACE; each++)
        if (each->split && each->split >= chosen->split && !most(chosen, chosen->split))
            chosen = each;
    return chosen->separator;
}

void sbm_choose_separator(sbm_sample *sample, char fallback, char *rival)
{
    trial trials[TRIALS];
    for (size_t i = 0; i < TRIALS; i++)
        trials[i] = try_separator(sample, SBM_SEPARATORS[i]);
    *rival = '\0';
    /* Words such as std::map hold double colons, so those separate only as a last resort. */
    const trial colons = try_separator(sample, SBM_SEPARATOR_COLONS);
    bool by_colons = most(&colons, colons.split) && fallback == ' ';
    for (size_t i = 0; i < TRIALS; i++)
        by_colons &= !most(&trials[i], trials[i].split);
    by_colons |= most(&colons, colons.numeric) || colons.named;
    sbm_sample_take(sample, by_colons ? SBM_SEPARATOR_COLONS : choose(trials, fallback, rival));
}
