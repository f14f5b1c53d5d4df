/* The planted partition model, as a population to draw from. */
#include <math.h>

#include "analysis/simulate/models.h"
#include "fit/law/edge_law.h"
#include "sbm/fit.h"

#define PARETO_SHAPE 1.8
#define PULL_CAP_POWER 0.4

/* Pulls are at most (2^31)^0.4, which is below 2^13. */
enum { MAX_NODES = INT32_MAX, CLASSES_PER_OCTAVE = 16, MAX_CLASSES = 13 * CLASSES_PER_OCTAVE };

typedef struct pull_law {
    uint32_t classes;
    double pull[MAX_CLASSES];
    double above[MAX_CLASSES + 1]; /* the share of the nodes in this class and those after it */
} pull_law;

static sbm_status check_model(sbm_job *job, const sbm_planted_model *model)
{
    if (model->nodes < 2 || model->nodes > MAX_NODES)
        return sbm_fail(job, SBM_ERROR_USAGE, "--nodes must be from 2 to %d, not %u", MAX_NODES,
                        model->nodes);
    const uint32_t most_blocks = SBM_MIN(model->nodes, SBM_MAX_BLOCKS);
    if (model->blocks < 1 || model->blocks > most_blocks)
        return sbm_fail(job, SBM_ERROR_USAGE, "--blocks must be from 1 to %u, not %u", most_blocks,
                        model->blocks);
    const double most_degree = (model->nodes - 1.0) * (model->directed ? 2 : 1);
    if (!(model->degree > 0 && model->degree <= most_degree))
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--degree must be above 0 and, with %u nodes, at most %.0f, not %g",
                        model->nodes, most_degree, model->degree);
    if (!(model->mixing >= 0 && model->mixing <= 1))
        return sbm_fail(job, SBM_ERROR_USAGE, "--mixing must be from 0 to 1, not %g",
                        model->mixing);
    return SBM_OK;
}

/* P(pull > x) = x^−a from 1 up to the cap, where the rest of the nodes stand. Each class of a
 * sixteenth of an octave gets its mean, from ∫ x dP = a/(a − 1) x^(1−a). */
static pull_law make_law(const sbm_planted_model *model)
{
    const double cap = model->hubs ? pow(model->nodes, PULL_CAP_POWER) : 1;
    const uint32_t last = (uint32_t)ceil(log2(cap) * CLASSES_PER_OCTAVE - 1e-6);
    pull_law law = {.classes = last + 1, .above = {1}};
    double low = 1;
    for (uint32_t level = 0; level < last; level++) {
        const double high = level + 1 < last ? exp2((level + 1.0) / CLASSES_PER_OCTAVE) : cap;
        law.above[level + 1] = pow(high, -PARETO_SHAPE);
        law.pull[level] = PARETO_SHAPE / (PARETO_SHAPE - 1) *
                          (low * law.above[level] - high * law.above[level + 1]) /
                          (law.above[level] - law.above[level + 1]);
        low = high;
    }
    law.pull[last] = cap;
    return law;
}

/* The rate at which this share of the pairs is linked. A pair that is hit twice has one edge, so
 * the share is concave in the rate, and Newton's method climbs to it from 0. */
static double calibrate(const pull_law *law, double share)
{
    if (share >= 1)
        return SBM_CERTAIN_RATE;
    double rate = 0;
    for (int step = 0; step < 100; step++) {
        double linked = 0, slope = 0;
        for (uint32_t a = 0; a < law->classes; a++) {
            for (uint32_t b = 0; b <= a; b++) {
                const double pairs = (law->above[a] - law->above[a + 1]) *
                                     (law->above[b] - law->above[b + 1]) * (a == b ? 1 : 2);
                const double pull = law->pull[a] * law->pull[b], hit = -expm1(-rate * pull);
                linked += pairs * hit;
                slope += pairs * pull * (1 - hit);
            }
        }
        if (linked >= share * (1 - 1e-9))
            break;
        rate += (share - linked) / slope;
    }
    return rate;
}

/* Every block holds the law's quantiles, from a random offset so that rare classes get their due.
 * Returns the number of ordered pairs inside blocks. */
static double fill_cohorts(sbm_drawing *drawing, sbm_population *population, const pull_law *law)
{
    double inside = 0;
    for (uint32_t block = 0; block < population->blocks; block++) {
        const uint32_t size = population->nodes / population->blocks +
                              (block < population->nodes % population->blocks);
        sbm_random random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_BLOCKS), block);
        const double offset = sbm_random_unit(&random);
        uint32_t left = size;
        for (uint32_t level = 0; level < law->classes; level++) {
            const uint32_t later = (uint32_t)(size * law->above[level + 1] + offset);
            population->cohorts[block * law->classes + level] =
                (sbm_cohort){.pull = (float)law->pull[level], .first = left - later};
            left = later;
        }
        inside += size * (size - 1.0);
    }
    return inside;
}

static sbm_status plant(sbm_drawing *drawing, sbm_population *population,
                        const sbm_planted_model *model)
{
    const pull_law law = make_law(model);
    *population = (sbm_population){.nodes = model->nodes,
                                   .blocks = model->blocks,
                                   .classes = law.classes,
                                   .spans = 3,
                                   .directed = model->directed};
    SBM_TRY(sbm_population_allocate(drawing->job, population));
    const double inside_pairs = fill_cohorts(drawing, population, &law);

    /* Both counts are of ordered pairs, of which an undirected edge fills two. */
    const double filled = model->nodes * model->degree / (model->directed ? 2 : 1);
    const double between = model->mixing * filled / (model->nodes * (model->nodes - 1.0));
    const double within = between + (1 - model->mixing) * filled / fmax(inside_pairs, 1);
    if (within > 1 + 1e-9)
        sbm_note(drawing->job, "The blocks are too small to hold their edges, so they are cliques "
                               "and the mean degree is lower than asked.");
    const float far = (float)calibrate(&law, between), near = (float)calibrate(&law, within);
    for (uint32_t block = 0; block < model->blocks; block++) {
        sbm_span *row = sbm_population_row(population, block);
        row[0] = (sbm_span){.rate = far, .first_block = 0};
        row[1] = (sbm_span){.rate = near, .first_block = block};
        row[2] = (sbm_span){.rate = far, .first_block = block + 1};
    }
    sbm_population_arrange(population);
    return SBM_OK;
}

static sbm_status draw(sbm_drawing *drawing, sbm_population *population,
                       const sbm_planted_model *model)
{
    if (drawing->options->keep_ids)
        return sbm_fail(drawing->job, SBM_ERROR_USAGE,
                        "--keep-ids keeps a fit's ids, so it needs --from");
    SBM_TRY(check_model(drawing->job, model));
    SBM_TRY(plant(drawing, population, model));
    SBM_TRY(sbm_drawing_begin_population(drawing, population));
    for (uint32_t id = 0; id < model->nodes; id++) {
        const uint32_t position = sbm_shuffle_backward(&drawing->ids, id);
        const uint32_t cohort = sbm_population_cohort_of(population, position);
        SBM_TRY(sbm_drawing_link(drawing, population, position, cohort,
                                 population->cohorts[cohort].pull));
    }
    return SBM_OK;
}

sbm_status sbm_draw_planted(sbm_drawing *drawing, const sbm_planted_model *model)
{
    sbm_population population = {0};
    const sbm_status status = draw(drawing, &population, model);
    sbm_population_free(drawing->job, &population);
    return status;
}
