#include "graph/weight_survey.h"

#include <math.h>

#include "base/budget.h"
#include "store/weight_codec.h"

enum { TABLED_BITS = 10, SMALLEST = 32, POLL_EVERY = 4096 };

/* Sizes closer than this share of themselves are one, rounded in two ways. */
#define ROUNDING 1e-9

/* Sums about the first value, in a type whose squares cannot overflow. */
typedef struct moment_sums {
    long double origin, count, first, second;
} moment_sums;

typedef struct surveyor {
    moment_sums plain, logs;
    double largest, smallest[SMALLEST];      /* distinct, and rising */
    uint64_t small_counts[1 << TABLED_BITS]; /* by the count less 1 */
    double weights[SBM_RECORD_ENTRIES];
    uint32_t excess[SBM_RECORD_ENTRIES + SBM_CODEC_WRITE_SLACK];
} surveyor;

static void add_values(moment_sums *sums, const double *values, uint32_t count, double times)
{
    sums->origin = sums->count > 0 ? sums->origin : values[0];
    long double first = 0, second = 0;
    for (uint32_t i = 0; i < count; i++) {
        first += values[i] - sums->origin;
        second += (values[i] - sums->origin) * (values[i] - sums->origin);
    }
    sums->count += (long double)times * count;
    sums->first += times * first;
    sums->second += times * second;
}

static void note_small(double *smallest, double size)
{
    unsigned at = 0;
    while (smallest[at] < size * (1 - ROUNDING))
        at++;
    if (size >= smallest[at] * (1 - ROUNDING))
        return;
    memmove(smallest + at + 1, smallest + at, (SMALLEST - 1 - at) * sizeof *smallest);
    smallest[at] = size;
}

/* Each of them `times` times. They are overwritten. */
static void add_weights(surveyor *self, double *weights, uint32_t count, double times,
                        bool positive)
{
    for (uint32_t i = 0; i < count; i++) {
        const double size = fabs(weights[i]);
        self->largest = SBM_MAX(self->largest, size);
        if (size < self->smallest[SMALLEST - 1])
            note_small(self->smallest, size);
    }
    add_values(&self->plain, weights, count, times);
    for (uint32_t i = 0; positive && i < count; i++)
        weights[i] = log(weights[i]);
    if (positive)
        add_values(&self->logs, weights, count, times);
}

static void add_record(surveyor *self, sbm_job *job, const sbm_shape *shape,
                       const sbm_record *record)
{
    const uint8_t *packed = sbm_packed_weights(shape, record);
    if (*packed > TABLED_BITS) {
        sbm_record_weights(shape, record, self->weights);
        add_weights(self, self->weights, record->count, 1, shape->weights < SBM_WEIGHTS_SIGNED);
        return;
    }
    SBM_PICK(job, sbm_unpack)(packed + 1, *packed, record->count, UINT32_MAX, self->excess);
    for (uint32_t i = 0; i < record->count; i++)
        self->small_counts[self->excess[i]]++;
}

static sbm_moments moments_of(const moment_sums *sums)
{
    const long double count = SBM_MAX(sums->count, 1), shift = sums->first / count;
    return (sbm_moments){(double)(sums->origin + shift),
                         (double)sqrtl(SBM_MAX(sums->second / count - shift * shift, 0))};
}

static sbm_status scan(surveyor *self, sbm_job *job, const sbm_shape *shape, sbm_cursor *cursor)
{
    for (uint32_t node = 0; node < shape->nodes;) {
        sbm_record record;
        SBM_TRY(sbm_cursor_next(cursor, &record));
        if (record.count)
            add_record(self, job, shape, &record);
        node += record.first + record.count == record.degree[0] + record.degree[1];
        if (node % POLL_EVERY == 0)
            sbm_progress(job, "reading the weights", node, shape->nodes);
    }
    for (uint32_t excess = 0; excess < SBM_COUNT(self->small_counts); excess++)
        if (self->small_counts[excess])
            add_weights(self, &(double){excess + 1}, 1, (double)self->small_counts[excess], true);
    return SBM_OK;
}

sbm_status sbm_survey_store(sbm_job *job, sbm_store *store, sbm_weight_survey *survey)
{
    const sbm_shape *shape = sbm_store_shape(store);
    surveyor *self = sbm_alloc(job, 1, sizeof *self, "the survey of the weights");
    if (!self)
        return SBM_ERROR_MEMORY;
    for (unsigned i = 0; i < SMALLEST; i++)
        self->smallest[i] = INFINITY;
    sbm_cursor *cursor = NULL;
    if (sbm_cursor_open(store, &cursor) == SBM_OK)
        (void)scan(self, job, shape, cursor);
    sbm_cursor_close(cursor);
    *survey = (sbm_weight_survey){shape->weights,          shape->edges,  moments_of(&self->plain),
                                  moments_of(&self->logs), self->largest, self->smallest[0]};
    for (unsigned i = 1; i < SMALLEST && isfinite(self->smallest[i]); i++)
        survey->step = fmin(survey->step, self->smallest[i] - self->smallest[i - 1]);
    sbm_free(job, self);
    return sbm_job_status(job);
}
