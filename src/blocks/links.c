/* Rows lie in pages, as numbers of seven bits per byte. A cell is the step from the column before,
 * plus FIRST_STEP, and then its edges. An index has each row's offset plus 1, or 0 if it is empty.
 */
#include "blocks/links.h"

#include "base/budget.h"
#include "base/spool.h"
#include "pass/exchange.h"

enum {
    END_OF_ROW,
    NEXT_PAGE, /* its offset follows */
    FIRST_STEP
};

enum {
    PAGE_SLACK = 32, /* holds a cell, the end of its row and the way to the next page */
    ENTRY_BYTES = 4, /* a guess at what all the tiers take for one entry of a list */
    BATCH = 512
};

struct sbm_link_rows {
    sbm_job *job;
    uint64_t first_row[SBM_MAX_HEIGHT + 2];
    sbm_spool index, pages;
    uint64_t rows;
    /* The next page, and the step to the one after it. Ranks take the pages in turn. */
    _Atomic(uint64_t) claimed;
    uint64_t stride;
    uint64_t loaded; /* the offset of `page`, plus 1 */
    uint8_t page[SBM_LINK_PAGE_BYTES];
};

sbm_link_rows *sbm_links_create(sbm_graph *graph, const sbm_tree *tree)
{
    sbm_job *job = graph->job;
    const uint64_t blocks = tree->count[1];
    const uint64_t entries = 2 * SBM_MIN(graph->shape.edges, blocks * blocks);
    sbm_link_rows *links = sbm_alloc(job, 1, sizeof *links, "the edges between blocks");
    if (!links)
        return NULL;
    links->job = job;
    links->stride = (uint64_t)SBM_LINK_PAGE_BYTES * (graph->ranks ? graph->ranks->count : 1);
    atomic_store(&links->claimed,
                 graph->ranks ? (uint64_t)SBM_LINK_PAGE_BYTES * graph->ranks->rank : 0);
    for (unsigned tier = 1; tier <= tree->height; tier++)
        links->first_row[tier + 1] = links->first_row[tier] + tree->count[tier];
    links->rows = links->first_row[tree->height + 1];
    if (sbm_spool_open(job, links->rows * sizeof(uint64_t), &links->index) == SBM_OK &&
        sbm_spool_open(job, entries * ENTRY_BYTES + 4 * SBM_LINK_PAGE_BYTES, &links->pages) ==
            SBM_OK)
        return links;
    sbm_links_close(links);
    return NULL;
}

void sbm_links_close(sbm_link_rows *links)
{
    if (!links)
        return;
    sbm_spool_close(&links->index);
    sbm_spool_close(&links->pages);
    sbm_free(links->job, links);
}

static void put_number(sbm_link_writer *writer, uint64_t number)
{
    uint32_t used = writer->used;
    for (; number >= 128; number >>= 7)
        writer->page[used++] = (uint8_t)(number | 128);
    writer->page[used] = (uint8_t)number;
    writer->used = used + 1;
}

static uint64_t get_number(const uint8_t **bytes)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*bytes)++;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return number;
    }
}

void sbm_links_flush(sbm_link_rows *links, const sbm_link_writer *writer)
{
    if (writer->used)
        (void)sbm_spool_write(&links->pages, writer->offset, writer->page, SBM_LINK_PAGE_BYTES);
}

static void turn_page(sbm_link_rows *links, sbm_link_writer *writer)
{
    const uint64_t offset = atomic_fetch_add(&links->claimed, links->stride);
    if (writer->within_row) {
        put_number(writer, NEXT_PAGE);
        put_number(writer, offset);
    }
    sbm_links_flush(links, writer);
    writer->offset = offset;
    writer->used = 0;
}

void sbm_links_add(sbm_link_rows *links, sbm_link_writer *writer, unsigned tier, sbm_block_id from,
                   const sbm_link *cells, uint32_t count)
{
    for (const sbm_link *cell = cells; cell < cells + count; cell++) {
        if (writer->used == 0 || writer->used > SBM_LINK_PAGE_BYTES - PAGE_SLACK)
            turn_page(links, writer);
        if (!writer->within_row) {
            const uint64_t start = writer->offset + writer->used + 1;
            (void)sbm_spool_write(&links->index, (links->first_row[tier] + from) * sizeof start,
                                  &start, sizeof start);
            writer->within_row = true;
            writer->previous = 0;
        }
        put_number(writer, (uint64_t)cell->to - writer->previous + FIRST_STEP);
        put_number(writer, cell->edges);
        writer->previous = cell->to;
    }
}

