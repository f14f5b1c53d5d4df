/* A fit's blocks at every level: their tree, their totals, and the numbers that users see.
 *
 * A *group* is an index within a tier of the tree. Users count levels from 0, which is tier 1, and
 * know a group by its *number*: the most members first, and of equal ones the earliest node's. */
#ifndef SBM_FIT_HIERARCHY_H
#define SBM_FIT_HIERARCHY_H

#include "blocks/group_table.h"
#include "model/membership.h"

/* Sums over a group's members, which are the nodes whose likeliest block lies in it. */
typedef struct sbm_group_totals {
    uint32_t members, first_node;
    uint64_t degrees[2];      /* out and in; the degree and 0 if undirected */
    uint64_t degree_products; /* Σ d_out d_in, or Σ d² */
    uint64_t certainty;       /* Σ of their likeliest blocks' weights */
    uint64_t size;            /* Σ τ over all nodes, in units of 1/SBM_ONE */
} sbm_group_totals;

void sbm_add_totals(sbm_group_totals *sum, const sbm_group_totals *part);
/* Adds up those of tier 1 into the tiers above. */
void sbm_lift_totals(const sbm_tree *tree, sbm_group_table *totals);

enum { SBM_CERTAINTY_BINS = 20 };

typedef struct sbm_hierarchy {
    sbm_tree tree; /* with one place for each block */
    uint32_t left_blocks;
    sbm_group_table totals, numbers;
    sbm_group_table groups; /* by number */
    /* Nodes by the probability of their likeliest block. Bins are equal, and hold their top end. */
    uint32_t certainty_bins[SBM_CERTAINTY_BINS];
} sbm_hierarchy;

struct sbm_fit_result;

/* Builds the tree of the result's blocks. Its first ones are tier 1 of `fitted`, which may be NULL,
 * and any others join the last of those. Close the hierarchy even after a failure. */
sbm_status sbm_hierarchy_open(sbm_job *job, const struct sbm_fit_result *result,
                              const sbm_tree *fitted, sbm_hierarchy *hierarchy);
void sbm_hierarchy_close(sbm_hierarchy *hierarchy);

static inline sbm_group_totals sbm_totals_of(sbm_hierarchy *hierarchy, unsigned tier,
                                             sbm_block_id group)
{
    return *(const sbm_group_totals *)sbm_group_get(&hierarchy->totals, tier, group);
}

static inline uint32_t sbm_number_of(sbm_hierarchy *hierarchy, unsigned tier, sbm_block_id group)
{
    return *(const uint32_t *)sbm_group_get(&hierarchy->numbers, tier, group);
}

static inline sbm_block_id sbm_group_numbered(sbm_hierarchy *hierarchy, unsigned tier,
                                              uint32_t number)
{
    return *(const sbm_block_id *)sbm_group_get(&hierarchy->groups, tier, number);
}

/* Whether the group with this number is on the left side of a two-mode graph. */
static inline bool sbm_number_is_left(sbm_hierarchy *hierarchy, unsigned tier, uint32_t number)
{
    return hierarchy->left_blocks &&
           sbm_group_numbered(hierarchy, tier, number) <
               sbm_tree_tier(&hierarchy->tree, hierarchy->left_blocks, tier).left;
}

/* The groups that have members. Their numbers come before the others'. */
uint32_t sbm_used_blocks(sbm_hierarchy *hierarchy, unsigned tier);

/* π, for the block with this number. */
static inline double sbm_proportion_of(sbm_hierarchy *hierarchy, uint32_t number)
{
    const uint64_t size =
        sbm_totals_of(hierarchy, 1, sbm_group_numbered(hierarchy, 1, number)).size;
    return (double)size / SBM_ONE / sbm_totals_of(hierarchy, hierarchy->tree.height, 0).members;
}

#endif
