/* The rows of a soft count. Memory holds the shares of a window of places, and for each window the
 * workers go through all the sets, a block's row at a time. A cell is finished there if its row's
 * nodes are all in the set and its column's all in the window. */
#include "estimate/soft_count.h"

#include "blocks/row_sums.h"
#include "search/nested/crew.h"

enum {
    MOST_SLOTS = 1 << 14,
    SET_NODES = SBM_SET_LOAD / SBM_NODE_LOAD, /* at most, unless it is oversize */
    BUFFER_BYTES = 16384,
    AHEAD = 8
};

static const char what[] = "the nodes' shares";

typedef struct window {
    sbm_soft_count *count;
    uint32_t room;
    uint32_t first, places;
    sbm_packed_shares *shares;
    sbm_block_id first_column;
    uint32_t columns;
    int64_t *weights; /* of the blocks that may finish here, or −1 for one with strays */
    uint32_t slots, words, heads; /* in each worker */
} window;

/* All or part of a node's outward list, as offsets in the window. */
typedef struct part {
    uint32_t length;
    uint32_t self; /* the node's own offset, which only its last part has */
    uint32_t degree[2];
    uint32_t neighbours[];
} part;

/* One of the node's shares. These precede the part, and those of one block form a chain. */
typedef struct member {
    uint32_t next;             /* an offset in words, or 0 */
    uint16_t weight, distance; /* in words, to the part */
} member;

enum {
    PART_WORDS = sizeof(part) / sizeof(uint32_t),
    MEMBER_WORDS = sizeof(member) / sizeof(uint32_t),
    HEAD_WORDS = PART_WORDS + SBM_NESTED_SLOTS * MEMBER_WORDS
};

typedef struct counter {
    sbm_exact bound;
    const window *view;
    sbm_row_sums row;
    __int128_t *selves; /* by slot */
    uint32_t *words, *heads;
    uint32_t used;

    sbm_block_id first_row;
    uint32_t rows;
    bool in_rounds; /* the set's lists did not fit at once */
    bool within_node;
    sbm_packed_shares shares;
    sbm_range_reader nodes;
    char buffers[2][BUFFER_BYTES];
} counter;

/* Returns the bytes of a worker's memory. If that is given, also lays it out. */
static size_t lay_out(const window *view, counter *own)
{
    const size_t table = sizeof(counter) + view->slots * sizeof(__int128_t);
    const size_t words = table + sbm_row_sums_bytes(view->slots);
    if (own) {
        own->view = view;
        own->selves = (void *)(own + 1);
        own->row = sbm_row_sums_in((char *)own + table, view->slots, view->count->totals.blocks);
        own->words = (void *)((char *)own + words);
        own->heads = own->words + view->words;
    }
    return words + ((size_t)view->words + view->heads) * sizeof(uint32_t);
}

static bool counted(const window *view, sbm_block_id u, sbm_block_id v)
{
    return v >= u || view->count->totals.sides == 2;
}

/* The weight of a column whose cells can be finished, or else −1. */
static int64_t column_weight(const window *view, sbm_block_id v)
{
    return v - view->first_column < view->columns ? view->weights[v - view->first_column] : -1;
}

/* `weight` is the row's, or −1 if it is in pieces. */
static void empty_row(counter *own, sbm_block_id u, int64_t weight)
{
    sbm_soft_count *count = own->view->count;
    for (uint32_t i = 0; i < own->row.count; i++) {
        const uint32_t at = own->row.used[i];
        const sbm_link cell = own->row.slots[at];
        own->row.slots[at].edges = 0;
        if (!counted(own->view, u, cell.to))
            continue;
        const int64_t other = column_weight(own->view, cell.to);
        if (weight < 0 || other < 0) {
            sbm_keyed_sums_add(&count->pieces, sbm_piece_key(u, cell.to, SBM_PIECE_EDGES),
                               cell.edges);
            continue;
        }
        const sbm_rate rate =
            sbm_soft_rate(&count->totals, (double)cell.edges, weight, other, own->selves[at]);
        own->bound += sbm_soft_cell_bound(&count->totals, rate, u == cell.to);
        own->selves[at] = 0;
    }
    own->row.count = 0;
}

static const part *part_of(const member *each)
{
    return (const part *)((const uint32_t *)each + each->distance);
}

/* False if the row outgrew the table. */
static bool add_edges(counter *own, sbm_block_id u, const member *each)
{
    const part *list = part_of(each);
    const sbm_packed_shares *shares = own->view->shares;
    const uint64_t weight = each->weight;
    bool whole = true;
    for (uint32_t i = 0, length = list->length; i < length;) {
        if (sbm_row_sums_full(&own->row)) {
            empty_row(own, u, -1);
            whole = false;
        }
        sbm_row_sums row = own->row;
        for (; i < length && !sbm_row_sums_full(&row); i++) {
            const sbm_packed_shares *other = &shares[list->neighbours[i]];
            __builtin_prefetch(&shares[list->neighbours[SBM_MIN(i + AHEAD, length - 1)]]);
            for (unsigned slot = 0; slot < SBM_NESTED_SLOTS && other->weight[slot]; slot++)
                sbm_row_sums_add(&row, other->block[slot], weight * other->weight[slot]);
        }
        own->row.count = row.count;
    }
    return whole;
}

