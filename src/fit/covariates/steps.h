/* The steps of a fit with covariates. Each finding's `blocks` is that of the effects. */
#ifndef SBM_FIT_COVARIATES_STEPS_H
#define SBM_FIT_COVARIATES_STEPS_H

#include "fit/steps.h"

/* A term that has no estimate, but has an effect other than 0. */
typedef enum sbm_stray { SBM_NO_STRAY, SBM_SOME_STRAY, SBM_SKEWED_STRAY } sbm_stray;

/* The places of a pass's findings in `sketch`: see sbm_effect_result. A *stray* is an effect that
 * is not 0, and has no estimate. */
enum {
    SBM_FOUND_MOVED,
    SBM_FOUND_UNSETTLED,
    SBM_FOUND_STEP,
    SBM_FOUND_SATURATION,
    SBM_FOUND_NOISE,
    SBM_FOUND_STRAYS
};

/* With one block, under the labelling's model; `changed` is 1 if that is degree-corrected. */
extern const sbm_action sbm_do_begin_effects;
extern const sbm_action sbm_do_restart_effects; /* under `model` */
extern const sbm_action sbm_do_adopt_labels;    /* cuts the blocks by the labelling's */
/* By `effects`. If that asks for the bound, it is `score`. */
extern const sbm_action sbm_do_update_effects;
extern const sbm_action sbm_do_merge_exposed; /* to between `fewest` and `most` */
extern const sbm_action sbm_do_weigh_pulls;   /* `score` is their dispersion */

/* unmask.c. The first two make labels that stand in for the covariates: the classes of the
 * strongest terms, unless `changed` is 0, or the kept labels, each cut by the effects' blocks. */
enum { SBM_MOST_STAND_INS = 512 };
extern const sbm_action sbm_do_label_classes;
extern const sbm_action sbm_do_cross_labels;
/* Cuts the effects' blocks by the embedding, as `split` says. */
extern const sbm_action sbm_do_cut_across;

#endif
