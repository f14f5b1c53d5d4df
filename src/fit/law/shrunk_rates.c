#include "fit/law/shrunk_rates.h"

/* Where every pair is an edge the odds are infinite, so this many pairs are taken to be 0s. */
#define FEWEST_ZEROS 1e-4F

typedef struct group_size {
    float out, in; /* the sums of its members' weights, which are 1 or their degrees */
    float inside;  /* Σ w_i w_j over its own pairs, each once */
    float members, children;
    float spread;    /* its factor of γ */
    float unused[2]; /* so that a record never straddles two cache lines */
} group_size;

_Static_assert(sizeof(group_size) == SBM_RATES_GROUP_BYTES, "callers plan their memory by this");

/* The spread is n Σ d² / (Σ d)², or of its directed form, which may be below 1. */
static group_size size_of(const sbm_saved_header *header, const sbm_group_totals *totals,
                          uint32_t children)
{
    const sbm_group_weights weights =
        sbm_weights_of(totals, header->degree_corrected, header->directed);
    const double volume = weights.out * weights.in;
    const double unevenness = volume > 0 ? totals->members * weights.own / volume : 1;
    return (group_size){
        .out = (float)weights.out,
        .in = (float)weights.in,
        .inside = (float)(sbm_weighted_pairs(&weights, &weights, true) / (2 - header->directed)),
        .members = (float)totals->members,
        .children = (float)children,
        .spread = (float)SBM_MAX(unevenness, 1),
    };
}

/* The root's children. */
static sbm_sided top_groups(const sbm_saved_reader *saved)
{
    return sbm_tree_tier(&saved->tree, saved->sides.left_blocks, saved->tree.height - 1);
}

static sbm_status read_sizes(sbm_shrunk_rates *rates, sbm_saved_reader *saved)
{
    const sbm_tree *tree = &saved->tree;
    const sbm_sided top = top_groups(saved);
    sbm_group_totals sides[2] = {{0}};
    sbm_saved_rewind_groups(saved);
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        sbm_block_id child = 0;
        for (sbm_block_id group = 0; group < tree->count[tier]; group++) {
            uint32_t number = 0;
            sbm_group_totals totals;
            SBM_TRY(sbm_saved_read_group(saved, &number, &totals));
            const sbm_block_id first = child;
            while (child < tree->count[tier - 1] && sbm_tree_parent(tree, tier - 1, child) == group)
                child++;
            *(group_size *)sbm_paged_edit(&rates->rows[tier].sizes, group) =
                size_of(&saved->header, &totals, child - first);
            if (tier + 1 == tree->height)
                sbm_add_totals(&sides[group >= top.left], &totals);
        }
    }
    /* The left side takes the root's place, and the right one the spare record after it. */
    for (unsigned side = 0; top.left && side < 2; side++)
        *(group_size *)sbm_paged_edit(&rates->rows[tree->height].sizes, side) =
            size_of(&saved->header, &sides[side], side ? sbm_right_of(top) : top.left);
    return sbm_job_status(saved->file.job);
}

sbm_status sbm_shrunk_rates_open(sbm_saved_reader *saved, size_t memory, sbm_shrunk_rates *rates)
{
    const sbm_tree *tree = &saved->tree;
    *rates = (sbm_shrunk_rates){.saved = saved};
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        sbm_rate_row *row = &rates->rows[tier];
        row->from = SBM_NO_BLOCK;
        SBM_TRY(sbm_saved_rows_open(saved, tier, &row->saved));
        SBM_TRY(sbm_paged_open(tree->job, tree->count[tier], sizeof(sbm_link),
                               memory / 3 / tree->height, "a row of links", &row->cells));
        SBM_TRY(sbm_paged_open(tree->job, (uint64_t)tree->count[tier] + 1, sizeof(group_size),
                               sbm_tier_share(tree, tier, memory / 8 * 5), "the table of blocks",
                               &row->sizes));
    }
    return read_sizes(rates, saved);
}

void sbm_shrunk_rates_close(sbm_shrunk_rates *rates)
{
    for (sbm_rate_row *row = rates->rows; row <= rates->rows + SBM_MAX_HEIGHT; row++) {
        sbm_frame_reader_close(&row->saved.frames);
        sbm_paged_close(&row->cells);
        sbm_paged_close(&row->sizes);
    }
}

