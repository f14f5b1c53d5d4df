/* The pairs that a user asks about, in batches, and what a saved fit knows of their nodes. One scan
 * of the fit finds a batch's new nodes, so memory follows the question, not the graph. */
#ifndef SBM_ANALYSIS_ASKED_PAIRS_H
#define SBM_ANALYSIS_ASKED_PAIRS_H

#include "analysis/dictionary.h"
#include "analysis/predict.h"
#include "fit/node_range.h"
#include "fit/saved/reader.h"
#include "input/rows.h"
#include "input/values.h"

/* Beside an id's index in a pair: it was given without its side's prefix. */
#define SBM_BARE_ID 0x80000000U

typedef struct sbm_asked_node {
    uint64_t line; /* where it first came up */
    uint32_t degrees[2];
    float pulls[2];
    sbm_share shares[]; /* the first weighs 0 if the fit lacks the node; any values follow */
} sbm_asked_node;

/* Gathering only adds to these, so one thread may gather while another uses an earlier copy. */
typedef struct sbm_asked_nodes {
    sbm_dictionary ids;
    char *records; /* an sbm_asked_node for each id */
    size_t width;
    unsigned slots;
} sbm_asked_nodes;

typedef struct sbm_pair_batch {
    uint32_t (*pairs)[2];
    size_t count;
} sbm_pair_batch;

/* Rows that are read together, so that their ids' cache misses overlap. */
enum { SBM_ROWS_AHEAD = 32 };

/* Set the first three fields, zero the rest, and open it. */
typedef struct sbm_asked_pairs {
    sbm_job *job;
    sbm_saved_reader *saved;
    const sbm_pair_arrays *arrays; /* or else `rows` */

    sbm_rows *rows;
    sbm_value_reader ends[2];
    uint64_t taken; /* from the arrays */
    bool ended;

    sbm_id ahead[2 * SBM_ROWS_AHEAD];
    uint32_t bare[2 * SBM_ROWS_AHEAD];
    uint64_t lines[SBM_ROWS_AHEAD];
    unsigned next, held; /* of those rows; none is held once all are gathered */
    char *text;

    sbm_asked_nodes nodes;
    uint32_t sought; /* the first this many ids have been looked for in the fit */
    bool full;       /* no more ids fit until they are forgotten */
    sbm_pair_batch batches[2];
    size_t batch_room;
} sbm_asked_pairs;

/* Takes most of what is left of the budget. Close it even after a failure. */
sbm_status sbm_asked_pairs_open(sbm_asked_pairs *asked, const char *path,
                                const sbm_input_options *options);
void sbm_asked_pairs_close(sbm_asked_pairs *asked);

sbm_status sbm_gather_pairs(sbm_asked_pairs *asked, sbm_pair_batch *batch);
sbm_status sbm_find_asked_nodes(sbm_asked_pairs *asked, bool allow_unknown);
/* This makes the batches so far void. */
void sbm_forget_asked_nodes(sbm_asked_pairs *asked);

static inline sbm_asked_node *sbm_asked_node_at(const sbm_asked_nodes *nodes, uint32_t index)
{
    return (sbm_asked_node *)(nodes->records + (index & ~SBM_BARE_ID) * nodes->width);
}

static inline sbm_fitted_node sbm_asked_fitted(const sbm_asked_nodes *nodes, uint32_t index)
{
    const sbm_asked_node *node = sbm_asked_node_at(nodes, index);
    return (sbm_fitted_node){node->degrees, node->pulls, node->shares,
                             (const sbm_term_value *)(node->shares + nodes->slots)};
}

static inline void sbm_prefetch_asked(const sbm_asked_nodes *nodes, uint32_t index)
{
    const sbm_asked_node *node = sbm_asked_node_at(nodes, index);
    __builtin_prefetch(node->degrees);
    __builtin_prefetch(node->shares + 1);
    __builtin_prefetch(&nodes->ids.entries[index & ~SBM_BARE_ID]);
}

/* Of a pair's source (end 0) or target (end 1). */
sbm_id sbm_id_as_given(const sbm_asked_nodes *nodes, const uint32_t pair[2], int end);

#endif
