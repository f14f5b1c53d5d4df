/* Recognising a two-mode graph by its ids. */
#ifndef SBM_STORE_SIDES_H
#define SBM_STORE_SIDES_H

#include "store/store.h"

/* Counts the left nodes if every id starts with left: or right:, and every edge joins one of each,
 * from the left if it has a direction. Otherwise gives 0. It reads the whole store only if the ids
 * are such. */
sbm_status sbm_store_find_sides(sbm_store *store, uint32_t *left_nodes);

/* For a temporary store, which has no ids to tell them by. */
void sbm_store_set_sides(sbm_store *store, uint32_t left_nodes);

#endif
