/* From the text of --covariates and a table of attributes to the terms of a fit. */
#ifndef SBM_ANALYSIS_ATTRIBUTES_TERMS_H
#define SBM_ANALYSIS_ATTRIBUTES_TERMS_H

#include "analysis/attributes/attributes.h"
#include "estimate/effects/effects.h"

typedef struct sbm_table_terms {
    sbm_covariates covariates; /* whose reader is this */
    sbm_attributes *table;
    uint32_t columns[SBM_MAX_TERM_COLUMNS]; /* for a `same`, the copy with its shared codes */
    double centres[SBM_MAX_TERM_COLUMNS];
    char names[]; /* the terms' own, each with its NUL */
} sbm_table_terms;

/* Checks the spelling, which needs no table, and counts the terms and at most their values. */
sbm_status sbm_terms_check(sbm_job *job, const char *text, sbm_terms *terms);

/* Free the terms with sbm_free, even after a failure. A column under a distance becomes one of
 * SBM_ATTRIBUTE_NUMBERS. */
sbm_status sbm_terms_open(sbm_attributes *table, const char *text, sbm_table_terms **terms);

#endif
