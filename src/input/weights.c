#include "input/weights.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "input/real.h"

/* Also Fortran's 1.0D+00, and the TRUE and FALSE of a matrix. */
static bool parse(const sbm_field *field, double *weight)
{
    if (sbm_field_real(field, weight))
        return true;
    *weight = sbm_field_is(field, "true");
    if (*weight == 1 || sbm_field_is(field, "false"))
        return true;
    char copy[64];
    if (field->length > sizeof copy)
        return false;
    for (uint32_t i = 0; i < field->length; i++)
        copy[i] = (char)(sbm_lower(field->text[i]) == 'd' ? 'e' : field->text[i]);
    return sbm_field_real(&(sbm_field){.text = copy, .length = field->length}, weight);
}

bool sbm_is_weight_beyond_one(const sbm_field *field)
{
    double weight = 0;
    return parse(field, &weight) && weight != 0 && weight != 1;
}

static sbm_field without_sign(sbm_field field)
{
    const bool sign = field.length && (*field.text == '-' || *field.text == '+');
    return (sbm_field){.text = field.text + sign, .length = field.length - sign};
}

/* As in 1,250: the mark could part the thousands. */
static bool may_be_grouped(const sbm_field *size, const char *mark)
{
    const size_t before = (size_t)(mark - size->text);
    return before >= 1 && before <= 3 && *size->text != '0' && size->length == before + 4 &&
           sbm_field_count(&(sbm_field){.text = mark + 1, .length = 3}, &(uint64_t){0});
}

void sbm_watch_points(const sbm_field *field, sbm_point_watch *points)
{
    const sbm_field size = without_sign(*field);
    const char *point = memchr(size.text, '.', size.length);
    uint64_t whole = 0;
    const bool bare = sbm_field_count(&size, &whole);
    const bool grouped = point && may_be_grouped(&size, point);
    points->decimal |= (point && !grouped) || (bare && whole >= 1000);
    points->bare |= bare && whole > 0;
    points->padded |= grouped && point[3] == '0';
    points->comma |= !point && memchr(size.text, ',', size.length);
    points->grouped += grouped;
}

static void watch_commas(const sbm_text *text, uint64_t line, const sbm_field *field,
                         sbm_comma_watch *commas)
{
    const sbm_field size = without_sign(*field);
    const char *comma = memchr(size.text, ',', size.length);
    commas->without |= !comma;
    if (!comma)
        return;
    const bool either = may_be_grouped(&size, comma);
    commas->decimal |= !either;
    if (either && !*commas->doubt)
        (void)snprintf(commas->doubt, sizeof commas->doubt, "%.400s:%" PRIu64 ": the weight '%s'",
                       text->name, line, SBM_SHOW_FIELD(field));
}

static bool is_missing(const sbm_field *field)
{
    return !field->length || sbm_field_spelling(field) >= SBM_SPELLING_MISSING;
}

static sbm_status refuse(sbm_text *text, uint64_t line, const sbm_field *field)
{
    const sbm_field size = without_sign(*field);
    unsigned marks = 0;
    for (uint32_t i = 0; i < size.length; i++)
        marks += size.text[i] == '.' || size.text[i] == ',';
    if (sbm_field_is(&size, "inf") || sbm_field_is(&size, "infinity"))
        return sbm_text_fail_at(
            text, line, "the weight '%s' is infinite; give the edge a finite one, or drop it",
            SBM_SHOW_FIELD(field));
    if (is_missing(field))
        return sbm_text_fail_at(text, line,
                                "the weight is missing%s%s%s; fill it in, check --weights, or use "
                                "--skip-missing to drop such edges",
                                field->length ? " ('" : "", SBM_SHOW_FIELD(field),
                                field->length ? "')" : "");
    if (sbm_field_is_amount(field) && marks < 2)
        return sbm_text_fail_at(text, line,
                                "the weight '%s' overflows or underflows a double; rescale the "
                                "weights, or round them",
                                SBM_SHOW_FIELD(field));
    return sbm_text_fail_at(text, line,
                            "the weight '%s' is not a number; write it without units or thousands "
                            "separators, or check --weights",
                            SBM_SHOW_FIELD(field));
}

sbm_status sbm_read_weight(sbm_text *text, uint64_t line, const sbm_input_options *options,
                           const sbm_field *field, sbm_comma_watch *commas, double *weight)
{
    if (!parse(field, weight)) {
        *weight = NAN;
        return options->skip_missing && is_missing(field) ? SBM_OK : refuse(text, line, field);
    }
    if (*weight == 0 && sbm_entry_of(field) != SBM_ENTRY_NONE)
        return refuse(text, line, field);
    if (!commas->decimal && *weight != 0)
        watch_commas(text, line, field, commas);
    return SBM_OK;
}

sbm_status sbm_conclude_commas(const sbm_comma_watch *commas, sbm_job *job)
{
    if (!*commas->doubt || commas->decimal || !commas->without)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_INPUT,
                    "%s could have a decimal comma or a thousands separator; write decimals with a "
                    "point, and thousands without a separator",
                    commas->doubt);
}
