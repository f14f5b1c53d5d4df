/* The weights of a hierarchy that the work sets search. */
#ifndef SBM_FIT_WEIGHTS_NESTED_H
#define SBM_FIT_WEIGHTS_NESTED_H

#include "fit/journal.h"

/* Sets the finding's `weights` and `cell_price`, for the finest blocks. */
sbm_status sbm_weigh_nesting(sbm_nesting *nesting, sbm_finding *finding);

/* The same for the current nesting, under `law`, or under the one in use for SBM_WEIGHT_LAW_AUTO.
 * `score` is `weights` and what the upper levels add to it, and the rest is as from
 * sbm_switch_weight_law. */
extern const sbm_action sbm_do_weigh_nesting;

/* What the current nesting's upper levels add to the weights' length. */
double sbm_price_nested_sharing(sbm_journal *journal);

/* Of a weighted fit's flat blocks: a third of their pairs have edges, and the law is one that
 * charges for levels. */
bool sbm_counts_fill_the_cells(sbm_journal *journal);

#endif
