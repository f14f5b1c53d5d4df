#include "search/nested/cut.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "pass/pass.h"

/* A graph of about half a million edges or more is cut into enough sets for threads to share. A
 * smaller one would lose more in length than it gained in time. */
enum { LEAST_SHARED_LOAD = 1 << 20, FEWEST_SETS = 6 };

static const char what[] = "the work sets";

/* The start of a block, as a place to cut. */
typedef struct boundary {
    uint32_t place;
    uint64_t load;  /* of all the places before it */
    uint64_t merit; /* the depth, then a random tie-break; 0 for no boundary at all */
} boundary;

/* Takes the blocks in order, and so needs the loads of only a window of them at a time. */
typedef struct cutter {
    const sbm_nesting *nesting;
    uint64_t key;
    sbm_block_id first_right; /* of two modes: it always starts a set */
    sbm_work_set *sets;
    uint32_t count;
    uint64_t wanted;
    uint64_t limit;       /* on the load of the open set */
    boundary start, best; /* its start, and the best end so far that leaves it half full */
    uint64_t load;        /* of the blocks taken */

    sbm_block_id first;
    uint32_t window;
    uint64_t *loads;
} cutter;

uint64_t sbm_wanted_load(uint64_t load, bool marked)
{
    const uint64_t most = SBM_SET_LOAD >> marked;
    return load < LEAST_SHARED_LOAD ? most : SBM_MIN(load / FEWEST_SETS, most);
}

static void cut_at(cutter *cuts, boundary end)
{
    const uint64_t load = end.load - cuts->start.load;
    cuts->sets[cuts->count] = (sbm_work_set){.nesting = cuts->nesting,
                                             .index = cuts->count,
                                             .first = cuts->start.place,
                                             .count = end.place - cuts->start.place,
                                             .load = load,
                                             .oversize = load > SBM_SET_LOAD};
    cuts->count++;
    cuts->start = end;
    cuts->best = (boundary){0};
    cuts->limit = cuts->wanted;
}

static boundary boundary_before(const cutter *cuts, sbm_block_id block)
{
    const sbm_tree *tree = &cuts->nesting->tree;
    const uint32_t place = sbm_tree_first_child(tree, 1, block);
    const uint64_t depth = sbm_tree_depth(tree, place);
    return (boundary){place, cuts->load, depth << 56 | sbm_hash(cuts->key, block) >> 8};
}

/* A cut at `best` leaves at most half a set open, so no boundary that was passed over could have
 * been the next set's end. */
static void take_block(cutter *cuts, sbm_block_id block, uint64_t load)
{
    if (2 * (cuts->load - cuts->start.load) >= cuts->limit) {
        const boundary here = boundary_before(cuts, block);
        if (here.merit > cuts->best.merit)
            cuts->best = here;
    }
    while (cuts->load > cuts->start.load && cuts->load + load - cuts->start.load > cuts->limit)
        cut_at(cuts, cuts->best.merit ? cuts->best : boundary_before(cuts, block));
    if (block == cuts->first_right && cuts->load > cuts->start.load)
        cut_at(cuts, boundary_before(cuts, block));
    cuts->load += load;
}

static void add_loads(void *context, const sbm_chunk *chunk)
{
    const cutter *cuts = context;
    const uint32_t *places = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t at = sbm_tree_parent(&cuts->nesting->tree, 0, places[i]) - cuts->first;
        if (at < cuts->window)
            cuts->loads[at] += sbm_node_load(chunk->degrees[i]);
    }
}

static sbm_status take_blocks(cutter *cuts)
{
    sbm_graph *graph = cuts->nesting->graph;
    const uint32_t blocks = cuts->nesting->tree.count[1];
    const uint32_t room = SBM_MIN(blocks, graph->job->runtime.memory / 4 / sizeof(uint64_t));
    cuts->loads = sbm_alloc(graph->job, room, sizeof(uint64_t), what);
    if (!cuts->loads)
        return SBM_ERROR_MEMORY;
    sbm_pass sweep = {.visit = add_loads,
                      .context = cuts,
                      .columns = {{sbm_nesting_places(cuts->nesting), SBM_READ}},
                      .in_order = true};
    for (; cuts->first < blocks; cuts->first += cuts->window) {
        cuts->window = SBM_MIN(room, blocks - cuts->first);
        SBM_TRY(sbm_sweep_run(graph, &sweep));
        for (uint32_t i = 0; i < cuts->window; i++) {
            take_block(cuts, cuts->first + i, cuts->loads[i]);
            cuts->loads[i] = 0;
        }
    }
    return SBM_OK;
}

static int larger_first(const void *left, const void *right)
{
    const sbm_work_set *a = left;
    const sbm_work_set *b = right;
    if (a->load != b->load)
        return a->load > b->load ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

void sbm_sort_work_sets(sbm_work_set *sets, uint32_t count)
{
    qsort(sets, count, sizeof *sets, larger_first);
}

/* Each set, from the largest, goes to the rank that has the least so far. */
static sbm_status assign_ranks(const sbm_graph *graph, sbm_work_set *sets, uint32_t count)
{
    uint64_t *loads = sbm_alloc(graph->job, graph->ranks->count, sizeof *loads, what);
    sbm_work_set *sorted = sbm_alloc(graph->job, count, sizeof *sorted, what);
    if (loads && sorted) {
        sbm_sort_work_sets(memcpy(sorted, sets, count * sizeof *sets), count);
        for (const sbm_work_set *set = sorted; set < sorted + count; set++) {
            unsigned least = 0;
            for (unsigned rank = 1; rank < graph->ranks->count; rank++)
                least = loads[rank] < loads[least] ? rank : least;
            loads[least] += set->load;
            sets[set->index].rank = least;
        }
    }
    sbm_free(graph->job, sorted);
    sbm_free(graph->job, loads);
    return sbm_job_status(graph->job);
}

sbm_status sbm_cut_work_sets(const sbm_nesting *nesting, uint64_t key, sbm_work_set **sets,
                             uint32_t *count)
{
    sbm_graph *graph = nesting->graph;
    uint64_t load = 0;
    SBM_TRY(sbm_graph_load(graph, &load));
    const uint64_t wanted = sbm_wanted_load(load, graph->weighting);
    /* After the first set, any two in a row on one side hold more than a full one. */
    *sets = sbm_alloc(graph->job, 2 * (load / wanted) + 6, sizeof **sets, what);
    if (!*sets)
        return SBM_ERROR_MEMORY;
    cutter cuts = {.nesting = nesting, .key = key, .sets = *sets, .wanted = wanted};
    const uint32_t left = graph->shape.left_nodes;
    cuts.first_right = sbm_tree_depth(&nesting->tree, left) ? sbm_nesting_tier(nesting, 1).left : 0;
    cuts.limit = wanted - sbm_hash(key, SBM_NO_BLOCK) % (wanted / 4 * 3);
    const sbm_status status = load > wanted ? take_blocks(&cuts) : SBM_OK;
    sbm_free(graph->job, cuts.loads);
    SBM_TRY(status);
    cut_at(&cuts, (boundary){.place = graph->shape.nodes, .load = load});
    *count = cuts.count;
    return graph->ranks ? assign_ranks(graph, *sets, *count) : SBM_OK;
}
