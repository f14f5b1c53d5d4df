/* Drawing from a saved hierarchy, in time that follows its links and the edges drawn.
 *
 * The new nodes stand in a line in the tree's order, each as wide as its pull, and a source's
 * targets are the nodes hit by a Poisson process along it. A source block sees the line in tiers:
 * a tier has a *span* for each cell of its row with an edge, less the *holes* that the spans of the
 * row below make in them. A span has its cell's rest rate (fit/law/shrunk_rates.h). */
#include "analysis/simulate/models.h"
#include "analysis/simulate/new_node.h"
#include "base/budget.h"
#include "base/sort.h"

/* Beyond this, more memory makes the sort no faster. */
#define MOST_SORT_BYTES (128 * SBM_MIB)

enum { TARGET_BATCH = 256 };

/* A group's part of the line. The next group's says where it ends. */
typedef struct stretch {
    double start;
    uint32_t first_position;
    uint32_t number; /* of a block */
    sbm_block_id first_block;
} stretch;

/* Reach is the integral of the hit rate along a row's spans. Open reach leaves out the holes. One
 * more span after a row's last has the totals. */
typedef struct span {
    double reach; /* in its own row, where it starts */
    double open;  /* the open reach of the row above, where it makes a hole */
    double holes; /* the reach that the spans before it take from that row */
    float hit_rate;
    sbm_block_id to;
} span;

typedef struct span_row {
    sbm_paged spans;
    uint32_t count;
    sbm_block_id from;
    span first, end; /* copies, which every source needs */
} span_row;

typedef struct drawer {
    sbm_drawing *drawing;
    sbm_saved_reader *saved;
    const sbm_tree *tree;
    sbm_pair_law law;
    sbm_paged points; /* by position: where each node starts on the line, and then its end */
    sbm_paged pulls;  /* by position: as a source */
    sbm_group_table stretches;
    sbm_rated_rows rated;
    span_row rows[SBM_MAX_HEIGHT + 1]; /* tier 0 has no spans, and so makes no holes */
} drawer;

typedef struct source {
    uint32_t position;
    double pull;
    sbm_random random;
    uint32_t count, targets[TARGET_BATCH];
} source;

static stretch stretch_of(drawer *draw, unsigned tier, sbm_block_id group)
{
    return *(const stretch *)sbm_group_get(&draw->stretches, tier, group);
}

static double point_of(drawer *draw, uint32_t position)
{
    return *(const double *)sbm_paged_get(&draw->points, position);
}

static span span_at(span_row *row, uint32_t index)
{
    return *(const span *)sbm_paged_get(&row->spans, index);
}

static bool point_at_most(const void *record, double limit)
{
    return *(const double *)record <= limit;
}

static bool start_at_most(const void *record, double limit)
{
    return ((const stretch *)record)->start <= limit;
}

static bool position_at_most(const void *record, double limit)
{
    return ((const stretch *)record)->first_position <= limit;
}

static bool reach_at_most(const void *record, double limit)
{
    return ((const span *)record)->reach <= limit;
}

static bool open_at_most(const void *record, double limit)
{
    return ((const span *)record)->open <= limit;
}

/* A node's pulls as a source and as a target, as the sorter carries them. */
typedef union sorted_pulls {
    float ends[2];
    uint64_t bits;
} sorted_pulls;

/* A record's bytes are its node's id, and the lowest bit of its key says if that is a text. */
static sbm_id id_in(const sbm_sort_record *record)
{
    sbm_id id = {record->bytes, record->length};
    if (!(record->key & 1)) {
        id.text = NULL;
        memcpy(&id.value, record->bytes, sizeof id.value);
    }
    return id;
}

static sbm_status sort_nodes(drawer *draw, sbm_sorter *sorter)
{
    sbm_saved_rewind(draw->saved);
    for (uint32_t index = 0; index < draw->saved->header.nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(draw->drawing, &draw->law, index, &node));
        const sorted_pulls pulls = {{(float)node.source_pull, (float)node.target_pull}};
        sbm_sort_record record = {(uint64_t)node.block << 32 | index << 1 | (node.id.text != NULL),
                                  pulls.bits, "", 0};
        if (draw->drawing->options->keep_ids) {
            record.bytes = node.id.text ? node.id.text : (const char *)&node.id.value;
            record.length = node.id.text ? node.id.value : sizeof node.id.value;
        }
        SBM_TRY(sbm_sorter_add(sorter, &record));
    }
    return SBM_OK;
}

