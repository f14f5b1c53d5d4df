/* The Hungarian method, by shortest augmenting paths. Every class has a price of at least 0, a
 * cell's slack is its two prices less its nodes, and no slack is negative. Matched cells have none,
 * and unmatched classes cost nothing, which proves the matching the best. Rows join one at a time;
 * where two partitions agree at all, most find their column at the first step. */
#include "analysis/compare/matching.h"

#include "base/budget.h"

#define NONE SBM_NO_PARTNER

typedef struct row_state {
    int64_t price;
    size_t first_cell;
} row_state;

typedef struct column_state {
    int64_t price, distance;
    uint32_t search; /* the root, plus 1, for which `distance` and `via` hold */
    uint32_t via;    /* the row that it was reached from */
    uint32_t place;  /* in the heap, while it is there */
} column_state;

typedef struct matcher {
    sbm_paged *cells;
    sbm_class *row_classes, *column_classes;
    row_state *rows;
    column_state *columns;
    uint32_t *heap; /* of the columns that are reached but not settled */
    size_t heap_size;
    uint32_t *settled;

    /* The shortest path so far ends at a free column, or else at a row that gives up its own. */
    int64_t shortest;
    uint32_t end_column, end_row;
} matcher;

static int64_t distance_at(const matcher *match, size_t place)
{
    return match->columns[match->heap[place]].distance;
}

static void put(matcher *match, size_t place, uint32_t column)
{
    match->heap[place] = column;
    match->columns[column].place = (uint32_t)place;
}

/* From its place in the heap, or from a new one at the end. */
static void raise_column(matcher *match, size_t at, uint32_t column)
{
    const int64_t distance = match->columns[column].distance;
    for (; at > 0 && distance_at(match, (at - 1) / 2) > distance; at = (at - 1) / 2)
        put(match, at, match->heap[(at - 1) / 2]);
    put(match, at, column);
}

static uint32_t pop(matcher *match)
{
    const uint32_t top = match->heap[0], last = match->heap[--match->heap_size];
    size_t at = 0;
    for (size_t child = 1; child < match->heap_size; child = 2 * at + 1) {
        child += child + 1 < match->heap_size &&
                 distance_at(match, child + 1) < distance_at(match, child);
        if (distance_at(match, child) >= match->columns[last].distance)
            break;
        put(match, at, match->heap[child]);
        at = child;
    }
    put(match, at, last);
    return top;
}

static void explore(matcher *match, uint32_t root, uint32_t row, int64_t distance)
{
    const int64_t base = distance + match->rows[row].price;
    if (base < match->shortest) {
        match->shortest = base;
        match->end_row = row;
        match->end_column = NONE;
    }
    for (size_t i = match->rows[row].first_cell; i < match->rows[row + 1].first_cell; i++) {
        const sbm_cell *cell = sbm_paged_get(match->cells, i);
        if (cell->nodes == 0) /* it could not be read */
            return;
        const uint32_t index = cell->classes[1];
        column_state *column = &match->columns[index];
        const int64_t reach = base + column->price - (int64_t)cell->nodes;
        const bool reached = column->search == root + 1;
        if (reach >= match->shortest || (reached && reach >= column->distance))
            continue;
        *column = (column_state){column->price, reach, root + 1, row, column->place};
        if (match->column_classes[index].partner == NONE) {
            match->shortest = reach;
            match->end_column = index;
        } else {
            raise_column(match, reached ? column->place : match->heap_size++, index);
        }
    }
}

static void add_row(matcher *match, uint32_t root)
{
    /* Distances count from the root's price of 0, so the first ones are negative. */
    size_t settled = 0;
    match->heap_size = 0;
    match->shortest = INT64_MAX;
    explore(match, root, root, 0);
    while (match->heap_size && distance_at(match, 0) < match->shortest) {
        const uint32_t next = match->settled[settled++] = pop(match);
        explore(match, root, match->column_classes[next].partner, match->columns[next].distance);
    }

    match->rows[root].price = -match->shortest;
    for (size_t i = 0; i < settled; i++) {
        column_state *column = &match->columns[match->settled[i]];
        const int64_t rise = match->shortest - column->distance;
        column->price += rise;
        match->rows[match->column_classes[match->settled[i]].partner].price -= rise;
    }

    uint32_t column = match->end_column;
    if (column == NONE) {
        column = match->row_classes[match->end_row].partner;
        match->row_classes[match->end_row].partner = NONE;
    }
    while (column != NONE) {
        const uint32_t row = match->columns[column].via, freed = match->row_classes[row].partner;
        match->row_classes[row].partner = column;
        match->column_classes[column].partner = row;
        column = freed;
    }
}

sbm_status sbm_match_classes(sbm_job *job, sbm_paged *cells, size_t cell_count,
                             sbm_class *const classes[2], const uint32_t counts[2])
{
    const char *what = "the matching of the classes";
    matcher match = {
        .cells = cells,
        .row_classes = classes[0],
        .column_classes = classes[1],
        .rows = sbm_alloc(job, counts[0] + 1, sizeof(row_state), what),
        .columns = sbm_alloc(job, counts[1], sizeof(column_state), what),
        .heap = sbm_alloc(job, counts[1], sizeof(uint32_t), what),
        .settled = sbm_alloc(job, counts[1], sizeof(uint32_t), what),
    };
    if (match.rows && match.columns && match.heap && match.settled) {
        for (size_t i = 0; i < cell_count; i++)
            match.rows[((const sbm_cell *)sbm_paged_get(cells, i))->classes[0] + 1].first_cell =
                i + 1;
        for (int side = 0; side < 2; side++)
            for (uint32_t i = 0; i < counts[side]; i++)
                classes[side][i].partner = NONE;
        for (uint32_t row = 0; row < counts[0] && sbm_job_poll(job) == SBM_OK; row++) {
            sbm_progress(job, "matching the classes", row, counts[0]);
            add_row(&match, row);
        }
    }
    sbm_free(job, match.rows);
    sbm_free(job, match.columns);
    sbm_free(job, match.heap);
    sbm_free(job, match.settled);
    return sbm_job_status(job);
}
