#include "graph/feed.h"

#include "store/codec.h"

_Static_assert(SBM_ROWS_IDS >= SBM_RECORD_ENTRIES, "a record must fit in a buffer");
_Static_assert((int)SBM_LOOKAHEAD >= (int)SBM_CODEC_WRITE_SLACK, "unpacking writes past the ids");

typedef struct cached_rows {
    sbm_graph_rows rows;
    struct cached_rows *next;
} cached_rows;

typedef struct reader {
    sbm_cursor *cursor;
    sbm_graph_rows buffer;
} reader;

struct sbm_feed {
    sbm_job *job;
    sbm_store *store;
    sbm_unpack_kernel *unpack;
    sbm_marker marker;
    cached_rows *given;
    cached_rows **pieces; /* NULL for one that is not cached */
    uint32_t piece_count;
    uint8_t *arena;
    size_t arena_bytes;
    atomic_size_t arena_used;
    unsigned workers;
    reader readers[];
};

static sbm_feed *create(sbm_job *job, uint32_t pieces, unsigned workers)
{
    sbm_feed *feed = sbm_alloc(job, 1, sizeof *feed + workers * sizeof(reader), "a pass");
    if (!feed)
        return NULL;
    feed->job = job;
    feed->workers = workers;
    feed->piece_count = pieces;
    feed->pieces = sbm_alloc(job, pieces, sizeof(cached_rows *), "a pass");
    if (feed->pieces)
        return feed;
    sbm_feed_close(feed);
    return NULL;
}

sbm_feed *sbm_feed_from_store(sbm_job *job, sbm_store *store, uint32_t pieces, unsigned workers)
{
    sbm_feed *feed = create(job, pieces, workers);
    if (!feed)
        return NULL;
    feed->store = store;
    feed->unpack = SBM_PICK(job, sbm_unpack);
    for (reader *each = feed->readers; each < feed->readers + workers; each++) {
        if (sbm_cursor_open(store, &each->cursor) != SBM_OK ||
            sbm_graph_rows_alloc(job, SBM_ROWS_ROWS, SBM_ROWS_IDS,
                                 sbm_has_weights(sbm_store_shape(store)->weights),
                                 &each->buffer) != SBM_OK) {
            sbm_feed_close(feed);
            return NULL;
        }
    }
    return feed;
}

static void cut_pieces(sbm_feed *feed, sbm_graph_rows rest, uint32_t piece_nodes)
{
    for (uint32_t p = 0; p < feed->piece_count; p++) {
        feed->pieces[p] = &feed->given[p];
        sbm_graph_rows *piece = &feed->given[p].rows;
        *piece = rest;
        piece->row_count = SBM_MIN(piece_nodes, rest.row_count);
        piece->id_count = 0;
        for (uint32_t i = 0; i < piece->row_count; i++)
            piece->id_count += piece->rows[i].length[0] + piece->rows[i].length[1];
        rest.rows += piece->row_count;
        rest.row_count -= piece->row_count;
        rest.ids += piece->id_count;
        rest.marks = rest.marks ? rest.marks + piece->id_count : NULL;
    }
}

sbm_feed *sbm_feed_from_rows(sbm_job *job, const sbm_graph_rows *rows, uint32_t piece_nodes)
{
    sbm_feed *feed = create(job, sbm_divide_up(rows->row_count, piece_nodes), 0);
    if (!feed)
        return NULL;
    feed->given = sbm_alloc(job, feed->piece_count, sizeof *feed->given, "a pass");
    if (!feed->given) {
        sbm_feed_close(feed);
        return NULL;
    }
    cut_pieces(feed, *rows, piece_nodes);
    return feed;
}

void sbm_feed_close(sbm_feed *feed)
{
    if (!feed)
        return;
    for (unsigned i = 0; i < feed->workers; i++) {
        sbm_cursor_close(feed->readers[i].cursor);
        sbm_free(feed->job, feed->readers[i].buffer.rows);
    }
    sbm_free(feed->job, feed->arena);
    sbm_free(feed->job, feed->given);
    sbm_free(feed->job, feed->pieces);
    sbm_free(feed->job, feed);
}

void sbm_feed_mark(sbm_feed *feed, sbm_marker marker)
{
    feed->marker = marker;
    (void)sbm_feed_drop_cache(feed);
}

bool sbm_feed_rest(sbm_feed *feed, unsigned kept)
{
    bool closed = false;
    for (unsigned i = kept; i < feed->workers; i++) {
        closed |= feed->readers[i].cursor != NULL;
        sbm_cursor_close(feed->readers[i].cursor);
        feed->readers[i].cursor = NULL;
    }
    return closed;
}

