/* descriptions.tsv, and what fit.json has of the attributes. */
#include "analysis/describe/saved.h"
#include "base/table.h"
#include "output/writers.h"

void sbm_write_attributes(sbm_json *json, const sbm_finished_fit *fit)
{
    static const char *const uses[] = {[SBM_COLUMN_CLASSES] = "classes",
                                       [SBM_COLUMN_MEASUREMENTS] = "measurements",
                                       [SBM_COLUMN_NAMES] = "names"};
    const sbm_attributes *table = fit->attributes;
    sbm_json_open(json, "attributes", '{');
    for (uint32_t column = 0; column < table->count; column++) {
        const sbm_column_summary *summary = &fit->descriptions->columns[column];
        sbm_json_key(json, summary->name);
        sbm_json_open_row(json, NULL, '{');
        sbm_json_reals(json, "ami", summary->ami, fit->profile.levels);
        sbm_json_text(json, "kind", uses[summary->use]);
        if (summary->use != SBM_COLUMN_MEASUREMENTS)
            sbm_json_count(json, "values", table->columns[column].values);
        sbm_json_count(json, "missing", summary->missing);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, '}');
}

static void write_mark(sbm_json *json, sbm_descriptions *descriptions, sbm_mark_kind kind,
                       const sbm_mark *mark)
{
    sbm_json_open(json, NULL, '{');
    sbm_json_text(json, "column", descriptions->columns[mark->column].name);
    if (kind == SBM_MARK_VALUE)
        sbm_json_text(json, "value", sbm_show_value(descriptions, mark).text);
    else
        sbm_json_real(json, "mean", mark->mean);
    sbm_json_count(json, "nodes", mark->nodes);
    sbm_json_close(json, '}');
}

void sbm_write_description(sbm_json *json, sbm_descriptions *descriptions, unsigned level,
                           uint32_t number)
{
    const sbm_block_marks marks = sbm_marks_of(
        descriptions, level + 1, sbm_group_numbered(descriptions->hierarchy, level + 1, number));
    sbm_block_description words;
    sbm_word_block(descriptions, level, number, &words);
    sbm_json_text(json, "description", words.text);
    sbm_json_open(json, "marks", '[');
    for (sbm_mark_kind kind = SBM_MARK_VALUE; kind <= SBM_MARK_MEAN; kind++)
        for (unsigned i = 0; i < marks.count[kind]; i++)
            write_mark(json, descriptions, kind, &marks.of[kind][i]);
    sbm_json_close(json, ']');
    if (descriptions->name_column != SBM_NO_ATTRIBUTE)
        sbm_json_text(json, "best_connected", words.members);
}

/* The text has no tab or line end. See SBM_DESCRIPTIONS_NAME. */
static void write_field(sbm_writer *writer, const char *text)
{
    char *at = sbm_writer_reserve(writer, SBM_FIELD_BYTES(strlen(text)) + 2);
    at = stpcpy(at, "\t\"");
    if (sbm_needs_apostrophe(text))
        *at++ = '\'';
    for (; *text; text++) {
        if (*text == '"')
            *at++ = '"';
        *at++ = *text;
    }
    *at++ = '"';
    sbm_writer_advance(writer, at);
}

void sbm_write_descriptions(sbm_writer *writer, sbm_finished_fit *fit)
{
    sbm_hierarchy *hierarchy = fit->result->hierarchy;
    const bool named = fit->descriptions->name_column != SBM_NO_ATTRIBUTE;
    sbm_write_text(writer, named ? SBM_DESCRIPTIONS_HEADER SBM_NAMES_HEADER "\n"
                                 : SBM_DESCRIPTIONS_HEADER "\n");
    for (unsigned level = 0; level < fit->profile.levels; level++)
        for (uint32_t number = 0; number < fit->profile.level[level].blocks; number++) {
            const sbm_block_id group = sbm_group_numbered(hierarchy, level + 1, number);
            sbm_block_description words;
            sbm_word_block(fit->descriptions, level, number, &words);
            sbm_write_format(writer, "%u\t%u\t%u", level, number,
                             sbm_totals_of(hierarchy, level + 1, group).members);
            write_field(writer, words.text);
            if (named)
                write_field(writer, words.members);
            sbm_write_text(writer, "\n");
        }
}
