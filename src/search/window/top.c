#include "search/window/top.h"

#include "base/budget.h"

static const char what[] = "the top of the hierarchy";

/* A window's cells have 32 bits. Larger counts are scaled down, which hardly changes what is best:
 * a cell far fuller than it has pairs costs the logarithm of its count. */
#define MOST_WEIGHT ((uint64_t)1 << 30)

static uint64_t all_ends(const sbm_top *top)
{
    uint64_t total = 0;
    for (size_t i = 0; i < (size_t)top->groups * top->groups; i++)
        total += top->links[i];
    return total << top->directed;
}

static void copy_links(const sbm_top *top, sbm_subtree *tree)
{
    const size_t groups = top->groups;
    const uint64_t unit = all_ends(top) / MOST_WEIGHT + 1;
    sbm_entry *end = tree->entries;
    for (uint32_t from = 0; from < groups; from++) {
        for (uint32_t key = 0; key < groups << top->directed; key++) {
            const uint32_t to = key >> top->directed;
            const unsigned side = key & top->directed;
            const uint64_t links = top->links[side ? to * groups + from : from * groups + to];
            const uint32_t weight = (uint32_t)sbm_divide_up(links, unit);
            tree->degree[from][side] += weight;
            if (weight)
                end = sbm_put_entries(end, key, weight);
        }
        tree->start[from + 1] = (uint32_t)(end - tree->entries);
    }
}

static void copy_groups(const sbm_top *top, sbm_subtree *tree)
{
    tree->height = 1;
    for (uint32_t i = 1; i < top->groups; i++)
        tree->height = SBM_MAX(tree->height, top->depths[i] + 1U);
    uint32_t open[SBM_MAX_HEIGHT + 2] = {0};
    uint32_t left_root = 0;
    for (uint32_t i = 0; i < top->groups; i++) {
        open[0] = top->order[i];
        if (i == top->left)
            left_root = open[tree->height];
        for (unsigned tier = (i && i != top->left ? top->depths[i] : tree->height) + 1;
             tier-- > 0;) {
            if (tier > 0)
                open[tier] = sbm_subtree_add(tree, tier, 0);
            if (tier < tree->height)
                sbm_subtree_attach(tree, open[tier], open[tier + 1]);
            tree->count[tier]++;
        }
    }
    tree->root = open[tree->height];
    if (top->left)
        (void)sbm_subtree_pair(tree, left_root, tree->root);
}

static sbm_status length_above(const sbm_counting *counting, const sbm_top *top, double *length)
{
    sbm_tier_figures tiers[SBM_MAX_HEIGHT + 1];
    SBM_TRY(sbm_measure_top(counting, top, tiers));
    *length = tiers->above;
    return SBM_OK;
}

/* Leaves out each tier that does not pay. In two modes, merges seldom empty such a tier. */
static sbm_status thin_top(const sbm_counting *counting, sbm_top *top)
{
    uint8_t depths[SBM_TOP_GROUPS] = {0};
    sbm_top thinner = *top;
    thinner.depths = depths;
    double best = 0;
    double length = 0;
    SBM_TRY(length_above(counting, top, &best));
    for (unsigned tier = top->depths[top->left]; tier > 0; tier--) {
        for (uint32_t i = 0; i < top->groups; i++)
            depths[i] = top->depths[i] - (top->depths[i] >= tier);
        SBM_TRY(length_above(counting, &thinner, &length));
        if (length < best) {
            best = length;
            memcpy(top->depths, depths, top->groups);
        }
    }
    return SBM_OK;
}

sbm_status sbm_improve_top(const sbm_counting *counting, uint64_t key, sbm_rounds rounds,
                           sbm_top *top)
{
    const size_t cells = (size_t)top->groups * top->groups << top->directed;
    const size_t entries = cells + SBM_MIN(all_ends(top), MOST_WEIGHT) / (SBM_ENTRY_WEIGHT / 2);
    const size_t bytes = 3 * entries * sizeof(sbm_entry) + SBM_MIB;
    void *memory = sbm_alloc(counting->job, 1, bytes, what);
    if (!memory)
        return SBM_ERROR_MEMORY;
    sbm_subtree tree = {.job = counting->job,
                        .arena = {memory, bytes},
                        .counting = counting,
                        .law = &sbm_nested_rows,
                        .directed = top->directed,
                        .two_mode = top->left > 0,
                        .whole = true,
                        .random = {key}};
    (void)sbm_subtree_open(&tree, top->groups, entries,
                           (top->groups + 1 + (top->left > 0)) * SBM_MAX_HEIGHT);
    copy_links(top, &tree);
    copy_groups(top, &tree);
    sbm_improve_subtree(&tree, rounds);
    unsigned depth = 0;
    uint32_t i = 0;
    for (uint32_t leaf = sbm_first_under(&tree, tree.root, 0); leaf != SBM_NO_VERTEX;
         leaf = sbm_next_under(&tree, tree.root, leaf, &depth)) {
        top->order[i] = leaf;
        top->depths[i++] = (uint8_t)SBM_MIN(depth, tree.height - 1);
    }
    sbm_free(counting->job, memory);
    return top->left ? thin_top(counting, top) : SBM_OK;
}

