/* Signs of a wrong reading that no sample can show, since a sorted file starts with a star and a
 * shuffled one with separate pairs. The rows are watched until each suspicion is refuted, which a
 * real graph does within its first few nodes. One that lasts to the end stops the run. */
#ifndef SBM_INPUT_SNIFF_WATCH_H
#define SBM_INPUT_SNIFF_WATCH_H

#include "input/sniff/layout.h"

/* The watch remembers the first ids, in half of its slots, and later ones until others
 * take their place. */
enum { SBM_WATCH_SLOTS = 8192, SBM_WATCHED_ROWS = 64 };

typedef struct sbm_watched_id {
    uint64_t key;
    uint32_t partners[2]; /* the last that it had, as a source and as a target */
    uint8_t sides;        /* a bit for each that it was on; 0 for an empty slot */
    bool recurs;          /* in a row of other ids */
} sbm_watched_id;

/* Starts zeroed. Inputs of one layout are watched as one, since each may be a small part. */
typedef struct sbm_watch {
    sbm_suspicions open;
    bool determines[2]; /* each id on this side has had one partner */
    bool steps_by_one;
    uint32_t last_number; /* plus 1, or 0 at the start of an input */
    uint64_t rows;
    uint32_t id_count;
    const sbm_watched_id *first_rows[SBM_WATCHED_ROWS][2];

    /* Of the first of the inputs, for messages. */
    char place[512];
    char columns[SBM_COLUMNS_BYTES];
    char listing[SBM_LISTING_BYTES];
    uint32_t count;

    sbm_watched_id ids[SBM_WATCH_SLOTS];
    sbm_watched_id recent[SBM_WATCH_SLOTS / 8];
} sbm_watch;

/* Comes before the first row of a layout, at `line`. Concludes on any earlier and unlike one. */
sbm_status sbm_watch_begin(sbm_watch *watch, const sbm_text *text, const sbm_layout *layout,
                           uint64_t line);

/* While this holds, every row must be shown to the watch. */
static inline bool sbm_watch_is_open(const sbm_watch *watch)
{
    return watch->open.ends || watch->open.index || watch->open.lonely_sides;
}

void sbm_watch_row(sbm_watch *watch, const sbm_id ids[2]);

/* For a run that must stop in any case: fails if even the few rows so far suggest other columns. */
sbm_status sbm_watch_check_columns(const sbm_watch *watch, sbm_job *job);

/* For the end of the rows. Fails if they suggest other columns, or that the first was no edge. */
sbm_status sbm_watch_conclude(const sbm_watch *watch, sbm_job *job);

#endif
