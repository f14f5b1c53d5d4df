#include "fit/weights/tally.h"

#include "estimate/soft_figures.h"
#include "pass/pass.h"
#include "store/weight_codec.h"

/* Every pair of this many blocks has its own slot. With more, a cell that finds its slot taken
 * sends the one there to the sort. */
enum { SLOTTED_BLOCKS = 384 };

typedef struct slot {
    uint64_t key;
    sbm_mark_sums sums;
} slot;

typedef struct tallier {
    const sbm_weighting *weighting;
    sbm_sorter *sorter;
    bool directed;
    bool plain; /* the marks are the weights themselves, as the bits of floats */
    uint32_t blocks;
    uint64_t slot_count;
    slot *slots;
    double weights[SBM_RECORD_ENTRIES];
} tallier;

static void mark_plainly(const void *context, const sbm_shape *shape, const sbm_record *record,
                         sbm_edge_mark *marks)
{
    tallier *self = (tallier *)context;
    const double unit = sbm_weight_unit(self->weighting);
    sbm_record_weights(shape, record, self->weights);
    for (uint32_t i = 0; i < record->count; i++)
        memcpy(marks + i, &(float){(float)(self->weights[i] / unit)}, sizeof *marks);
}

static void send_slot(const tallier *self, slot *full)
{
    sbm_weight_cell part = {.from = (sbm_block_id)(full->key / self->blocks),
                            .to = (sbm_block_id)(full->key % self->blocks)};
    const sbm_mark_sums sums = sbm_add_sums((sbm_mark_sums){0}, full->sums,
                                            !self->directed && part.from == part.to ? 0.5 : 1);
    if (self->plain)
        part.weight = sums.first;
    else
        part.marks = sums;
    if (self->weighting->law == &sbm_geometric_law)
        part.weight = (sums.edges + sums.first) / sbm_weight_unit(self->weighting);
    if (sums.edges > 0)
        (void)sbm_sort_cell(self->sorter, &part);
    full->sums = (sbm_mark_sums){0};
}

static inline void add_edge(const tallier *self, uint64_t key, sbm_edge_mark mark, double share)
{
    float weight = 0;
    memcpy(&weight, &mark, sizeof weight);
    const double value = self->plain ? (double)weight : (double)mark;
    slot *at = &self->slots[self->blocks <= SLOTTED_BLOCKS
                                ? key
                                : (key * 0x9E3779B97F4A7C15U >> 32) * self->slot_count >> 32];
    if (at->key != key)
        send_slot(self, at);
    *at = (slot){key, sbm_add_sums(at->sums, (sbm_mark_sums){1, value, value * value}, share)};
}

static void add_rows(void *context, const sbm_chunk *chunk)
{
    const tallier *self = context;
    const uint32_t *labels = chunk->near[0];
    size_t entry = 0;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint64_t from = ((const uint32_t *)chunk->own[0])[row->node - chunk->first];
        for (const size_t end = entry + row->length[0]; entry < end; entry++) {
            __builtin_prefetch(labels + chunk->index[entry + SBM_LOOKAHEAD]);
            const uint32_t to = labels[chunk->index[entry]];
            if (self->directed || to >= from)
                add_edge(self, from * self->blocks + to, chunk->marks[entry], 1);
        }
        entry += row->length[1];
    }
}

static void add_shared_edge(const tallier *self, const sbm_share *sources, const sbm_share *targets,
                            sbm_edge_mark mark)
{
    for (const sbm_share *from = sources; from < sources + SBM_NESTED_SLOTS && from->weight; from++)
        for (const sbm_share *to = targets; to < targets + SBM_NESTED_SLOTS && to->weight; to++)
            if (self->directed || to->block >= from->block)
                add_edge(self, (uint64_t)from->block * self->blocks + to->block, mark,
                         (double)from->weight / SBM_ONE * to->weight / SBM_ONE);
}

static void add_shared_rows(void *context, const sbm_chunk *chunk)
{
    const sbm_share(*own)[SBM_NESTED_SLOTS] = (const void *)chunk->own[0];
    const sbm_share(*near)[SBM_NESTED_SLOTS] = chunk->near[0];
    size_t entry = 0;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        for (const size_t end = entry + row->length[0]; entry < end; entry++)
            add_shared_edge(context, own[row->node - chunk->first], near[chunk->index[entry]],
                            chunk->marks[entry]);
        entry += row->length[1];
    }
}

/* In order, since the sums are of reals. */
static sbm_status run_pass(tallier *self, sbm_column *labels)
{
    sbm_pass pass = {.visit = sbm_holds_shares(labels) ? add_shared_rows : add_rows,
                     .context = self,
                     .columns = {{labels, SBM_NEAR}},
                     .in_order = true,
                     .every_rank = true};
    SBM_TRY(sbm_pass_run(labels->graph, &pass));
    for (slot *each = self->slots; each < self->slots + self->slot_count; each++)
        send_slot(self, each);
    return sbm_job_status(labels->graph->job);
}

sbm_status sbm_tally_weights(sbm_column *labels, uint32_t blocks, bool weighing, sbm_sorter *sorter)
{
    sbm_graph *graph = labels->graph;
    const uint64_t side = SBM_MIN(blocks, SLOTTED_BLOCKS);
    tallier *self = sbm_alloc(graph->job, 1, sizeof *self + side * side * sizeof(slot),
                              "the weights between blocks");
    if (!self)
        return SBM_ERROR_MEMORY;
    self->weighting = graph->weighting;
    self->sorter = sorter;
    self->directed = graph->shape.directed;
    self->blocks = blocks;
    self->slot_count = side * side;
    self->slots = (slot *)(self + 1);
    /* The marks of counts say what they weigh. */
    if (run_pass(self, labels) == SBM_OK && weighing &&
        self->weighting->law != &sbm_geometric_law) {
        self->plain = true;
        sbm_feed_mark(graph->feed, (sbm_marker){mark_plainly, self});
        (void)run_pass(self, labels);
        sbm_feed_mark(graph->feed, sbm_weighting_marker(self->weighting));
    }
    sbm_free(graph->job, self);
    return sbm_job_status(graph->job);
}
