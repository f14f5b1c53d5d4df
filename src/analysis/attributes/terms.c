#include "analysis/attributes/terms.h"

#include <inttypes.h>
#include <strings.h>

#include "analysis/attributes/columns.h"
#include "base/phrase.h"
#include "base/random.h"
#include "input/fields.h"

enum { STEP = 512 };

static const char *const kinds[] = {"same:", "distance:"};

typedef struct spelt_term {
    bool distance;
    sbm_field columns;
} spelt_term;

static sbm_field trimmed(const char *text, const char *end)
{
    while (text < end && *text == ' ')
        text++;
    while (end > text && end[-1] == ' ')
        end--;
    return (sbm_field){.text = text, .length = (uint32_t)(end - text)};
}

/* Returns what follows the kind, or NULL if none starts here. */
static const char *read_kind(const char *text, bool *distance)
{
    text += strspn(text, " ");
    for (unsigned kind = 0; kind < SBM_COUNT(kinds); kind++)
        if (strncasecmp(text, kinds[kind], strlen(kinds[kind])) == 0) {
            *distance = kind;
            return text + strlen(kinds[kind]);
        }
    return NULL;
}

/* A column's name may hold a comma, so a term ends only where the next begins. */
static sbm_status read_terms(sbm_job *job, const char *text, spelt_term *terms, uint32_t *count)
{
    *count = 0;
    for (const char *end = NULL; !end || *end; text = end + 1) {
        if (*count == SBM_MAX_TERMS)
            return sbm_fail(job, SBM_ERROR_USAGE,
                            "--covariates has more than the limit of %d terms", SBM_MAX_TERMS);
        spelt_term *term = &terms[(*count)++];
        const char *start = read_kind(text, &term->distance);
        bool ignored = false;
        for (end = start; end && *(end += strcspn(end, ",")) && !read_kind(end + 1, &ignored);)
            end++;
        if (start)
            term->columns = trimmed(start, end);
        if (!start || !term->columns.length)
            return sbm_fail(job, SBM_ERROR_USAGE,
                            "--covariates needs terms such as same:dorm,distance:age or "
                            "distance:x+y, not '%s'",
                            SBM_SHOW(text, strlen(text)));
    }
    return SBM_OK;
}

sbm_status sbm_terms_check(sbm_job *job, const char *text, sbm_terms *terms)
{
    spelt_term spelt[SBM_MAX_TERMS];
    *terms = (sbm_terms){0};
    SBM_TRY(read_terms(job, text, spelt, &terms->count));
    terms->values = terms->count;
    for (; *text; text++)
        terms->values += *text == '+';
    return SBM_OK;
}

static sbm_status refuse_column(const sbm_attributes *table, sbm_field name)
{
    char listing[400] = "";
    for (uint32_t column = 0; column < table->count; column++) {
        const char *own = table->columns[column].name;
        const bool room = strlen(listing) + 100 < sizeof listing;
        sbm_append(listing, sizeof listing, "%s%s", column ? ", " : "",
                   room ? SBM_SHOW(own, strlen(own)) : "...");
        if (!room)
            break;
    }
    return sbm_fail(
        table->job, SBM_ERROR_INPUT,
        "--covariates names the column '%s', which %s does not have beside its ids%s; "
        "its columns are: %s",
        SBM_SHOW_FIELD(&name), table->name,
        memchr(name.text, ',', name.length) ? " (each term needs its own same: or distance:)" : "",
        listing);
}

static sbm_status check_numbers(const sbm_attributes *table, const sbm_attribute *column)
{
    const char *name = SBM_SHOW(column->name, strlen(column->name));
    if (column->word.line)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s:%" PRIu64
                        ": distance: needs numbers, but the column '%s' has words, such "
                        "as '%s'; use same: for classes, or write a plain number or NA there",
                        table->name, column->word.line, name, column->word.shown);
    if (column->doubt.line)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s:%" PRIu64
                        ": %s in the column '%s' could be a decimal, or have a mark for "
                        "thousands; export the numbers with a decimal point and no other mark",
                        table->name, column->doubt.line, column->doubt.shown, name);
    return SBM_OK;
}

