/* What the levels above a few flat blocks add to the weights' length. */
#ifndef SBM_FIT_WEIGHTS_LEVELS_H
#define SBM_FIT_WEIGHTS_LEVELS_H

#include "fit/nested/levels.h"

/* Under a law that shares out a total, each cell of each level above shares its own among the
 * cells below it that have edges. `cost` is 0 under any other. */
sbm_status sbm_price_weight_levels(const sbm_partition *totals, const sbm_levels *levels,
                                   double *cost);

#endif