static sbm_status place_nodes(drawer *draw, sbm_sorter *sorter)
{
    double point = 0;
    sbm_block_id block = 0;
    for (uint32_t position = 0; block <= draw->tree->count[1]; position++) {
        sbm_sort_record node = {(uint64_t)draw->tree->count[1] << 32, 0, "", 0};
        const bool found = sbm_sorter_next(sorter, &node);
        SBM_TRY(sbm_job_status(draw->drawing->job));
        for (; block <= node.key >> 32; block++)
            *(stretch *)sbm_group_edit(&draw->stretches, 1, block) =
                (stretch){.start = point, .first_position = position, .first_block = block};
        *(double *)sbm_paged_edit(&draw->points, position) = point;
        const sorted_pulls pulls = {.bits = node.value};
        *(float *)sbm_paged_edit(&draw->pulls, position) = pulls.ends[0];
        point += pulls.ends[1];
        if (found && draw->drawing->options->keep_ids)
            sbm_kept_ids_set(&draw->drawing->kept, position, id_in(&node));
    }
    return SBM_OK;
}

static sbm_status place_groups(drawer *draw)
{
    const sbm_tree *tree = draw->tree;
    sbm_saved_rewind_groups(draw->saved);
    for (sbm_block_id block = 0; block < tree->count[1]; block++) {
        uint32_t number = 0;
        SBM_TRY(sbm_saved_read_group(draw->saved, &number, &(sbm_group_totals){0}));
        ((stretch *)sbm_group_edit(&draw->stretches, 1, block))->number = number;
    }
    for (unsigned tier = 2; tier <= tree->height; tier++)
        for (sbm_block_id group = 0; group <= tree->count[tier]; group++) {
            const sbm_block_id child = sbm_tree_first_child(tree, tier, group);
            const stretch own = stretch_of(draw, tier - 1, child);
            *(stretch *)sbm_group_edit(&draw->stretches, tier, group) = own;
        }
    return sbm_job_status(tree->job);
}

static sbm_status lay_line(drawer *draw, size_t memory)
{
    sbm_job *job = draw->drawing->job;
    const uint64_t ends = (uint64_t)draw->saved->header.nodes + 1;
    SBM_TRY(sbm_paged_open(job, ends, sizeof(double), memory / 3, "the nodes", &draw->points));
    SBM_TRY(sbm_paged_open(job, ends, sizeof(float), memory / 64, "the nodes", &draw->pulls));
    SBM_TRY(sbm_group_table_open(draw->tree, sizeof(stretch), memory / 6, &draw->stretches));
    sbm_sorter *sorter = sbm_sorter_create(job, SBM_MIN(memory / 3, MOST_SORT_BYTES));
    if (sorter && sort_nodes(draw, sorter) == SBM_OK)
        (void)place_nodes(draw, sorter);
    sbm_sorter_destroy(sorter);
    SBM_TRY(sbm_job_status(job));
    return place_groups(draw);
}

static uint32_t block_at(void *user, uint32_t position)
{
    drawer *draw = user;
    const uint64_t block = sbm_paged_search(&draw->stretches.records, 0, draw->tree->count[1],
                                            position_at_most, position);
    return stretch_of(draw, 1, (sbm_block_id)block).number;
}

static bool column_before(const void *record, double limit)
{
    return ((const span *)record)->to < limit;
}

/* The first span from `index` on that is not before the group. */
static uint32_t find_span(span_row *row, uint32_t index, sbm_block_id group)
{
    if (span_at(row, index).to >= group)
        return index;
    return (uint32_t)sbm_paged_search(&row->spans, index, row->count - index, column_before,
                                      group) +
           1;
}

