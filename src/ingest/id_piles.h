/* Where full id tables go. One id may be in many of them, and sorting every copy would be slow. So
 * each table is written as piles, by the ids' hashes. The same pile of all tables is a small part
 * of the distinct ids, and one more table can sift out its repeats. */
#ifndef SBM_INGEST_ID_PILES_H
#define SBM_INGEST_ID_PILES_H

#include "base/sort.h"
#include "base/writer.h"
#include "ingest/id_table.h"

typedef struct sbm_id_piles {
    sbm_writer text; /* for each table, its piles, and then each id's pile in serial order */
    sbm_file marks;  /* where those start */
    unsigned count;  /* 1 if there is only one table */
    uint64_t tables, ids;
    uint32_t largest; /* table, in ids */

    sbm_file codes;  /* 32 bits for each id of each table */
    uint32_t window; /* a repeat is one of this many ids that were last new */
} sbm_id_piles;

/* Piles that failed to open, or zeroed ones, may be closed. */
sbm_status sbm_piles_open(sbm_job *job, sbm_id_piles *piles);
void sbm_piles_close(sbm_id_piles *piles);

/* The table can then only be destroyed. */
sbm_status sbm_piles_add(sbm_id_piles *piles, sbm_id_table *table, bool last);

/* `later` says which side of the sifting's `divide` the id is from. */
typedef sbm_status sbm_id_taker(void *user, sbm_id id, bool later);

/* Passes on every id of the tables before the id `divide`, and every id of the others. Each comes
 * once, unless its pile outgrows `memory`. */
sbm_status sbm_piles_sift(sbm_id_piles *piles, size_t memory, uint64_t divide, sbm_id_taker *take,
                          void *user);

/* The values of `nodes` are those of the ids that were passed on, in that order. This destroys it,
 * and leaves in `codes` the node of each serial number, table after table. */
sbm_status sbm_piles_translate(sbm_id_piles *piles, sbm_sorter *nodes);

#endif
