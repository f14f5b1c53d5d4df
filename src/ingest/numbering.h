/* The second stage: sorts the ids, writes them to the store, and finds each token's node. */
#ifndef SBM_INGEST_NUMBERING_H
#define SBM_INGEST_NUMBERING_H

#include "ingest/collector.h"

/* For each of its two sorts, at most: larger runs leave the cache, and are no faster. */
#define SBM_ID_SORT_BYTES (32 * SBM_MIB)

/* Afterwards the bitmap's ranks are the nodes of its numbers, and the piles' `codes` hold
 * the 32-bit node of each table token, epoch after epoch. */
sbm_status sbm_number_nodes(sbm_collector *collector, const char *directory);

#endif
