#include "search/nested/parting.h"

#include "base/budget.h"
#include "pass/pass.h"

/* The nodes of the first kind come to have the first places, and each kind keeps its order. */
typedef struct parter {
    const sbm_nesting *nesting;
    bool (*is_first)(const sbm_shape *shape, const sbm_chunk *chunk, uint32_t node);
    bool lumped;          /* the second kind becomes one block */
    sbm_tree_word *words; /* a bit for each old place that holds the first kind */
    uint32_t firsts;
    uint32_t place; /* the old one that the depths have come to */
} parter;

static void mark_firsts(void *context, const sbm_chunk *chunk)
{
    parter *self = context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++) {
        const uint32_t place = ((const uint32_t *)chunk->own[0])[node - chunk->first];
        const uint32_t first = self->is_first(&self->nesting->graph->shape, chunk, node);
        self->words[place / 32].firsts |= first << place % 32;
        self->firsts += first;
    }
}

static bool holds_first(const parter *self, uint32_t place)
{
    return self->words[place / 32].firsts >> place % 32 & 1;
}

static void place_nodes(void *context, const sbm_chunk *chunk)
{
    const parter *self = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t old = ((const uint32_t *)chunk->own[0])[i];
        const sbm_tree_word word = self->words[old / 32];
        const uint32_t firsts = word.before + sbm_count_bits(word.firsts & ((1U << old % 32) - 1));
        ((uint32_t *)chunk->own[1])[i] =
            holds_first(self, old) ? firsts : self->firsts + (old - firsts);
    }
}

/* A node starts every group that has started since the last node of its kind. */
static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    parter *self = user;
    const sbm_tree *tree = &self->nesting->tree;
    const unsigned deepest = SBM_MAX(tree->height - 1, 1);
    for (uint32_t place = first; place < first + count; place++) {
        if (place == 0 || place == self->firsts)
            self->place = 0;
        unsigned depth = 0;
        for (bool found = self->lumped && place > self->firsts; !found; self->place++) {
            depth = SBM_MAX(depth, sbm_tree_depth(tree, self->place));
            found = holds_first(self, self->place) == (place < self->firsts);
        }
        *depths++ = (uint8_t)SBM_MIN(depth, deepest);
    }
    return SBM_OK;
}

static sbm_status place_kinds(parter *self, sbm_nesting *nesting, sbm_nesting *next)
{
    sbm_graph *graph = nesting->graph;
    const size_t words = sbm_divide_up(graph->shape.nodes, 32);
    self->words = sbm_alloc(graph->job, words, sizeof *self->words, "the hierarchy");
    if (!self->words)
        return SBM_ERROR_MEMORY;
    sbm_pass marking = {.visit = mark_firsts,
                        .context = self,
                        .columns = {{&nesting->places, SBM_READ}},
                        .in_order = true};
    SBM_TRY(sbm_sweep_run(graph, &marking));
    for (size_t w = 1; w < words; w++)
        self->words[w].before =
            self->words[w - 1].before + sbm_count_bits(self->words[w - 1].firsts);
    sbm_pass placing = {.visit = place_nodes,
                        .context = self,
                        .columns = {{&nesting->places, SBM_READ}, {&next->places, SBM_WRITE}}};
    return sbm_sweep_run(graph, &placing);
}

static sbm_status part(sbm_nesting *nesting, parter self)
{
    sbm_nesting next;
    if (sbm_nesting_begin(nesting->graph, &next) == SBM_OK)
        (void)place_kinds(&self, nesting, &next);
    const sbm_status status = sbm_nesting_finish(&next, read_depths, &self);
    sbm_free(nesting->graph->job, self.words);
    if (status == SBM_OK)
        sbm_nesting_move(nesting, &next);
    return status;
}

static bool has_edges(const sbm_shape *shape, const sbm_chunk *chunk, uint32_t node)
{
    (void)shape;
    return chunk->degrees[node - chunk->first][0] || chunk->degrees[node - chunk->first][1];
}

sbm_status sbm_part_isolated(sbm_nesting *nesting)
{
    return part(nesting, (parter){.nesting = nesting, .is_first = has_edges, .lumped = true});
}

static bool is_left(const sbm_shape *shape, const sbm_chunk *chunk, uint32_t node)
{
    (void)chunk;
    return node < shape->left_nodes;
}

sbm_status sbm_part_nesting(sbm_nesting *nesting)
{
    if (!nesting->graph->shape.left_nodes)
        return SBM_OK;
    return part(nesting, (parter){.nesting = nesting, .is_first = is_left});
}
