/* Which columns hold the ids: --columns, or known names, or the first ones. */
#ifndef SBM_INPUT_SNIFF_COLUMNS_H
#define SBM_INPUT_SNIFF_COLUMNS_H

#include "input/sniff/layout.h"

/* Fills in the layout's naming, listing, header width and suspicions, and the text's columns. Fails
 * if the first columns would be taken for want of anything better, and the sample shows that they
 * may well be the wrong ones. */
sbm_status sbm_choose_columns(sbm_text *text, sbm_layout_search *search, sbm_layout *layout);

/* The two parts of --columns. */
sbm_status sbm_split_column_option(sbm_job *job, const char *given, sbm_field names[2]);

#endif
