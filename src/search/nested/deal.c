#include "search/nested/deal.h"

#include <string.h>

#include "base/trays.h"
#include "pass/pass.h"
#include "search/nested/cut.h"
#include "search/nested/dealt.h"

static const char what[] = "the work sets";

/* Each node's offset within its set is known beforehand, so the threads may deal in any order. */
typedef struct dealer {
    sbm_deal *deal;
    sbm_column offsets;
    sbm_trays trays; /* one per worker, set and copy */
    atomic_uint hands;
} dealer;

/* One worker's progress. */
typedef struct hand {
    bool begun, within_node, held;
    size_t first_tray, tray;
    uint64_t at;
} hand;

static void assign_offsets(void *context, const sbm_chunk *chunk)
{
    sbm_deal *deal = context;
    const uint32_t *places = chunk->own[0];
    uint64_t *offsets = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t set = sbm_deal_set_of(deal, places[i]);
        const uint64_t entries = (uint64_t)chunk->degrees[i][0] + chunk->degrees[i][1];
        offsets[i] = deal->starts[set + 1];
        if (sbm_deal_holds(deal, set))
            deal->starts[set + 1] += 1 + deal->graph->sides + entries;
        deal->sets[set].entries += entries;
    }
}

static void deal_values(dealer *dealing, hand *own, const uint32_t *restrict values,
                        const uint32_t *restrict index, uint32_t count)
{
    for (uint32_t part = 0; own->held && count > 0; count -= part, index += part, own->at += part) {
        part = count;
        uint32_t *restrict words = sbm_trays_room(&dealing->trays, own->tray, own->at, &part);
        for (uint32_t i = 0; i < part; i++) {
            __builtin_prefetch(values + index[i + SBM_LOOKAHEAD]);
            words[i] = values[index[i]];
        }
    }
}

/* Where the second copy has the word that the hand is at. */
static hand second_of(const sbm_deal *deal, const hand *own)
{
    return (hand){
        .held = own->held, .tray = own->tray + 1, .at = own->at + deal->starts[deal->count]};
}

static void deal_words(dealer *dealing, hand *own, const void *values, uint32_t count)
{
    const uint32_t *from = values;
    for (uint32_t part = 0; own->held && count > 0; count -= part, from += part, own->at += part) {
        part = count;
        uint32_t *words = sbm_trays_room(&dealing->trays, own->tray, own->at, &part);
        memcpy(words, from, part * sizeof *from);
    }
}

static void begin_node(dealer *dealing, hand *own, const sbm_chunk *chunk, uint32_t i)
{
    const sbm_deal *deal = dealing->deal;
    const uint32_t head[] = {((const uint32_t *)chunk->own[0])[i], chunk->degrees[i][0],
                             chunk->degrees[i][1]};
    const uint32_t set = sbm_deal_set_of(deal, head[0]);
    own->held = sbm_deal_holds(deal, set);
    own->tray = (own->first_tray + set) * sbm_deal_copies(deal);
    own->at = deal->starts[set] + ((const uint64_t *)chunk->own[1])[i];
    hand second = second_of(deal, own);
    const uint32_t words = deal->graph->sides == 2 ? 3 : 2;
    deal_words(dealing, own, head, words);
    if (deal->graph->weighting)
        deal_words(dealing, &second, head, words);
}

static void deal_rows(void *context, const sbm_chunk *chunk)
{
    dealer *dealing = context;
    hand *own = chunk->scratch;
    if (!own->begun)
        own->first_tray = (size_t)atomic_fetch_add(&dealing->hands, 1) * dealing->deal->count;
    own->begun = true;
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        if (!own->within_node)
            begin_node(dealing, own, chunk, row->node - chunk->first);
        own->within_node = row->flags & SBM_ROW_CONTINUES;
        const uint32_t length = row->length[0] + row->length[1];
        hand second = second_of(dealing->deal, own);
        deal_values(dealing, own, chunk->near[0], index, length);
        if (dealing->deal->graph->weighting)
            deal_words(dealing, &second, chunk->marks + (index - chunk->index), length);
        index += length;
    }
}

static sbm_status lay_out(dealer *dealing)
{
    sbm_deal *deal = dealing->deal;
    sbm_job *job = deal->graph->job;
    deal->starts = sbm_alloc(job, deal->count + 1, sizeof(uint64_t), what);
    if (!deal->starts)
        return SBM_ERROR_MEMORY;
    SBM_TRY(sbm_column_open(deal->graph, sizeof(uint64_t), &dealing->offsets));
    sbm_pass sweep = {
        .visit = assign_offsets,
        .context = deal,
        .columns = {{sbm_nesting_places(deal->nesting), SBM_READ}, {&dealing->offsets, SBM_WRITE}},
        .in_order = true};
    SBM_TRY(sbm_sweep_run(deal->graph, &sweep));
    for (uint32_t set = 0; set < deal->count; set++)
        deal->starts[set + 1] += deal->starts[set];
    return sbm_spool_open(job, deal->starts[deal->count] * sbm_deal_copies(deal) * sizeof(uint32_t),
                          &deal->lists);
}

