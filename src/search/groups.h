/* The nodes of some blocks in groups, and each group's lists gathered into one. */
#ifndef SBM_SEARCH_GROUPS_H
#define SBM_SEARCH_GROUPS_H

#include "search/labelling.h"

/* An entry in a group's list is another group that one of its edges goes to or comes from, or the
 * degree class of one of its members. The kind is in the low bits. */
enum { SBM_ENTRY_OUT, SBM_ENTRY_IN, SBM_ENTRY_CLASS, SBM_ENTRY_KINDS = 4 };

enum { SBM_MOST_GROUPS = 1 << 19, SBM_MOST_VOLUME = 1 << 18 };

typedef struct sbm_groups {
    sbm_labelling *labelling;
    sbm_column of_node; /* uint32_t */
    /* The first groups, one per block, have no lists. They stand for the nodes that take no part.
     */
    uint32_t fixed, count;
    uint32_t part, parts; /* block r takes part if r % parts is `part` */
    sbm_label *block;
    /* Each group has room from start[g] to start[g + 1], for all its members' classes and edges.
     * That room is its volume. */
    uint32_t *start;
    uint32_t *end;
    uint32_t *buffer; /* for the lists of as many groups as memory allows */
    size_t room;
} sbm_groups;

/* The lowest cap holds groups for only so many nodes, so a large graph's blocks take turns. */
static inline uint32_t sbm_group_parts(uint32_t nodes)
{
    return nodes <= SBM_MOST_GROUPS ? 1 : sbm_divide_up(nodes, SBM_MOST_GROUPS * 3 / 4);
}

/* The least that the groups take, with the three words for each that moving them needs. */
static inline size_t sbm_groups_bytes(const sbm_shape *shape)
{
    const size_t lists = SBM_MIN(2 * (shape->edges + shape->nodes), 2 * SBM_MOST_VOLUME);
    return SBM_MIN(shape->nodes, SBM_MOST_GROUPS) * (5 * sizeof(uint32_t) + sizeof(sbm_label)) +
           lists * sizeof(uint32_t);
}

/* Each node in the blocks whose turn it is starts as a group, until there is no more room. */
sbm_status sbm_groups_open(sbm_labelling *labelling, uint32_t turn, sbm_groups *groups);
void sbm_groups_close(sbm_groups *groups);

static inline uint32_t sbm_group_volume(const sbm_groups *groups, uint32_t group)
{
    return groups->start[group + 1] - groups->start[group];
}

typedef struct sbm_group_list {
    uint32_t group;
    uint32_t *entries, *end;
} sbm_group_list;

/* Either call may overwrite the entries. */
typedef struct sbm_group_visitor {
    /* Runs on any of the `workers`, and changes nothing that they share. In a screened graph it
     * goes ahead of `visit` by a few groups. */
    uint32_t (*screen)(void *context, unsigned worker, sbm_group_list list);
    void (*visit)(void *context, sbm_group_list list, uint32_t verdict);
    void *context;
    unsigned workers;
} sbm_group_visitor;

/* Visits the groups in order. It takes one pass, or several if memory is short. */
sbm_status sbm_groups_visit(sbm_groups *groups, const sbm_group_visitor *visitor);

/* Puts each group g into leader[g], which leads itself, and overwrites `leader`. */
sbm_status sbm_groups_join(sbm_groups *groups, uint32_t *leader);

/* Labels each node with its group's block. */
sbm_status sbm_groups_label(sbm_groups *groups);

#endif
