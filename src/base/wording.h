/* Messages are written with the programs' flags, and reworded here for callers who have none. */
#ifndef SBM_BASE_WORDING_H
#define SBM_BASE_WORDING_H

#include "base/common.h"
#include "sbm/runtime.h"

/* In place, as the runtime's `wording` asks. What is in quotes is a user's text, and stays. The
 * files of the runtime's folder get their names back. */
void sbm_reword(const sbm_runtime *runtime, char *text, size_t capacity);

#endif