static sbm_link link_at(sbm_rate_row *row, uint32_t index)
{
    return index < row->count ? *(const sbm_link *)sbm_paged_get(&row->cells, index)
                              : (sbm_link){SBM_NO_BLOCK, 0};
}

/* Gives a left child of the root a cell with every right one. */
static void link_across(sbm_rate_row *row, sbm_sided top)
{
    for (uint32_t index = sbm_right_of(top); index-- > 0;) {
        sbm_link cell = link_at(row, row->count - 1);
        if (cell.to == top.left + index)
            row->count--;
        else
            cell = (sbm_link){top.left + index, 0};
        *(sbm_link *)sbm_paged_edit(&row->cells, index) = cell;
    }
    row->count = sbm_right_of(top);
}

sbm_status sbm_shrunk_rates_seek(sbm_shrunk_rates *rates, sbm_block_id block)
{
    const sbm_tree *tree = &rates->saved->tree;
    sbm_block_id group = block;
    for (unsigned tier = 1; rates->rows[tier].from != group; tier++) {
        sbm_rate_row *row = &rates->rows[tier];
        row->from = group;
        row->last.to = SBM_NO_BLOCK;
        SBM_TRY(sbm_saved_rows_read(&row->saved, group, &row->cells, &row->count));
        if (tier + 1 == tree->height && group < top_groups(rates->saved).left)
            link_across(row, top_groups(rates->saved));
        if (tier == tree->height)
            break;
        group = sbm_tree_parent(tree, tier, group);
    }
    return SBM_OK;
}

/* A cell's D and N, with the hidden pairs, and the cells of the tier below that make it up. */
typedef struct cell_pairs {
    float weighted, plain, cells;
} cell_pairs;

SBM_INLINE cell_pairs pairs_between(const group_size *from, const group_size *to, bool same,
                                    bool directed)
{
    if (!same)
        return (cell_pairs){from->out * to->in, from->members * to->members,
                            from->children * to->children};
    const float share = directed ? 1 : 0.5F;
    return (cell_pairs){from->inside, share * from->members * (from->members - 1),
                        share * from->children * (from->children + (float)!directed)};
}

static group_size source_size(sbm_shrunk_rates *rates, unsigned tier)
{
    return *(const group_size *)sbm_paged_get(&rates->rows[tier].sizes, rates->rows[tier].from);
}

/* One step down, to a linked cell in the source's row. The root's parent is all zeros. */
SBM_INLINE sbm_rated_cell shrink(sbm_shrunk_rates *rates, unsigned tier, const group_size *from,
                                 sbm_link cell, sbm_rated_cell parent)
{
    const sbm_saved_reader *saved = rates->saved;
    const bool across = saved->sides.left_blocks && tier == saved->tree.height;
    const group_size *to = sbm_paged_get(&rates->rows[tier].sizes, cell.to + across);
    const cell_pairs all =
        pairs_between(from, to, rates->rows[tier].from == cell.to + across, saved->header.directed);
    const float visible = (float)saved->shrinkage.visible, edges = (float)(int64_t)cell.edges;
    const float weighted = visible * all.weighted, plain = visible * all.plain;
    const float zeros = SBM_MAX(plain - edges, FEWEST_ZEROS);
    const float open = weighted * zeros / (zeros + from->spread * to->spread * edges);

    const float prior = (float)saved->shrinkage.prior_edges;
    const float rate = parent.rate > 0
                           ? (edges + prior) * parent.rate / (open * parent.rate + prior)
                           : edges / open;
    const float cells = prior * all.cells;
    const float rest = tier == 1 ? rate : rate * cells / (rate * weighted + cells);
    return (sbm_rated_cell){cell.to, rate, across ? 0 : rest, parent.rest};
}

static bool column_before(const void *cell, double limit)
{
    return ((const sbm_link *)cell)->to < limit;
}

/* The index of the first cell that is not before the column. */
static uint32_t find_link(sbm_rate_row *row, sbm_block_id to)
{
    if (link_at(row, 0).to >= to)
        return 0;
    return (uint32_t)sbm_paged_search(&row->cells, 0, row->count, column_before, to) + 1;
}

