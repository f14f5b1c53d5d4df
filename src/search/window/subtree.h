/* A part of the hierarchy in memory, with the lists of its leaves.
 *
 * The leaves are a work set's nodes, or the groups of one high tier. Leaves and groups share one
 * numbering, as *vertices*. An edge that leaves the subtree goes to a frozen vertex, which stands
 * for the lowest group out there that the subtree's edges meet often enough to matter. */
#ifndef SBM_SEARCH_WINDOW_SUBTREE_H
#define SBM_SEARCH_WINDOW_SUBTREE_H

#include "base/random.h"
#include "blocks/tree.h"
#include "model/nested_prior.h"
#include "model/weights/law.h"
#include "search/window/arena.h"

/* An entry of a list is a key and a weight. The key is a vertex, doubled in a directed graph, plus
 * 1 for an edge that comes in. A greater weight takes several entries. */
typedef uint32_t sbm_entry;
enum {
    SBM_WEIGHT_BITS = 12,
    SBM_ENTRY_WEIGHT = (1 << SBM_WEIGHT_BITS) - 1,
    SBM_MOST_VERTICES = 1 << (31 - SBM_WEIGHT_BITS)
};

#define SBM_NO_VERTEX UINT32_MAX

enum {
    SBM_PINNED_FIRST = 1, /* the group goes on before the subtree, so it must stay first */
    SBM_PINNED_LAST = 2,
    SBM_PINNED = SBM_PINNED_FIRST | SBM_PINNED_LAST,
    SBM_FROZEN = 4,
    SBM_DEGREE_CLASS = 8 /* a frozen vertex of tier 1, with an edge to every leaf of one degree */
};

typedef struct sbm_group {
    uint32_t first_child; /* as of sbm_subtree_link */
    uint32_t children;    /* 0 once it has died */
    uint32_t volume;      /* its leaves' entries, as of sbm_subtree_link */
    uint8_t tier, flags;

    /* A window's, and 0 between windows. */
    uint16_t row;     /* plus 1 */
    uint32_t covered; /* children that lie wholly in the window */
    uint32_t touches;
} sbm_group;

typedef struct sbm_subtree {
    sbm_job *job;
    sbm_arena arena;
    const sbm_counting *counting;
    const sbm_row_law *law;         /* of tier 1 */
    const sbm_weighting *weighting; /* NULL if the search does not see weights */
    double cell_price;              /* what they add for one more cell that has edges */
    bool directed, two_mode;
    bool apart;      /* the leaves without edges have blocks of their own, which stay as they are */
    bool nodes_wait; /* single nodes do not move, since the estimator is about to move them */
    bool whole;      /* nothing lies outside it, so it may grow taller */
    bool polls;      /* a request to stop ends its search at the next window */

    uint32_t leaves, vertices, room;
    uint32_t *start; /* of each leaf's list, and the end of the last */
    sbm_entry *entries;
    sbm_edge_mark *marks;  /* with a weighting, one for each entry, which is then one edge */
    uint32_t (*degree)[2]; /* with the edges that have no entry */
    uint8_t *stuck;        /* leaves whose lists are too incomplete to move by */

    uint32_t *parent, *sibling;
    uint32_t *tally; /* by key, and 0 between uses */
    sbm_group *groups;
    uint32_t root, spare; /* `spare` heads a list of dead groups */
    unsigned height;
    /* It has both sides of a two-mode graph. Each then has one of `tops` for its root, in the tier
     * `height`, and `root` only holds those two. */
    bool paired;
    uint32_t tops[2];
    int64_t count[SBM_MAX_HEIGHT + 1]; /* in each tier of the whole hierarchy, on one side */
    sbm_random random;
} sbm_subtree;

/* Set the fields down to `whole` first. False if the arena is too small. */
bool sbm_subtree_open(sbm_subtree *tree, uint32_t leaves, size_t entries, uint32_t groups);

static inline sbm_group *sbm_group_at(const sbm_subtree *tree, uint32_t vertex)
{
    return &tree->groups[vertex - tree->leaves];
}

static inline unsigned sbm_tier_of(const sbm_subtree *tree, uint32_t vertex)
{
    return vertex < tree->leaves ? 0 : sbm_group_at(tree, vertex)->tier;
}