/* A cell without edges adds nothing to the bound, so its self term is not kept. */
static void add_self(counter *own, sbm_block_id u, const member *each, bool finishing)
{
    sbm_soft_count *count = own->view->count;
    const part *list = part_of(each);
    if (list->self >= own->view->places)
        return;
    const sbm_packed_shares *shares = &own->view->shares[list->self];
    const __int128_t weight = (__int128_t)each->weight *
                              sbm_soft_weight(&count->totals, list->degree, 0) *
                              sbm_soft_weight(&count->totals, list->degree, 1);
    for (unsigned slot = 0; slot < SBM_NESTED_SLOTS && shares->weight[slot]; slot++) {
        const sbm_block_id v = shares->block[slot];
        const __int128_t self = weight * shares->weight[slot];
        if (!counted(own->view, u, v))
            continue;
        if (finishing && column_weight(own->view, v) >= 0) {
            const uint32_t at = sbm_row_sums_find(&own->row, v);
            own->selves[at] += own->row.slots[at].edges ? self : 0;
            continue;
        }
        sbm_keyed_sums_add(&count->pieces, sbm_piece_key(u, v, SBM_PIECE_SELF_LOW), (uint64_t)self);
        if (self >> 64)
            sbm_keyed_sums_add(&count->pieces, sbm_piece_key(u, v, SBM_PIECE_SELF_HIGH),
                               (uint64_t)(self >> 64));
    }
}

static const member *member_at(const counter *own, uint32_t offset)
{
    return offset ? (const member *)(own->words + offset) : NULL;
}

static void count_row(counter *own, sbm_block_id u, uint32_t head, int64_t weight)
{
    for (const member *each = member_at(own, head); each; each = member_at(own, each->next))
        if (!add_edges(own, u, each))
            weight = -1;
    for (const member *each = member_at(own, head); each; each = member_at(own, each->next))
        add_self(own, u, each, weight >= 0);
    empty_row(own, u, weight);
}

static sbm_range_reader read_blocks(const sbm_soft_count *count, sbm_block_id first,
                                    uint32_t blocks, void *buffer)
{
    return sbm_spool_range(&count->blocks, first * sizeof(sbm_soft_block),
                           blocks * sizeof(sbm_soft_block), buffer, BUFFER_BYTES);
}

/* The next block's weight on one side, or −1 if its cells cannot be finished in one place. */
static int64_t next_weight(const sbm_soft_count *count, sbm_range_reader *reader, unsigned side)
{
    sbm_soft_block block;
    if (sbm_range_copy(reader, &block, sizeof block) != SBM_OK)
        return -1;
    return block.strays || count->dense ? -1 : block.weight[side];
}

static void count_kept_rows(counter *own)
{
    const sbm_soft_count *count = own->view->count;
    sbm_range_reader blocks = read_blocks(count, own->first_row, own->rows, own->buffers[1]);
    for (uint32_t i = 0; i < own->rows; i++) {
        const int64_t weight = next_weight(count, &blocks, 0);
        count_row(own, own->first_row + i, own->heads[i], own->in_rounds ? -1 : weight);
        own->heads[i] = 0;
    }
    own->used = 1;
}

static void keep_part(counter *own, const sbm_dealt_row *row)
{
    const window *view = own->view;
    unsigned members = 1;
    while (members < SBM_NESTED_SLOTS && own->shares.weight[members])
        members++;
    const uint32_t start = own->used + members * MEMBER_WORDS;
    part *added = (part *)(own->words + start);
    uint32_t length = 0;
    for (uint32_t i = 0, count = row->length[0], first = view->first, places = view->places;
         i < count; i++) {
        const uint32_t offset = row->places[i] - first;
        added->neighbours[length] = offset;
        length += offset < places;
    }
    *added = (part){length,
                    row->continues ? UINT32_MAX : row->place - view->first,
                    {row->degree[0], row->degree[1]}};
    if (length == 0 && added->self >= view->places)
        return;
    for (unsigned slot = 0; slot < members; slot++, own->used += MEMBER_WORDS) {
        member *each = (member *)(own->words + own->used);
        const uint32_t i = own->shares.block[slot] - own->first_row;
        *each = (member){i < own->rows ? own->heads[i] : 0, own->shares.weight[slot],
                         start - own->used};
        if (i < own->rows)
            own->heads[i] = own->used;
        else
            count_row(own, own->shares.block[slot], own->used, -1);
    }
    own->used += PART_WORDS + length;
}

static void keep_row(void *user, const sbm_dealt_row *row)
{
    counter *own = user;
    if (!own->within_node) {
        sbm_placed_shares node;
        if (sbm_range_copy(&own->nodes, &node, sizeof node) != SBM_OK)
            return;
        own->shares = node.shares;
    }
    own->within_node = row->continues;
    if (own->used + HEAD_WORDS + row->length[0] > own->view->words) {
        own->in_rounds = true;
        count_kept_rows(own);
    }
    keep_part(own, row);
}

