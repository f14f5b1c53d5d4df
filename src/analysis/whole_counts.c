/* The hidden edges are sorted by their pair of blocks and merged into the visible rows. Each tier's
 * sums are the next one's input, so the work shrinks on the way up. */
#include "analysis/whole_counts.h"

#include "analysis/holdout_pairs.h"
#include "base/budget.h"
#include "base/sort.h"
#include "fit/result.h"

/* Beyond this, more memory makes the sort no faster. */
#define MOST_SORT_BYTES (32 * SBM_MIB)

enum { CHUNK = 4096 };

typedef struct merger {
    const sbm_fit_result *result;
    sbm_link_rows *links;
    size_t sort_bytes;
    sbm_sorter *hidden, *lifted; /* this tier's cells and the next's: key_of, and the edges */
    sbm_sort_record next;
    bool has_next;
    unsigned tier;
    sbm_block_id row;
    sbm_node_range sources, targets;
    sbm_link_writer writer;
    sbm_hidden_pair chunk[CHUNK];
} merger;

static uint64_t key_of(sbm_block_id from, sbm_block_id to)
{
    return (uint64_t)from << 32 | to;
}

static void add_cell(sbm_sorter *sorter, sbm_block_id from, sbm_block_id to, uint64_t edges)
{
    (void)sbm_sorter_add(sorter, &(sbm_sort_record){key_of(from, to), edges, "", 0});
}

static sbm_status sort_chunk(merger *merge, size_t count)
{
    for (const sbm_hidden_pair *pair = merge->chunk; pair < merge->chunk + count; pair++) {
        if (!pair->linked || !sbm_node_range_holds(&merge->targets, pair->target))
            continue;
        if (!sbm_node_range_holds(&merge->sources, pair->source))
            SBM_TRY(sbm_node_range_load(&merge->sources, pair->source));
        const sbm_block_id ends[] = {
            sbm_node_range_get(&merge->sources, pair->source).shares->block,
            sbm_node_range_get(&merge->targets, pair->target).shares->block};
        for (unsigned way = merge->result->directed; way < 2; way++)
            add_cell(merge->hidden, ends[!way], ends[way], 1);
    }
    return sbm_job_poll(merge->result->job);
}

/* Sources come in order. Targets do not, so the pairs are read once for each stripe of them. */
static sbm_status sort_hidden(merger *merge, sbm_holdout *holdout)
{
    const sbm_fit_result *result = merge->result;
    const uint64_t total = holdout->counts[0] + holdout->counts[1];
    const size_t fitting = sbm_fit_room(result) / 2 / sbm_node_range_bytes(result);
    SBM_TRY(sbm_node_range_create(result, SBM_BY_TREE, SBM_STREAMED_NODES, &merge->sources));
    SBM_TRY(sbm_node_range_create(result, SBM_BY_TREE, SBM_MAX(fitting, SBM_STREAMED_NODES),
                                  &merge->targets));
    for (uint64_t first = 0; first < result->nodes; first += merge->targets.capacity) {
        SBM_TRY(sbm_node_range_load(&merge->targets, (uint32_t)first));
        for (uint64_t done = 0; done < total; done += CHUNK) {
            const size_t count = SBM_MIN(total - done, CHUNK);
            SBM_TRY(sbm_file_read(&holdout->pairs.file, done * sizeof *merge->chunk, merge->chunk,
                                  count * sizeof *merge->chunk));
            SBM_TRY(sort_chunk(merge, count));
        }
    }
    return SBM_OK;
}

static void put_cell(merger *merge, uint64_t key, uint64_t edges)
{
    const sbm_block_id from = (sbm_block_id)(key >> 32);
    if (from != merge->row)
        sbm_links_end_row(&merge->writer);
    merge->row = from;
    sbm_links_add(merge->links, &merge->writer, merge->tier, from,
                  &(sbm_link){.to = (sbm_block_id)key, .edges = edges}, 1);
}

/* Takes the hidden edges of one cell, and hands them on to the next tier. */
static uint64_t take_hidden(merger *merge, uint64_t key)
{
    const sbm_tree *tree = &merge->result->hierarchy->tree;
    uint64_t edges = 0;
    for (; merge->has_next && merge->next.key == key;
         merge->has_next = sbm_sorter_next(merge->hidden, &merge->next))
        edges += merge->next.value;
    if (edges && merge->tier < tree->height)
        add_cell(merge->lifted, sbm_tree_parent(tree, merge->tier, (sbm_block_id)(key >> 32)),
                 sbm_tree_parent(tree, merge->tier, (sbm_block_id)key), edges);
    return edges;
}

static void put_hidden_before(merger *merge, uint64_t end)
{
    while (merge->has_next && merge->next.key < end) {
        const uint64_t key = merge->next.key;
        put_cell(merge, key, take_hidden(merge, key));
    }
}

static sbm_status merge_cells(void *user, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    merger *merge = user;
    for (const sbm_link *cell = cells; cell < cells + count; cell++) {
        const uint64_t key = key_of(from, cell->to);
        put_hidden_before(merge, key);
        put_cell(merge, key, cell->edges + take_hidden(merge, key));
    }
    return sbm_job_status(merge->result->job);
}

