/* A matrix is sure if its rows are named as its columns are, if it has only 0s and 1s, or if it is
 * square with zeros down the diagonal. Other tables that are all numbers, and square or mostly
 * zeros, may be one. */
#include "input/sniff/grid.h"

#include "input/sniff/header.h"

/* Narrower tables, and shorter diagonals, show these patterns by chance. */
enum { LEAST_COLUMNS = 3, LEAST_DIAGONAL = 4, LEAST_DOUBTFUL_COLUMNS = 5 };
enum { MOST_TITLES = 4 };

typedef struct cells {
    uint32_t rows, columns;
    uint64_t blanks, zeros, ones, others; /* a blank is empty or missing */
    bool regular;                         /* no cell is a word, and no row is ragged */
    bool hollow, mirrored;
    bool partial; /* more rows may follow */
} cells;

static bool is_word(const sbm_field *field)
{
    return sbm_entry_of(field) == SBM_ENTRY_WORD;
}

/* 1, 1.000 or 1e+00. A higher power of ten does no harm. */
static bool is_one(const sbm_field *field)
{
    const char *end = field->text + field->length;
    const char *at = field->text + 1;
    if (at < end && (*at == '.' || *at == ','))
        for (at++; at < end && *at == '0';)
            at++;
    return sbm_field_is(field, "true") ||
           (field->text[0] == '1' && (at == end || sbm_lower(*at) == 'e'));
}

/* A row's fields, however many, without the empty ones at its end. */
static uint32_t full_width(const sbm_sample *sample, uint32_t row, uint32_t *count)
{
    uint32_t width = 0;
    sbm_field_cursor cursor = {sample->rows[row].start, sample->text->end, sample->separator};
    sbm_field field;
    for (*count = 0; sbm_next_field(&cursor, &field); ++*count)
        width = field.length ? *count + 1 : width;
    return width;
}

/* Words, an empty corner, or the 0,1,2 of pandas. */
static bool has_names(const sbm_split *row)
{
    const bool counting = row->width >= LEAST_COLUMNS && sbm_counts_columns(row);
    bool worded = false;
    bool full = true;
    for (uint32_t column = 0; column < row->width; column++) {
        const sbm_field *field = &row->fields[column];
        worded |= column > 0 && is_word(field);
        full &= column == 0 || field->length > 0;
    }
    /* A blank diagonal starts with an empty field too, but entries soon repeat. */
    for (uint32_t column = 1; column <= LEAST_COLUMNS && row->width > LEAST_COLUMNS; column++)
        full &= !sbm_fields_match(&row->fields[column], &row->fields[column % LEAST_COLUMNS + 1]);
    return counting || worded || (full && !row->fields[0].length);
}

static void find_names(sbm_sample *sample, const sbm_split *top, sbm_grid *grid)
{
    const sbm_choice header = sample->options->header;
    const uint32_t below = SBM_MIN(grid->titles + 1, sample->count - 1);
    uint32_t count = 0;
    const uint32_t width_below = full_width(sample, below, &count);
    const uint32_t width = full_width(sample, grid->titles, &count);
    const bool one_short = width_below == width + 1;
    grid->column_names =
        header ? header == SBM_CHOICE_YES : has_names(top) || (one_short && top->fields[0].quoted);
    const sbm_field *first = &sbm_sample_row(sample, below)->fields[0];
    grid->row_names = is_word(first);
    /* One empty field at the end is a separator after the last entry. */
    grid->columns = (count == width + 1 ? width : count) - grid->row_names;
    if (!grid->column_names)
        return;
    const bool named_corner =
        is_word(&top->fields[0]) && sbm_fields_match(sbm_field_at(top, 1), first);
    grid->row_names |= one_short || !top->fields[0].length || named_corner;
    grid->corner = grid->row_names && !one_short;
    grid->columns = width - grid->corner;
}

static void count_row(const sbm_split *row, uint32_t first, cells *seen)
{
    for (uint32_t column = first; column < SBM_MIN(row->count, first + seen->columns); column++) {
        const sbm_field *field = &row->fields[column];
        const sbm_entry_kind cell = sbm_entry_of(field);
        seen->regular &= cell != SBM_ENTRY_WORD;
        if (cell == SBM_ENTRY_NONE && field->length)
            seen->zeros++;
        else if (cell == SBM_ENTRY_NONE || cell == SBM_ENTRY_MISSING)
            seen->blanks++;
        else
            ++*(is_one(field) ? &seen->ones : &seen->others);
    }
}