static sbm_range_reader read_nodes(const sbm_soft_count *count, const sbm_work_set *set,
                                   void *buffer)
{
    return sbm_spool_range(&count->nodes, set->first * sizeof(sbm_placed_shares),
                           set->count * sizeof(sbm_placed_shares), buffer, BUFFER_BYTES);
}

static sbm_status count_set(sbm_work_set *set)
{
    counter *own = set->worker->memory;
    const window *view = set->worker->context;
    const sbm_deal *deal = view->count->deal;
    (void)lay_out(view, own);
    own->first_row = sbm_deal_first_block(deal, set->index);
    own->rows = sbm_deal_first_block(deal, set->index + 1) - own->first_row;
    own->in_rounds = false;
    own->used = 1;
    own->nodes = read_nodes(view->count, set, own->buffers[0]);
    SBM_TRY(sbm_work_set_read(set, keep_row, own));
    count_kept_rows(own);
    return SBM_OK;
}

static void add_bound(sbm_set_worker *worker)
{
    ((window *)worker->context)->count->bound += ((counter *)worker->memory)->bound;
}

/* A window is a run of whole sets, or a part of one that is too large. */
static sbm_status fill_window(window *view)
{
    const sbm_deal *deal = view->count->deal;
    const uint32_t nodes = view->count->totals.nodes;
    const uint32_t first_set = sbm_deal_set_of(deal, view->first);
    uint32_t end = view->first + SBM_MIN(view->room, nodes - view->first);
    const uint32_t end_set = end < nodes ? sbm_deal_set_of(deal, end) : deal->count;
    if (end < nodes && end_set > first_set)
        end = deal->sets[end_set].first;
    view->places = end - view->first;

    char buffer[BUFFER_BYTES];
    for (uint32_t set = first_set; set < SBM_MAX(end_set, first_set + 1); set++) {
        sbm_range_reader reader = read_nodes(view->count, &deal->sets[set], buffer);
        for (uint32_t i = 0; i < deal->sets[set].count; i++) {
            sbm_placed_shares node;
            SBM_TRY(sbm_range_copy(&reader, &node, sizeof node));
            if (node.place - view->first < view->places)
                view->shares[node.place - view->first] = node.shares;
        }
    }
    const uint32_t whole_set = first_set + (deal->sets[first_set].first < view->first);
    view->first_column = sbm_deal_first_block(deal, whole_set);
    view->columns = sbm_deal_first_block(deal, SBM_MAX(end_set, whole_set)) - view->first_column;
    sbm_range_reader reader = read_blocks(view->count, view->first_column, view->columns, buffer);
    for (uint32_t i = 0; i < view->columns; i++)
        view->weights[i] = next_weight(view->count, &reader, 1);
    return sbm_job_status(deal->graph->job);
}

static void size_window(window *view)
{
    const sbm_deal *deal = view->count->deal;
    const sbm_soft_totals *totals = &view->count->totals;
    const size_t cap = deal->graph->job->runtime.memory;
    const size_t affordable = cap / 4 / (sizeof *view->shares + sizeof *view->weights);
    view->room = SBM_MIN(totals->nodes, SBM_MAX(affordable, SET_NODES));
    view->slots = sbm_row_sums_slots(totals->blocks, MOST_SLOTS);
    for (const sbm_work_set *set = deal->sets; set < deal->sets + deal->count; set++) {
        const uint64_t words =
            1 + set->entries + HEAD_WORDS * (set->count + set->entries / SBM_ROWS_IDS);
        const uint32_t rows =
            sbm_deal_first_block(deal, set->index + 1) - sbm_deal_first_block(deal, set->index);
        view->words = SBM_MAX(
            view->words, SBM_MIN(words, SBM_MIN(2 * SBM_SET_LOAD, cap / 8 / sizeof(uint32_t))));
        view->heads = SBM_MAX(view->heads, rows);
    }
}

sbm_status sbm_soft_count_rows(sbm_soft_count *count)
{
    sbm_job *job = count->deal->graph->job;
    window view = {.count = count};
    size_window(&view);
    view.shares = sbm_alloc(job, view.room, sizeof *view.shares, what);
    view.weights =
        sbm_alloc(job, SBM_MIN(view.room, count->totals.blocks), sizeof *view.weights, what);
    const sbm_crew crew = {.task = count_set,
                           .finish = add_bound,
                           .context = &view,
                           .memory_bytes = lay_out(&view, NULL)};
    for (; view.first < count->totals.nodes && sbm_job_status(job) == SBM_OK;
         view.first += view.places)
        if (fill_window(&view) == SBM_OK)
            (void)sbm_crew_run(count->deal, &crew);
    sbm_free(job, view.weights);
    sbm_free(job, view.shares);
    return sbm_job_status(job);
}
