/* One column against every level. Only the nodes that have a value count, on both sides. */
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/adjusted_information.h"
#include "analysis/describe/lineup.h"
#include "base/budget.h"

/* A value marks a block out if this share of its members have it; if its share among them is this
 * many nats per member from its share of the graph, as 72% is from 50% and 26% from 10%; and if the
 * nats in all exceed the logarithm of the values that were tried by this much. Then chance marks
 * at most one block in e², and in practice a few in a hundred. */
#define LEAST_SHARE 0.1
#define LEAST_DIVERGENCE 0.1
#define LEAST_SURPRISE 2

/* For their AMI, measurements fall into tenths, unless a sample has only this many distinct ones.
 */
enum { QUANTILES = 10, FEW_NUMBERS = 32, SAMPLE = 1 << 14 };

typedef struct value_count {
    uint32_t in_block, in_graph;
} value_count;

typedef struct column_scan {
    sbm_descriptions *descriptions;
    sbm_paged *values;
    uint32_t column;
    uint32_t classes, known; /* distinct values, and the nodes that have one */
    bool gives_marks;
    double least_strength;
    uint32_t first, stripe; /* the codes that are being counted */
    value_count *counts;
    sbm_overlap_sizes sizes;
} column_scan;

/* A block, and its run of the lineup. */
typedef struct block_run {
    unsigned tier;
    sbm_block_id group;
    uint32_t start, end;
} block_run;

/* Start with only the tier. */
static bool next_block(sbm_hierarchy *hierarchy, block_run *run, sbm_block_id group)
{
    if (group == hierarchy->tree.count[run->tier])
        return false;
    *run = (block_run){run->tier, group, run->end,
                       run->end + sbm_totals_of(hierarchy, run->tier, group).members};
    return true;
}

static sbm_lined_value value_at(const column_scan *scan, uint32_t place)
{
    return *(const sbm_lined_value *)sbm_paged_get(scan->values, place);
}

static bool outranks(const sbm_mark *a, const sbm_mark *b)
{
    if (!b->nodes || a->strength != b->strength)
        return !b->nodes || a->strength > b->strength;
    return a->column != b->column ? a->column < b->column : a->item < b->item;
}

static void offer(sbm_descriptions *descriptions, const block_run *run, sbm_mark_kind kind,
                  sbm_mark mark)
{
    sbm_mark *marks = sbm_group_edit(&descriptions->marks, run->tier, run->group);
    const unsigned first = descriptions->first[kind], end = descriptions->first[kind + 1];
    unsigned place = end;
    for (; place > first && outranks(&mark, &marks[place - 1]); place--)
        if (place < end)
            marks[place] = marks[place - 1];
    if (place < end)
        marks[place] = mark;
}

/* Kullback and Leibler's, of two coins. */
static double divergence(double share, double usual)
{
    return share * log(share / usual) +
           (share < 1 ? (1 - share) * log((1 - share) / (1 - usual)) : 0);
}

static void offer_value(const column_scan *scan, const block_run *run, uint32_t code,
                        value_count count, uint32_t known)
{
    /* In a column of ticks and blanks, the blanks are the other value. */
    const bool ticks = scan->classes == 1;
    known = ticks ? run->end - run->start : known;
    const double share = (double)count.in_block / known;
    const double usual =
        (double)count.in_graph / (ticks ? scan->descriptions->table->nodes : scan->known);
    if (count.in_block < LEAST_SHARE * (run->end - run->start) || share <= usual)
        return;
    const double apart = divergence(share, usual);
    if (apart >= LEAST_DIVERGENCE && apart * known >= scan->least_strength)
        offer(scan->descriptions, run, SBM_MARK_VALUE,
              (sbm_mark){0, (float)(apart * known), scan->column, code, count.in_block});
}

