/* The blocks that a fit was given to start from. */
#ifndef SBM_FIT_FLAT_ADOPT_H
#define SBM_FIT_FLAT_ADOPT_H

#include "fit/fit.h"
#include "fit/steps.h"

/* Makes the request's `start` the labels, and goes on with a hash of them. */
sbm_status sbm_adopt_labels(sbm_labelling *labelling, const sbm_fit_request *request,
                            uint64_t *hash);

/* The same as a step, which reads `request`, and scores them. */
extern const sbm_action sbm_do_take_start;

#endif
