/* A first hierarchy is made of tightly knit groups. These part the kinds of node that no group may
 * mix. After a failure the nesting is as it was. */
#ifndef SBM_SEARCH_NESTED_PARTING_H
#define SBM_SEARCH_NESTED_PARTING_H

#include "search/nested/nesting.h"

/* Gives the nodes without edges the last places, in one block that shares only the root with the
 * others. The graph must have both kinds. */
sbm_status sbm_part_isolated(sbm_nesting *nesting);

/* In a two-mode graph, makes two groups of each but the root, and gives the left nodes the first
 * places. No later step can mix them: a work set is the whole graph or lies on one side, and a
 * window lies on one side. */
sbm_status sbm_part_nesting(sbm_nesting *nesting);

#endif