double sbm_shrunk_rate(sbm_shrunk_rates *rates, sbm_block_id block)
{
    /* Up to the first cell that is known, or past the root, and then down again. */
    const sbm_tree *tree = &rates->saved->tree;
    sbm_block_id path[SBM_MAX_HEIGHT + 2];
    unsigned tier = 1;
    for (path[1] = block; tier <= tree->height && rates->rows[tier].last.to != path[tier]; tier++)
        path[tier + 1] = tier < tree->height ? sbm_tree_parent(tree, tier, path[tier]) : 0;
    sbm_rated_cell cell = tier <= tree->height ? rates->rows[tier].last : (sbm_rated_cell){0};
    for (bool linked = tier > tree->height || cell.rate > 0; linked && --tier > 0;) {
        sbm_rate_row *row = &rates->rows[tier];
        const sbm_link link = link_at(row, find_link(row, path[tier]));
        const group_size from = source_size(rates, tier);
        linked = link.to == path[tier];
        row->last = cell = linked ? shrink(rates, tier, &from, link, cell)
                                  : (sbm_rated_cell){.to = path[tier], .rest = cell.rest};
    }
    return cell.rest;
}

sbm_status sbm_rated_rows_open(sbm_rated_rows *rated, size_t memory)
{
    const sbm_tree *tree = &rated->rates->saved->tree;
    sbm_rated_rows_confine(rated, 0, tree->count[1]);
    for (unsigned tier = 1; tier <= tree->height; tier++)
        SBM_TRY(sbm_paged_open(tree->job, tree->count[tier], sizeof(sbm_rated_cell),
                               memory / tree->height, "a row of links", &rated->rows[tier].cells));
    return SBM_OK;
}

void sbm_rated_rows_close(sbm_rated_rows *rated)
{
    for (unsigned tier = 1; tier <= SBM_MAX_HEIGHT; tier++)
        sbm_paged_close(&rated->rows[tier].cells);
}

void sbm_rated_rows_confine(sbm_rated_rows *rated, sbm_block_id first, sbm_block_id end)
{
    const sbm_tree *tree = &rated->rates->saved->tree;
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        if (tier > 1) {
            first = sbm_tree_parent(tree, tier - 1, first);
            end = sbm_tree_parent(tree, tier - 1, end - 1) + 1;
        }
        rated->rows[tier].from = SBM_NO_BLOCK;
        rated->rows[tier].first = first;
        rated->rows[tier].end = end;
    }
}

/* The row above must be rated. */
static sbm_status rate_row(sbm_rated_rows *rated, unsigned tier)
{
    sbm_shrunk_rates *rates = rated->rates;
    const sbm_tree *tree = &rates->saved->tree;
    sbm_rate_row *links = &rates->rows[tier];
    struct sbm_rated_row *row = &rated->rows[tier];
    const group_size from = source_size(rates, tier);
    const bool root = tier == tree->height;
    sbm_rated_cell parent = root ? (sbm_rated_cell){0} : sbm_rated_cell_at(row + 1, 0);
    sbm_paged_forget(&row->cells);
    row->from = links->from;
    uint32_t count = 0;
    for (uint32_t index = find_link(links, row->first), above = 0;; index++) {
        const sbm_link link = link_at(links, index);
        if (link.to >= row->end)
            break;
        if (index + SBM_CELLS_AHEAD < links->count)
            sbm_paged_prefetch(&links->sizes, link_at(links, index + SBM_CELLS_AHEAD).to);
        const sbm_block_id group = root ? 0 : sbm_tree_parent(tree, tier, link.to);
        while (parent.to < group)
            parent = sbm_rated_cell_at(row + 1, ++above);
        if (parent.to != group)
            return sbm_frame_damaged(&rates->saved->frames);
        *(sbm_rated_cell *)sbm_paged_edit(&row->cells, count++) =
            shrink(rates, tier, &from, link, parent);
    }
    row->count = count;
    return sbm_job_status(tree->job);
}

sbm_status sbm_rated_rows_seek(sbm_rated_rows *rated, sbm_block_id block, unsigned *highest)
{
    SBM_TRY(sbm_shrunk_rates_seek(rated->rates, block));
    unsigned tier = rated->rates->saved->tree.height;
    while (tier > 0 && rated->rows[tier].from == rated->rates->rows[tier].from)
        tier--;
    for (*highest = tier; tier > 0; tier--)
        SBM_TRY(rate_row(rated, tier));
    return SBM_OK;
}