/* Above the finest blocks, the search goes by the edges. */
static inline bool sbm_tier_has_marks(const sbm_subtree *tree, unsigned tier)
{
    return tree->weighting && tier == 1;
}

static inline uint32_t sbm_volume_of(const sbm_subtree *tree, uint32_t vertex)
{
    return vertex < tree->leaves ? tree->start[vertex + 1] - tree->start[vertex] + 1
                                 : sbm_group_at(tree, vertex)->volume;
}

/* A group without children. SBM_NO_VERTEX if there is no room. */
uint32_t sbm_subtree_add(sbm_subtree *tree, unsigned tier, unsigned flags);
/* Makes `parent` the parent of a vertex that has none. */
void sbm_subtree_attach(sbm_subtree *tree, uint32_t vertex, uint32_t parent);
/* Takes a vertex from its parent. */
void sbm_subtree_detach(sbm_subtree *tree, uint32_t vertex);

/* Lists each group's children, in a new random order, and frees the groups that have none. */
void sbm_subtree_link(sbm_subtree *tree);

/* Makes these the tops of the two sides. False if there is no room. */
bool sbm_subtree_pair(sbm_subtree *tree, uint32_t left, uint32_t right);

/* Sets `count` to the vertices under `top`, a root or one of `tops`, as they were last linked. */
void sbm_subtree_count(sbm_subtree *tree, uint32_t top);

/* Puts a new root above the old one, or takes away roots that have a single child. */
bool sbm_subtree_raise(sbm_subtree *tree);
void sbm_subtree_lower(sbm_subtree *tree);

/* Depth first, the vertices of `tier` under `top`, which may be of that tier itself. */
static inline uint32_t sbm_first_under(const sbm_subtree *tree, uint32_t top, unsigned tier)
{
    for (unsigned at = sbm_tier_of(tree, top); at > tier; at--)
        top = sbm_group_at(tree, top)->first_child;
    return top;
}

/* SBM_NO_VERTEX after the last. `climbed` counts the tiers in which the next one starts a group. */
static inline uint32_t sbm_next_under(const sbm_subtree *tree, uint32_t top, uint32_t vertex,
                                      unsigned *climbed)
{
    unsigned steps = 0;
    for (; vertex != top && tree->sibling[vertex] == SBM_NO_VERTEX; steps++)
        vertex = tree->parent[vertex];
    if (vertex == top)
        return SBM_NO_VERTEX;
    *climbed = steps;
    for (vertex = tree->sibling[vertex]; steps > 0; steps--)
        vertex = sbm_group_at(tree, vertex)->first_child;
    return vertex;
}

#define SBM_EACH_UNDER(vertex, tree, top, tier)                                                    \
    for (uint32_t vertex = sbm_first_under(tree, top, tier); (vertex) != SBM_NO_VERTEX;            \
         (vertex) = sbm_next_under(tree, top, vertex, &(unsigned){0}))

/* Sets each vertex's `target` to its ancestor in `tier`, or to itself if it is higher already. */
void sbm_subtree_aim(const sbm_subtree *tree, unsigned tier, uint32_t *target);

static inline void sbm_aim_leaves(const sbm_subtree *tree, uint32_t top, uint32_t at,
                                  uint32_t *target)
{
    SBM_EACH_UNDER (leaf, tree, top, 0)
        target[leaf] = at;
}

/* Adds up the entries of the leaves under `top` in tree->tally, by the key of their target, and
 * lists those keys. Returns how many there are. The caller clears the tally. */
uint32_t sbm_subtree_tally(const sbm_subtree *tree, uint32_t top, const uint32_t *target,
                           uint32_t *keys);

static inline sbm_entry *sbm_put_entries(sbm_entry *to, uint32_t key, uint32_t weight)
{
    for (; weight > SBM_ENTRY_WEIGHT; weight -= SBM_ENTRY_WEIGHT)
        *to++ = key << SBM_WEIGHT_BITS | SBM_ENTRY_WEIGHT;
    *to++ = key << SBM_WEIGHT_BITS | weight;
    return to;
}

#endif
