/* With S = Σ x ln x over the sizes of a partition's classes, its entropy is ln n − S/n. So
 *
 *     AMI = (I − E[I]) / ((H_a + H_b)/2 − E[I])
 *         = (S_cells − E[S_cells]) / ((S_a + S_b)/2 − E[S_cells])
 *
 * where E is the mean over all shufflings of one side's labels. The second form has lost the ln n,
 * which would swamp the differences when nearly every class is a single node. */
#include "analysis/compare/adjusted_information.h"

#include <math.h>
#include <string.h>

#include "base/budget.h"

/* A tail ends where its terms fall below this share of the mode's. They fall faster than
 * geometrically, so what is left out is below a double's precision. */
#define TAIL 1e-20

static double x_log_x(double x)
{
    return x > 1 ? x * log(x) : 0;
}

sbm_status sbm_overlap_sizes_open(sbm_job *job, uint64_t nodes, sbm_overlap_sizes *sizes)
{
    /* d distinct sizes take at least d (d + 1) / 2 nodes. */
    const size_t most = (size_t)sqrt(2 * (double)nodes) + 1;
    sbm_size_count *entries = sbm_alloc(job, 3 * most, sizeof *entries, "the classes' sizes");
    *sizes = (sbm_overlap_sizes){0};
    if (!entries)
        return SBM_ERROR_MEMORY;
    *sizes = (sbm_overlap_sizes){{{entries, 0}, {entries + most, 0}}, {entries + 2 * most, 0}};
    return SBM_OK;
}

void sbm_overlap_sizes_close(sbm_job *job, sbm_overlap_sizes *sizes)
{
    sbm_free(job, sizes->sides[0].entries);
}

void sbm_overlap_sizes_clear(sbm_overlap_sizes *sizes)
{
    sizes->sides[0].count = sizes->sides[1].count = sizes->cells.count = 0;
}

void sbm_count_size(sbm_size_list *sizes, uint64_t size)
{
    if (size == 0)
        return;
    /* Most sizes are small, and all the small ones occur. */
    if (size <= sizes->count && sizes->entries[size - 1].size == size) {
        sizes->entries[size - 1].classes++;
        return;
    }
    size_t at = 0;
    for (size_t end = sizes->count; at < end;) {
        const size_t middle = (at + end) / 2;
        if (sizes->entries[middle].size < size)
            at = middle + 1;
        else
            end = middle;
    }
    sbm_size_count *entry = sizes->entries + at;
    if (at == sizes->count || entry->size != size) {
        memmove(entry + 1, entry, (sizes->count++ - at) * sizeof *entry);
        *entry = (sbm_size_count){size, 0};
    }
    entry->classes++;
}

/* The mean of x ln x, where x is the overlap of random sets of a and b among n nodes. x is
 * hypergeometric, and each term follows from its neighbour, outward from the mode:
 *
 *     P(x + 1) / P(x) = (a − x)(b − x) / ((x + 1)(n − a − b + x + 1))
 *
 * The ratio is 0 at either end of the range. Dividing by the terms' sum avoids the factorials,
 * whose logarithms would lose digits as n grows. */
static double expected_cell(double a, double b, double n)
{
    const double rest = n - a - b;
    const double mode = fmax(fmin(floor((a + 1) * (b + 1) / (n + 2)), fmin(a, b)), -rest);
    double total = 1, sum = x_log_x(mode);
    for (int step = -1; step <= 1; step += 2) {
        double x = mode, term = 1;
        while (term > TAIL) {
            term *= step > 0 ? (a - x) * (b - x) / ((x + 1) * (rest + x + 1))
                             : x * (rest + x) / ((a - x + 1) * (b - x + 1));
            x += step;
            total += term;
            sum += term * x_log_x(x);
        }
    }
    return sum / total;
}

static double expected_cells(sbm_job *job, const sbm_size_list sizes[2], uint64_t nodes)
{
    double sum = 0;
    for (size_t i = 0; i < sizes[0].count && sbm_job_poll(job) == SBM_OK; i++) {
        const sbm_size_count *a = &sizes[0].entries[i];
        double row = 0;
        for (const sbm_size_count *b = sizes[1].entries; b < sizes[1].entries + sizes[1].count; b++)
            row +=
                (double)b->classes * expected_cell((double)a->size, (double)b->size, (double)nodes);
        sum += (double)a->classes * row;
    }
    return sum;
}

typedef struct size_sums {
    uint64_t classes, nodes;
    double x_log_x;
} size_sums;

static size_sums sum_sizes(const sbm_size_list *sizes)
{
    size_sums sums = {0};
    for (const sbm_size_count *entry = sizes->entries; entry < sizes->entries + sizes->count;
         entry++) {
        sums.classes += entry->classes;
        sums.nodes += entry->classes * entry->size;
        sums.x_log_x += (double)entry->classes * x_log_x((double)entry->size);
    }
    return sums;
}

double sbm_adjusted_information(sbm_job *job, const sbm_overlap_sizes *sizes)
{
    const size_sums a = sum_sizes(&sizes->sides[0]), b = sum_sizes(&sizes->sides[1]);
    const size_sums cells = sum_sizes(&sizes->cells);
    /* Equal partitions may give 0/0, and a single class says nothing. */
    const uint64_t fewest = SBM_MIN(a.classes, b.classes);
    if (cells.classes == fewest || fewest == 1)
        return cells.classes == fewest;
    const double expected = expected_cells(job, sizes->sides, cells.nodes);
    return (cells.x_log_x - expected) / ((a.x_log_x + b.x_log_x) / 2 - expected);
}
