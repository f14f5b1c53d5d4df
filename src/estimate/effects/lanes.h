/* Eight nodes, each as a member of one block, against a panel of controls. For visit.c alone. */
#ifndef SBM_ESTIMATE_EFFECTS_LANES_H
#define SBM_ESTIMATE_EFFECTS_LANES_H

#include "base/simd.h"
#include "estimate/effects/visit.h"

/* An unused lane has a θ of 0. */
typedef struct lanes {
    sbm_ints node;
    sbm_floats pull;
    sbm_floats slopes[SBM_MAX_TERMS];
    sbm_floats values[SBM_MAX_TERM_COLUMNS];
    size_t cells[SBM_LANES], cell_step; /* with block 0, and from there to the next */
} lanes;

/* What the pairs of one side need, beside the lanes. */
typedef struct pairing {
    const sbm_effects *effects;
    sbm_terms terms;
    bool has_distance;
    float effect[SBM_MAX_TERMS]; /* exp β of a `same`, and β of a distance */
    const char *panel;
    const uint32_t *starts;
    size_t width, side_at, values_at; /* of a control, and the places of what is read from it */
} pairing;

/* Over the panel, with ω. The cells' own sums, without it, go to a vector each. */
typedef struct lane_sums {
    sbm_floats cost;
    sbm_floats expected, variance;
    sbm_floats terms[SBM_MAX_TERMS];          /* Σ p (1 − p) x̃ */
    sbm_floats expected_terms[SBM_MAX_TERMS]; /* Σ p x̃ */
    sbm_floats information[SBM_MAX_TERMS * (SBM_MAX_TERMS + 1) / 2];
} lane_sums;

SBM_INLINE sbm_floats masked(sbm_floats x, sbm_ints mask)
{
    return (sbm_floats)((sbm_ints)x & mask);
}

/* For |x| up to 80, to about one part in 10^7: x = n ln 2 + r, and Taylor's series for e^r. */
SBM_INLINE sbm_floats lanes_exp(sbm_floats x)
{
    const sbm_ints n = sbm_round(x * 1.44269504F);
    const sbm_floats r = x - sbm_to_floats(n) * 0.69314718F, square = r * r;
    const sbm_floats series =
        (1 + r) + square * ((1 / 2.F + r * (1 / 6.F)) +
                            square * ((1 / 24.F + r * (1 / 120.F)) + square * (1 / 720.F)));
    return series * (sbm_floats)((n + 127) << 23);
}

/* The last term gives back what rounding 1 + x took from a small x. */
SBM_INLINE sbm_floats lanes_log1p(sbm_floats x)
{
    const sbm_floats sum = 1 + x;
    return sbm_log(sum) + masked(x - (sum - 1), x < 1);
}

SBM_INLINE sbm_floats lanes_min(sbm_floats x, float most)
{
    return -sbm_lanes_max(-x, sbm_splat(-most));
}

/* A missing value makes it NaN, which the maximum turns into 0. */
SBM_INLINE sbm_floats lanes_distance(sbm_pair_term term, const lanes *own, const float *values)
{
    sbm_floats gap = own->values[term.first] - values[term.first];
    if (term.count == 1)
        return sbm_lanes_max((sbm_floats)((sbm_ints)gap & INT32_MAX), sbm_splat(0));
    sbm_floats square = gap * gap;
#pragma GCC unroll 1
    for (uint32_t i = term.first + 1; i < term.first + term.count; i++) {
        gap = own->values[i] - values[i];
        square += gap * gap;
    }
    square = sbm_lanes_max(square, sbm_splat(0));
    for (int lane = 0; lane < SBM_LANES; lane++)
        square[lane] = sqrtf(square[lane]);
    return square;
}

/* Returns t = θ θ exp(β·x), and sets the terms x. */
SBM_INLINE sbm_floats lanes_pull(const pairing *pairs, const lanes *own, const sbm_control *control,
                                 unsigned terms, bool distances, sbm_floats *x)
{
    const float *values = control->sides + pairs->values_at;
    sbm_floats factor = sbm_splat(1), exponent = sbm_splat(0);
#pragma GCC unroll 4
    for (unsigned t = 0; t < terms; t++) {
        const sbm_pair_term term = pairs->terms.term[t];
        if (distances && term.distance) {
            x[t] = lanes_distance(term, own, values);
            exponent += x[t] * pairs->effect[t];
            continue;
        }
        int32_t code = 0;
        memcpy(&code, &values[term.first], sizeof code);
        const sbm_ints same = (sbm_ints)own->values[term.first] == code;
        x[t] = masked(sbm_splat(1), same);
        factor *= (sbm_floats)(((sbm_ints)sbm_splat(pairs->effect[t]) & same) |
                               ((sbm_ints)sbm_splat(1) & ~same));
    }
    if (distances)
        factor *= lanes_exp(sbm_lanes_max(lanes_min(exponent, SBM_MOST_LOG_FACTOR),
                                          sbm_splat(-SBM_MOST_LOG_FACTOR)));
    if (distances || terms > 1)
        factor = lanes_min(factor, 2.35e17F /* exp SBM_MOST_LOG_FACTOR */);
    return factor * (own->pull * control->sides[pairs->side_at]);
}

/* A node is no control of its own. */
SBM_INLINE sbm_floats lanes_weight(const lanes *own, const sbm_control *control)
{
    return masked(sbm_splat(control->weight), own->node != (int32_t)control->node);
}

