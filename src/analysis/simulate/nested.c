/* Drawing from a saved hierarchy, in time that follows its links and the edges drawn.
 *
 * The new nodes stand in a line in the tree's order, each as wide as its pull, and a source's
 * targets are the nodes hit by a Poisson process along it. A source block sees the line in tiers:
 * a tier has a *span* for each cell of its row with an edge, less the *holes* that the spans of the
 * row below make in them. In tier 1 a span has its block's own rate. Higher up, it has its cell's
 * rate, which bounds those of the empty cells below it, and each hit is kept with the ratio of the
 * two. Where most hits would be lost, the empty cells get spans of their own. */
#include "analysis/edge_law.h"
#include "analysis/shrunk_rates.h"
#include "analysis/simulate/models.h"
#include "analysis/simulate/new_node.h"
#include "base/budget.h"
#include "base/sort.h"
#include "fit/cells.h"

/* Beyond this, more memory makes the sort no faster. */
#define MOST_SORT_BYTES (128 * SBM_MIB)

enum { TARGET_BATCH = 256 };

/* Empty cells get spans if they would average this many hits. A hit costs about as much as two
 * spans, and at this mean every third is lost. */
#define CROWDED_HITS 1.0

/* A group's part of the line. The next group's says where it ends. */
typedef struct stretch {
    double start;
    uint32_t first_position;
    uint32_t number; /* of a block */
    sbm_block_id first_block, first_child;
} stretch;

/* Reach is the integral of the hit rate along a row's spans. Open reach leaves out the holes. One
 * more span after a row's last has the totals. */
typedef struct span {
    double reach; /* in its own row, where it starts */
    double open;  /* the open reach of the row above, where it makes a hole */
    double holes; /* the reach that the spans before it take from that row */
    double rate, hit_rate;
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
    sbm_edge_law law;
    sbm_paged points; /* by position: where each node starts on the line, and then its end */
    sbm_paged pulls;  /* by position: as a source */
    sbm_group_table stretches;
    sbm_shrunk_rates rates;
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

static sbm_status sort_nodes(drawer *draw, sbm_sorter *sorter)
{
    sbm_saved_rewind(draw->saved);
    for (uint32_t index = 0; index < draw->saved->header.nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(draw->drawing, draw->saved, index, &node));
        SBM_TRY(sbm_sorter_add(
            sorter,
            &(sbm_sort_record){(uint64_t)node.block << 32 | index,
                               (uint64_t)node.source_pull << 32 | node.target_pull, "", 0}));
    }
    return SBM_OK;
}

static sbm_status place_nodes(drawer *draw, sbm_sorter *sorter)
{
    double point = 0;
    sbm_block_id block = 0;
    for (uint32_t position = 0; block <= draw->tree->count[1]; position++) {
        sbm_sort_record node = {.key = (uint64_t)draw->tree->count[1] << 32};
        (void)sbm_sorter_next(sorter, &node);
        SBM_TRY(sbm_job_status(draw->drawing->job));
        for (; block <= node.key >> 32; block++)
            *(stretch *)sbm_group_edit(&draw->stretches, 1, block) =
                (stretch){.start = point, .first_position = position, .first_block = block};
        *(double *)sbm_paged_edit(&draw->points, position) = point;
        *(uint32_t *)sbm_paged_edit(&draw->pulls, position) = (uint32_t)(node.value >> 32);
        point += (uint32_t)node.value;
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
            stretch own = stretch_of(draw, tier - 1, child);
            own.first_child = child;
            *(stretch *)sbm_group_edit(&draw->stretches, tier, group) = own;
        }
    return sbm_job_status(tree->job);
}

