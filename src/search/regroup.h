/* Moving tightly knit groups of nodes between blocks, which single nodes cannot do: each would have
 * to leave its friends first.
 *
 * As in the Leiden algorithm (Traag, Waltman and van Eck 2019), groups grow within the blocks,
 * level by level, and at each level every group may move. The description length decides. */
#ifndef SBM_SEARCH_REGROUP_H
#define SBM_SEARCH_REGROUP_H

#include "search/labelling.h"

typedef struct sbm_regroup_settings {
    uint32_t min_blocks; /* no block is emptied at this many */
    uint32_t ways;       /* groups grow to about this fraction of their block */
    uint32_t max_blocks; /* the largest groups then become blocks, up to this many in all */
    uint32_t turn;       /* see sbm_group_parts */
    uint64_t key;
} sbm_regroup_settings;

sbm_status sbm_regroup(sbm_labelling *labelling, sbm_regroup_settings settings, uint64_t *moved);

#endif
