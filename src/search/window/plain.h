/* Communities without inner structure, which a seed should leave whole.
 *
 * The pieces of such a community soon fit its chance fluctuations, and the tiers above fit the
 * pieces' volumes. Then no merge of two pays, though the whole is far shorter. */
#ifndef SBM_SEARCH_WINDOW_PLAIN_H
#define SBM_SEARCH_WINDOW_PLAIN_H

#include "search/window/subtree.h"

/* Finds communities of over `least` volume, by label propagation, and keeps those in which no tier
 * of the subtree's groups repays its labels. Their leaves get the name of one leaf in `community`,
 * and the others SBM_NO_VERTEX. False if there are none, or if `scratch` is too small. */
bool sbm_find_plain_communities(sbm_subtree *tree, sbm_arena scratch, uint32_t least,
                                uint32_t *community);

#endif
