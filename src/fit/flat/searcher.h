/* What the search is made of: steps that keep track of the best partition. */
#ifndef SBM_FIT_FLAT_SEARCHER_H
#define SBM_FIT_FLAT_SEARCHER_H

#include "fit/journal.h"

enum {
    SBM_FEW_FLAT_BLOCKS = 64,
    SBM_LARGE_BLOCK = 400 /* nodes */,
    SBM_WEAK_SAVING = 4 /* nats per node */,
    SBM_EMBEDDING_PASSES = 6
};

typedef struct sbm_searcher {
    sbm_journal *journal;
    const sbm_graph *graph;
    const sbm_model *model;
    uint32_t fewest, most; /* blocks */
    uint32_t linked;       /* the nodes, less any isolated ones that are to be set apart */
    sbm_finding now, best; /* of the labels, and of the kept ones */
    double credit;         /* taken off every degree-corrected length that is noted */
    double single;         /* the degree-corrected length of one block */
    double single_credit;  /* and its credit */
    double rival;          /* the best credited one, once the Bernoulli model is tried */
    bool dense;            /* the credit is a notable share of the length */
    bool apart;            /* the isolated nodes have been given their own block */
    bool at_best;
    /* The kept blocks save more on the weights than on the edges, or --hard wants the shortest
     * description, to which levels may add much for the weights. */
    bool by_weights;
    bool quiet; /* the last round across found nothing to cut */
    uint32_t group_turns;
} sbm_searcher;

/* The blocks that a search starts with. */
static inline uint32_t sbm_search_least(const sbm_searcher *self)
{
    return sbm_fewest_blocks(&self->graph->shape);
}

/* Tightly knit groups grow along the edges within a block, and two modes have none. */
static inline bool sbm_search_has_groups(const sbm_searcher *self)
{
    return !self->graph->shape.left_nodes;
}

/* Few blocks, and large. A cut of one then pays more for its labels than for its rates, so a real
 * one can be faint, and can take many passes to show. */
static inline bool sbm_blocks_are_large(const sbm_searcher *self)
{
    return self->now.blocks <= SBM_FEW_FLAT_BLOCKS &&
           self->linked / self->now.blocks >= SBM_LARGE_BLOCK;
}

static inline bool sbm_search_has_many_blocks(const sbm_searcher *self)
{
    const uint32_t blocks = self->best.blocks;
    const uint32_t few =
        self->linked / blocks >= SBM_LARGE_BLOCK ? 2 * SBM_FEW_FLAT_BLOCKS : SBM_FEW_FLAT_BLOCKS;
    return blocks > few;
}

/* A nested fit then turns to work sets. They start from the edges, so blocks that show mainly in
 * the weights go on, until a large graph has nearly all the blocks that it may. */
static inline bool sbm_search_is_outgrown(const sbm_searcher *self)
{
    return self->journal->options->nested && sbm_search_has_many_blocks(self) &&
           (!self->by_weights || (!self->graph->small && 8 * self->best.blocks > 7 * self->most));
}

/* Its nodes have too few neighbours to find their blocks one by one. */
static inline bool sbm_graph_is_sparse(const sbm_searcher *self)
{
    return self->graph->shape.edges < 4 * (uint64_t)self->linked;
}

/* A length under the current model, as it compares with the other's. */
static inline double sbm_search_credited(const sbm_searcher *self, double length)
{
    return length - (self->model->degree_corrected ? self->credit : 0);
}

/* About what a length under the current model saves against a single block. */
static inline double sbm_search_saving(const sbm_searcher *self, double length)
{
    return self->single - (self->model->degree_corrected ? 0 : self->single_credit) - length;
}

/* The blocks save only a few nats per node, which is not much more than naming its block costs. */
static inline bool sbm_pattern_is_weak(const sbm_searcher *self)
{
    return sbm_search_saving(self, SBM_MIN(self->best.score, self->now.score)) <
           (double)SBM_WEAK_SAVING * self->linked;
}

/* Takes a step that changes the partition and scores it. */
void sbm_search_change(sbm_searcher *self, sbm_fit_step step);
void sbm_search_note(const sbm_searcher *self, bool soft, double score);

void sbm_search_keep(sbm_searcher *self);
/* Returns the gain over the best partition so far, which may be negative. */
double sbm_search_keep_if_better(sbm_searcher *self);
void sbm_search_revert(sbm_searcher *self);

/* Moving passes that cool from `hot` to `cold`. They end early once few nodes move. */
void sbm_search_move(sbm_searcher *self, unsigned passes, double hot, double cold);
void sbm_search_merge(sbm_searcher *self, uint32_t fewest, uint32_t most);

void sbm_search_embed(const sbm_searcher *self, sbm_embed_mode mode, unsigned passes);
/* Embeds for `passes`, or for as long as the growth is rising, and returns the last finding. */
sbm_finding sbm_search_probe_along(const sbm_searcher *self, sbm_embed_mode mode, unsigned passes);

static inline sbm_finding sbm_search_probe(const sbm_searcher *self, unsigned passes)
{
    return sbm_search_probe_along(self, SBM_EMBED_ACROSS, passes);
}

/* The cost of moves and merges grows with the pieces, so many blocks are each cut in fewer. */
static inline unsigned sbm_ways_for(uint32_t blocks)
{
    if (blocks <= 2)
        return SBM_MAX_WAYS;
    return blocks <= 32 ? 4 : 2;
}

/* What a probe has found. */
typedef enum sbm_hint {
    SBM_HINT_NONE,
    SBM_HINT_FAINT,    /* a pattern across a block, too weak for hard labels */
    SBM_HINT_OUTLIERS, /* a few nodes that stand out together */
    SBM_HINT_PATTERN
} sbm_hint;

sbm_hint sbm_search_hint(const sbm_searcher *self, sbm_finding found);

/* These cut the blocks: along the embedding, by whom their nodes link to, or into tightly knit
 * groups. */
void sbm_search_cut(sbm_searcher *self, sbm_split_scope scope, unsigned ways);
void sbm_search_cut_profiles(sbm_searcher *self);
void sbm_search_cut_groups(sbm_searcher *self, uint32_t ways);

/* After a cut, lets the nodes move, merges back all that does not pay, and keeps the result if it
 * is the best so far. Returns the gain. */
double sbm_search_refine(sbm_searcher *self, uint32_t blocks_before);

#endif
