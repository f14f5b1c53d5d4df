/* Formats that are not read, and that must not pass for an edge list. */
#ifndef SBM_INPUT_SNIFF_FOREIGN_H
#define SBM_INPUT_SNIFF_FOREIGN_H

#include "input/bytes/text.h"

/* Looks at the start of the text, and fails with the format's name and a way to convert it. The
 * formats that are text themselves are let through if the options name a format or columns. */
sbm_status sbm_refuse_foreign(sbm_text *text, const sbm_input_options *options);

/* Likewise, but it also fails at the formats that are read only as graphs. */
sbm_status sbm_require_table(sbm_text *text, const sbm_input_options *options);

#endif
