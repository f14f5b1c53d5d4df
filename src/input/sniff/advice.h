/* Refusing a row that does not fit its table, with only such advice as the layout bears out. */
#ifndef SBM_INPUT_SNIFF_ADVICE_H
#define SBM_INPUT_SNIFF_ADVICE_H

#include "input/delimited.h"

/* For a row whose id in `column` got a verdict that is not good. */
sbm_status sbm_refuse_row(sbm_delimited *table, sbm_verdict verdict, uint32_t column);

/* For a row of another width than the first. Fails if either could be a list of ids. */
sbm_status sbm_check_width(sbm_delimited *table);

/* For a row of networkx's whose third field is not its dictionary. Fails if another is. */
sbm_status sbm_check_dictionary(sbm_delimited *table);

#endif
