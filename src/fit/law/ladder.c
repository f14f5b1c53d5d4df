#include "fit/law/ladder.h"

#include <math.h>

/* 2 to the power of half of `halves`. */
static double half_octaves(int halves)
{
    return ldexp(halves & 1 ? M_SQRT2 : 1, (halves - (halves & 1)) / 2);
}

void sbm_ladder_build(const sbm_job *job, int least_octave, int most_octave, bool fine, float faint,
                      sbm_ladder *ladder)
{
    const int per_octave = fine ? 2 : 1, halves = fine ? 1 : 2;
    const unsigned wanted = (unsigned)((most_octave - least_octave) * per_octave) + 3;
    *ladder = (sbm_ladder){.sums = SBM_PICK(job, sbm_sum_rungs),
                           .rungs = SBM_MIN(sbm_round_up(wanted, SBM_LANES), SBM_MOST_RUNGS),
                           .fine = fine,
                           .lowest = least_octave * per_octave - 1,
                           .faint = faint};
    for (int rung = 0; rung < (int)ladder->rungs; rung++) {
        ladder->theta[rung] = (float)half_octaves((ladder->lowest + rung) * halves);
        ladder->inverse[rung] = 1 / ladder->theta[rung];
    }
    for (int sum = 0; sum < 2 * (int)ladder->rungs; sum++)
        ladder->products[sum] = (float)half_octaves((2 * ladder->lowest + sum) * halves);
    ladder->least = ladder->theta[1];
    ladder->most = 0.999F * ladder->theta[ladder->rungs - 2];

    for (int i = 0; i < SBM_RUNGS_AROUND; i++)
        ladder->roots[i] = (float)sqrt(half_octaves((i - 1) * halves));
    for (int i = 0; i < SBM_RUNGS_AROUND; i++) {
        double product = 1;
        for (int j = 0; j < SBM_RUNGS_AROUND; j++)
            product *= i == j ? 1 : ladder->roots[i] - ladder->roots[j];
        ladder->scales[i] = (float)(1 / product);
    }
}

void sbm_rungs_close_tally(const sbm_ladder *ladder, sbm_rungs *group)
{
    double tally[SBM_MOST_RUNGS], sum = 0, squares = 0;
    memcpy(tally, group->values, ladder->rungs * sizeof *tally);
    memset(group, 0, sbm_rungs_bytes(ladder));
    unsigned first = 0, end = ladder->rungs;
    while (end > 0 && tally[end - 1] == 0)
        end--;
    while (first < end && tally[first] == 0)
        first++;
    if (first == end)
        return;
    for (unsigned rung = first; rung < end; rung++) {
        group->values[rung] = (float)tally[rung];
        sum += tally[rung] * ladder->theta[rung];
        squares += tally[rung] * ladder->theta[rung] * ladder->theta[rung];
    }
    group->first = (uint16_t)first;
    group->end = (uint16_t)end;
    group->top = ladder->theta[SBM_MAX(end, first + 2) - 2];
    group->sum = (float)sum;
    group->squares = (float)squares;
}

void sbm_rungs_add_group(sbm_rungs *parent, const sbm_rungs *child)
{
    for (unsigned rung = child->first; rung < child->end; rung++)
        sbm_rungs_add_mass(parent, rung, child->values[rung]);
}

void sbm_rungs_inherit(const sbm_ladder *ladder, sbm_rungs *child, const sbm_rungs *parent)
{
    child->linear += parent->linear;
    child->quadratic += parent->quadratic;
    for (unsigned rung = child->first; rung < child->end; rung++)
        child->values[ladder->rungs + rung] += parent->values[ladder->rungs + rung];
}

void sbm_rungs_close_curve(const sbm_ladder *ladder, sbm_rungs *block)
{
    for (unsigned rung = block->first; rung < block->end; rung++) {
        const float theta = ladder->theta[rung];
        block->values[ladder->rungs + rung] += theta * (block->linear - theta * block->quadratic);
    }
}
