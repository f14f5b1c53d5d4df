/* The effects of covariates on the odds of an edge. */
#ifndef SBM_COVARIATES_H
#define SBM_COVARIATES_H

#define SBM_MAX_TERMS 12
#define SBM_MAX_TERM_COLUMNS 16 /* in all the terms together */

typedef enum sbm_effect_status {
    SBM_EFFECT_ESTIMATED,
    SBM_EFFECT_CONSTANT,   /* the term is the same for every pair */
    SBM_EFFECT_COLLINEAR,  /* earlier terms, the blocks and the degrees say all that it does */
    SBM_EFFECT_SEPARATING, /* it tells edges from other pairs without fail, so its best effect is
                              infinite */
    SBM_EFFECT_SKEWED      /* a distance that a few extreme values dominate */
} sbm_effect_status;

typedef struct sbm_effect {
    const char *term; /* such as "same:dorm" */
    sbm_effect_status status;
    /* In log odds, for each unit of the term. It is merely large for a separating term, and 0
     * for the others without an estimate. */
    double effect;
    /* Both are NaN unless it is estimated. The first includes the second. */
    double standard_error, sampling_error;
    double odds_ratio, interval[2]; /* the 95% interval of the ratio; NaN likewise */
} sbm_effect;

#endif
