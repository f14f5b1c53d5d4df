#include "search/nested/newcomers.h"

#include "base/paged.h"
#include "base/sort.h"
#include "pass/pass.h"

enum { MOST_VOTES = 64, VOTING_ROUNDS = 2, STEP = 4096, SORT_RECORD_BYTES = 64 };

/* Of an even sample of a node's neighbours. */
typedef struct ballot {
    uint32_t seen, asked, count;
    sbm_block_id votes[MOST_VOTES]; /* rising */
} ballot;

/* Blocks are in depth-first order, so those of a group are neighbours. The shortest range that has
 * half of the votes is taken again and again, which is the half-sample mode. */
static sbm_block_id densest_vote(const sbm_block_id *votes, uint32_t count)
{
    while (count > 2) {
        const uint32_t half = count / 2 + 1;
        uint32_t best = 0;
        for (uint32_t first = 1; first + half <= count; first++)
            if (votes[first + half - 1] - votes[first] < votes[best + half - 1] - votes[best])
                best = first;
        votes += best;
        count = half;
    }
    return *votes;
}

static void add_vote(ballot *box, sbm_block_id block)
{
    box->asked++;
    if (block == SBM_NO_BLOCK)
        return;
    uint32_t at = box->count++;
    for (; at > 0 && box->votes[at - 1] > block; at--)
        box->votes[at] = box->votes[at - 1];
    box->votes[at] = block;
}

/* Column 0 has the votes, and 1 gets the outcome for each node that has no block there. */
static void vote(void *context, const sbm_chunk *chunk)
{
    (void)context;
    ballot *box = chunk->scratch;
    const sbm_block_id *votes = chunk->near[0];
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint32_t i = row->node - chunk->first, length = row->length[0] + row->length[1];
        sbm_block_id *block = (sbm_block_id *)chunk->own[1] + i;
        const uint32_t stride = (chunk->lengths[i][0] + chunk->lengths[i][1]) / MOST_VOTES + 1;
        for (uint32_t j = 0; *block == SBM_NO_BLOCK && j < length; j++)
            if (box->seen++ % stride == 0)
                add_vote(box, votes[index[j]]);
        index += length;
        if (row->flags & SBM_ROW_CONTINUES)
            continue;
        if (box->count > 0 && 2 * box->count >= box->asked)
            *block = densest_vote(box->votes, box->count);
        box->seen = box->asked = box->count = 0;
    }
}

static sbm_status hold_vote(sbm_column *heard, sbm_column *outcomes)
{
    sbm_pass pass = {.visit = vote,
                     .columns = {{heard, SBM_NEAR}, {outcomes, SBM_WRITE}},
                     .scratch_bytes = sizeof(ballot)};
    return sbm_pass_run(heard->graph, &pass);
}

static void clear_blocks(void *context, const sbm_chunk *chunk)
{
    (void)context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        ((sbm_block_id *)chunk->own[0])[node - chunk->first] = SBM_NO_BLOCK;
}

static void count_strangers(void *context, const sbm_chunk *chunk)
{
    (void)context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        chunk->sums[0] +=
            ((const sbm_block_id *)chunk->own[0])[node - chunk->first] == SBM_NO_BLOCK;
}

static sbm_status place_newcomers(sbm_graph *graph, sbm_column *blocks, sbm_column *votes,
                                  uint64_t *strangers)
{
    for (unsigned round = 0;; round++) {
        int64_t count = 0;
        SBM_TRY(sbm_sweep_run(graph, &(sbm_pass){.visit = count_strangers,
                                                 .columns = {{blocks, SBM_READ}},
                                                 .sums = &count,
                                                 .sum_count = 1}));
        *strangers = (uint64_t)count;
        if (count == 0 || round == VOTING_ROUNDS)
            return SBM_OK;
        if (graph->shape.left_nodes) {
            SBM_TRY(sbm_sweep_run(
                graph, &(sbm_pass){.visit = clear_blocks, .columns = {{votes, SBM_WRITE}}}));
            SBM_TRY(hold_vote(blocks, votes));
        } else {
            SBM_TRY(sbm_column_copy(votes, blocks));
        }
        SBM_TRY(hold_vote(votes, blocks));
    }
}

sbm_status sbm_place_newcomers(sbm_graph *graph, sbm_column *blocks, uint64_t *strangers)
{
    sbm_column votes = {0};
    if (sbm_column_open(graph, sizeof(sbm_block_id), &votes) == SBM_OK)
        (void)place_newcomers(graph, blocks, &votes, strangers);
    sbm_column_close(&votes);
    return sbm_job_status(graph->job);
}

/* A node sorts by its side, by whether it is a stranger, by its place in its own tree, and last by
 * its number. */
enum { NODE_BITS = 31, STRANGER_BIT = 62, RIGHT_BIT = 63 };
#define NODE_MASK ((UINT64_C(1) << NODE_BITS) - 1)