static void count_block(column_scan *scan, const block_run *run)
{
    uint32_t known = 0;
    for (uint32_t place = run->start; place < run->end; place++) {
        const uint32_t code = value_at(scan, place).code;
        known += code != SBM_NO_CODE;
        if (code - scan->first < scan->stripe)
            scan->counts[code - scan->first].in_block++;
    }
    if (scan->first == 0)
        sbm_count_size(&scan->sizes.sides[0], known);
    for (uint32_t place = run->start; place < run->end; place++) {
        const uint32_t code = value_at(scan, place).code;
        if (code - scan->first >= scan->stripe || !scan->counts[code - scan->first].in_block)
            continue;
        value_count *count = &scan->counts[code - scan->first];
        sbm_count_size(&scan->sizes.cells, count->in_block);
        if (scan->gives_marks)
            offer_value(scan, run, code, *count, known);
        count->in_block = 0;
    }
}

/* With as many codes at a time as there are counts. */
static sbm_status count_tier(column_scan *scan, unsigned tier, uint32_t capacity)
{
    const sbm_attributes *table = scan->descriptions->table;
    sbm_overlap_sizes_clear(&scan->sizes);
    for (scan->first = 0; scan->first < scan->classes; scan->first += scan->stripe) {
        SBM_TRY(sbm_job_poll(table->job));
        scan->stripe = SBM_MIN(capacity, scan->classes - scan->first);
        memset(scan->counts, 0, scan->stripe * sizeof *scan->counts);
        for (uint32_t place = 0; place < table->nodes; place++) {
            const uint32_t index = value_at(scan, place).code - scan->first;
            if (index < scan->stripe)
                scan->counts[index].in_graph++;
        }
        for (uint32_t index = 0; index < scan->stripe; index++)
            sbm_count_size(&scan->sizes.sides[1], scan->counts[index].in_graph);
        block_run run = {.tier = tier};
        for (sbm_block_id group = 0; next_block(scan->descriptions->hierarchy, &run, group);
             group++)
            count_block(scan, &run);
    }
    return SBM_OK;
}

static sbm_status count_values(column_scan *scan, size_t memory)
{
    sbm_descriptions *descriptions = scan->descriptions;
    sbm_job *job = descriptions->table->job;
    const unsigned levels = sbm_tree_levels(&descriptions->hierarchy->tree);
    const uint32_t capacity = SBM_MIN(scan->classes, SBM_MAX(memory / sizeof(value_count), SAMPLE));
    scan->counts =
        sbm_alloc(job, capacity, sizeof *scan->counts, "the counts of a column's values");
    if (sbm_overlap_sizes_open(job, scan->known, &scan->sizes) == SBM_OK && scan->counts)
        for (unsigned level = 0; level < levels && count_tier(scan, level + 1, capacity) == SBM_OK;
             level++)
            descriptions->ami[(size_t)scan->column * levels + level] =
                sbm_adjusted_information(job, &scan->sizes);
    sbm_overlap_sizes_close(job, &scan->sizes);
    sbm_free(job, scan->counts);
    return sbm_job_status(job);
}

/* Welford's running mean and sum of squares. */
typedef struct moments {
    uint32_t count;
    double mean, squares;
} moments;

static moments moments_of(const column_scan *scan, uint32_t start, uint32_t end)
{
    moments found = {0};
    for (uint32_t place = start; place < end; place++) {
        const double number = value_at(scan, place).number, step = number - found.mean;
        if (isnan(number))
            continue;
        found.mean += step / ++found.count;
        found.squares += step * (number - found.mean);
    }
    return found;
}

/* The strength of a mean is its squared distance from the graph's, in variances. */
static void offer_means(const column_scan *scan, unsigned tier, moments graph)
{
    block_run run = {.tier = tier};
    for (sbm_block_id group = 0; next_block(scan->descriptions->hierarchy, &run, group); group++) {
        const moments block = moments_of(scan, run.start, run.end);
        const double apart = block.mean - graph.mean;
        const double strength = apart * apart * graph.count / graph.squares;
        if (block.count)
            offer(scan->descriptions, &run, SBM_MARK_MEAN,
                  (sbm_mark){block.mean, isfinite(strength) ? (float)strength : 0, scan->column, 0,
                             block.count});
    }
}