void sbm_links_end_row(sbm_link_writer *writer)
{
    if (writer->within_row)
        put_number(writer, END_OF_ROW);
    writer->within_row = false;
}

static sbm_status share_pages(sbm_link_rows *links, sbm_graph *graph, char *pages)
{
    const uint64_t own = (uint64_t)SBM_LINK_PAGE_BYTES * graph->ranks->rank;
    const uint64_t end = atomic_load(&links->claimed);
    uint64_t at = 0;
    for (; sbm_ranks_any(graph->ranks, at + own < end); at += links->stride) {
        if (at + own < end)
            SBM_TRY(sbm_spool_read(&links->pages, at + own, pages + own, SBM_LINK_PAGE_BYTES));
        SBM_TRY(sbm_exchange_parts(graph, pages, SBM_LINK_PAGE_BYTES));
        SBM_TRY(sbm_spool_write(&links->pages, at, pages, links->stride));
    }
    atomic_store(&links->claimed, at);
    links->stride = SBM_LINK_PAGE_BYTES;
    return SBM_OK;
}

sbm_status sbm_links_share(sbm_link_rows *links, sbm_graph *graph)
{
    int64_t starts[8 * BATCH];
    for (uint64_t row = 0; row < links->rows; row += SBM_COUNT(starts)) {
        const size_t count = SBM_MIN(SBM_COUNT(starts), links->rows - row);
        SBM_TRY(
            sbm_spool_read(&links->index, row * sizeof *starts, starts, count * sizeof *starts));
        sbm_exchange_sums(graph, starts, count);
        SBM_TRY(
            sbm_spool_write(&links->index, row * sizeof *starts, starts, count * sizeof *starts));
    }
    char *pages = sbm_alloc(links->job, 1, links->stride, "the exchange between ranks");
    const sbm_status status = pages ? share_pages(links, graph, pages) : SBM_ERROR_MEMORY;
    sbm_free(links->job, pages);
    return status;
}

/* Returns the offset at which the row goes on, plus 1, or 0 at its end. */
static uint64_t decode_cells(const sbm_link_rows *links, uint64_t offset, sbm_block_id *column,
                             sbm_link *cells, uint32_t *count)
{
    const uint8_t *start = links->page + offset % SBM_LINK_PAGE_BYTES;
    const uint8_t *bytes = start;
    for (*count = 0; *count < BATCH; ++*count) {
        const uint64_t code = get_number(&bytes);
        if (code < FIRST_STEP)
            return code == NEXT_PAGE ? get_number(&bytes) + 1 : 0;
        *column += code - FIRST_STEP;
        cells[*count] = (sbm_link){*column, get_number(&bytes)};
    }
    return offset + (bytes - start) + 1;
}

static sbm_status visit_row(sbm_link_rows *links, sbm_block_id from, uint64_t start,
                            sbm_link_visitor *visit, void *user)
{
    sbm_link cells[BATCH];
    for (sbm_block_id column = 0; start;) {
        const uint64_t page = (start - 1) / SBM_LINK_PAGE_BYTES * SBM_LINK_PAGE_BYTES;
        if (links->loaded != page + 1)
            SBM_TRY(sbm_spool_read(&links->pages, page, links->page, SBM_LINK_PAGE_BYTES));
        links->loaded = page + 1;
        uint32_t count = 0;
        start = decode_cells(links, start - 1, &column, cells, &count);
        if (count)
            SBM_TRY(visit(user, from, cells, count));
    }
    return SBM_OK;
}

sbm_status sbm_links_visit(sbm_link_rows *links, unsigned tier, sbm_block_id first, uint32_t count,
                           sbm_link_visitor *visit, void *user)
{
    uint64_t starts[BATCH];
    for (uint32_t done = 0, part = 0; done < count; done += part) {
        part = SBM_MIN(BATCH, count - done);
        SBM_TRY(sbm_spool_read(&links->index,
                               (links->first_row[tier] + first + done) * sizeof *starts, starts,
                               part * sizeof *starts));
        for (uint32_t i = 0; i < part; i++)
            SBM_TRY(visit_row(links, first + done + i, starts[i], visit, user));
    }
    return SBM_OK;
}