sbm_status sbm_feed_wake(sbm_feed *feed, unsigned workers)
{
    for (unsigned i = 0; i < SBM_MIN(workers, feed->workers); i++)
        if (!feed->readers[i].cursor)
            SBM_TRY(sbm_cursor_open(feed->store, &feed->readers[i].cursor));
    return SBM_OK;
}

void sbm_feed_start_cache(sbm_feed *feed, size_t bytes)
{
    if (feed->arena || !feed->store)
        return;
    feed->arena = sbm_alloc_spare(feed->job, bytes);
    feed->arena_bytes = feed->arena ? bytes : 0;
    atomic_store(&feed->arena_used, 0);
}

size_t sbm_feed_cache_bytes(const sbm_feed *feed)
{
    return feed->arena_bytes;
}

bool sbm_feed_drop_cache(sbm_feed *feed)
{
    if (!feed || !feed->arena)
        return false;
    sbm_free(feed->job, feed->arena);
    feed->arena = NULL;
    feed->arena_bytes = 0;
    memset(feed->pieces, 0, feed->piece_count * sizeof(cached_rows *));
    return true;
}

/* Keeps a copy of a piece's rows on their way to the sink. */
typedef struct recorder {
    sbm_feed *feed;
    sbm_row_sink sink;
    cached_rows *head, **tail; /* `tail` is NULL once the arena has run out */
} recorder;

static sbm_status record_rows(void *stage, const sbm_graph_rows *rows)
{
    recorder *tape = stage;
    sbm_feed *feed = tape->feed;
    const size_t bytes = sbm_round_up(
        sizeof(cached_rows) + sbm_graph_rows_bytes(rows->row_count, rows->id_count, rows->marks),
        64);
    const size_t offset = tape->tail ? atomic_fetch_add(&feed->arena_used, bytes) : 0;
    if (tape->tail && offset + bytes <= feed->arena_bytes) {
        cached_rows *copy = (cached_rows *)(feed->arena + offset);
        copy->rows = sbm_graph_rows_in(copy + 1, rows->row_count, rows->id_count, rows->marks);
        sbm_graph_rows_append(&copy->rows, rows);
        *tape->tail = copy;
        tape->tail = &copy->next;
    } else {
        tape->tail = NULL;
    }
    return tape->sink.take(tape->sink.stage, rows);
}

static sbm_status read_store(const sbm_feed *feed, reader *from, sbm_piece piece, sbm_row_sink sink)
{
    const sbm_shape shape = *sbm_store_shape(feed->store);
    sbm_graph_rows rows = from->buffer;
    const sbm_marker marker = feed->marker;
    rows.marks = marker.mark ? rows.marks : NULL;
    SBM_TRY(sbm_cursor_seek(from->cursor, piece.begin));
    for (bool more = true; more;) {
        sbm_record record;
        SBM_TRY(sbm_cursor_next(from->cursor, &record));
        if (!sbm_graph_rows_fit(&rows, 1, record.count))
            SBM_TRY(sbm_graph_rows_flush(&rows, sink));
        feed->unpack(record.packed, shape.width, record.count, shape.nodes - 1,
                     rows.ids + rows.id_count);
        if (marker.mark && rows.marks)
            marker.mark(marker.context, &shape, &record, rows.marks + rows.id_count);
        const uint32_t out_left = record.degree[0] - SBM_MIN(record.first, record.degree[0]);
        const uint32_t out = SBM_MIN(out_left, record.count);
        const bool continues = record.first + record.count < record.degree[0] + record.degree[1];
        rows.rows[rows.row_count++] = (sbm_graph_row){
            record.node, {out, record.count - out}, continues ? SBM_ROW_CONTINUES : 0};
        rows.id_count += record.count;
        more = continues || record.node + 1 < piece.end;
    }
    return sbm_graph_rows_flush(&rows, sink);
}

sbm_status sbm_feed_read(sbm_feed *feed, unsigned worker, sbm_piece piece, sbm_row_sink sink)
{
    if (feed->pieces[piece.index]) {
        for (const cached_rows *each = feed->pieces[piece.index]; each; each = each->next)
            SBM_TRY(sink.take(sink.stage, &each->rows));
        return SBM_OK;
    }
    recorder tape = {.feed = feed, .sink = sink};
    tape.tail = feed->arena ? &tape.head : NULL;
    SBM_TRY(read_store(feed, &feed->readers[worker], piece, (sbm_row_sink){record_rows, &tape}));
    if (tape.tail)
        feed->pieces[piece.index] = tape.head;
    return SBM_OK;
}
