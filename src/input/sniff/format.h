/* Which format an input is in. */
#ifndef SBM_INPUT_SNIFF_FORMAT_H
#define SBM_INPUT_SNIFF_FORMAT_H

#include "input/bytes/text.h"

/* The option wins over the text's start, and that over its name. SBM_FORMAT_AUTO is a table, whose
 * layout tells an edge list from a matrix. */
sbm_format sbm_find_format(const sbm_text *text, const sbm_input_options *options);

/* GraphML, GEXF, GML or Pajek, if the text starts as they do. */
sbm_format sbm_find_document(const sbm_text *text);

/* Whether the first line that is no comment starts like the pattern, in any letter case. A space
 * stands for any white space or none, 9 for a number, and * for the rest of a line up to the
 * character after it. A backslash makes the next character plain. */
bool sbm_starts_like(const sbm_text *text, const char *pattern);

#endif
