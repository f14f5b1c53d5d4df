/* Cutting blocks by spherical k-means on the nodes' vectors. */
#ifndef SBM_SEARCH_SPLIT_H
#define SBM_SEARCH_SPLIT_H

#include "search/embed.h"

enum { SBM_MAX_WAYS = 8 };

typedef enum sbm_split_scope {
    SBM_SPLIT_ALL,
    SBM_SPLIT_ONE,
    SBM_SPLIT_OUTLIERS /* the nodes with very long vectors, from all blocks together */
} sbm_split_scope;

typedef struct sbm_split_settings {
    sbm_split_scope scope;
    sbm_block_id block; /* for SBM_SPLIT_ONE */
    unsigned ways;
    uint32_t max_blocks; /* blocks stay whole rather than pass this */
    uint64_t key;
} sbm_split_settings;

/* Leaves the labelling to be counted. */
typedef sbm_status sbm_split_kernel(sbm_labelling *labelling, sbm_embedding *embedding,
                                    sbm_split_settings settings);
SBM_DECLARE_KERNEL(sbm_split_kernel, sbm_split_blocks);

#endif