static sbm_status merge_tiers(merger *merge)
{
    sbm_job *job = merge->result->job;
    const sbm_tree *tree = &merge->result->hierarchy->tree;
    for (merge->tier = 1; merge->tier <= tree->height; merge->tier++) {
        sbm_progress(job, "counting the hidden edges", merge->tier - 1, tree->height);
        merge->lifted = sbm_sorter_create(job, merge->sort_bytes);
        SBM_TRY(sbm_job_poll(job));
        merge->has_next = sbm_sorter_next(merge->hidden, &merge->next);
        SBM_TRY(sbm_links_visit(sbm_visible_links(merge->result), merge->tier, 0,
                                tree->count[merge->tier], merge_cells, merge));
        put_hidden_before(merge, UINT64_MAX);
        sbm_links_end_row(&merge->writer);
        sbm_sorter_destroy(merge->hidden);
        merge->hidden = merge->lifted;
        merge->lifted = NULL;
    }
    sbm_links_flush(merge->links, &merge->writer);
    return sbm_job_status(job);
}

sbm_status sbm_count_whole_links(sbm_holdout *holdout, const sbm_fit_result *result,
                                 sbm_link_rows **links)
{
    sbm_job *job = result->job;
    *links = sbm_links_create(&result->state->graph, &result->hierarchy->tree);
    merger *merge = sbm_alloc(job, 1, sizeof *merge, "the hidden edges");
    if (!merge)
        return SBM_ERROR_MEMORY;
    merge->result = result;
    merge->links = *links;
    merge->sort_bytes = SBM_MIN(sbm_fit_room(result) / 3, MOST_SORT_BYTES);
    merge->hidden = sbm_sorter_create(job, merge->sort_bytes);
    if (sbm_job_status(job) == SBM_OK)
        (void)sort_hidden(merge, holdout);
    sbm_node_range_free(&merge->sources);
    sbm_node_range_free(&merge->targets);
    if (sbm_job_status(job) == SBM_OK)
        (void)merge_tiers(merge);
    sbm_sorter_destroy(merge->hidden);
    sbm_sorter_destroy(merge->lifted);
    sbm_free(job, merge);
    return sbm_job_status(job);
}

sbm_status sbm_member_reader_open(const sbm_profile *profile, sbm_store *store,
                                  sbm_member_reader *reader)
{
    *reader = (sbm_member_reader){0};
    SBM_TRY(
        sbm_node_range_create(profile->result, SBM_BY_TREE, SBM_STREAMED_NODES, &reader->range));
    if (!profile->whole)
        return SBM_OK;
    SBM_TRY(sbm_cursor_open(store, &reader->whole));
    return sbm_cursor_seek(reader->whole, 0);
}

void sbm_member_reader_close(sbm_member_reader *reader)
{
    sbm_cursor_close(reader->whole);
    sbm_node_range_free(&reader->range);
}

sbm_status sbm_member_next(sbm_member_reader *reader, sbm_member *member)
{
    const uint32_t node = reader->next++;
    if (!sbm_node_range_holds(&reader->range, node))
        SBM_TRY(sbm_node_range_load(&reader->range, node));
    const sbm_fitted_node fitted = sbm_node_range_get(&reader->range, node);
    memcpy(reader->degrees, fitted.degrees, sizeof reader->degrees);
    for (bool more = reader->whole != NULL; more;) {
        sbm_record record;
        SBM_TRY(sbm_cursor_next(reader->whole, &record));
        memcpy(reader->degrees, record.degree, sizeof reader->degrees);
        more = record.first + record.count < record.degree[0] + record.degree[1];
    }
    *member = (sbm_member){node, reader->degrees[0] + reader->degrees[1], *fitted.shares};
    return SBM_OK;
}

/* Adds every node to the blocks from `first` on, as many as are resident together. */
static sbm_status count_stripe(sbm_member_reader *reader, sbm_group_table *totals, uint64_t first)
{
    const sbm_fit_result *result = reader->range.result;
    for (uint32_t node = 0; node < result->nodes; node++) {
        sbm_member member;
        SBM_TRY(sbm_member_next(reader, &member));
        const uint32_t *degrees = reader->degrees;
        if (member.likeliest.block - first < totals->records.stripe)
            sbm_add_totals(sbm_group_edit(totals, 1, member.likeliest.block),
                           &(sbm_group_totals){.members = 1,
                                               .degrees = {degrees[0], degrees[1]},
                                               .degree_products = (uint64_t)degrees[0] *
                                                                  degrees[result->directed]});
    }
    return SBM_OK;
}

sbm_status sbm_count_whole_totals(const sbm_profile *profile, sbm_store *store,
                                  sbm_group_table *totals)
{
    const sbm_fit_result *result = profile->result;
    const sbm_tree *tree = &result->hierarchy->tree;
    SBM_TRY(sbm_group_table_open(tree, sizeof(sbm_group_totals), sbm_fit_room(result) / 3, totals));
    for (uint64_t first = 0; first < result->blocks; first += totals->records.stripe) {
        sbm_member_reader reader;
        if (sbm_member_reader_open(profile, store, &reader) == SBM_OK)
            (void)count_stripe(&reader, totals, first);
        sbm_member_reader_close(&reader);
        SBM_TRY(sbm_job_status(result->job));
    }
    sbm_lift_totals(tree, totals);
    return sbm_job_status(result->job);
}
