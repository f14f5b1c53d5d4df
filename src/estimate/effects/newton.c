#include "estimate/effects/newton.h"

#include <string.h>

/* A term whose own information falls to this, or to this share of its mean square, has none. */
#define LEAST_INFORMATION 1e-3
#define LEAST_SHARE 1e-5

/* Towards an infinite effect, every step is about 1. */
#define PUSH 0.2
enum { SEPARATING_PUSHES = 4 };

/* The most that a term may move the log odds, since θ and ω must make up for it within a float: for
 * a class, for the mean length of an edge, and upwards for the longest distance. */
#define MOST_CLASS_EFFECT 20.0
#define MOST_FALL 10.0
#define MOST_RISE 30.0

/* Newton's step does not foresee what the longest distance does, so that rises this far at a time.
 */
#define MOST_RISE_AT_ONCE 4.0

/* Cholesky's factor of the information, over the terms that are free to move. */
typedef struct factor {
    unsigned count;
    bool free[SBM_MAX_TERMS];
    double lower[SBM_MAX_TERMS][SBM_MAX_TERMS]; /* 0 in the rows and columns of the others */
} factor;

static bool is_distance(const sbm_effects *effects, unsigned t)
{
    return effects->covariates->terms.term[t].distance;
}

static double edge_mean(const sbm_effects *effects, unsigned t)
{
    return effects->figures.edge_terms[t] / (double)SBM_MAX(effects->graph->shape.edges, 1);
}

/* What the term is for a typical edge that it bears on. */
static double typical(const sbm_effects *effects, unsigned t)
{
    return is_distance(effects, t) && edge_mean(effects, t) > 0 ? edge_mean(effects, t) : 1;
}

static double within_limits(const sbm_effects *effects, unsigned t, double effect)
{
    if (!is_distance(effects, t))
        return SBM_MAX(SBM_MIN(effect, MOST_CLASS_EFFECT), -MOST_CLASS_EFFECT);
    const double limit = MOST_FALL / typical(effects, t);
    return SBM_MAX(SBM_MIN(effect, SBM_MIN(limit, MOST_RISE / effects->covariates->longest[t])),
                   -limit);
}

/* For an effect at its limit: true if a few extreme values set that. Upwards, the mean edge has
 * then hardly felt it. Downwards, the edges are longer than other pairs, though the effect is
 * negative. */
static bool is_skewed(const sbm_effects *effects, unsigned t)
{
    const double effect = effects->figures.effect[t], mean = edge_mean(effects, t);
    return is_distance(effects, t) &&
           (effect > 0 ? effect * mean < 1 : mean > 2 * effects->covariates->usual[t]);
}

/* The sign of an effect that the edges alone show to be infinite, if it has any information: the
 * term is 0 for all of them, or they all share its class. Otherwise 0. */
static int runaway_sign(const sbm_effects *effects, unsigned t)
{
    const double mean = edge_mean(effects, t);
    return mean == 0 ? -1 : mean == 1 && !is_distance(effects, t);
}

static double pivot_of(factor *made, const sbm_effect_score *score, unsigned t)
{
    double pivot = score->information[t][t];
    for (unsigned s = 0; s < t; s++) {
        if (!made->free[s])
            continue;
        double rest = score->information[t][s];
        for (unsigned r = 0; r < s; r++)
            rest -= made->lower[t][r] * made->lower[s][r];
        made->lower[t][s] = rest / made->lower[s][s];
        pivot -= made->lower[t][s] * made->lower[t][s];
    }
    return pivot;
}

/* A term loses its information in two ways. A collinear one never had any, though the slopes take a
 * few passes to show it. A separating one is pushed until no pair is left in doubt. */
static factor classify(sbm_effects *effects, const sbm_effect_score *score)
{
    sbm_effect_figures *figures = &effects->figures;
    factor made = {.count = sbm_term_count(effects)};
    bool separated = false;
    for (unsigned t = 0; t < made.count; t++) {
        uint8_t *status = &figures->status[t];
        separated |= *status == SBM_EFFECT_SEPARATING;
        /* A separating term has left the factor, so its copies would seem to have come free. */
        if (*status == SBM_EFFECT_CONSTANT || *status == SBM_EFFECT_SKEWED ||
            (separated && *status != SBM_EFFECT_ESTIMATED))
            continue;
        const double pivot = pivot_of(&made, score, t);
        const double mean = edge_mean(effects, t), unit = typical(effects, t);
        const double square = score->information[t][t] + mean * mean * score->variance;
        const bool at_limit =
            within_limits(effects, t, figures->effect[t] * 1.001) != figures->effect[t] * 1.001;
        made.free[t] =
            pivot > LEAST_SHARE * square && pivot > LEAST_INFORMATION * unit * unit && !at_limit;
        if (made.free[t])
            made.lower[t][t] = sqrt(pivot);
        else
            memset(made.lower[t], 0, sizeof made.lower[t]);
        const bool pushed = figures->pushes[t] >= SEPARATING_PUSHES ||
                            runaway_sign(effects, t) * figures->effect[t] > 0;
        *status = made.free[t]                        ? SBM_EFFECT_ESTIMATED
                  : at_limit && is_skewed(effects, t) ? SBM_EFFECT_SKEWED
                  : at_limit || pushed                ? SBM_EFFECT_SEPARATING
                                                      : SBM_EFFECT_COLLINEAR;
        separated |= *status == SBM_EFFECT_SEPARATING;
    }
    return made;
}