static int rising(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Leaves the least number of each class but the first in `sample`, and returns their count. */
static uint32_t find_cuts(const column_scan *scan, double *sample)
{
    const uint64_t stride = sbm_divide_up(scan->known, SAMPLE);
    uint32_t count = 0, distinct = 1, cuts = 0;
    for (uint32_t place = 0, seen = 0; place < scan->descriptions->table->nodes; place++)
        if (!isnan(value_at(scan, place).number) && seen++ % stride == 0)
            sample[count++] = value_at(scan, place).number;
    qsort(sample, count, sizeof *sample, rising);
    for (uint32_t i = 1; i < count; i++)
        distinct += sample[i] != sample[i - 1];
    const uint32_t steps = distinct <= FEW_NUMBERS ? count : QUANTILES;
    double last = sample[0];
    for (uint32_t step = 1; step < steps; step++) {
        const double number = sample[(uint64_t)step * count / steps];
        if (number != last)
            last = sample[cuts++] = number;
    }
    return cuts;
}

/* Puts the codes of their classes in the place of the numbers. */
static sbm_status classify_numbers(column_scan *scan)
{
    const sbm_attributes *table = scan->descriptions->table;
    double *cuts = sbm_alloc(table->job, SAMPLE, sizeof *cuts, "a sample of a column");
    if (!cuts)
        return SBM_ERROR_MEMORY;
    scan->classes = find_cuts(scan, cuts) + 1;
    for (uint32_t place = 0; place < table->nodes; place++) {
        sbm_lined_value *value = sbm_paged_edit(scan->values, place);
        uint32_t code = 0;
        for (uint32_t cut = 0; cut + 1 < scan->classes; cut++)
            code += value->number >= cuts[cut];
        value->code = isnan(value->number) ? SBM_NO_CODE : code;
    }
    sbm_free(table->job, cuts);
    return sbm_job_status(table->job);
}

static void offer_members(const column_scan *scan, unsigned tier, sbm_paged *degrees)
{
    block_run run = {.tier = tier};
    for (sbm_block_id group = 0; next_block(scan->descriptions->hierarchy, &run, group); group++)
        for (uint32_t place = run.start; place < run.end; place++) {
            const sbm_lined_value value = value_at(scan, place);
            const uint32_t degree = *(const uint32_t *)sbm_paged_get(degrees, place);
            if (value.code != SBM_NO_CODE)
                offer(scan->descriptions, &run, SBM_MARK_MEMBER,
                      (sbm_mark){0, (float)degree, scan->column, value.node, 1});
        }
}

sbm_status sbm_find_marks(sbm_descriptions *descriptions, const sbm_fit_result *result,
                          sbm_lineup *lineup, uint32_t column)
{
    const sbm_attributes *table = descriptions->table;
    const sbm_attribute *own = &table->columns[column];
    const unsigned levels = sbm_tree_levels(&descriptions->hierarchy->tree);
    const bool names = column == descriptions->name_column;
    column_scan scan = {
        .descriptions = descriptions,
        .values = &lineup->values[column - lineup->first],
        .column = column,
        .classes = own->values,
        .known = table->nodes - own->missing,
        .gives_marks = own->kind != SBM_ATTRIBUTE_NUMBERS && !names,
        .least_strength = log(((double)own->values + !own->values) * table->count) + LEAST_SURPRISE,
    };
    if (scan.known == 0)
        return SBM_OK;
    for (unsigned tier = 1; names && tier <= levels; tier++)
        offer_members(&scan, tier, &lineup->degrees);
    if (own->kind == SBM_ATTRIBUTE_NUMBERS) {
        const moments graph = moments_of(&scan, 0, table->nodes);
        for (unsigned tier = 1; tier <= levels; tier++)
            offer_means(&scan, tier, graph);
        SBM_TRY(sbm_job_status(table->job));
        SBM_TRY(classify_numbers(&scan));
    }
    return count_values(&scan, sbm_fit_room(result) / 2);
}
