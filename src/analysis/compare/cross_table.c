/* Joining two partitions into their cross-table. */
#include "analysis/compare/cross_table.h"

#include <stdlib.h>

#include "analysis/class_table.h"
#include "analysis/compare/agreement.h"
#include "analysis/compare/matching.h"
#include "base/budget.h"

enum { DIGITS = 10 }; /* of a class that is a number */

#define CELL_BYTES (SBM_ENTRY_BYTES + sizeof(uint64_t)) /* while it is counted */

/* Beyond these, more memory makes neither the counting nor the sort faster. */
#define MOST_COUNTED (UINT64_C(1) << 20)
#define MOST_SORT_BYTES (256 * SBM_MIB)
enum { SORT_RECORD_BYTES = 64 };

/* What is needed only until the cross-table stands. */
typedef struct scratch {
    sbm_class_table tables[2];
    sbm_dictionary pairs; /* of classes, as the first's index × 2^32 + the second's */
    uint64_t *counts;     /* for each of those */
    sbm_paged parts;      /* what those held whenever they were full: cells, which may repeat */
    uint64_t part_count;
    uint32_t *ranks[2]; /* from a table's classes to the result's */
} scratch;

static void set_counts_aside(scratch *work)
{
    for (uint32_t i = 0; i < work->pairs.count; i++) {
        const uint64_t pair = work->pairs.entries[i].key;
        *(sbm_cell *)sbm_paged_edit(&work->parts, work->part_count++) =
            (sbm_cell){{(uint32_t)(pair >> 32), (uint32_t)pair}, work->counts[i]};
        work->counts[i] = 0;
    }
    sbm_dictionary_clear(&work->pairs);
}

static sbm_status count_shared(sbm_comparer *compare, scratch *work)
{
    const uint64_t pair = (uint64_t)work->tables[0].class_index << 32 | work->tables[1].class_index;
    uint32_t cell = sbm_dictionary_add_number(&work->pairs, pair);
    if (cell == SBM_NO_ENTRY) {
        set_counts_aside(work);
        cell = sbm_dictionary_add_number(&work->pairs, pair);
    }
    work->counts[cell]++;
    compare->result.nodes++;
    SBM_TRY(sbm_class_table_next(&work->tables[0]));
    return sbm_class_table_next(&work->tables[1]);
}

static sbm_status join(sbm_comparer *compare, scratch *work)
{
    sbm_job *job = &compare->job;
    sbm_class_table *tables = work->tables;
    const size_t room = sbm_budget_left(job);
    const uint64_t rows = SBM_MIN(tables[0].rows, tables[1].rows);
    const uint64_t possible =
        SBM_MIN((uint64_t)tables[0].classes.count * tables[1].classes.count, rows);
    const size_t capacity = SBM_MIN(SBM_MIN(possible, room / 2 / CELL_BYTES + 1), MOST_COUNTED);
    SBM_TRY(sbm_paged_open(job, capacity < possible ? rows : possible, sizeof(sbm_cell), room / 8,
                           "the cross-table", &work->parts));
    SBM_TRY(sbm_dictionary_create(job, capacity, 0, "the cross-table", &work->pairs));
    work->counts = sbm_alloc(job, capacity, sizeof *work->counts, "the cross-table");
    if (!work->counts)
        return SBM_ERROR_MEMORY;

    for (uint64_t step = 0; !tables[0].ended || !tables[1].ended; step++) {
        if (step % 65536 == 0)
            SBM_TRY(sbm_job_poll(job));
        const int order = tables[0].ended || tables[1].ended
                              ? tables[0].ended - tables[1].ended
                              : sbm_sort_compare(&tables[0].node, &tables[1].node);
        if (order == 0) {
            SBM_TRY(count_shared(compare, work));
            continue;
        }
        sbm_compared_side *side = &compare->result.sides[order > 0];
        if (side->unshared++ == 0)
            memcpy(side->first_unshared, sbm_show_id(tables[order > 0].node).text,
                   sizeof side->first_unshared);
        SBM_TRY(sbm_class_table_next(&tables[order > 0]));
    }
    if (compare->result.nodes == 0)
        return sbm_fail(
            job, SBM_ERROR_INPUT,
            "%s and %s have no node in common: one has ids such as %s (reading %s), and the other "
            "such as %s (reading %s); check --columns",
            tables[0].name, tables[1].name, compare->result.sides[0].first_unshared,
            tables[0].columns, compare->result.sides[1].first_unshared, tables[1].columns);
    set_counts_aside(work);
    return sbm_job_status(job);
}

static int order_classes(const void *first, const void *second)
{
    const char *a = ((const sbm_class *)first)->name, *b = ((const sbm_class *)second)->name;
    return sbm_name_compare(a, strlen(a), b, strlen(b));
}

/* Keeps the classes that hold a shared node, in the order of their names. Until they are
 * matched, `partner` holds each one's index in its table. */
