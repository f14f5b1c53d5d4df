#include "search/nested/side_places.h"

#include "base/budget.h"
#include "pass/pass.h"

/* Of 32 old places. */
typedef struct side_word {
    uint32_t lefts;  /* a bit for each that holds a left node */
    uint32_t before; /* the left nodes in earlier words */
} side_word;

typedef struct parter {
    const sbm_tree *tree;
    uint32_t left_nodes;
    side_word *words;
    uint32_t place; /* the old one that the depths have come to */
} parter;

static void mark_left(void *context, const sbm_chunk *chunk)
{
    const parter *self = context;
    const uint32_t *places = chunk->own[0];
    for (uint32_t node = chunk->begin; node < SBM_MIN(chunk->end, self->left_nodes); node++) {
        const uint32_t place = places[node - chunk->first];
        self->words[place / 32].lefts |= 1U << place % 32;
    }
}

static void place_nodes(void *context, const sbm_chunk *chunk)
{
    const parter *self = context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++) {
        const uint32_t old = ((const uint32_t *)chunk->own[0])[node - chunk->first];
        const side_word word = self->words[old / 32];
        const uint32_t lefts = word.before + sbm_count_bits(word.lefts & ((1U << old % 32) - 1));
        ((uint32_t *)chunk->own[1])[node - chunk->first] =
            node < self->left_nodes ? lefts : self->left_nodes + (old - lefts);
    }
}

/* A node starts every group that has started since the last node of its side. */
static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    parter *self = user;
    const unsigned deepest = SBM_MAX(self->tree->height - 1, 1);
    for (uint32_t place = first; place < first + count; place++) {
        if (place == 0 || place == self->left_nodes)
            self->place = 0;
        unsigned depth = 0;
        for (bool found = false; !found; self->place++) {
            depth = SBM_MAX(depth, sbm_tree_depth(self->tree, self->place));
            const bool left = self->words[self->place / 32].lefts >> self->place % 32 & 1;
            found = left == (place < self->left_nodes);
        }
        *depths++ = (uint8_t)SBM_MIN(depth, deepest);
    }
    return SBM_OK;
}

static sbm_status place_sides(parter *self, sbm_nesting *nesting, sbm_nesting *next)
{
    sbm_graph *graph = nesting->graph;
    const size_t words = sbm_divide_up(graph->shape.nodes, 32);
    self->words = sbm_alloc(graph->job, words, sizeof *self->words, "the hierarchy");
    if (!self->words)
        return SBM_ERROR_MEMORY;
    sbm_pass marking = {.visit = mark_left,
                        .context = self,
                        .columns = {{&nesting->places, SBM_READ}},
                        .in_order = true};
    SBM_TRY(sbm_sweep_run(graph, &marking));
    for (size_t w = 1; w < words; w++)
        self->words[w].before =
            self->words[w - 1].before + sbm_count_bits(self->words[w - 1].lefts);
    sbm_pass placing = {.visit = place_nodes,
                        .context = self,
                        .columns = {{&nesting->places, SBM_READ}, {&next->places, SBM_WRITE}}};
    return sbm_sweep_run(graph, &placing);
}

sbm_status sbm_part_nesting(sbm_nesting *nesting)
{
    sbm_graph *graph = nesting->graph;
    parter self = {.tree = &nesting->tree, .left_nodes = graph->shape.left_nodes};
    if (!self.left_nodes)
        return SBM_OK;
    sbm_nesting next;
    if (sbm_nesting_begin(graph, &next) == SBM_OK)
        (void)place_sides(&self, nesting, &next);
    const sbm_status status = sbm_nesting_finish(&next, read_depths, &self);
    sbm_free(graph->job, self.words);
    if (status == SBM_OK)
        sbm_nesting_move(nesting, &next);
    return status;
}
