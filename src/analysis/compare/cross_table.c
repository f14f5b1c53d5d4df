/* Joining two partitions into their cross-table. */
#include "analysis/compare/cross_table.h"

#include <stdlib.h>

#include "analysis/class_table.h"
#include "analysis/compare/adjusted_information.h"
#include "analysis/compare/agreement.h"
#include "analysis/compare/matching.h"
#include "base/budget.h"

enum { DIGITS = 10 }; /* of a class that is a number */

#define CELL_BYTES (SBM_ENTRY_BYTES + sizeof(uint64_t)) /* while it is counted */

/* What is needed only until the cross-table stands. */
typedef struct scratch {
    sbm_class_table tables[2];
    sbm_dictionary pairs; /* of classes, as the first's index × 2^32 + the second's */
    uint64_t *counts;     /* for each of those */
    uint32_t *ranks[2];   /* from a table's classes to the result's */
} scratch;

static uint64_t possible_cells(const sbm_class_table tables[2])
{
    return SBM_MIN((uint64_t)tables[0].classes.count * tables[1].classes.count,
                   SBM_MIN(tables[0].rows, tables[1].rows));
}

static sbm_status count_shared(sbm_comparer *compare, scratch *work)
{
    const uint64_t pair = (uint64_t)work->tables[0].class_index << 32 | work->tables[1].class_index;
    const uint32_t cell = sbm_dictionary_add_number(&work->pairs, pair);
    if (cell == SBM_NO_ENTRY) /* it gets over a third of the cap */
        return sbm_fail(&compare->job, SBM_ERROR_MEMORY,
                        "the memory cap cannot hold the cross-table of %u by %u classes; use "
                        "--memory %zuM",
                        work->tables[0].classes.count, work->tables[1].classes.count,
                        (size_t)(3 * possible_cells(work->tables) * CELL_BYTES / SBM_MIB) + 16);
    work->counts[cell]++;
    compare->result.nodes++;
    SBM_TRY(sbm_class_table_next(&work->tables[0]));
    return sbm_class_table_next(&work->tables[1]);
}

static sbm_status join(sbm_comparer *compare, scratch *work)
{
    sbm_job *job = &compare->job;
    sbm_class_table *tables = work->tables;
    const size_t room = sbm_budget_left(job) / 8 * 7 / CELL_BYTES;
    const size_t capacity = SBM_MIN(SBM_MIN(possible_cells(tables), room), (size_t)1 << 30);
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
    return SBM_OK;
}

/* qsort may allocate a copy of what it sorts. */
static sbm_status sort(sbm_job *job, void *items, size_t count, size_t size,
                       int (*order)(const void *, const void *))
{
    SBM_TRY(sbm_charge(job, count * size, "the cross-table"));
    qsort(items, count, size, order);
    sbm_refund(job, count * size);
    return SBM_OK;
}

static int order_classes(const void *first, const void *second)
{
    const char *a = ((const sbm_class *)first)->name, *b = ((const sbm_class *)second)->name;
    return sbm_name_compare(a, strlen(a), b, strlen(b));
}

static int order_cells(const void *first, const void *second)
{
    const uint32_t *a = ((const sbm_cell *)first)->classes;
    const uint32_t *b = ((const sbm_cell *)second)->classes;
    const int side = a[0] == b[0];
    return (a[side] > b[side]) - (a[side] < b[side]);
}

/* Keeps the classes that hold a shared node, in the order of their names, and renumbers the cells
 * to suit. Until they are matched, `partner` holds each one's index in its table. */
static sbm_status list_classes(sbm_comparer *compare, scratch *work, int side)
{
    sbm_job *job = &compare->job;
    const sbm_dictionary *names = &work->tables[side].classes;
    const size_t bytes = names->count * (sizeof(sbm_class) + DIGITS + 1) + names->text_used;
    sbm_class *classes = compare->classes[side] = sbm_alloc(job, 1, bytes, "the classes");
    uint32_t *ranks = work->ranks[side] =
        sbm_alloc(job, names->count, sizeof *ranks, "the classes");
    if (!classes || !ranks)
        return SBM_ERROR_MEMORY;
    for (size_t i = 0; i < compare->result.cell_count; i++)
        classes[compare->cells[i].classes[side]].nodes += compare->cells[i].nodes;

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
    SBM_TRY(sort(job, classes, kept, sizeof *classes, order_classes));
    for (uint32_t rank = 0; rank < kept; rank++)
        ranks[classes[rank].partner] = rank;
    for (size_t i = 0; i < compare->result.cell_count; i++)
        compare->cells[i].classes[side] = ranks[compare->cells[i].classes[side]];
    compare->result.sides[side].classes = classes;
    compare->result.sides[side].class_count = kept;
    return SBM_OK;
}

static sbm_status tabulate(sbm_comparer *compare, scratch *work, const char *const paths[2],
                           uint32_t level, const sbm_input_options *input)
{
    sbm_job *job = &compare->job;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return sbm_fail(job, SBM_ERROR_USAGE, "only one table can come from standard input");
    /* Each table takes a quarter of the memory, and the cross-table the rest. */
    SBM_TRY(
        sbm_class_table_open(job, paths[0], level, input, SBM_MAX_CLASSES, 4, &work->tables[0]));
    SBM_TRY(
        sbm_class_table_open(job, paths[1], level, input, SBM_MAX_CLASSES, 3, &work->tables[1]));
    if (level > 0 && !work->tables[0].of_fit && !work->tables[1].of_fit)
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--level needs the directory of a fit, and %s and %s are both tables",
                        work->tables[0].name, work->tables[1].name);
    SBM_TRY(join(compare, work));

    compare->result.cell_count = work->pairs.count;
    compare->result.cells = compare->cells =
        sbm_alloc(job, work->pairs.count, sizeof(sbm_cell), "the cross-table");
    if (!compare->cells)
        return SBM_ERROR_MEMORY;
    for (uint32_t i = 0; i < work->pairs.count; i++) {
        const uint64_t pair = work->pairs.entries[i].key;
        compare->cells[i] = (sbm_cell){{(uint32_t)(pair >> 32), (uint32_t)pair}, work->counts[i]};
    }
    sbm_free(job, work->pairs.entries);
    work->pairs.entries = NULL;
    SBM_TRY(list_classes(compare, work, 0));
    return list_classes(compare, work, 1);
}

sbm_status sbm_cross_tabulate(sbm_comparer *compare, const char *const paths[2], uint32_t level,
                              const sbm_input_options *input)
{
    sbm_job *job = &compare->job;
    sbm_comparison *result = &compare->result;
    scratch work = {0};
    const sbm_status status = tabulate(compare, &work, paths, level, input);
    sbm_free(job, work.pairs.entries);
    sbm_free(job, work.counts);
    for (int side = 0; side < 2; side++) {
        sbm_class_table_close(&work.tables[side]);
        sbm_free(job, work.ranks[side]);
    }
    SBM_TRY(status);

    const uint32_t counts[2] = {result->sides[0].class_count, result->sides[1].class_count};
    SBM_TRY(sort(job, compare->cells, result->cell_count, sizeof(sbm_cell), order_cells));
    SBM_TRY(sbm_match_classes(job, compare->cells, result->cell_count, compare->classes, counts));
    sbm_measure_agreement(result);
    return sbm_adjusted_information(job, result, &result->ami);
}