/* Turns the source's row of rates into spans. The row above must be ready. */
static void lay_spans(drawer *draw, unsigned tier)
{
    struct sbm_rated_row *cells = &draw->rated.rows[tier];
    span_row *row = &draw->rows[tier];
    span next = {0}, parent = {.to = SBM_NO_BLOCK};
    double parent_start = 0;
    sbm_paged_forget(&row->spans);
    for (uint32_t index = 0, above = 0; index < cells->count; index++) {
        const sbm_rated_cell cell = sbm_rated_cell_at(cells, index);
        const sbm_block_id group =
            tier < draw->tree->height ? sbm_tree_parent(draw->tree, tier, cell.to) : SBM_NO_BLOCK;
        if (group != parent.to) {
            above = find_span(row + 1, above, group);
            parent = span_at(row + 1, above);
            parent_start = stretch_of(draw, tier + 1, group).start;
        }
        const double start = stretch_of(draw, tier, cell.to).start;
        const double width = stretch_of(draw, tier, cell.to + 1).start - start;
        next.to = cell.to;
        next.hit_rate = cell.rest;
        next.open = parent.reach + (start - parent_start) * parent.hit_rate - next.holes;
        *(span *)sbm_paged_edit(&row->spans, index) = next;
        next.reach += width * next.hit_rate;
        next.holes += width * parent.hit_rate;
    }
    next.to = SBM_NO_BLOCK;
    next.open = INFINITY;
    *(span *)sbm_paged_edit(&row->spans, cells->count) = row->end = next;
    row->first = span_at(row, 0);
    row->count = cells->count;
    row->from = cells->from;
}

/* An undirected pair belongs to its earlier node, so the walk starts after the source. */
static double first_open_reach(drawer *draw, unsigned tier, uint32_t position)
{
    const span_row *row = &draw->rows[tier], *below = row - 1;
    if (draw->law.directed || row->first.to != row->from)
        return 0;
    if (below->count && below->first.to == below->from)
        return below->first.open;
    return (point_of(draw, position + 1) - stretch_of(draw, tier, row->from).start) *
           row->first.hit_rate;
}

static double reach_of(span_row *below, double open)
{
    if (below->count == 0 || open < below->first.open)
        return open;
    const uint64_t hole = sbm_paged_search(&below->spans, 0, below->count, open_at_most, open);
    return open + span_at(below, (uint32_t)hole + 1).holes;
}

/* The block at a point of a span, or SBM_NO_BLOCK where rounding has put the point in a hole, whose
 * pairs are another tier's. */
static sbm_block_id block_hit(drawer *draw, unsigned tier, const span *hit, double point)
{
    if (tier == 1)
        return hit->to;
    const sbm_block_id first = stretch_of(draw, tier, hit->to).first_block;
    const sbm_block_id end = stretch_of(draw, tier, hit->to + 1).first_block;
    const sbm_block_id block = (sbm_block_id)sbm_paged_search(&draw->stretches.records, first,
                                                              end - first, start_at_most, point);
    span_row *below = &draw->rows[tier - 1];
    sbm_block_id group = block;
    for (unsigned lower = 1; lower + 1 < tier; lower++)
        group = sbm_tree_parent(draw->tree, lower, group);
    return span_at(below, find_span(below, 0, group)).to == group ? SBM_NO_BLOCK : block;
}

static void add_target(drawer *draw, source *from, uint32_t target)
{
    from->targets[from->count++] = target;
    if (from->count == TARGET_BATCH) {
        sbm_drawing_write(draw->drawing, from->position, from->targets, from->count);
        from->count = 0;
    }
}

