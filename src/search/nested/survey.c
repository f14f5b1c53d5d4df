/* Each worker brings a set's lists together by block, and adds up one row per tier at a time. A
 * row that ends is contracted into its parent's, and entered in the ledger. A row that spans sets
 * or outgrows its table goes in pieces to the keyed sums, which finish it afterwards. */
#include "search/nested/survey.h"

#include "base/sort_run.h"
#include "blocks/row_sums.h"
#include "search/nested/crew.h"

enum {
    MOST_SLOTS = 1 << 15,
    ALL_SLOTS = 1 << 17 /* of one worker's tables together */
};

/* All or part of a node's outward list, as blocks. Those of one block form a chain. */
typedef struct part {
    uint32_t next; /* an offset in words, or 0 */
    uint32_t length;
    uint32_t ends_node;
    uint32_t degree[2];
    uint32_t blocks[];
} part;

enum { PART_WORDS = sizeof(part) / sizeof(uint32_t) };

typedef struct counter {
    sbm_ledger_page page;
    sbm_survey *whole;
    sbm_row_sums rows[SBM_MAX_HEIGHT + 1];
    uint32_t from[SBM_MAX_HEIGHT + 1]; /* the open row of each tier */
    bool partial[SBM_MAX_HEIGHT + 1];  /* it has cells elsewhere too */
    sbm_link *cells;
    sbm_sort_item *items;

    const sbm_work_set *set;
    bool in_rounds; /* the set's lists do not fit at once */
    sbm_block_id first, last;
    uint32_t *words, *heads;
    uint32_t used;
} counter;

static uint64_t columns_of(const sbm_survey *whole, unsigned tier)
{
    return tier ? whole->tree->count[tier] : whole->deal->graph->shape.max_degree + (uint64_t)1;
}

/* Returns the bytes of a worker's memory. If that is given, also lays it out. */
static size_t lay_out(sbm_survey *whole, counter *own)
{
    char *memory = (char *)own;
    size_t bytes = sizeof(counter);
    for (unsigned tier = 0; tier <= whole->tree->height; tier++) {
        const uint32_t slots = sbm_row_sums_slots(columns_of(whole, tier), whole->slots);
        if (own)
            own->rows[tier] = sbm_row_sums_in(memory + bytes, slots, columns_of(whole, tier));
        bytes += sbm_row_sums_bytes(slots);
    }
    const size_t items = bytes + whole->slots * sizeof(sbm_link);
    const size_t words =
        items + (whole->ledger.census->links ? 2 * whole->slots : 0) * sizeof(sbm_sort_item);
    if (own) {
        own->whole = whole;
        own->cells = (void *)(memory + bytes);
        own->items = (void *)(memory + items);
        own->words = (void *)(memory + words);
        own->heads = own->words + whole->words;
    }
    return words + ((size_t)whole->words + whole->heads) * sizeof(uint32_t);
}

static uint32_t take_in_order(counter *own, sbm_row_sums *row)
{
    const uint32_t count = row->count;
    for (uint32_t i = 0; i < count; i++) {
        const sbm_link *slot = &row->slots[row->used[i]];
        own->items[i] = (sbm_sort_item){slot->to, (const char *)slot};
    }
    sbm_sort_items(own->items, own->items + count, count);
    for (uint32_t i = 0; i < count; i++)
        row->used[i] = (const sbm_link *)(const void *)own->items[i].stored - row->slots;
    return sbm_row_sums_take(row, own->cells);
}

static void send_piece(counter *own, unsigned tier)
{
    const uint64_t key = (own->whole->first_row[tier] + own->from[tier]) << 32;
    const uint32_t count = sbm_row_sums_take(&own->rows[tier], own->cells);
    for (const sbm_link *cell = own->cells; cell < own->cells + count; cell++)
        sbm_keyed_sums_add(&own->whole->pieces, key | cell->to, cell->edges);
}

static void overflow(counter *own, unsigned tier);

