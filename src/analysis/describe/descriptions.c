#include "analysis/describe/descriptions.h"

#include <strings.h>

#include "analysis/describe/lineup.h"
#include "base/budget.h"

enum { MARKED_VALUES = 3, NAMED_MEMBERS = 3 };

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

/* A `label` or a `dept_name` may as well hold classes, so it names the nodes only if most of its
 * values differ. 0 if it does not, and more for a likelier column. */
static unsigned claim_to_names(const sbm_attributes *table, const sbm_attribute *column)
{
    if (column->kind == SBM_ATTRIBUTE_NUMBERS || column->values == 0)
        return 0;
    if (strcasecmp(column->name, "name") == 0)
        return 3;
    if (column->values <= (table->nodes - column->missing) / 2)
        return 0;
    if (strcasecmp(column->name, "label") == 0)
        return 2;
    return ends_with(column->name, "name") || ends_with(column->name, "label") ||
           strcasecmp(column->name, "title") == 0;
}

static uint32_t find_name_column(const sbm_attributes *table)
{
    uint32_t found = SBM_NO_ATTRIBUTE;
    for (uint32_t column = 0, best = 0; column < table->count; column++) {
        const unsigned claim = claim_to_names(table, &table->columns[column]);
        found = claim > best ? column : found;
        best = SBM_MAX(best, claim);
    }
    return found;
}

static void list_columns(sbm_descriptions *descriptions, unsigned levels)
{
    const sbm_attributes *table = descriptions->table;
    unsigned places[SBM_MARK_KINDS] = {0};
    for (uint32_t column = 0; column < table->count; column++) {
        const sbm_attribute *own = &table->columns[column];
        sbm_column_summary *summary = &descriptions->columns[column];
        *summary = (sbm_column_summary){own->name, SBM_COLUMN_CLASSES, own->missing,
                                        descriptions->ami + (size_t)column * levels};
        if (column == descriptions->name_column) {
            summary->use = SBM_COLUMN_NAMES;
            places[SBM_MARK_MEMBER] = NAMED_MEMBERS;
        } else if (own->kind == SBM_ATTRIBUTE_NUMBERS) {
            summary->use = SBM_COLUMN_MEASUREMENTS;
            places[SBM_MARK_MEAN] += places[SBM_MARK_MEAN] < SBM_MOST_MARKS;
        } else {
            places[SBM_MARK_VALUE] = MARKED_VALUES;
        }
    }
    for (sbm_mark_kind kind = 0; kind < SBM_MARK_KINDS; kind++)
        descriptions->first[kind + 1] = descriptions->first[kind] + places[kind];
}

static sbm_status scan_columns(sbm_descriptions *descriptions, const sbm_profile *profile,
                               sbm_store *store)
{
    const sbm_attributes *table = descriptions->table;
    for (uint32_t first = 0; first < table->count; first += SBM_LINEUP_COLUMNS) {
        sbm_lineup lineup = {.first = first,
                             .count = SBM_MIN(SBM_LINEUP_COLUMNS, table->count - first)};
        sbm_status status = sbm_line_up(descriptions, profile, store, &lineup);
        for (uint32_t column = first; status == SBM_OK && column < first + lineup.count; column++) {
            sbm_progress(table->job, "describing the blocks", column, table->count);
            status = sbm_find_marks(descriptions, profile->result, &lineup, column);
        }
        sbm_lineup_close(&lineup);
        SBM_TRY(status);
    }
    return SBM_OK;
}

sbm_status sbm_describe_blocks(const sbm_profile *profile, sbm_store *store,
                               const sbm_attributes *table, sbm_descriptions **descriptions)
{
    sbm_job *job = table->job;
    const char *what = "the blocks' descriptions";
    sbm_descriptions *made = *descriptions = sbm_alloc(job, 1, sizeof *made, what);
    if (!made)
        return SBM_ERROR_MEMORY;
    made->table = table;
    made->hierarchy = profile->result->hierarchy;
    made->name_column = find_name_column(table);
    made->columns = sbm_alloc(job, table->count, sizeof *made->columns, what);
    made->ami = sbm_alloc(job, (size_t)table->count * profile->levels, sizeof *made->ami, what);
    if (!made->columns || !made->ami)
        return SBM_ERROR_MEMORY;
    list_columns(made, profile->levels);
    SBM_TRY(sbm_group_table_open(&made->hierarchy->tree,
                                 made->first[SBM_MARK_KINDS] * sizeof(sbm_mark),
                                 sbm_fit_room(profile->result) / 8, &made->marks));
    return scan_columns(made, profile, store);
}

void sbm_descriptions_close(sbm_descriptions *descriptions)
{
    if (!descriptions)
        return;
    sbm_job *job = descriptions->table->job;
    sbm_paged_close(&descriptions->marks.records);
    sbm_free(job, descriptions->texts);
    sbm_free(job, descriptions->columns);
    sbm_free(job, descriptions->ami);
    sbm_free(job, descriptions);
}

sbm_block_marks sbm_marks_of(sbm_descriptions *descriptions, unsigned tier, sbm_block_id group)
{
    const sbm_mark *record = sbm_group_get(&descriptions->marks, tier, group);
    sbm_block_marks marks = {0};
    for (sbm_mark_kind kind = 0; kind < SBM_MARK_KINDS; kind++)
        for (unsigned place = descriptions->first[kind];
             place < descriptions->first[kind + 1] && record[place].nodes; place++)
            marks.of[kind][marks.count[kind]++] = record[place];
    return marks;
}
