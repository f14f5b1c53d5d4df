/* An earlier fit's hierarchy, as the start of a nested search. */
#ifndef SBM_FIT_NESTED_ADOPT_H
#define SBM_FIT_NESTED_ADOPT_H

#include "fit/steps.h"

/* Makes the nesting on trial, from the step's `earlier`. */
sbm_status sbm_adopt_hierarchy(sbm_block_state *state, const sbm_fit_step *step);

#endif
