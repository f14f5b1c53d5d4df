/* The steps of a nested search. Each leaves the state as it was if it fails. */
#ifndef SBM_FIT_NESTED_STEPS_H
#define SBM_FIT_NESTED_STEPS_H

#include "fit/steps.h"

/* `saving` is what levels above the flat labels would save. It reads `options`. */
extern const sbm_action sbm_do_price_levels;

/* The rest read `nested`. */

/* Makes a first hierarchy. `sets` counts the work sets. */
extern const sbm_action sbm_do_nest;
/* Likewise, from that of the `earlier` fit. */
extern const sbm_action sbm_do_adopt_hierarchy;
/* Searches the work sets and the top. `score` is the length that this gave, with any `weights`, and
 * is kept if it is below `bar`; `focus` is the model that is shorter, given the `credit` if the
 * graph has hubs. */
extern const sbm_action sbm_do_nested_rounds;
/* Joins the large blocks of one flat label, and goes on as above. `label` is the one to go on
 * from, or 0 if there was nothing to join. */
extern const sbm_action sbm_do_join_large;
/* Likewise drops a thin tier under the tier that `label` names, and then names that one. */
extern const sbm_action sbm_do_thin_levels;
/* Takes away the highest levels if they do not pay. `bar` is the length, and `saving` may be
 * negative. */
extern const sbm_action sbm_do_prune_levels;
/* `changed` counts the nodes that are not certain of their block. */
extern const sbm_action sbm_do_estimate_shares;
extern const sbm_action sbm_do_drop_nesting;

#endif
