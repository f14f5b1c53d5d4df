/* The rows in which a lifted bundle would do best, by a quick score. */
#ifndef SBM_SEARCH_WINDOW_SHORTLIST_H
#define SBM_SEARCH_WINDOW_SHORTLIST_H

#include "base/cpu.h"
#include "search/window/bundle.h"

/* Fills in up to `most` rows that are neither empty nor the bundle's own, the best first, and
 * returns how many. A node's score under degree correction is nearly exact, so it gets only the
 * rows that seem to cost less than `reach` nats. */
typedef unsigned sbm_shortlist_kernel(const sbm_window *window, const sbm_bundle *bundle,
                                      float reach, unsigned most, uint32_t *rows);
SBM_DECLARE_KERNEL(sbm_shortlist_kernel, sbm_shortlist);

#endif
