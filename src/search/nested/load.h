/* Between a work set and its subtree in memory. */
#ifndef SBM_SEARCH_NESTED_LOAD_H
#define SBM_SEARCH_NESTED_LOAD_H

#include "search/nested/refit.h"
#include "search/window/subtree.h"

typedef enum sbm_loading {
    SBM_LOAD_ALL,
    SBM_LOAD_MIXED, /* as one mode, for groups that have not yet been cut by side */
    SBM_LOAD_BARE   /* only the edges among the leaves, and no weights or groups */
} sbm_loading;

/* Set the subtree's fields down to `law` first. False if the set is too large for the arena, or the
 * job has failed. */
bool sbm_load_subtree(const sbm_work_set *set, sbm_loading loading, sbm_subtree *tree);

/* Writes the payload of a leaf's record. */
typedef void sbm_payload_writer(void *context, uint32_t leaf, void *payload);

typedef struct sbm_answer {
    size_t width;
    sbm_payload_writer *write; /* NULL without a payload */
    void *context;
    bool detached; /* the set's groups are all its own, whatever they were */
} sbm_answer;

/* Answers with the subtree's order, as it was last linked. */
sbm_status sbm_answer_with_subtree(sbm_work_set *set, sbm_subtree *tree, sbm_answer answer);

#endif