static sbm_status deal_lists(dealer *dealing)
{
    sbm_deal *deal = dealing->deal;
    const size_t trays = (size_t)deal->graph->workers * deal->count * sbm_deal_copies(deal);
    SBM_TRY(sbm_trays_open(&deal->lists, trays, &dealing->trays));
    sbm_pass pass = {
        .visit = deal_rows,
        .context = dealing,
        .columns = {{sbm_nesting_places(deal->nesting), SBM_NEAR}, {&dealing->offsets, SBM_READ}},
        .scratch_bytes = sizeof(hand),
        .every_rank = true};
    SBM_TRY(sbm_pass_run(deal->graph, &pass));
    return sbm_trays_flush(&dealing->trays);
}

sbm_status sbm_deal_open(const sbm_nesting *nesting, uint64_t key, sbm_deal **deal)
{
    sbm_job *job = nesting->graph->job;
    sbm_deal *made = sbm_alloc(job, 1, sizeof *made, what);
    *deal = NULL;
    if (!made)
        return SBM_ERROR_MEMORY;
    *made = (sbm_deal){.nesting = nesting, .graph = nesting->graph};
    dealer dealing = {.deal = made};
    sbm_status status = sbm_cut_work_sets(nesting, key, &made->sets, &made->count);
    if (status == SBM_OK)
        status = lay_out(&dealing);
    if (status == SBM_OK)
        status = deal_lists(&dealing);
    sbm_column_close(&dealing.offsets);
    sbm_trays_close(&dealing.trays);
    if (status == SBM_OK)
        *deal = made;
    else
        sbm_deal_close(made);
    return status;
}

void sbm_deal_close(sbm_deal *deal)
{
    if (!deal)
        return;
    sbm_job *job = deal->graph->job;
    sbm_spool_close(&deal->lists);
    sbm_free(job, deal->starts);
    sbm_free(job, deal->sets);
    sbm_free(job, deal);
}

uint32_t sbm_deal_sets(const sbm_deal *deal)
{
    return deal->count;
}

static sbm_status take_words(sbm_range_reader *reader, uint32_t count, const uint32_t **words)
{
    const char *bytes = NULL;
    const sbm_status status = sbm_range_take(reader, count * sizeof(uint32_t), &bytes);
    *words = (const uint32_t *)(const void *)bytes;
    return status;
}

static sbm_range_reader read_copy(const sbm_work_set *set, unsigned copy)
{
    const sbm_deal *deal = set->worker->deal;
    const uint64_t *start = &deal->starts[set->index];
    const size_t capacity = SBM_SET_BUFFER_BYTES / sbm_deal_copies(deal);
    char *buffer = deal->lists.data ? NULL : (char *)set->worker->buffer + copy * capacity;
    return sbm_spool_range(&deal->lists,
                           (copy * deal->starts[deal->count] + start[0]) * sizeof(uint32_t),
                           (start[1] - start[0]) * sizeof(uint32_t), buffer, capacity);
}

sbm_status sbm_work_set_read(const sbm_work_set *set, sbm_dealt_visitor *visit, void *user)
{
    const sbm_deal *deal = set->worker->deal;
    const unsigned sides = deal->graph->sides;
    const bool marked = deal->graph->weighting;
    sbm_range_reader reader = read_copy(set, 0), second = read_copy(set, marked);
    for (uint32_t i = 0; i < set->count; i++) {
        const uint32_t *head = NULL, *marks = NULL;
        if (marked)
            SBM_TRY(take_words(&second, 1 + sides, &head));
        SBM_TRY(take_words(&reader, 1 + sides, &head));
        sbm_dealt_row row = {.place = head[0], .degree = {head[1], sides == 2 ? head[2] : 0}};
        uint32_t left[2] = {row.degree[0], row.degree[1]};
        do {
            row.length[0] = SBM_MIN(left[0], SBM_ROWS_IDS);
            row.length[1] = SBM_MIN(left[1], SBM_ROWS_IDS - row.length[0]);
            left[0] -= row.length[0];
            left[1] -= row.length[1];
            row.continues = left[0] || left[1];
            SBM_TRY(take_words(&reader, row.length[0] + row.length[1], &row.places));
            if (marked)
                SBM_TRY(take_words(&second, row.length[0] + row.length[1], &marks));
            row.marks = (const sbm_edge_mark *)marks;
            visit(user, &row);
        } while (row.continues);
    }
    return SBM_OK;
}