static void contract(counter *own, unsigned tier)
{
    const sbm_tree *tree = own->whole->tree;
    if (tier == 0 || tier == tree->height)
        return;
    const sbm_row_sums row = own->rows[tier];
    for (uint32_t i = 0; i < row.count;) {
        if (sbm_row_sums_full(&own->rows[tier + 1]))
            overflow(own, tier + 1);
        sbm_row_sums above = own->rows[tier + 1];
        for (; i < row.count && !sbm_row_sums_full(&above); i++) {
            const sbm_link *cell = &row.slots[row.used[i]];
            sbm_row_sums_add(&above, sbm_tree_parent(tree, tier, cell->to), cell->edges);
        }
        own->rows[tier + 1].count = above.count;
    }
}

static void overflow(counter *own, unsigned tier)
{
    contract(own, tier);
    send_piece(own, tier);
    own->partial[tier] = true;
}

static void end_row(counter *own, unsigned tier)
{
    const sbm_ledger *ledger = &own->whole->ledger;
    sbm_row_sums *row = &own->rows[tier];
    contract(own, tier);
    if (own->partial[tier]) {
        send_piece(own, tier);
    } else {
        const uint32_t count =
            ledger->census->links ? take_in_order(own, row) : sbm_row_sums_take(row, own->cells);
        sbm_ledger_enter_cells(ledger, &own->page, tier, own->from[tier], own->cells, count);
        sbm_links_end_row(&own->page.writer);
    }
    own->partial[tier] = own->in_rounds;
    own->from[tier]++;
}

static const part *part_at(const counter *own, uint32_t offset)
{
    return offset ? (const part *)(own->words + offset) : NULL;
}

/* A block is finished here only if neither side could outgrow the table. */
static void count_degrees(counter *own, sbm_block_id block, uint32_t head)
{
    sbm_survey *whole = own->whole;
    sbm_row_sums *row = &own->rows[0];
    const uint32_t size = sbm_tree_children(whole->tree, 1, block);
    const bool partial = own->in_rounds || SBM_MIN(size, columns_of(whole, 0)) > row->limit;
    const bool directed = whole->ledger.sides == 2;
    int64_t ends[2] = {0, 0};
    for (unsigned side = 0; side <= directed; side++) {
        own->from[0] = block * whole->ledger.sides + side;
        for (const part *each = part_at(own, head); each; each = part_at(own, each->next)) {
            if (sbm_row_sums_full(row))
                send_piece(own, 0);
            if (each->ends_node)
                sbm_row_sums_add(row, each->degree[side], 1);
        }
        if (partial)
            send_piece(own, 0);
        const uint32_t count = sbm_row_sums_take(row, own->cells);
        for (const sbm_link *alike = own->cells; alike < own->cells + count; alike++) {
            sbm_ledger_enter_class(&whole->ledger, &own->page, alike->to, alike->edges);
            ends[side] += (int64_t)(alike->to * alike->edges);
        }
    }
    if (!partial)
        sbm_ledger_enter_block(&whole->ledger, &own->page, size, ends);
    for (unsigned side = 0; !partial && side <= directed; side++)
        sbm_keyed_sums_add(&whole->pieces, sbm_block_key(size, ends[side]), 1);
}

static void count_links(counter *own, const part *each)
{
    for (const uint32_t *block = each->blocks, *end = block + each->length; block < end;) {
        if (sbm_row_sums_full(&own->rows[1]))
            overflow(own, 1);
        sbm_row_sums row = own->rows[1];
        for (; block < end && !sbm_row_sums_full(&row); block++)
            sbm_row_sums_add(&row, *block, 1);
        own->rows[1].count = row.count;
    }
}

static void count_blocks(counter *own)
{
    const sbm_tree *tree = own->whole->tree;
    const sbm_work_set *set = own->set;
    const unsigned first_depth = sbm_tree_depth(tree, set->first);
    for (uint32_t tier = 1, group = set->first; tier <= tree->height; tier++) {
        own->from[tier] = group = sbm_tree_parent(tree, tier - 1, group);
        own->partial[tier] = own->in_rounds || tier > first_depth;
    }
    for (sbm_block_id block = own->first; block <= own->last; block++) {
        const uint32_t head = own->heads[block - own->first];
        own->heads[block - own->first] = 0;
        for (const part *each = part_at(own, head); each; each = part_at(own, each->next))
            count_links(own, each);
        count_degrees(own, block, head);
        const unsigned depth = sbm_tree_depth(tree, sbm_tree_first_child(tree, 1, block + 1));
        for (unsigned tier = 1; tier <= (block == own->last ? tree->height : depth); tier++) {
            own->partial[tier] |= tier > depth;
            end_row(own, tier);
        }
    }
    own->used = 1;
}

