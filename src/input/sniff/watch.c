#include "input/sniff/watch.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/random.h"

/* Fewer rows than these show the patterns by chance: stars or a count, a rise with gaps, and ids
 * that recur below a row whose own do not. */
enum { LEAST_ROWS = 5, LEAST_RISING_ROWS = 32, LEAST_ROWS_BELOW = 3 };

/* These are enough to change the advice in a message. */
enum { LEAST_HINTING_ROWS = 2 };

sbm_status sbm_watch_begin(sbm_watch *watch, const sbm_text *text, const sbm_layout *layout,
                           uint64_t line)
{
    watch->last_number = 0;
    if (watch->count == layout->count && strcmp(watch->columns, text->columns) == 0)
        return SBM_OK;
    SBM_TRY(sbm_watch_conclude(watch, text->job));
    if (watch->id_count)
        memset(watch, 0, sizeof *watch);
    watch->open = layout->suspicions;
    watch->determines[0] = watch->determines[1] = watch->steps_by_one = true;
    watch->count = layout->count;
    (void)snprintf(watch->place, sizeof watch->place, "%s:%" PRIu64, text->name, line);
    memcpy(watch->columns, text->columns, sizeof watch->columns);
    memcpy(watch->listing, layout->listing, sizeof watch->listing);
    return SBM_OK;
}

static sbm_watched_id *find(sbm_watch *watch, uint64_t key)
{
    uint64_t slot = key % SBM_WATCH_SLOTS;
    while (watch->ids[slot].sides && watch->ids[slot].key != key)
        slot = (slot + 1) % SBM_WATCH_SLOTS;
    sbm_watched_id *id = &watch->ids[slot];
    if (id->sides || watch->id_count < SBM_WATCH_SLOTS / 2) {
        watch->id_count += !id->sides;
        return id;
    }
    id = &watch->recent[key % SBM_COUNT(watch->recent)];
    if (id->key != key)
        *id = (sbm_watched_id){0};
    return id;
}

static void note_end(sbm_watch *watch, const uint64_t keys[2], int side)
{
    sbm_watched_id *id = find(watch, keys[side]);
    if (watch->rows < SBM_WATCHED_ROWS)
        watch->first_rows[watch->rows][side] = id;
    const uint32_t partner = (uint32_t)(keys[!side] >> 32);
    const bool new_partner = (id->sides >> side & 1) && id->partners[side] != partner;
    watch->determines[side] &= !new_partner;
    id->recurs |= new_partner || ((id->sides >> !side & 1) && keys[0] != keys[1]);
    id->key = keys[side];
    id->partners[side] = partner;
    id->sides |= 1 << side;
}

void sbm_watch_row(sbm_watch *watch, const sbm_id ids[2])
{
    sbm_suspicions *open = &watch->open;
    uint64_t keys[2];
    for (int side = 0; side < 2; side++)
        keys[side] = ids[side].text ? XXH3_64bits(ids[side].text, ids[side].value)
                                    : sbm_hash(0, ids[side].value);
    note_end(watch, keys, 0);
    note_end(watch, keys, 1);
    watch->rows++;
    open->ends &= watch->determines[0] || (watch->determines[1] && !open->node_table);
    for (int side = 0; side < 2; side++)
        if ((open->lonely_sides >> side & 1) && watch->first_rows[0][side]->recurs)
            open->lonely_sides = 0;
    open->index &= !ids[0].text && ids[0].value >= watch->last_number;
    watch->steps_by_one &= !watch->last_number || ids[0].value == watch->last_number;
    watch->last_number = ids[0].value + 1;
}

/* In a tree one column determines the other too, but most of its parents are also children. A key
 * that is a number meets a few ids by chance. */
static bool only_stars(const sbm_watch *watch)
{
    uint32_t by_sides[4] = {0};
    for (size_t slot = 0; slot < SBM_WATCH_SLOTS; slot++)
        by_sides[watch->ids[slot].sides]++;
    for (int side = 0; side < 2; side++) {
        const uint32_t leaves = by_sides[1 << side], centres = by_sides[1 << !side];
        if (watch->determines[side] && leaves > 1 && by_sides[3] < centres)
            return true;
    }
    return false;
}

static sbm_status check_columns(const sbm_watch *watch, sbm_job *job, uint64_t least_rows)
{
    const sbm_suspicions *open = &watch->open;
    if (open->ends && open->node_table && watch->rows > 1)
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s: %s seem to describe nodes, and not to join them; give such a table "
                        "to --nodes, or name the two ends with --columns, among: %s",
                        watch->place, watch->columns, watch->listing);
    if (open->index && watch->rows >= (watch->steps_by_one ? least_rows : LEAST_RISING_ROWS))
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s: column 1 counts the rows, so it may be an index, and %s not the ends; "
                        "name those with --columns%s, among: %s",
                        watch->place, watch->columns,
                        watch->count == 3 ? SBM_WITH_OR_WITHOUT_INDEX : "", watch->listing);
    if (open->ends && watch->rows >= least_rows && only_stars(watch))
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s: %s give only separate pairs or stars, as a key or an id with its own "
                        "name would; name the two ends with --columns, among: %s",
                        watch->place, watch->columns, watch->listing);
    return SBM_OK;
}

sbm_status sbm_watch_check_columns(const sbm_watch *watch, sbm_job *job)
{
    return check_columns(watch, job, LEAST_HINTING_ROWS);
}

sbm_status sbm_watch_conclude(const sbm_watch *watch, sbm_job *job)
{
    SBM_TRY(check_columns(watch, job, LEAST_ROWS));
    if (!watch->open.lonely_sides || watch->rows <= LEAST_ROWS_BELOW)
        return SBM_OK;
    const uint64_t rows = SBM_MIN(watch->rows, SBM_WATCHED_ROWS);
    uint64_t lonely = 0;
    for (uint64_t row = 1; row < rows; row++)
        lonely += !watch->first_rows[row][0]->recurs && !watch->first_rows[row][1]->recurs;
    /* Where separate pairs are common, one more is no sign. */
    if (4 * lonely >= rows)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_INPUT,
                    "%s: this row has ids that never come again, unlike the others, so it may %s; "
                    "use --header to skip it, or --no-header if it is an edge (reading %s, of: %s)",
                    watch->place,
                    watch->open.lonely_sides == SBM_BOTH_SIDES ? "name the columns"
                                                               : "count the nodes and the edges",
                    watch->columns, watch->listing);
}
