#include "analysis/simulate/population.h"

#include <math.h>

#include "base/budget.h"
#include "fit/law/edge_law.h"

/* With many more parts than cohorts, a point's part nearly always tells its cohort. */
enum { GUIDE_PARTS_PER_COHORT = 8, MAX_GUIDE_PARTS = 1 << 19 };

static uint32_t cohort_count(const sbm_population *population)
{
    return population->blocks * population->classes;
}

sbm_status sbm_population_allocate(sbm_job *job, sbm_population *population)
{
    const size_t cohorts = cohort_count(population);
    population->guide_parts = SBM_MIN(cohorts * GUIDE_PARTS_PER_COHORT, MAX_GUIDE_PARTS);
    population->cohorts = sbm_alloc(job, cohorts + 1, sizeof(sbm_cohort), "the blocks' degrees");
    population->guide =
        sbm_alloc(job, population->guide_parts + 1, sizeof(uint32_t), "the blocks' degrees");
    population->rows = sbm_alloc(job, (size_t)population->blocks * (population->spans + 1),
                                 sizeof(sbm_span), "the k×k rates");
    return sbm_job_status(job);
}

void sbm_population_free(sbm_job *job, sbm_population *population)
{
    sbm_free(job, population->cohorts);
    sbm_free(job, population->guide);
    sbm_free(job, population->rows);
}

static double span_start(const sbm_population *population, const sbm_span *span)
{
    return population->cohorts[(size_t)span->first_block * population->classes].start;
}

void sbm_population_arrange(sbm_population *population)
{
    sbm_cohort *cohorts = population->cohorts;
    const uint32_t count = cohort_count(population);
    double length = 0;
    for (uint32_t cohort = 0, position = 0; cohort <= count; cohort++) {
        const uint32_t size = cohorts[cohort].first;
        cohorts[cohort].start = length;
        cohorts[cohort].first = position;
        length += (double)size * cohorts[cohort].pull;
        position += size;
    }

    population->guide_scale = length > 0 ? population->guide_parts / length : 0;
    for (uint32_t part = 0, cohort = 0; part <= population->guide_parts; part++) {
        while (cohort + 1 < count && cohorts[cohort + 1].start * population->guide_scale < part)
            cohort++;
        population->guide[part] = cohort;
    }

    for (uint32_t block = 0; block < population->blocks; block++) {
        sbm_span *row = sbm_population_row(population, block);
        row[population->spans].first_block = population->blocks;
        for (sbm_span *span = row; span < row + population->spans; span++)
            span[1].reach = span->reach + span->rate * (span_start(population, span + 1) -
                                                        span_start(population, span));
    }
}

uint32_t sbm_population_cohort_of(const sbm_population *population, uint32_t position)
{
    uint32_t cohort = 0;
    for (uint32_t left = cohort_count(population); left > 1; left -= left / 2)
        cohort += population->cohorts[cohort + left / 2].first <= position ? left / 2 : 0;
    return cohort;
}

/* The reach at the far end of the node at `position`. */
static double reach_past(const sbm_population *population, const sbm_span *span,
                         const sbm_cohort *cohort, uint32_t position)
{
    const double point = cohort->start + (position + 1.0 - cohort->first) * cohort->pull;
    return span->reach + (point - span_start(population, span)) * span->rate;
}

void sbm_walk_start(const sbm_population *population, sbm_walk *walk)
{
    walk->reach = 0;
    walk->next = 0;
    walk->hits = SBM_WALK_BATCH;
    walk->ended = false;
    if (population->directed)
        return;
    const uint32_t block = walk->cohort / population->classes;
    const sbm_span *span = sbm_population_row(population, block);
    for (uint32_t left = population->spans; left > 1; left -= left / 2)
        span += span[left / 2].first_block <= block ? left / 2 : 0;
    walk->reach = reach_past(population, span, &population->cohorts[walk->cohort], walk->position);
    walk->next = walk->position + 1;
}

static size_t draw_reaches(sbm_walk *walk, double end, double *reaches)
{
    const double mean_gap = 1 / walk->pull;
    double reach = walk->reach;
    size_t hits = 0;
    for (; hits < walk->hits; hits++) {
        reach -= log(sbm_random_unit(&walk->random)) * mean_gap;
        if (reach >= end)
            break;
        reaches[hits] = reach;
    }
    walk->ended = hits < walk->hits;
    walk->reach = reach;
    return hits;
}

/* Each step is a loop of its own. The hits do not depend on each other, and short loops let the
 * processor work on many at once. */
size_t sbm_walk_next(const sbm_population *population, sbm_walk *walk,
                     uint32_t targets[SBM_WALK_BATCH])
{
    const sbm_span *row = sbm_population_row(population, walk->cohort / population->classes);
    const double last_point = population->cohorts[cohort_count(population)].start * (1 - 0x1p-52);
    double places[SBM_WALK_BATCH]; /* first as reaches, then as points on the line */
    const size_t hits = draw_reaches(walk, row[population->spans].reach, places);
    if (hits == 0)
        return 0;

    double odds[SBM_WALK_BATCH]; /* first as rates */
    const sbm_span *span = row;
    for (size_t i = 0; i < hits; i++) {
        span = row;
        for (uint32_t left = population->spans; left > 1; left -= left / 2)
            span += span[left / 2].reach <= places[i] ? left / 2 : 0;
        const double point = span_start(population, span) + (places[i] - span->reach) / span->rate;
        places[i] = SBM_MIN(point, last_point);
        odds[i] = span->rate;
    }

    const sbm_cohort *cohort = population->cohorts;
    for (size_t i = 0; i < hits; i++) {
        cohort = population->cohorts +
                 population->guide[(uint32_t)(places[i] * population->guide_scale)];
        cohort += cohort[1].start <= places[i]; /* the usual step, with no branch to mispredict */
        while (cohort[1].start <= places[i])
            cohort++;
        const uint32_t offset = (uint32_t)((places[i] - cohort->start) / cohort->pull);
        targets[i] = SBM_MIN(cohort->first + offset, cohort[1].first - 1);
        odds[i] *= walk->pull * cohort->pull;
    }

    /* The process has no memory, so it may skip the rest of the last node that it hit. Where most
     * hits are repeats, short batches make it do so often, which keeps the time linear. */
    const double past = reach_past(population, span, cohort, targets[hits - 1]);
    walk->reach = SBM_MAX(walk->reach, past);
    const uint32_t source = walk->position;
    uint32_t found = 0, next = walk->next;
    for (size_t i = 0; i < hits; i++) {
        const uint32_t target = targets[found] = targets[i];
        found += target >= next && target != source &&
                 (!population->odds || sbm_keep_hit(odds[i], sbm_random_unit(&walk->random)));
        next = SBM_MAX(next, target + 1);
    }
    walk->next = next;
    walk->hits = SBM_MIN(2 * found + 1, SBM_WALK_BATCH);
    return found;
}