static void keep_row(void *user, const sbm_dealt_row *row)
{
    counter *own = user;
    const sbm_tree *tree = own->whole->tree;
    if (own->used + PART_WORDS + row->length[0] > own->whole->words)
        count_blocks(own);
    part *added = (part *)(own->words + own->used);
    uint32_t *head = &own->heads[sbm_tree_parent(tree, 0, row->place) - own->first];
    const uint32_t least = own->whole->ledger.halved ? row->place : 0;
    const uint32_t *restrict places = row->places;
    uint32_t *restrict blocks = added->blocks;
    uint32_t length = 0;
    for (uint32_t i = 0, count = row->length[0]; i < count; i++) {
        blocks[length] = places[i];
        length += places[i] >= least;
    }
    for (uint32_t i = 0; i < length; i++)
        blocks[i] = sbm_tree_parent(tree, 0, blocks[i]);
    *added = (part){*head, length, !row->continues, {row->degree[0], row->degree[1]}};
    *head = own->used;
    own->used += PART_WORDS + length;
}

static uint64_t words_for(const sbm_work_set *set)
{
    return 1 + set->entries + PART_WORDS * (set->count + set->entries / SBM_ROWS_IDS);
}

static sbm_status count_set(sbm_work_set *set)
{
    counter *own = set->worker->memory;
    sbm_survey *whole = set->worker->context;
    if (!own->whole)
        (void)lay_out(whole, own);
    own->set = set;
    own->in_rounds = words_for(set) > whole->words;
    own->first = sbm_deal_first_block(whole->deal, set->index);
    own->last = sbm_deal_first_block(whole->deal, set->index + 1) - 1;
    own->used = 1;
    SBM_TRY(sbm_work_set_read(set, keep_row, own));
    count_blocks(own);
    return SBM_OK;
}

static void add_page(sbm_set_worker *worker)
{
    sbm_ledger_add_page(&((sbm_survey *)worker->context)->ledger,
                        &((counter *)worker->memory)->page);
}

sbm_status sbm_survey_sets(sbm_survey *whole)
{
    const sbm_tree *tree = whole->tree;
    whole->first_row[1] = (uint64_t)tree->count[1] * whole->ledger.sides;
    for (unsigned tier = 1; tier <= tree->height; tier++)
        whole->first_row[tier + 1] = whole->first_row[tier] + tree->count[tier];
    if (whole->first_row[tree->height + 1] > SBM_BLOCK_KEY >> 32)
        return sbm_fail(tree->job, SBM_ERROR_USAGE,
                        "there are too many blocks to count; use --flat");

    whole->slots = sbm_row_sums_slots(SBM_MAX(columns_of(whole, 0), tree->count[1]), MOST_SLOTS);
    for (;; whole->slots /= 2) {
        uint32_t all = 0;
        for (unsigned tier = 0; tier <= tree->height; tier++)
            all += sbm_row_sums_slots(columns_of(whole, tier), whole->slots);
        if (all <= ALL_SLOTS)
            break;
    }
    const sbm_deal *deal = whole->deal;
    for (const sbm_work_set *set = deal->sets; set < deal->sets + deal->count; set++) {
        whole->words = SBM_MAX(whole->words, SBM_MIN(words_for(set), SBM_SET_LOAD));
        whole->heads = SBM_MAX(whole->heads, set->oversize ? 1 : set->count);
    }
    const sbm_crew crew = {.task = count_set,
                           .finish = add_page,
                           .context = whole,
                           .memory_bytes = lay_out(whole, NULL)};
    return sbm_crew_run(deal, &crew);
}
