/* The sums between two groups' rungs. A term depends only on the sum of its two indices. */
#include "fit/law/ladder.h"

/* The rungs of a group, widened to whole vectors. */
typedef struct window {
    unsigned first, end;
} window;

static window window_of(const sbm_ladder *ladder, const sbm_rungs *group)
{
    const unsigned width = sbm_round_up(group->end - group->first, SBM_LANES);
    const unsigned first = SBM_MIN(group->first, ladder->rungs - width);
    return (window){first, first + width};
}

/* Σ over the group's rungs of its mass times `terms`, for eight rungs of another. */
SBM_INLINE sbm_floats weigh(const sbm_rungs *group, const float *terms)
{
    sbm_floats sum = {0};
    for (unsigned rung = group->first; rung < group->end; rung++)
        sum += group->values[rung] * sbm_load(terms + rung);
    return sum;
}

static sbm_expectation expect(const sbm_ladder *ladder, const sbm_rungs *from, const sbm_rungs *to,
                              float rate)
{
    if (rate * from->top * to->top <= ladder->faint) {
        const float squares = rate * from->squares * (rate * to->squares);
        return (sbm_expectation){rate * from->sum * to->sum - squares, squares};
    }
    const window own = window_of(ladder, from);
    float chances[SBM_COUNT(ladder->products)], squares[SBM_COUNT(ladder->products)];
    for (unsigned sum = own.first + to->first; sum < own.end + to->end; sum += SBM_LANES) {
        const sbm_floats odds = rate * sbm_load(ladder->products + sum), chance = odds / (1 + odds);
        sbm_put(chances + sum, chance);
        sbm_put(squares + sum, chance * chance);
    }
    sbm_floats edges = {0}, squared = {0};
    for (unsigned rung = own.first; rung < own.end; rung += SBM_LANES) {
        edges += sbm_load(from->values + rung) * weigh(to, chances + rung);
        squared += sbm_load(from->values + rung) * weigh(to, squares + rung);
    }
    return (sbm_expectation){sbm_across_sum(edges), sbm_across_sum(squared)};
}

SBM_INLINE void add_to_curve(const sbm_ladder *ladder, sbm_rungs *group, window own,
                             const sbm_rungs *other, const float *chances)
{
    float *curve = group->values + ladder->rungs;
    for (unsigned rung = own.first; rung < own.end; rung += SBM_LANES)
        sbm_put(curve + rung, sbm_load(curve + rung) + weigh(other, chances + rung));
}

static void link_groups(const sbm_ladder *ladder, sbm_rungs *from, sbm_rungs *to, float rate,
                        float outer, bool both)
{
    const window source = window_of(ladder, from), target = window_of(ladder, to);
    const unsigned first = SBM_MIN(source.first + to->first, from->first + target.first);
    const unsigned end = SBM_MAX(source.end + to->end, from->end + target.end) - 1;
    float chances[SBM_COUNT(ladder->products)];
    for (unsigned sum = first; sum < end; sum += SBM_LANES) {
        const sbm_floats pull = sbm_load(ladder->products + sum);
        sbm_put(chances + sum, (rate - outer) * pull / ((1 + rate * pull) * (1 + outer * pull)));
    }
    add_to_curve(ladder, from, source, to, chances);
    if (both)
        add_to_curve(ladder, to, target, from, chances);
}

const sbm_rung_sums SBM_KERNEL(sbm_sum_rungs) = {expect, link_groups};
