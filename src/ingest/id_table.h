/* A hash table that gives each id a serial number, in one region of fixed size. */
#ifndef SBM_INGEST_ID_TABLE_H
#define SBM_INGEST_ID_TABLE_H

#include "input/input.h"

#define SBM_ID_TABLE_MIN_BYTES (1 * SBM_MIB)
#define SBM_ID_TABLE_MAX_BYTES (8192 * SBM_MIB)

/* Ids are looked up in groups, so that their cache misses overlap. */
enum { SBM_ID_GROUP = 128 };

/* The id follows, padded to four bytes. A length of 0 means a number, in four bytes. */
typedef struct sbm_id_entry {
    uint32_t serial;
    uint32_t length;
} sbm_id_entry;

static inline size_t sbm_id_entry_bytes(uint32_t length)
{
    return sizeof(sbm_id_entry) + (length ? sbm_round_up(length, 4) : 4);
}

/* Entries fill the region from its start, in serial order, and the slots lie at its end. So only
 * what is used becomes resident, and no length of id wastes room. */
typedef struct sbm_id_table {
    char *region; /* NULL while there is no table */
    size_t capacity, used;
    uint32_t count, slot_count;
} sbm_id_table;

sbm_status sbm_id_table_create(sbm_job *job, size_t bytes, sbm_id_table *table);
void sbm_id_table_destroy(sbm_job *job, sbm_id_table *table);

void sbm_id_table_clear(sbm_id_table *table);

/* A place counts in units of four bytes. */
static inline sbm_id_entry *sbm_id_entry_at(const sbm_id_table *table, size_t place)
{
    return (sbm_id_entry *)(void *)(table->region + 4 * place);
}

/* False if the table has no room for that many more ids, whose entries take `bytes`. A new
 * table has room for any group of less than half its size. */
bool sbm_id_table_reserve(sbm_id_table *table, size_t count, size_t bytes);

/* Finds or adds at most SBM_ID_GROUP ids, for which room is reserved. */
void sbm_id_table_intern(sbm_id_table *table, const sbm_id *ids, size_t count, uint32_t *serials);

enum { SBM_MOST_PILES = 256 };

typedef struct sbm_dealt_ids {
    uint32_t *places;              /* of the entries, by pile and then by serial number */
    uint8_t *piles;                /* by serial number */
    uint32_t ends[SBM_MOST_PILES]; /* among the places */
} sbm_dealt_ids;

/* Deals the ids into piles by their hashes. The result takes the room of the slots, so no id can be
 * looked up afterwards. */
void sbm_id_table_deal(sbm_id_table *table, unsigned piles, sbm_dealt_ids *dealt);

#endif