static sbm_status add_column(sbm_table_terms *made, sbm_pair_term *term, sbm_field name)
{
    sbm_attributes *table = made->table;
    sbm_terms *terms = &made->covariates.terms;
    const uint32_t column = sbm_attributes_find(table, name.text, name.length);
    if (column == SBM_NO_ATTRIBUTE)
        return refuse_column(table, name);
    if (terms->values == SBM_MAX_TERM_COLUMNS)
        return sbm_fail(table->job, SBM_ERROR_USAGE,
                        "--covariates names more than the limit of %d columns",
                        SBM_MAX_TERM_COLUMNS);
    made->columns[terms->values++] = column;
    term->count++;
    if (term->distance)
        return check_numbers(table, &table->columns[column]);
    return table->columns[column].values ? SBM_OK : sbm_attributes_number(table, column);
}

static sbm_status add_columns(sbm_table_terms *made, sbm_pair_term *term, sbm_field names)
{
    if (!term->distance ||
        sbm_attributes_find(made->table, names.text, names.length) != SBM_NO_ATTRIBUTE)
        return add_column(made, term, names);
    const char *end = names.text + names.length;
    for (const char *at = names.text, *stop = NULL; stop != end; at = stop + 1) {
        stop = memchr(at, '+', (size_t)(end - at));
        stop = stop ? stop : end;
        SBM_TRY(add_column(made, term, trimmed(at, stop)));
    }
    return SBM_OK;
}

/* Welford's sums, of values over `scale`, so that no square overflows. */
static sbm_status measure_column(const sbm_attributes *table, uint32_t column, double scale,
                                 double *mean, double *variance)
{
    double count = 0, squares = 0, numbers[STEP];
    *mean = 0;
    for (uint64_t first = 0; first < table->nodes; first += STEP) {
        const uint32_t part = SBM_MIN(STEP, table->nodes - first);
        SBM_TRY(sbm_attributes_numbers(table, column, first, part, numbers));
        for (uint32_t i = 0; i < part; i++) {
            if (isnan(numbers[i]))
                continue;
            const double gap = numbers[i] / scale - *mean;
            *mean += gap / ++count;
            squares += gap * (numbers[i] / scale - *mean);
        }
    }
    *variance = squares / SBM_MAX(count, 1);
    return SBM_OK;
}

/* Coordinates are floats, so they are centred, and counted in about their standard deviation. The
 * unit is a power of two, and the centre a whole number of units, so that whole numbers stay exact.
 */
static sbm_status scale_distance(sbm_table_terms *made, uint32_t index)
{
    const sbm_attributes *table = made->table;
    const sbm_pair_term term = made->covariates.terms.term[index];
    double scale = 0x1p-1000, variance = 0;
    for (uint32_t i = term.first; i < term.first + term.count; i++) {
        const sbm_attribute *column = &table->columns[made->columns[i]];
        if (column->missing < table->nodes)
            scale = fmax(scale, fmax(fabs(column->least), fabs(column->most)));
    }
    for (uint32_t i = term.first; i < term.first + term.count; i++) {
        double part = 0;
        SBM_TRY(measure_column(table, made->columns[i], scale, &made->centres[i], &part));
        variance += part;
    }
    const double unit = variance > 0 ? ldexp(1, ilogb(sqrt(variance) * scale)) : scale;
    double *longest = &made->covariates.longest[index];
    for (uint32_t i = term.first; i < term.first + term.count; i++) {
        const sbm_attribute *column = &table->columns[made->columns[i]];
        made->centres[i] = round(made->centres[i] * (scale / unit));
        *longest = hypot(*longest, fmax(column->most / unit - column->least / unit, 0));
    }
    made->covariates.unit[index] = unit;
    made->covariates.constant[index] = variance == 0;
    return SBM_OK;
}

/* From the pairs that are half the nodes apart, since nearer ids may have nearer values. */
static sbm_status find_usual_distance(sbm_table_terms *made, uint32_t index)
{
    const sbm_pair_term term = made->covariates.terms.term[index];
    const uint32_t half = made->table->nodes / 2;
    const double unit = made->covariates.unit[index];
    double logs = 0, count = 0;
    for (uint32_t first = 0; first < half; first += STEP) {
        const uint32_t part = SBM_MIN(STEP, half - first);
        double ends[2][STEP], squares[STEP] = {0};
        for (uint32_t v = term.first; v < term.first + term.count; v++) {
            for (uint32_t end = 0; end < 2; end++)
                SBM_TRY(sbm_attributes_numbers(made->table, made->columns[v], first + end * half,
                                               part, ends[end]));
            for (uint32_t i = 0; i < part; i++)
                squares[i] += pow(ends[0][i] / unit - ends[1][i] / unit, 2);
        }
        for (uint32_t i = 0; i < part; i++) {
            logs += squares[i] > 0 ? log(squares[i]) / 2 : 0;
            count += squares[i] > 0;
        }
    }
    made->covariates.usual[index] = count ? exp(logs / count) : 0;
    return SBM_OK;
}