static void solve(const factor *made, double *x)
{
    for (unsigned t = 0; t < made->count; t++) {
        for (unsigned s = 0; s < t; s++)
            x[t] -= made->lower[t][s] * x[s];
        x[t] = made->free[t] ? x[t] / made->lower[t][t] : 0;
    }
    for (unsigned t = made->count; t--;) {
        for (unsigned s = t + 1; s < made->count; s++)
            x[t] -= made->lower[s][t] * x[s];
        x[t] = made->free[t] ? x[t] / made->lower[t][t] : 0;
    }
}

/* Newton's step, given that the collinear terms take theirs in `dropped`. */
static void find_step(const factor *made, const sbm_effect_score *score, const double *dropped,
                      double *step)
{
    for (unsigned t = 0; t < made->count; t++) {
        step[t] = score->gradient[t];
        for (unsigned s = 0; s < made->count; s++)
            step[t] -= score->information[SBM_MAX(s, t)][SBM_MIN(s, t)] * dropped[s];
    }
    solve(made, step);
}

/* What a step does to the log odds of a typical pair that the term bears on. */
static double size_of(const sbm_effects *effects, const sbm_effect_score *score, unsigned t,
                      double step)
{
    if (!is_distance(effects, t) || !(score->variance > 0))
        return fabs(step);
    const double deviation = sqrt(SBM_MAX(score->information[t][t], 0) / score->variance);
    return fabs(step) * SBM_MAX(deviation, typical(effects, t) / 2);
}

/* Welford's sums: the effect is the mean of the passes' own estimates, each a whole step on. */
static void average(sbm_effect_figures *figures, const factor *made, uint32_t turn,
                    const double *step)
{
    figures->averaged = turn;
    for (unsigned t = 0; t < made->count; t++) {
        double column[SBM_MAX_TERMS] = {0};
        column[t] = 1;
        solve(made, column);
        figures->variance[t] += (column[t] - figures->variance[t]) / turn;
        figures->spread[t] =
            turn > 1 ? figures->spread[t] + step[t] * step[t] * (turn - 1) / turn : 0;
    }
}

static void count_push(sbm_effects *effects, unsigned t, double step)
{
    sbm_effect_figures *figures = &effects->figures;
    const bool pushed = step * figures->effect[t] >= 0 && fabs(step) * typical(effects, t) > PUSH;
    figures->pushes[t] = pushed ? (uint8_t)SBM_MIN(figures->pushes[t] + 1, SEPARATING_PUSHES) : 0;
}

void sbm_step_effects(sbm_effects *effects, sbm_effect_settings settings,
                      const sbm_effect_score *score, double *step, sbm_effect_result *result)
{
    sbm_effect_figures *figures = &effects->figures;
    memset(step, 0, SBM_MAX_TERMS * sizeof *step);
    if (settings.hold_effects || settings.turn == 0)
        return;
    const factor made = classify(effects, score);
    double dropped[SBM_MAX_TERMS] = {0};
    for (unsigned t = 0; t < made.count && !settings.searching; t++)
        dropped[t] = figures->status[t] == SBM_EFFECT_COLLINEAR ? -figures->effect[t] : 0;
    find_step(&made, score, dropped, step);
    /* Such a step is known, and the controls' noise would only stall it. */
    for (unsigned t = 0; t < made.count; t++)
        if (made.free[t] && runaway_sign(effects, t))
            step[t] = runaway_sign(effects, t);
    average(figures, &made, settings.controls == SBM_RESERVOIR_ALL ? 1 : settings.turn, step);
    for (unsigned t = 0; t < made.count; t++) {
        result->unsettled +=
            fabs(step[t] * score->gradient[t]) / 2 / settings.turn / settings.turn +
            fabs(dropped[t]);
        result->step = SBM_MAX(result->step, size_of(effects, score, t, step[t]));
    }
    /* For rare edges, the right step is the logarithm of one plus Newton's. */
    double share = (result->step > 1 ? (1 + log(result->step)) / result->step : 1) / settings.turn;
    for (unsigned t = 0; t < made.count; t++) {
        const double wanted = figures->effect[t] + share * step[t];
        double allowed = within_limits(effects, t, wanted);
        if (is_distance(effects, t))
            allowed = fmin(allowed, fmax(figures->effect[t], 0) +
                                        MOST_RISE_AT_ONCE / effects->covariates->longest[t]);
        if (made.free[t] && allowed != wanted)
            share = (allowed - figures->effect[t]) / step[t];
    }
    for (unsigned t = 0; t < made.count; t++) {
        if (made.free[t])
            count_push(effects, t, step[t]);
        step[t] = step[t] * share + dropped[t];
        figures->effect[t] += step[t];
    }
}

double sbm_effect_variance(const sbm_effect_figures *figures, unsigned term, double *sampling)
{
    const double passes = figures->averaged;
    *sampling = passes > 1 ? figures->spread[term] / (passes - 1) / passes : 0;
    return figures->variance[term] + *sampling;
}
