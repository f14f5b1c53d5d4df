#include "input/sniff/advice.h"

#include <inttypes.h>

/* Lists of neighbours have no header that names two ends, and no attributes. */
static bool may_be_lists(const sbm_delimited *table)
{
    return table->kind == SBM_TABLE_PAIRS && table->options->format == SBM_FORMAT_AUTO &&
           !table->options->columns && !table->layout.naming.placed &&
           !table->layout.has_dictionaries;
}

#define ADJACENCY_ADVICE "; use --format adjacency if each row is a node and then its neighbours"

static bool holds_other_separator(const sbm_delimited *table)
{
    const sbm_field *field = &table->row.fields[0];
    for (const char *mark = SBM_SEPARATORS; *mark && !field->quoted; mark++)
        if (*mark != ' ' && memchr(field->text, *mark, field->length))
            return true;
    return false;
}

static sbm_status refuse_short_row(sbm_delimited *table, uint32_t column)
{
    sbm_text *text = table->text;
    const sbm_layout *layout = &table->layout;
    const bool lone = table->row.count == 1;
    const char *advice = "mend the line, or use --skip-missing if such rows hold no data";
    if (layout->mostly_missing)
        advice = "nor have most rows, so check --separator and --columns";
    else if (lone && holds_other_separator(table))
        advice = "mend the line, or give parts with different separators as separate inputs";
    return sbm_text_fail(text, "'%s' has no column %" PRIu32 " when separated by %s; %s%s",
                         SBM_SHOW(text->at, (size_t)(table->row.stop - text->at)), column + 1,
                         sbm_separator_name(layout->separator), advice,
                         lone && layout->width > 1 && may_be_lists(table) ? ADJACENCY_ADVICE : "");
}

static sbm_status refuse_missing_class(sbm_delimited *table, const sbm_field *field)
{
    if (field->length)
        return sbm_text_fail(table->text,
                             "'%s' is a missing value, not a class; use --skip-missing to leave "
                             "such nodes out, or --literal-ids if it is a name",
                             SBM_SHOW_FIELD(field));
    return sbm_text_fail(table->text,
                         "the class is missing; use --skip-missing to leave such nodes out, or "
                         "choose other --columns among: %s",
                         table->layout.listing);
}

sbm_status sbm_refuse_row(sbm_delimited *table, sbm_verdict verdict, uint32_t column)
{
    sbm_text *text = table->text;
    /* Skipping rows would not mend the wrong columns. */
    if (table->watch)
        SBM_TRY(sbm_watch_check_columns(table->watch, text->job));
    if (column >= table->row.count)
        return refuse_short_row(table, column);
    /* Before the watch has begun, nothing speaks for columns that were taken by default. */
    const sbm_layout *layout = &table->layout;
    const bool untried = layout->suspicions.ends && text->line <= table->layout_line + 1;
    if (verdict == SBM_ID_MISSING && table->kind == SBM_TABLE_CLASSES &&
        column == layout->naming.columns[1])
        return refuse_missing_class(table, &table->row.fields[column]);
    if (verdict == SBM_ID_MISSING && (layout->mostly_missing || untried))
        return sbm_text_fail(text,
                             "%s no id in column %" PRIu32 "; choose others with "
                             "--columns, among: %s; or use --skip-missing if these are right",
                             layout->mostly_missing ? "most rows have" : "this row has", column + 1,
                             layout->listing);
    return sbm_id_refuse(text, verdict, &table->row.fields[column]);
}

sbm_status sbm_check_width(sbm_delimited *table)
{
    const sbm_layout *layout = &table->layout;
    const sbm_split *row = &table->row;
    const bool under_header = layout->width <= layout->header_width;
    if (table->kind != SBM_TABLE_PAIRS || table->options->format != SBM_FORMAT_AUTO ||
        table->declared.format == SBM_FORMAT_KONECT || layout->width < 2 ||
        (under_header ? row->width <= layout->header_width : table->options->columns != NULL))
        return SBM_OK;
    const bool one_empty_cell = row->count == layout->count && (row->width + 1 == layout->width ||
                                                                row->width == layout->width + 1);
    if (one_empty_cell && !under_header)
        return SBM_OK;
    if (!(row->width > layout->width ? sbm_looks_like_list(row) : layout->first_is_list))
        return SBM_OK;
    const bool numeric = layout->rules[0].numeric && layout->rules[1].numeric;
    const bool lists = may_be_lists(table);
    const bool may_have_sizes = lists && numeric && !layout->header;
    return sbm_text_fail(
        table->text,
        "this row has %" PRIu32 " fields where the first has %" PRIu32
        ", so it may be no edge list%s%s%s%s; use --format edges only if the further fields are "
        "no part of any id",
        row->width, under_header ? layout->header_width : layout->width,
        numeric                    ? ""
        : layout->separator == ' ' ? "; if ids hold spaces, export them with tabs or in quotes"
                                   : "; if ids hold the separator, export them in quotes",
        lists ? ADJACENCY_ADVICE : "",
        may_have_sizes ? ", or --format metis if a row of sizes is followed by the neighbours of "
                         "nodes 1, 2 and so on"
                       : "",
        may_have_sizes && table->text->line == table->layout_line + 1
            ? "; use --header if only the first row is no edge"
            : "");
}

sbm_status sbm_check_dictionary(sbm_delimited *table)
{
    const uint32_t column = sbm_dictionary_column(&table->row);
    if (table->options->columns || !column)
        return SBM_OK;
    if (column == 1)
        return sbm_text_fail(table->text,
                             "attributes follow a single id, as in networkx's multi-line adjacency "
                             "lists, which are not read; write the graph with write_edgelist");
    if (table->layout.separator != ' ')
        return SBM_OK;
    return sbm_text_fail(table->text,
                         "the attributes start in column %" PRIu32 ", not 3, so the ids hold "
                         "spaces; write the graph again with delimiter='\\t'",
                         column + 1);
}
