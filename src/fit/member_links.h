/* The edges between the members of a dense fit's blocks, at every tier. */
#ifndef SBM_FIT_MEMBER_LINKS_H
#define SBM_FIT_MEMBER_LINKS_H

#include "blocks/links.h"
#include "blocks/partition.h"

/* Adds every row to `links`. `leaves` gives each of the tree's blocks its block in `totals`, or
 * SBM_NO_BLOCK if it has no members. */
sbm_status sbm_add_member_links(const sbm_partition *totals, const sbm_block_id *leaves,
                                const sbm_tree *tree, sbm_link_rows *links);

#endif
