/* Label propagation with a modularity penalty and a cap on the load. */
#include "search/nested/clustering.h"

#include "blocks/row_sums.h"
#include "pass/pass.h"

enum { SLOTS = 4 * SBM_MOST_CLUSTER_SAMPLE, LABELS = 0, VOTES = 1 };

enum { AHEAD = 2, LIST_AHEAD = 512, LINE_IDS = 16 };

typedef struct mover {
    sbm_clustering *clusters;
    uint32_t sample, key;
    bool in_order;
} mover;

typedef struct desk {
    bool within_node;
    sbm_link cells[SBM_MOST_CLUSTER_SAMPLE];
    sbm_link table[]; /* for sbm_row_sums */
} desk;

static uint32_t mix(uint32_t key, uint32_t item)
{
    return (uint32_t)((key ^ item) * 0x9E3779B97F4A7C15 >> 32);
}

static bool shift_load(uint32_t *loads, uint32_t from, uint32_t to, uint32_t load)
{
    if (loads[to] + load > SBM_SET_LOAD)
        return false;
    loads[from] -= load;
    loads[to] += load;
    return true;
}

/* Moves in one batch do not see each other, so the cap is checked again here. */
static void commit(void *context, const sbm_chunk *batch, uint32_t i)
{
    uint32_t *loads = ((mover *)context)->clusters->loads;
    const uint32_t from = ((const uint32_t *)batch->own[LABELS])[i];
    uint32_t *to = (uint32_t *)batch->next[LABELS] + i;
    if (!shift_load(loads, from, *to, sbm_node_load(batch->degrees[i])))
        *to = from;
}

/* Neighbours at even steps from a random start, both in units of 2^−16. */
typedef struct picks {
    const uint32_t *index;
    uint32_t taken, start, step;
    uint32_t salt;
} picks;

/* A hub goes by the first part of its list. */
static picks draw_sample(const mover *moves, const sbm_graph_row *row, const uint32_t *index)
{
    const uint32_t length = SBM_MIN(row->length[0] + row->length[1], SBM_ROWS_IDS);
    const uint32_t salt = mix(moves->key, row->node);
    if (length <= moves->sample)
        return (picks){index, length, 0, 1 << 16, salt};
    const uint32_t step = (length << 16) / moves->sample;
    return (picks){index, moves->sample, salt % step, step, salt};
}

static uint32_t sampled(picks drawn, uint32_t i)
{
    return drawn.index[(drawn.start + i * drawn.step) >> 16];
}

/* Returns how many labels the sampled neighbours have. */
static uint32_t tally(const sbm_chunk *chunk, picks drawn)
{
    desk *own = chunk->scratch;
    const uint32_t *labels = chunk->near[LABELS];
    uint32_t found[SBM_MOST_CLUSTER_SAMPLE];
    for (uint32_t i = 0; i < drawn.taken; i++)
        found[i] = labels[sampled(drawn, i)];
    sbm_row_sums sums = sbm_row_sums_in(own->table, SLOTS, UINT32_MAX);
    for (uint32_t i = 0; i < drawn.taken; i++)
        sbm_row_sums_add(&sums, found[i], 1);
    return sbm_row_sums_take(&sums, own->cells);
}

static uint32_t choose(const mover *moves, const sbm_link *cells, uint32_t count, uint32_t from,
                       uint32_t load, double penalty)
{
    const uint32_t *loads = moves->clusters->loads;
    uint64_t staying = 0;
    for (const sbm_link *cell = cells; cell < cells + count; cell++)
        staying += cell->to == from ? cell->edges : 0;
    uint32_t best = from;
    double most = (double)staying - penalty * (loads[from] - load);
    for (const sbm_link *cell = cells; cell < cells + count; cell++) {
        if ((double)(uint32_t)cell->edges <= most)
            continue;
        const double gain = (double)(uint32_t)cell->edges - penalty * loads[cell->to];
        if (gain > most && loads[cell->to] + load <= SBM_SET_LOAD) {
            most = gain;
            best = cell->to;
        }
    }
    return best;
}

static sbm_link runner_up(const sbm_link *cells, uint32_t count, uint32_t label, uint32_t salt)
{
    uint64_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t rank =
            cells[i].edges << 48 | (uint64_t)(mix(salt, cells[i].to) >> 16) << 32 | cells[i].to;
        most = SBM_MAX(most, cells[i].to == label ? 0 : rank);
    }
    return (sbm_link){(uint32_t)most, most >> 48};
}

static void move_node(const mover *moves, const sbm_chunk *chunk, uint32_t node, picks drawn)
{
    const sbm_link *cells = ((desk *)chunk->scratch)->cells;
    const uint32_t i = node - chunk->first;
    const uint32_t from = ((const uint32_t *)chunk->own[LABELS])[i];
    const uint32_t load = sbm_node_load(chunk->degrees[i]);
    const uint32_t taken = drawn.taken;
    const uint32_t count = tally(chunk, drawn);
    const uint32_t to = choose(moves, cells, count, from, load, taken / moves->clusters->scale);
    const sbm_link other = runner_up(cells, count, to, drawn.salt);
    ((sbm_vote *)chunk->own[VOTES])[i] =
        (sbm_vote){other.to, (uint32_t)other.edges * (load - SBM_NODE_LOAD) / taken};
    if (to == from)
        return;
    if (moves->in_order)
        (void)shift_load(moves->clusters->loads, from, to, load);
    ((uint32_t *)chunk->next[LABELS])[i] = to;
    chunk->changed[i] = 1;
}

/* The time goes in waiting for memory, so the labels are fetched some rows ahead, and the lists
 * further ahead still. */
static void move_nodes(void *context, const sbm_chunk *chunk)
{
    desk *own = chunk->scratch;
    const uint32_t *labels = chunk->near[LABELS];
    const uint32_t *index = chunk->index;
    const uint32_t *fetched = index, *end = index;
    picks samples[AHEAD];
    for (uint32_t r = 0; r < chunk->row_count; r++)
        end += chunk->rows[r].length[0] + chunk->rows[r].length[1];
    for (uint32_t r = 0; r < chunk->row_count + AHEAD; r++) {
        picks *drawn = &samples[r % AHEAD];
        if (r >= AHEAD) {
            const sbm_graph_row *row = &chunk->rows[r - AHEAD];
            if (!own->within_node && drawn->taken > 0)
                move_node(context, chunk, row->node, *drawn);
            own->within_node = row->flags & SBM_ROW_CONTINUES;
        }
        if (r >= chunk->row_count)
            continue;
        *drawn = draw_sample(context, &chunk->rows[r], index);
        index += chunk->rows[r].length[0] + chunk->rows[r].length[1];
        for (; fetched - index < LIST_AHEAD && end - fetched > LINE_IDS; fetched += LINE_IDS)
            __builtin_prefetch(fetched);
        for (uint32_t i = 0; i < drawn->taken; i++)
            __builtin_prefetch(&labels[sampled(*drawn, i)]);
    }
}

sbm_status sbm_clusters_move(sbm_clustering *clusters, uint32_t sample, uint64_t key)
{
    mover moves = {clusters, sample, (uint32_t)key, clusters->graph->small};
    sbm_pass pass = {.visit = move_nodes,
                     .context = &moves,
                     .columns = {[LABELS] = {&clusters->labels, SBM_NEAR | SBM_CHANGE},
                                 [VOTES] = {&clusters->votes, SBM_WRITE}},
                     .scratch_bytes = sizeof(desk) + sbm_row_sums_bytes(SLOTS),
                     .in_order = moves.in_order,
                     .commit = commit};
    return sbm_pass_run(clusters->graph, &pass);
}
