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

typedef struct size_count {
    uint64_t size, classes;
} size_count;

/* The distinct sizes of one side's classes, rising. */
typedef struct size_list {
    size_count *entries;
    size_t count;
} size_list;

static double x_log_x(double x)
{
    return x > 1 ? x * log(x) : 0;
}

static void count_size(size_list *sizes, uint64_t size)
{
    size_t at = 0;
    for (size_t end = sizes->count; at < end;) {
        const size_t middle = (at + end) / 2;
        if (sizes->entries[middle].size < size)
            at = middle + 1;
        else
            end = middle;
    }
    size_count *entry = sizes->entries + at;
    if (at == sizes->count || entry->size != size) {
        memmove(entry + 1, entry, (sizes->count++ - at) * sizeof *entry);
        *entry = (size_count){size, 0};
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

static double expected_cells(sbm_job *job, const size_list sizes[2], uint64_t nodes)
{
    double sum = 0;
    for (size_t i = 0; i < sizes[0].count && sbm_job_poll(job) == SBM_OK; i++) {
        sbm_progress(job, "adjusting for chance", i, sizes[0].count);
        const size_count *a = &sizes[0].entries[i];
        double row = 0;
        for (const size_count *b = sizes[1].entries; b < sizes[1].entries + sizes[1].count; b++)
            row +=
                (double)b->classes * expected_cell((double)a->size, (double)b->size, (double)nodes);
        sum += (double)a->classes * row;
    }
    return sum;
}

sbm_status sbm_adjusted_information(sbm_job *job, const sbm_comparison *comparison, double *ami)
{
    /* Equal partitions may give 0/0, and a single class says nothing. */
    const sbm_compared_side *sides = comparison->sides;
    const uint32_t fewest = SBM_MIN(sides[0].class_count, sides[1].class_count);
    *ami = comparison->cell_count == fewest;
    if (comparison->cell_count == fewest || fewest == 1)
        return SBM_OK;

    /* d distinct sizes take at least d (d + 1) / 2 nodes. */
    const size_t most_sizes = (size_t)sqrt(2 * (double)comparison->nodes) + 1;
    size_count *entries = sbm_alloc(job, 2 * most_sizes, sizeof *entries, "the classes' sizes");
    if (!entries)
        return SBM_ERROR_MEMORY;
    size_list sizes[2] = {{entries, 0}, {entries + most_sizes, 0}};
    double margins = 0, cells = 0;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < sides[side].class_count; i++) {
            count_size(&sizes[side], sides[side].classes[i].nodes);
            margins += x_log_x((double)sides[side].classes[i].nodes);
        }
    for (size_t i = 0; i < comparison->cell_count; i++)
        cells += x_log_x((double)comparison->cells[i].nodes);
    const double expected = expected_cells(job, sizes, comparison->nodes);
    *ami = (cells - expected) / (margins / 2 - expected);
    sbm_free(job, entries);
    return sbm_job_status(job);
}
