/* The step of the effects, and what becomes of terms that have no finite or single best one. */
#ifndef SBM_ESTIMATE_EFFECTS_NEWTON_H
#define SBM_ESTIMATE_EFFECTS_NEWTON_H

#include "estimate/effects/effects.h"

/* What a pass found, over the pairs. */
typedef struct sbm_effect_score {
    double gradient[SBM_MAX_TERMS];                   /* Σ (y − p) x̃ */
    double information[SBM_MAX_TERMS][SBM_MAX_TERMS]; /* Σ p (1 − p) x̃ x̃, the lower triangle */
    double variance;                                  /* Σ p (1 − p) */
} sbm_effect_score;

/* Steps the effects, by `step`, and adds to the result's `unsettled` and `step`. */
void sbm_step_effects(sbm_effects *effects, sbm_effect_settings settings,
                      const sbm_effect_score *score, double *step, sbm_effect_result *result);

/* The variance of an effect's estimate, and the part of it that the controls add. */
double sbm_effect_variance(const sbm_effect_figures *figures, unsigned term, double *sampling);

#endif