typedef struct grafter {
    sbm_graph *graph;
    const sbm_tree *tree;
    const sbm_nesting *seed;
    sbm_sorter *by_place, *by_node;
    sbm_paged depths;
} grafter;

static sbm_status sort_nodes(grafter *graft, const sbm_column *blocks)
{
    const sbm_shape *shape = &graft->graph->shape;
    sbm_block_id own[STEP];
    uint32_t seeded[STEP] = {0};
    for (uint64_t first = 0; first < shape->nodes; first += STEP) {
        const uint32_t count = SBM_MIN(STEP, shape->nodes - first);
        SBM_TRY(sbm_column_read(blocks, first, count, own));
        if (graft->seed)
            SBM_TRY(sbm_column_read(&graft->seed->places, first, count, seeded));
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t node = first + i, stranger = own[i] == SBM_NO_BLOCK;
            const uint64_t key = (uint64_t)(node >= shape->left_nodes) << RIGHT_BIT |
                                 stranger << STRANGER_BIT |
                                 (uint64_t)(stranger ? seeded[i] : own[i]) << NODE_BITS | node;
            SBM_TRY(sbm_sorter_add(graft->by_place, &(sbm_sort_record){key, 0, "", 0}));
        }
    }
    return SBM_OK;
}

/* The tiers in which two places of a tree have different groups. */
static unsigned tiers_apart(const sbm_tree *tree, uint32_t one, uint32_t other)
{
    unsigned tier = 0;
    for (; one != other; tier++) {
        one = sbm_tree_parent(tree, tier, one);
        other = sbm_tree_parent(tree, tier, other);
    }
    return tier - (tier > 0);
}

static uint8_t depth_between(const grafter *graft, uint64_t before, uint64_t key)
{
    const unsigned top = SBM_MAX(graft->tree->height - 1, 1);
    if (before >> STRANGER_BIT != key >> STRANGER_BIT)
        return (uint8_t)top;
    const sbm_tree *tree =
        key >> STRANGER_BIT & 1 && graft->seed ? &graft->seed->tree : graft->tree;
    const unsigned depth =
        tiers_apart(tree, before >> NODE_BITS & NODE_MASK, key >> NODE_BITS & NODE_MASK);
    return (uint8_t)SBM_MIN(depth, top);
}

static sbm_status write_places(grafter *graft, sbm_nesting *nesting)
{
    const uint32_t nodes = graft->graph->shape.nodes;
    sbm_sort_record record;
    uint64_t before = 0;
    for (uint32_t place = 0; sbm_sorter_next(graft->by_place, &record); place++) {
        *(uint8_t *)sbm_paged_edit(&graft->depths, place) =
            depth_between(graft, before, record.key);
        before = record.key;
        SBM_TRY(sbm_sorter_add(graft->by_node,
                               &(sbm_sort_record){record.key & NODE_MASK, place, "", 0}));
    }
    uint32_t places[STEP];
    for (uint32_t node = 0; sbm_sorter_next(graft->by_node, &record); node++) {
        places[node % STEP] = (uint32_t)record.value;
        if (node % STEP == STEP - 1 || node == nodes - 1)
            SBM_TRY(
                sbm_column_write(&nesting->places, node - node % STEP, node % STEP + 1, places));
    }
    return sbm_job_status(graft->graph->job);
}

static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    grafter *graft = user;
    for (uint32_t i = 0; i < count; i++)
        depths[i] = *(const uint8_t *)sbm_paged_get(&graft->depths, first + i);
    return sbm_job_status(graft->graph->job);
}

sbm_status sbm_nesting_from_tree(sbm_column *blocks, const sbm_tree *tree, const sbm_nesting *seed,
                                 sbm_nesting *nesting)
{
    sbm_graph *graph = blocks->graph;
    const size_t nodes = graph->shape.nodes;
    const size_t memory = SBM_MIN(
        SBM_MIN(sbm_graph_make_room(graph, 4 * SBM_SORT_MIN_MEMORY) / 4, nodes * SORT_RECORD_BYTES),
        SBM_SORT_MOST_MEMORY);
    grafter graft = {graph,
                     tree,
                     seed,
                     sbm_sorter_create(graph->job, memory),
                     sbm_sorter_create(graph->job, memory),
                     {0}};
    if (sbm_nesting_begin(graph, nesting) == SBM_OK &&
        sbm_paged_open(graph->job, nodes, 1, SBM_MIB, "the hierarchy", &graft.depths) == SBM_OK &&
        sort_nodes(&graft, blocks) == SBM_OK)
        (void)write_places(&graft, nesting);
    sbm_sorter_destroy(graft.by_place);
    sbm_sorter_destroy(graft.by_node);
    const sbm_status status = sbm_nesting_finish(nesting, read_depths, &graft);
    sbm_paged_close(&graft.depths);
    return status;
}
