#include "search/nested/join.h"

#include "pass/pass.h"

/* In nodes: a block that takes part, and the total beyond which a window may not hold them. */
enum { LARGE = 1 << 10, TOO_LARGE = 1 << 15 };

#define NO_LABEL UINT32_MAX

static const char what[] = "the largest blocks";

typedef struct large_block {
    sbm_block_id block;
    uint32_t size;
    uint32_t label, lead; /* Boyer and Moore's vote for the majority */
} large_block;

typedef struct joiner {
    const sbm_tree *tree;
    large_block *large; /* in order */
    uint32_t count;
    bool apart;
} joiner;

static void list_large(joiner *self)
{
    const sbm_tree *tree = self->tree;
    for (uint64_t place = 0; place < tree->count[0]; place += LARGE) {
        const sbm_block_id block = sbm_tree_parent(tree, 0, (uint32_t)place);
        const uint32_t size = sbm_tree_children(tree, 1, block);
        if (size >= LARGE && (!self->count || self->large[self->count - 1].block != block))
            self->large[self->count++] = (large_block){.block = block, .size = size};
    }
}

/* NULL if the block is not large. */
static large_block *find_large(const joiner *self, sbm_block_id block)
{
    large_block *at = self->large;
    for (uint32_t left = self->count; left > 1; left -= left / 2)
        at += at[left / 2].block <= block ? left / 2 : 0;
    return at->block == block ? at : NULL;
}

static void vote(void *context, const sbm_chunk *chunk)
{
    const joiner *self = context;
    const uint32_t *places = chunk->own[0];
    const sbm_label *labels = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        large_block *large = find_large(self, sbm_tree_parent(self->tree, 0, places[i]));
        if (!large)
            continue;
        const bool apart = self->apart && !chunk->degrees[i][0] && !chunk->degrees[i][1];
        const uint32_t label = apart ? NO_LABEL : labels[i];
        if (large->lead == 0)
            large->label = label;
        large->lead += large->label == label ? 1 : -1U;
    }
}

/* Keeps only the blocks of the first label from `first` on that has enough. */
static void choose_label(joiner *self, uint32_t first)
{
    uint32_t chosen = NO_LABEL;
    for (const large_block *at = self->large; at < self->large + self->count; at++) {
        if (at->label < first || at->label >= chosen)
            continue;
        uint32_t nodes = 0;
        for (uint32_t i = 0; i < self->count; i++)
            nodes += self->large[i].label == at->label ? self->large[i].size : 0;
        if (nodes >= TOO_LARGE && nodes > at->size)
            chosen = at->label;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++)
        if (self->large[i].label == chosen && chosen != NO_LABEL)
            self->large[kept++] = self->large[i];
    self->count = kept;
}

/* The others follow the first. A block that comes after one of them starts the groups that it did.
 */
static void reorder(const joiner *self, sbm_block_id *order, uint8_t *depths)
{
    const sbm_tree *tree = self->tree;
    unsigned depth = 0;
    for (sbm_block_id block = 0, at = 0; block < tree->count[1]; block++) {
        depth = SBM_MAX(depth, sbm_tree_depth(tree, sbm_tree_first_place(tree, 1, block)));
        const large_block *large = find_large(self, block);
        if (large && large != self->large)
            continue;
        for (uint32_t i = 0; i < (large ? self->count : 1); i++, depth = 0) {
            order[at] = large ? large[i].block : block;
            depths[at++] = (uint8_t)depth;
        }
    }
}

static sbm_status join(joiner *self, const sbm_nesting *nesting, sbm_column *labels,
                       uint32_t *label, sbm_nesting *next)
{
    list_large(self);
    if (self->count < 2)
        return SBM_OK;
    sbm_pass sweep = {.visit = vote,
                      .context = self,
                      .columns = {{sbm_nesting_places(nesting), SBM_READ}, {labels, SBM_READ}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(nesting->graph, &sweep));
    choose_label(self, *label);
    if (self->count == 0)
        return SBM_OK;
    *label = self->large->label + 1;
    const size_t blocks = self->tree->count[1];
    sbm_block_id *order = sbm_alloc(self->tree->job, blocks, sizeof *order + 1, what);
    if (!order)
        return SBM_ERROR_MEMORY;
    reorder(self, order, (uint8_t *)(order + blocks));
    const sbm_status status =
        sbm_nesting_regraft(nesting, 1, order, (uint8_t *)(order + blocks), next);
    sbm_free(self->tree->job, order);
    return status;
}

sbm_status sbm_join_large_blocks(const sbm_nesting *nesting, sbm_column *labels, bool apart,
                                 uint32_t *label, sbm_nesting *next)
{
    const sbm_tree *tree = &nesting->tree;
    joiner self = {.tree = tree, .apart = apart};
    self.large = sbm_alloc(tree->job, tree->count[0] / LARGE + 1, sizeof *self.large, what);
    const sbm_status status =
        self.large ? join(&self, nesting, labels, label, next) : SBM_ERROR_MEMORY;
    sbm_free(tree->job, self.large);
    return status;
}