static sbm_status count_classes(sbm_table_terms *made, uint32_t index)
{
    sbm_covariates *covariates = &made->covariates;
    sbm_attributes *table = made->table;
    uint32_t *column = &made->columns[covariates->terms.term[index].first];
    const uint32_t classes = table->columns[*column].values, copy = table->count + index;
    SBM_TRY(sbm_attributes_share(table, *column, copy, &covariates->sharers[index]));
    *column = copy;
    covariates->unit[index] = 1;
    covariates->classes[index] = classes;
    covariates->constant[index] = covariates->sharers[index] == 0 ||
                                  (classes == 1 && covariates->sharers[index] == table->nodes);
    return SBM_OK;
}

static sbm_status read_values(void *user, uint32_t first, uint32_t count, sbm_term_value *values)
{
    const sbm_table_terms *made = user;
    const sbm_terms *terms = &made->covariates.terms;
    for (uint32_t t = 0; t < terms->count; t++) {
        const sbm_pair_term term = terms->term[t];
        for (uint32_t v = term.first; v < term.first + term.count; v++) {
            uint32_t codes[SBM_TERM_READ_NODES];
            double numbers[SBM_TERM_READ_NODES];
            SBM_TRY(
                term.distance
                    ? sbm_attributes_numbers(made->table, made->columns[v], first, count, numbers)
                    : sbm_attributes_codes(made->table, made->columns[v], first, count, codes));
            for (size_t i = 0; i < count; i++) {
                sbm_term_value *value = &values[i * terms->values + v];
                value->code = term.distance ? SBM_NO_TERM_VALUE : codes[i];
                if (term.distance && !isnan(numbers[i]))
                    value->place =
                        (float)(numbers[i] / made->covariates.unit[t] - made->centres[v]);
            }
        }
    }
    return SBM_OK;
}

static sbm_status hash_values(sbm_table_terms *made)
{
    sbm_covariates *covariates = &made->covariates;
    const uint32_t nodes = made->table->nodes;
    covariates->hash = XXH3_64bits(&covariates->terms, sizeof covariates->terms);
    for (uint64_t first = 0; first < nodes; first += SBM_TERM_READ_NODES) {
        sbm_term_value values[SBM_TERM_READ_NODES * SBM_MAX_TERM_COLUMNS];
        const uint32_t count = SBM_MIN(SBM_TERM_READ_NODES, nodes - first);
        SBM_TRY(read_values(made, first, count, values));
        covariates->hash = XXH3_64bits_withSeed(
            values, (size_t)count * covariates->terms.values * sizeof *values, covariates->hash);
    }
    return SBM_OK;
}

static sbm_status add_term(sbm_table_terms *made, spelt_term spelt, char **name)
{
    sbm_covariates *covariates = &made->covariates;
    const uint32_t index = covariates->terms.count++;
    sbm_pair_term *term = &covariates->terms.term[index];
    *term = (sbm_pair_term){spelt.distance, covariates->terms.values, 0};
    covariates->name[index] = *name;
    *name = (char *)mempcpy(stpcpy(*name, kinds[spelt.distance]), spelt.columns.text,
                            spelt.columns.length) +
            1;
    SBM_TRY(add_columns(made, term, spelt.columns));
    if (!spelt.distance)
        return count_classes(made, index);
    SBM_TRY(scale_distance(made, index));
    return find_usual_distance(made, index);
}

sbm_status sbm_terms_open(sbm_attributes *table, const char *text, sbm_table_terms **terms)
{
    sbm_table_terms *made = *terms =
        sbm_alloc(table->job, 1, sizeof *made + strlen(text) + 1, "the covariates");
    if (!made)
        return SBM_ERROR_MEMORY;
    made->table = table;
    made->covariates = (sbm_covariates){.read = read_values, .user = made};
    spelt_term spelt[SBM_MAX_TERMS];
    uint32_t count = 0;
    SBM_TRY(read_terms(table->job, text, spelt, &count));
    char *name = made->names;
    for (uint32_t t = 0; t < count; t++)
        SBM_TRY(add_term(made, spelt[t], &name));
    for (uint32_t t = 0; t < count; t++) {
        const sbm_pair_term term = made->covariates.terms.term[t];
        for (uint32_t v = term.first; term.distance && v < term.first + term.count; v++)
            table->columns[made->columns[v]].kind = SBM_ATTRIBUTE_NUMBERS;
    }
    return hash_values(made);
}