static sbm_status lay_line(drawer *draw, size_t memory)
{
    sbm_job *job = draw->drawing->job;
    const uint64_t ends = (uint64_t)draw->saved->header.nodes + 1;
    SBM_TRY(sbm_paged_open(job, ends, sizeof(double), memory / 3, "the nodes", &draw->points));
    SBM_TRY(sbm_paged_open(job, ends, sizeof(uint32_t), memory / 64, "the nodes", &draw->pulls));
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

/* A row of spans as it is being laid. */
typedef struct span_layer {
    unsigned tier;
    uint32_t count;
    span next;
    span parent; /* of the cells at hand, in the row above */
    double parent_start;
} span_layer;

static void add_span(drawer *draw, span_layer *layer, sbm_link cell)
{
    const span *parent = &layer->parent;
    const double start = stretch_of(draw, layer->tier, cell.to).start;
    const double width = stretch_of(draw, layer->tier, cell.to + 1).start - start;
    span *next = &layer->next;
    next->to = cell.to;
    next->rate = sbm_shrink(&draw->rates, layer->tier, cell, parent->rate);
    next->hit_rate = sbm_hit_rate(draw->law, next->rate);
    next->open = parent->reach + (start - layer->parent_start) * parent->hit_rate - next->holes;
    *(span *)sbm_paged_edit(&draw->rows[layer->tier].spans, layer->count++) = *next;
    next->reach += width * next->hit_rate;
    next->holes += width * parent->hit_rate;
}

/* Lays the cells from `*index` on that lie under the layer's parent. */
static void lay_siblings(drawer *draw, span_layer *layer, uint32_t *index)
{
    const unsigned tier = layer->tier;
    sbm_rate_row *links = &draw->rates.rows[tier];
    const stretch group = stretch_of(draw, tier + 1, layer->parent.to);
    const stretch after = stretch_of(draw, tier + 1, layer->parent.to + 1);
    const sbm_group_weights *weights = sbm_group_get(&draw->rates.weights, tier, links->from);
    const double hits = weights->out * (after.start - group.start) * layer->parent.hit_rate;
    const bool crowded = hits >= CROWDED_HITS * (after.first_child - group.first_child);
    layer->parent_start = group.start;
    sbm_block_id empty =
        draw->law.directed ? group.first_child : SBM_MAX(group.first_child, links->from);
    for (;; ++*index) {
        sbm_link cell = {SBM_NO_BLOCK, 0};
        if (*index < links->count)
            cell = *(const sbm_link *)sbm_paged_get(&links->cells, *index);
        for (; crowded && empty < SBM_MIN(cell.to, after.first_child); empty++)
            add_span(draw, layer, (sbm_link){empty, 0});
        if (cell.to >= after.first_child)
            return;
        add_span(draw, layer, cell);
        empty = cell.to + 1;
    }
}

/* Turns the source's row of links into spans. The row above must be ready. */
static sbm_status lay_spans(drawer *draw, unsigned tier)
{
    sbm_rate_row *links = &draw->rates.rows[tier];
    span_row *row = &draw->rows[tier];
    span_layer layer = {.tier = tier};
    sbm_paged_forget(&row->spans);
    for (uint32_t index = 0, above = 0; index < links->count; above++) {
        const sbm_link cell = *(const sbm_link *)sbm_paged_get(&links->cells, index);
        if (tier == draw->tree->height) {
            add_span(draw, &layer, cell);
            break;
        }
        const sbm_block_id group = sbm_tree_parent(draw->tree, tier, cell.to);
        above = find_span(row + 1, above, group);
        layer.parent = span_at(row + 1, above);
        if (layer.parent.to != group)
            return sbm_frame_damaged(&draw->saved->frames);
        lay_siblings(draw, &layer, &index);
    }
    layer.next.to = SBM_NO_BLOCK;
    layer.next.open = INFINITY;
    *(span *)sbm_paged_edit(&row->spans, layer.count) = row->end = layer.next;
    row->first = span_at(row, 0);
    row->count = layer.count;
    row->from = links->from;
    return SBM_OK;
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

/* The block at a point of a span, or SBM_NO_BLOCK if the hit is thinned out. Rounding can put a
 * point in a hole, whose pairs are another tier's. */
static sbm_block_id block_hit(drawer *draw, unsigned tier, const span *hit, double point,
                              sbm_random *random)
{
    if (tier == 1)
        return hit->to;
    const sbm_block_id first = stretch_of(draw, tier, hit->to).first_block;
    const sbm_block_id end = stretch_of(draw, tier, hit->to + 1).first_block;
    const sbm_block_id block = (sbm_block_id)sbm_paged_search(&draw->stretches.records, first,
                                                              end - first, start_at_most, point);
    if (sbm_random_unit(random) * hit->hit_rate >=
        sbm_hit_rate(draw->law, sbm_shrunk_rate(&draw->rates, block)))
        return SBM_NO_BLOCK;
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
        const sbm_block_id block = block_hit(draw, tier, &hit, point, &from->random);
        if (block == SBM_NO_BLOCK)
            continue;
        const uint32_t first = stretch_of(draw, 1, block).first_position;
        const uint32_t size = stretch_of(draw, 1, block + 1).first_position - first;
        const uint32_t target =
            (uint32_t)sbm_paged_search(&draw->points, first, size, point_at_most, point);
        if (size == 0 || target < next)
            continue;
        if (target != from->position)
            add_target(draw, from, target);
        /* The process has no memory, so it may skip the rest of the node. */
        next = target + 1;
        open += (point_of(draw, next) - point) * hit.hit_rate;
    }
}

static sbm_status link_block(drawer *draw, sbm_block_id block)
{
    const uint32_t first = stretch_of(draw, 1, block).first_position;
    const uint32_t end = stretch_of(draw, 1, block + 1).first_position;
    SBM_TRY(sbm_shrunk_rates_seek(&draw->rates, block));
    for (unsigned tier = draw->tree->height; tier > 0; tier--)
        if (draw->rows[tier].from != draw->rates.rows[tier].from)
            SBM_TRY(lay_spans(draw, tier));
    source from;
    for (from.position = first; from.position < end; from.position++) {
        SBM_TRY(sbm_drawing_next_source(draw->drawing, from.position, &from.random));
        from.pull = *(const uint32_t *)sbm_paged_get(&draw->pulls, from.position);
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
    const size_t memory = sbm_budget_left(job) / 8 * 7;
    SBM_TRY(lay_line(draw, memory));
    SBM_TRY(sbm_shrunk_rates_open(draw->saved, memory / 3, &draw->rates));
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        draw->rows[tier].from = SBM_NO_BLOCK;
        SBM_TRY(sbm_paged_open(job, (uint64_t)tree->count[tier] + 1, sizeof(span),
                               memory / 7 / tree->height, "a row of links",
                               &draw->rows[tier].spans));
    }
    SBM_TRY(sbm_drawing_begin(
        draw->drawing, (sbm_simulate_summary){header->nodes, header->blocks, 0, header->directed},
        block_at, draw));
    for (sbm_block_id block = 0; block < header->blocks; block++)
        SBM_TRY(link_block(draw, block));
    return SBM_OK;
}

sbm_status sbm_draw_nested(sbm_drawing *drawing, sbm_saved_reader *saved)
{
    drawer draw = {.drawing = drawing,
                   .saved = saved,
                   .tree = &saved->tree,
                   .law = {saved->header.degree_corrected, saved->header.directed}};
    const sbm_status status = draw_all(&draw);
    for (unsigned tier = 1; tier <= saved->tree.height; tier++)
        sbm_paged_close(&draw.rows[tier].spans);
    sbm_shrunk_rates_close(&draw.rates);
    sbm_paged_close(&draw.stretches.records);
    sbm_paged_close(&draw.pulls);
    sbm_paged_close(&draw.points);
    return status;
}