static cells count_cells(sbm_sample *sample, const sbm_split *top, const sbm_grid *grid)
{
    const uint32_t first = grid->titles + grid->column_names;
    cells seen = {
        .rows = sample->count - first,
        .columns = grid->columns,
        .regular = true,
        .hollow = true,
        .mirrored = grid->column_names && grid->row_names,
        .partial = sample->count == SBM_SAMPLE_ROWS || !sample->text->ended,
    };
    const uint32_t needed = SBM_MIN(seen.columns + grid->row_names, SBM_MAX_COLUMNS - 1);
    for (uint32_t i = 0; i < seen.rows; i++) {
        const sbm_split *row = sbm_sample_row(sample, first + i);
        seen.regular &= row->count >= needed && row->width <= needed;
        count_row(row, grid->row_names, &seen);
        seen.hollow &= i >= seen.columns ||
                       sbm_entry_of(sbm_field_at(row, i + grid->row_names)) != SBM_ENTRY_LINK;
        seen.mirrored &= sbm_fields_match(sbm_field_at(top, i + grid->corner), &row->fields[0]);
    }
    return seen;
}

static sbm_evidence weigh(sbm_sample *sample, const sbm_split *top, const sbm_grid *grid)
{
    const cells seen = count_cells(sample, top, grid);
    if (seen.rows < 2)
        return SBM_EVIDENCE_NONE;
    const bool worded = is_word(&sbm_sample_row(sample, sample->count - 1)->fields[0]);
    if (seen.mirrored && ((worded && seen.regular) || seen.columns >= LEAST_COLUMNS))
        return SBM_EVIDENCE_SURE;
    const sbm_evidence edge_names =
        grid->column_names ? sbm_read_names(top, SBM_TABLE_PAIRS).evidence : SBM_EVIDENCE_NONE;
    if (seen.columns < LEAST_COLUMNS || edge_names == SBM_EVIDENCE_SURE)
        return SBM_EVIDENCE_NONE;
    /* A word or a ragged row among so many 0s and 1s is more likely a fault than a node. */
    if (!seen.regular)
        return seen.zeros && seen.ones && seen.zeros + seen.ones > 3 * seen.others
                   ? SBM_EVIDENCE_LIKELY
                   : SBM_EVIDENCE_NONE;
    const bool square = seen.rows == seen.columns;
    const bool binary = seen.blanks + seen.zeros && seen.ones && !seen.others &&
                        (grid->column_names || seen.rows + seen.columns >= 2 * LEAST_COLUMNS);
    /* Words before 0s and 1s may be edges to one hub, unless a header names the cells. */
    if (binary)
        return grid->column_names || !grid->row_names ? SBM_EVIDENCE_SURE : SBM_EVIDENCE_LIKELY;
    if (edge_names)
        return SBM_EVIDENCE_NONE;
    if (seen.hollow && !grid->row_names && seen.rows >= LEAST_DIAGONAL &&
        (square || (seen.partial && seen.rows < seen.columns)))
        return SBM_EVIDENCE_SURE;
    const bool unnamed_corner =
        grid->column_names && grid->row_names && (!grid->corner || !top->fields[0].length);
    const bool sparse = seen.blanks + seen.zeros >= seen.ones + seen.others;
    return (unnamed_corner && worded) ||
                   (seen.columns >= LEAST_DOUBTFUL_COLUMNS && (square || sparse))
               ? SBM_EVIDENCE_LIKELY
               : SBM_EVIDENCE_NONE;
}

sbm_grid sbm_find_grid(sbm_sample *sample, sbm_split *top)
{
    sbm_grid grid = {0};
    const uint32_t last = SBM_MIN(MOST_TITLES, sample->count - 1);
    const uint32_t count = sbm_sample_row(sample, last)->count;
    /* A title is words, and too short to be the header. */
    for (; grid.titles < last; grid.titles++) {
        const sbm_split *row = sbm_sample_row(sample, grid.titles);
        if (row->width + 1 >= count || !is_word(&row->fields[0]))
            break;
    }
    (void)sbm_split_row(sample->rows[grid.titles].start, sample->text->end, sample->separator, top);
    find_names(sample, top, &grid);
    grid.evidence = weigh(sample, top, &grid);
    return grid;
}
