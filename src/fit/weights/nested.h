/* The weights of a hierarchy that the work sets found by the edges alone. */
#ifndef SBM_FIT_WEIGHTS_NESTED_H
#define SBM_FIT_WEIGHTS_NESTED_H

#include "fit/journal.h"

/* What the weights add to the present nesting's length, or 0 if there are none. Only under --hard
 * does that include what the upper levels add. The candidates' scores gain it too. */
double sbm_price_nested_weights(sbm_journal *journal);

/* Of the flat blocks of a weighted fit. */
bool sbm_most_cells_are_empty(sbm_journal *journal);

#endif
