/* From a field to the number that it spells. */
#ifndef SBM_INPUT_REAL_H
#define SBM_INPUT_REAL_H

#include "input/fields.h"

/* Reads 12, -.5, 1e5 or 0,25, with a point or a comma whatever the caller's locale, and rounds
 * correctly. False for anything else, and for what is too large for a double. */
bool sbm_field_real(const sbm_field *field, double *value);

#endif