SBM_INLINE sbm_floats lanes_gather(const lanes *own, const float *table, size_t block, size_t width)
{
    sbm_floats found;
    for (int lane = 0; lane < SBM_LANES; lane++)
        found[lane] = table[(own->cells[lane] + block * own->cell_step) * width];
    return found;
}

SBM_INLINE const sbm_control *control_at(const pairing *pairs, size_t place)
{
    return (const sbm_control *)(pairs->panel + place * pairs->width);
}

/* Σ ln(1 + odds). */
SBM_INLINE sbm_floats cost_with(const pairing *pairs, const lanes *own, unsigned terms,
                                bool distances)
{
    sbm_floats cost = sbm_splat(0);
    for (uint32_t v = 0; v < pairs->effects->figures.blocks.all; v++) {
        const sbm_floats rate = lanes_gather(own, pairs->effects->odds, v, 1);
        sbm_floats sum = sbm_splat(0), x[SBM_MAX_TERMS];
        for (uint32_t place = pairs->starts[v]; place < pairs->starts[v + 1]; place++) {
            const sbm_control *control = control_at(pairs, place);
            sum += lanes_weight(own, control) *
                   lanes_log1p(rate * lanes_pull(pairs, own, control, terms, distances, x));
        }
        cost += sum;
    }
    return cost;
}

/* `cells` gets, for each block, the vectors from SBM_CELL_EXPOSURE on, but for SBM_CELL_STEPS. */
SBM_INLINE void measure_with(const pairing *pairs, const lanes *own, unsigned terms, bool distances,
                             bool with_cost, lane_sums *restrict all, sbm_floats *restrict cells)
{
    const sbm_effects *effects = pairs->effects;
    lane_sums sums = {0};
    for (uint32_t v = 0; v < effects->figures.blocks.all; v++, cells += SBM_CELL_TERMS + terms) {
        const sbm_floats rate = lanes_gather(own, effects->odds, v, 1);
        sbm_floats exposure = sbm_splat(0), variance = exposure, cost = exposure;
        sbm_floats explained[SBM_MAX_TERMS], left[SBM_MAX_TERMS], x[SBM_MAX_TERMS];
        for (unsigned t = 0; t < terms; t++) {
            explained[t] = own->slopes[t] + lanes_gather(own, effects->slopes + t, v, terms);
            left[t] = sbm_splat(0);
        }
        for (uint32_t place = pairs->starts[v]; place < pairs->starts[v + 1]; place++) {
            const sbm_control *control = control_at(pairs, place);
            const sbm_floats pull = lanes_pull(pairs, own, control, terms, distances, x);
            const sbm_floats weight = lanes_weight(own, control), odds = rate * pull;
            const sbm_floats absent = 1 / (1 + odds);
            const sbm_floats once = pull * absent * weight, twice = once * absent;
            const sbm_floats probability = once * rate;
            exposure += once;
            variance += twice;
            if (with_cost)
                cost += weight * lanes_log1p(odds);
#pragma GCC unroll 4
            for (unsigned t = 0; t < terms; t++) {
                x[t] -= explained[t] + control->sides[pairs->side_at + 1 + t];
                const sbm_floats weighted = twice * x[t], rated = weighted * rate;
                left[t] += weighted;
                sums.expected_terms[t] += probability * x[t];
#pragma GCC unroll 4
                for (unsigned s = 0; s <= t; s++)
                    sums.information[t * (t + 1) / 2 + s] += rated * x[s];
            }
        }
        cells[SBM_CELL_EXPOSURE] = exposure;
        cells[SBM_CELL_VARIANCE] = variance;
        sums.cost += cost;
        sums.expected += rate * exposure;
        sums.variance += rate * variance;
        for (unsigned t = 0; t < terms; t++) {
            cells[SBM_CELL_TERMS + t] = left[t];
            sums.terms[t] += rate * left[t];
        }
    }
    *all = sums;
}

/* With the usual numbers of terms as constants, the sums stay in registers. */
#define BY_COUNT(count, other, call)                                                               \
    do {                                                                                           \
        switch (count) {                                                                           \
        case 1:                                                                                    \
            call(1, other);                                                                        \
            break;                                                                                 \
        case 2:                                                                                    \
            call(2, other);                                                                        \
            break;                                                                                 \
        case 3:                                                                                    \
            call(3, other);                                                                        \
            break;                                                                                 \
        case 4:                                                                                    \
            call(4, other);                                                                        \
            break;                                                                                 \
        default:                                                                                   \
            call(count, other);                                                                    \
        }                                                                                          \
    } while (0)

static __attribute__((noinline)) void lanes_cost(const pairing *pairs, const lanes *own,
                                                 sbm_floats *cost)
{
#define COST(terms, distances) *cost += cost_with(pairs, own, terms, distances)
    if (pairs->has_distance)
        BY_COUNT(pairs->terms.count, true, COST);
    else
        BY_COUNT(pairs->terms.count, false, COST);
}

static __attribute__((noinline)) void lanes_measure(const pairing *pairs, const lanes *own,
                                                    bool with_cost, lane_sums *sums,
                                                    sbm_floats *cells)
{
#define MEASURE(terms, distances) measure_with(pairs, own, terms, distances, with_cost, sums, cells)
    if (pairs->has_distance)
        BY_COUNT(pairs->terms.count, true, MEASURE);
    else
        BY_COUNT(pairs->terms.count, false, MEASURE);
}

#endif