static void walk_tier(drawer *draw, unsigned tier, source *from)
{
    span_row *row = &draw->rows[tier], *below = row - 1;
    const double end = row->end.reach - below->end.holes;
    uint32_t next = draw->law.directed ? 0 : from->position + 1, index = 0;
    double open = first_open_reach(draw, tier, from->position);
    while ((open -= log(sbm_random_unit(&from->random)) / from->pull) < end) {
        const double reach = reach_of(below, open);
        index = (uint32_t)sbm_paged_search(&row->spans, index, row->count - index, reach_at_most,
                                           reach);
        const span hit = span_at(row, index);
        const double point =
            stretch_of(draw, tier, hit.to).start + (reach - hit.reach) / hit.hit_rate;
        if (!(point < stretch_of(draw, tier, hit.to + 1).start))
            continue;
        const sbm_block_id block = block_hit(draw, tier, &hit, point);
        if (block == SBM_NO_BLOCK)
            continue;
        const uint32_t first = stretch_of(draw, 1, block).first_position;
        const uint32_t size = stretch_of(draw, 1, block + 1).first_position - first;
        const uint32_t target =
            (uint32_t)sbm_paged_search(&draw->points, first, size, point_at_most, point);
        if (size == 0 || target < next)
            continue;
        next = target + 1;
        const double start = point_of(draw, target), past = point_of(draw, next);
        if (target != from->position && sbm_keep_hit(from->pull * (past - start) * hit.hit_rate,
                                                     sbm_random_unit(&from->random)))
            add_target(draw, from, target);
        /* The process has no memory, so it may skip the rest of the node. */
        open += (past - point) * hit.hit_rate;
    }
}

static sbm_status link_block(drawer *draw, sbm_block_id block)
{
    const uint32_t first = stretch_of(draw, 1, block).first_position;
    const uint32_t end = stretch_of(draw, 1, block + 1).first_position;
    unsigned highest = 0;
    SBM_TRY(sbm_rated_rows_seek(&draw->rated, block, &highest));
    for (unsigned tier = highest; tier > 0; tier--)
        lay_spans(draw, tier);
    source from;
    for (from.position = first; from.position < end; from.position++) {
        SBM_TRY(sbm_drawing_next_source(draw->drawing, from.position, &from.random));
        from.pull = *(const float *)sbm_paged_get(&draw->pulls, from.position);
        from.count = 0;
        for (unsigned tier = 1; from.pull > 0 && tier <= draw->tree->height; tier++)
            if (draw->rows[tier].count)
                walk_tier(draw, tier, &from);
        sbm_drawing_write(draw->drawing, from.position, from.targets, from.count);
    }
    return sbm_job_status(draw->drawing->job);
}

static sbm_status draw_all(drawer *draw)
{
    sbm_job *job = draw->drawing->job;
    const sbm_saved_header *header = &draw->saved->header;
    const sbm_tree *tree = draw->tree;
    /* The rest is for the outputs' buffers and the shuffle. */
    size_t memory = sbm_budget_left(job) / 8 * 7;
    if (draw->drawing->options->keep_ids) {
        SBM_TRY(sbm_kept_ids_open(draw->saved, memory / 4, &draw->drawing->kept));
        memory = sbm_budget_left(job) / 8 * 7;
    }
    SBM_TRY(lay_line(draw, memory));
    SBM_TRY(sbm_pair_law_load(&draw->law, memory / 4));
    draw->rated.rates = &draw->law.hierarchy;
    SBM_TRY(sbm_rated_rows_open(&draw->rated, memory / 12));
    for (unsigned tier = 1; tier <= tree->height; tier++)
        SBM_TRY(sbm_paged_open(job, (uint64_t)tree->count[tier] + 1, sizeof(span),
                               memory / 7 / tree->height, "a row of links",
                               &draw->rows[tier].spans));
    SBM_TRY(sbm_drawing_begin(
        draw->drawing, (sbm_simulate_summary){header->nodes, header->blocks, 0, header->directed},
        block_at, draw));
    for (sbm_block_id block = 0; block < header->blocks; block++)
        SBM_TRY(link_block(draw, block));
    return SBM_OK;
}

sbm_status sbm_draw_nested(sbm_drawing *drawing, sbm_saved_reader *saved)
{
    drawer draw = {
        .drawing = drawing, .saved = saved, .tree = &saved->tree, .law = sbm_pair_law_of(saved)};
    const sbm_status status = draw_all(&draw);
    for (unsigned tier = 1; tier <= saved->tree.height; tier++)
        sbm_paged_close(&draw.rows[tier].spans);
    sbm_rated_rows_close(&draw.rated);
    sbm_pair_law_close(&draw.law);
    sbm_paged_close(&draw.stretches.records);
    sbm_paged_close(&draw.pulls);
    sbm_paged_close(&draw.points);
    return status;
}
