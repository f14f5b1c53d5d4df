/* Where a pass gets its rows: from the store, or from a cache of as many as spare memory holds. */
#ifndef SBM_GRAPH_FEED_H
#define SBM_GRAPH_FEED_H

#include "graph/rows.h"
#include "store/store.h"

/* What each worker adds to a feed's memory. */
#define SBM_FEED_WORKER_BYTES (SBM_CURSOR_BYTES + 256 * SBM_KIB)

typedef struct sbm_feed sbm_feed;

/* A run of nodes that one worker takes whole. */
typedef struct sbm_piece {
    uint32_t index, begin, end;
} sbm_piece;

/* Turns a record's weights into marks. It may write SBM_CODEC_WRITE_SLACK more. */
typedef struct sbm_marker {
    void (*mark)(const void *context, const sbm_shape *shape, const sbm_record *record,
                 sbm_edge_mark *marks);
    const void *context;
} sbm_marker;

/* NULL means that the job has failed. */
sbm_feed *sbm_feed_from_store(sbm_job *job, sbm_store *store, uint32_t pieces, unsigned workers);
/* There is a row for each node, and they stay the caller's. */
sbm_feed *sbm_feed_from_rows(sbm_job *job, const sbm_graph_rows *rows, uint32_t piece_nodes);
void sbm_feed_close(sbm_feed *feed);

/* From now on the rows of a store that has weights come with these marks. Drops the cache. */
void sbm_feed_mark(sbm_feed *feed, sbm_marker marker);

/* Closes the cursors of all but the first `kept` workers, for their memory. False if none was open.
 */
bool sbm_feed_rest(sbm_feed *feed, unsigned kept);
/* Opens those of the first `workers` again. A worker needs its cursor to read. */
sbm_status sbm_feed_wake(sbm_feed *feed, unsigned workers);

sbm_status sbm_feed_read(sbm_feed *feed, unsigned worker, sbm_piece piece, sbm_row_sink sink);

/* If there is no cache, starts one of at most `bytes`. Pieces enter it as they are read. */
void sbm_feed_start_cache(sbm_feed *feed, size_t bytes);
size_t sbm_feed_cache_bytes(const sbm_feed *feed);
/* False if there was none. Takes NULL. */
bool sbm_feed_drop_cache(sbm_feed *feed);

#endif