static sbm_status list_classes(sbm_comparer *compare, scratch *work, int side)
{
    sbm_job *job = &compare->job;
    sbm_dictionary *names = &work->tables[side].classes;
    size_t bytes = names->count * (sizeof(sbm_class) + 1) + names->text_used;
    for (uint32_t index = 0; index < names->count; index++) {
        const sbm_id id = sbm_dictionary_id(names, index);
        char digits[DIGITS];
        bytes += id.text ? 0 : (size_t)(sbm_table_number(digits, id.value) - digits);
    }
    sbm_class *classes = compare->classes[side] = sbm_alloc(job, 1, bytes, "the classes");
    uint32_t *ranks = work->ranks[side] =
        sbm_alloc(job, names->count, sizeof *ranks, "the classes");
    if (!classes || !ranks)
        return SBM_ERROR_MEMORY;
    for (uint64_t i = 0; i < work->part_count; i++) {
        const sbm_cell *part = sbm_paged_get(&work->parts, i);
        classes[part->classes[side]].nodes += part->nodes;
    }

    char *text = (char *)(classes + names->count);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < names->count; index++) {
        if (classes[index].nodes == 0)
            continue;
        const sbm_id id = sbm_dictionary_id(names, index);
        classes[kept++] = (sbm_class){text, classes[index].nodes, index};
        text = id.text ? mempcpy(text, id.text, id.value) : sbm_table_number(text, id.value);
        *text++ = '\0';
    }
    sbm_free(job, names->entries);
    names->entries = NULL;
    /* qsort may allocate a copy of what it sorts. */
    SBM_TRY(sbm_charge(job, kept * sizeof *classes, "the classes"));
    qsort(classes, kept, sizeof *classes, order_classes);
    sbm_refund(job, kept * sizeof *classes);
    for (uint32_t rank = 0; rank < kept; rank++)
        ranks[classes[rank].partner] = rank;
    compare->result.sides[side].classes = classes;
    compare->result.sides[side].class_count = kept;
    return SBM_OK;
}

/* Adds up the parts, row by row. The cells get what memory the sort and the matching leave. */
static sbm_status gather_cells(sbm_comparer *compare, scratch *work, sbm_sorter *sorter)
{
    sbm_job *job = &compare->job;
    sbm_comparison *result = &compare->result;
    for (uint64_t i = 0; i < work->part_count; i++) {
        const sbm_cell *part = sbm_paged_get(&work->parts, i);
        const uint64_t key =
            (uint64_t)work->ranks[0][part->classes[0]] << 32 | work->ranks[1][part->classes[1]];
        SBM_TRY(sbm_sorter_add(sorter, &(sbm_sort_record){key, part->nodes, "", 0}));
    }
    sbm_paged_close(&work->parts);
    const size_t left = sbm_budget_left(job) / 8 * 7;
    const size_t matching =
        (size_t)SBM_MATCHING_BYTES * (result->sides[0].class_count + result->sides[1].class_count);
    SBM_TRY(sbm_paged_open(job, work->part_count, sizeof(sbm_cell), left - SBM_MIN(left, matching),
                           "the cross-table", &compare->cells));
    sbm_sort_record record;
    for (uint64_t last = UINT64_MAX; sbm_sorter_next(sorter, &record); last = record.key) {
        const bool same = record.key == last;
        result->cell_count += !same;
        sbm_cell *cell = sbm_paged_edit(&compare->cells, result->cell_count - 1);
        *cell = (sbm_cell){{(uint32_t)(record.key >> 32), (uint32_t)record.key},
                           record.value + (same ? cell->nodes : 0)};
    }
    result->cells = compare->cells.tags ? NULL : (const sbm_cell *)compare->cells.data;
    return sbm_job_status(job);
}

static void end_join(sbm_job *job, scratch *work)
{
    sbm_free(job, work->pairs.entries);
    sbm_free(job, work->counts);
    work->pairs.entries = NULL;
    work->counts = NULL;
    for (int side = 0; side < 2; side++) {
        sbm_sorter_destroy(work->tables[side].sorter);
        work->tables[side].sorter = NULL;
    }
}

static sbm_status tabulate(sbm_comparer *compare, scratch *work, const char *const paths[2],
                           uint32_t level, const sbm_input_options *input)
{
    sbm_job *job = &compare->job;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return sbm_fail(job, SBM_ERROR_USAGE, "only one table can come from standard input");
    /* Each table takes a third of the memory, and the cross-table the rest. */
    SBM_TRY(
        sbm_class_table_open(job, paths[0], level, input, SBM_MAX_ENTRIES, 3, &work->tables[0]));
    SBM_TRY(
        sbm_class_table_open(job, paths[1], level, input, SBM_MAX_ENTRIES, 2, &work->tables[1]));
    if (level > 0 && !work->tables[0].of_fit && !work->tables[1].of_fit)
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--level needs the directory of a fit, and %s and %s are both tables",
                        work->tables[0].name, work->tables[1].name);
    SBM_TRY(join(compare, work));
    end_join(job, work);
    SBM_TRY(list_classes(compare, work, 0));
    SBM_TRY(list_classes(compare, work, 1));
    sbm_sorter *sorter =
        sbm_sorter_create(job, SBM_MIN(SBM_MIN(sbm_budget_left(job) / 4, MOST_SORT_BYTES),
                                       work->part_count * SORT_RECORD_BYTES));
    const sbm_status status = sorter ? gather_cells(compare, work, sorter) : SBM_ERROR_MEMORY;
    sbm_sorter_destroy(sorter);
    return status;
}

sbm_status sbm_cross_tabulate(sbm_comparer *compare, const char *const paths[2], uint32_t level,
                              const sbm_input_options *input)
{
    sbm_job *job = &compare->job;
    sbm_comparison *result = &compare->result;
    scratch work = {0};
    const sbm_status status = tabulate(compare, &work, paths, level, input);
    end_join(job, &work);
    sbm_paged_close(&work.parts);
    for (int side = 0; side < 2; side++) {
        sbm_class_table_close(&work.tables[side]);
        sbm_free(job, work.ranks[side]);
    }
    SBM_TRY(status);

    const uint32_t counts[2] = {result->sides[0].class_count, result->sides[1].class_count};
    SBM_TRY(sbm_match_classes(job, &compare->cells, result->cell_count, compare->classes, counts));
    return sbm_measure_agreement(compare);
}