void sbm_part_top(sbm_top *top)
{
    sbm_block_id order[SBM_TOP_GROUPS];
    uint8_t depths[SBM_TOP_GROUPS];
    uint8_t deepest = 0;
    for (uint32_t i = 1; i < top->groups; i++)
        deepest = SBM_MAX(deepest, top->depths[i]);
    uint32_t next[2] = {0, top->left};
    uint8_t depth[2] = {deepest, deepest}; /* the greatest since each side's last group */
    for (uint32_t i = 0; i < top->groups; i++) {
        for (unsigned side = 0; i > 0 && side < 2; side++)
            depth[side] = SBM_MAX(depth[side], top->depths[i]);
        const bool right = top->order[i] >= top->left;
        order[next[right]] = top->order[i];
        depths[next[right]++] = depth[right];
        depth[right] = 0;
    }
    memcpy(top->order, order, top->groups * sizeof *order);
    memcpy(top->depths, depths, top->groups);
}

/* What one group's row adds to sbm_tier_figures.inside. */
static uint64_t inside_of(const sbm_top *top, sbm_sided groups, uint32_t from, const uint64_t *row)
{
    if (!groups.left)
        return row[from] >> !top->directed;
    uint64_t most = 0;
    const bool counted = (from < groups.left) == (groups.left > sbm_right_of(groups));
    for (uint32_t to = 0; counted && to < groups.all; to++)
        most = SBM_MAX(most, row[to]);
    return most;
}

/* One tier's terms. `group` has each leaf's group in it, and `size` each group's children.
 * `figures` has its groups, and follows those of the tier below. */
static double tier_length(const sbm_counting *counting, const sbm_top *top, const uint32_t *group,
                          const uint32_t *size, uint64_t *row, sbm_tier_figures *figures)
{
    const uint32_t count = figures->groups.all;
    const sbm_sided children = figures[-1].groups;
    const unsigned sides = 1U + top->directed;
    double length = 0;
    for (uint32_t from = 0, i = 0; from < count; from++) {
        memset(row, 0, count * sizeof *row);
        for (; i < top->groups && group[i] == from; i++)
            for (uint32_t j = 0; j < top->groups; j++)
                row[group[j]] += top->links[(size_t)top->order[i] * top->groups + top->order[j]];
        const sbm_row_totals totals = {.size = size[from], .inner = (int64_t)row[from]};
        length += sbm_nested_rows.own(counting, sides, &totals);
        for (uint32_t to = top->directed ? 0 : from; to < count; to++)
            if (to != from)
                length +=
                    sbm_nested_cell_cost(counting, (double)size[from] * size[to], (int64_t)row[to]);
        figures->inside += inside_of(top, figures->groups, from, row);
    }
    if (children.left && count == 1)
        return sbm_two_mode_root_cost(counting, children, figures->inside);
    return length + sbm_sided_labels_cost(counting, children, figures->groups);
}

sbm_status sbm_measure_top(const sbm_counting *counting, const sbm_top *top,
                           sbm_tier_figures tiers[SBM_MAX_HEIGHT + 1])
{
    uint64_t *row = sbm_alloc(counting->job, top->groups, 2 * sizeof *row, what);
    if (!row)
        return SBM_ERROR_MEMORY;
    uint32_t *group = (uint32_t *)(row + top->groups);
    uint32_t *size = group + top->groups;
    tiers[0] = (sbm_tier_figures){.groups = {top->groups, top->left}};
    for (uint32_t r = 0; r < top->groups; r++)
        tiers[0].inside += inside_of(top, tiers[0].groups, r, top->links + (size_t)r * top->groups);
    for (unsigned tier = 1, count = top->groups; count > 1; tier++) {
        count = size[0] = 1;
        for (uint32_t i = 1; i < top->groups; i++) {
            if (top->depths[i] >= tier)
                size[count++] = 0;
            size[count - 1] += top->depths[i] + 1U >= tier;
            group[i] = count - 1;
        }
        tiers[tier] = (sbm_tier_figures){.groups = {count, group[top->left]}};
        const double length = tier_length(counting, top, group, size, row, &tiers[tier]);
        for (unsigned below = 0; below < tier; below++)
            tiers[below].above += length;
    }
    sbm_free(counting->job, row);
    return SBM_OK;
}
