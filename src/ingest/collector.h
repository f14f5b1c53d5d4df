/* The first stage: every pair goes to a file as two 32-bit tokens.
 *
 * A number that the bitmap covers is its own token. Any other id gets SBM_TABLE_TOKEN plus its
 * serial number in the id table. When that table is full, its ids go to the piles and it starts
 * afresh, which begins a new epoch. So one id may have many tokens, until the ids are sorted. */
#ifndef SBM_INGEST_COLLECTOR_H
#define SBM_INGEST_COLLECTOR_H

#include "base/writer.h"
#include "ingest/id_piles.h"
#include "ingest/number_set.h"

#define SBM_TABLE_TOKEN (UINT32_C(1) << 31)

typedef struct sbm_epoch {
    uint64_t pairs_end; /* pairs up to its end */
    uint64_t ids;
} sbm_epoch;

typedef struct sbm_collector {
    sbm_job *job;
    sbm_input_outlook outlook;
    sbm_number_set numbers;
    uint64_t ids_seen; /* with repeats */
    sbm_id_table table;

    sbm_writer pairs;
    uint64_t pair_count;
    /* Each pair's, unless they are all 1: first those that came as counts of 16 bits, and from the
     * first that is none, doubles. */
    sbm_writer weights;
    uint64_t narrow_weights;
    bool wide_weights;
    sbm_id_piles piles; /* opened with the first table */
    sbm_file epochs;
    uint64_t epoch_count;

    /* A list of further nodes must share one with the edges. Until it is seen to, its ids go to the
     * table in epochs of their own, where the numbering can tell them from those of the edges. */
    bool list_unshared;
    uint64_t first_listed; /* among the table's entries of all epochs */

    uint32_t nodes; /* 0 until they are numbered */
} sbm_collector;

/* A collector that failed to open, or a zeroed one, may be closed. */
sbm_status sbm_collector_open(sbm_job *job, sbm_collector *collector);
void sbm_collector_close(sbm_collector *collector);

/* The bytes in which a weight travels beside each key of the sort: 0, 2 or 8. */
static inline unsigned sbm_weight_bytes(const sbm_collector *collector)
{
    if (!collector->outlook.weighted)
        return 0;
    return collector->wide_weights ? sizeof(double) : sizeof(uint16_t);
}

/* Reads the weights of up to SBM_SINK_BATCH pairs as the sort carries them: as counts, or if any
 * is wide, as the bits of doubles. Thread-safe. */
sbm_status sbm_collector_read_weights(const sbm_collector *collector, uint64_t first, size_t pairs,
                                      uint64_t *loads);
/* Gives back the disk of those from `first` to `end`. */
void sbm_collector_discard_weights(const sbm_collector *collector, uint64_t first, uint64_t end);

/* Valid while the collector stays where it is. */
sbm_edge_sink sbm_collector_sink(sbm_collector *collector);

/* Ends the last epoch and frees the table. */
sbm_status sbm_collector_finish(sbm_collector *collector);

#endif
