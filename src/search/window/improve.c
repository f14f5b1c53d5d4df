#include "search/window/improve.h"

#include <math.h>

#include "search/window/open.h"
#include "search/window/operators.h"

/* An item can move only within its window, so wider ones find more, until their tables outgrow the
 * arena. They need room for a quarter as many rows again. */
enum { WINDOW_ROWS = (SBM_WINDOW_ROOM - 32) * 4 / 5, SPARSE_ENTRIES = 32, FEW_ITEMS = 256 };

/* A window has room for a quarter more rows, so this many sweeps can make six times the blocks. */
enum { MOST_SPLIT_SWEEPS = 8 };

/* The noise in the first round, in nats. */
#define HOTTEST 1.5

typedef struct tier_walk {
    uint32_t *groups;
    uint8_t *depths; /* the tiers above in which each starts a new group */
    uint32_t count;
} tier_walk;

static bool is_set_apart(const sbm_subtree *tree, uint32_t group)
{
    const uint32_t child = sbm_group_at(tree, group)->first_child;
    return tree->apart && child < tree->leaves && !tree->degree[child][0] &&
           !tree->degree[child][1];
}

static bool list_tier(sbm_subtree *tree, uint32_t top, unsigned tier, tier_walk *walk)
{
    *walk = (tier_walk){0};
    SBM_EACH_UNDER (group, tree, top, tier)
        walk->count++;
    walk->groups = sbm_arena_take(&tree->arena, walk->count, sizeof *walk->groups);
    walk->depths = sbm_arena_take(&tree->arena, walk->count, sizeof *walk->depths);
    uint32_t group = sbm_first_under(tree, top, tier);
    unsigned depth = 0;
    for (walk->count = 0; walk->depths && group != SBM_NO_VERTEX;) {
        walk->groups[walk->count] = group;
        walk->depths[walk->count] = (uint8_t)depth;
        walk->count += !is_set_apart(tree, group);
        group = sbm_next_under(tree, top, group, &depth);
    }
    return walk->depths != NULL;
}

/* At most `most` groups, and at least half as many, ending at the highest boundary among those. */
static uint32_t window_size(const tier_walk *walk, uint32_t first, uint32_t most)
{
    const uint32_t left = walk->count - first;
    if (left <= most)
        return left;
    uint32_t best = SBM_MIN(most, left - most / 3);
    for (uint32_t size = best; size > most / 2; size--)
        if (walk->depths[first + size] > walk->depths[first + best])
            best = size;
    return best;
}

static bool can_split(const sbm_subtree *tree, uint32_t vertex)
{
    const sbm_group *group = sbm_group_at(tree, vertex);
    return group->children > 1 && group->flags != SBM_PINNED;
}

static double each_window_of_side(sbm_subtree *tree, unsigned side, unsigned tier, double tolerance,
                                  sbm_window_task *task, void *context)
{
    const sbm_arena arena = tree->arena;
    tier_walk walk;
    double gain = 0;
    sbm_subtree_link(tree);
    uint32_t *target = sbm_arena_take(&tree->arena, tree->room, sizeof *target);
    const uint32_t top = tree->paired ? tree->tops[side] : tree->root;
    if (tree->paired)
        sbm_subtree_count(tree, top);
    if (!list_tier(tree, top, tier, &walk) || (walk.count == 1 && !can_split(tree, *walk.groups)))
        walk.count = 0;
    else
        sbm_subtree_aim(tree, tier, target);
    /* The sums of the marks make a cell up to five times as large. */
    const uint32_t widest = sbm_tier_has_marks(tree, tier) ? WINDOW_ROWS / 3 : WINDOW_ROWS;
    uint32_t most = widest;
    for (uint32_t first = 0; first < walk.count;) {
        const uint32_t wanted = window_size(&walk, first, most);
        uint32_t size = wanted;
        sbm_window window;
        if (tree->polls && sbm_job_poll(tree->job) != SBM_OK)
            break;
        if (!sbm_window_open(tree, target, walk.groups + first, &size, &window)) {
            first += wanted == 1; /* too large for any window */
            most = SBM_MAX(size, 1);
            continue;
        }
        task(context, &window);
        const bool keep = window.gain >= -tolerance * window.item_count;
        gain += keep ? window.gain : 0;
        sbm_window_close(&window, target, keep);
        first += size;
        most = SBM_MIN(most + most / 8 + 1, widest);
    }
    tree->arena = arena;
    return gain;
}

/* An item moves only within its window, so it never changes sides. */
double sbm_each_window(sbm_subtree *tree, unsigned tier, double tolerance, sbm_window_task *task,
                       void *context)
{
    double gain = 0;
    for (unsigned side = 0; side <= tree->paired; side++)
        gain += each_window_of_side(tree, side, tier, tolerance, task, context);
    return gain;
}

typedef struct round_plan {
    double heat;
    bool full, nodes_wait;
} round_plan;

static bool holds_nodes(const sbm_window *window)
{
    return window->layer[0].law != &sbm_nested_rows;
}

/* Items with few edges hold each other in place, and only move together. Knots are also
 * the best cuts of a few heavy items, and cost little there. */
static bool is_sparse(const sbm_window *window)
{
    return window->items[window->item_count].start < SPARSE_ENTRIES * (size_t)window->item_count;
}

/* Merges come last, so that no part of a bad split is left for the tier above to move away. */
static void improve_window(void *context, sbm_window *window)
{
    const round_plan *plan = context;
    if (plan->full)
        sbm_split_rows(window);
    if (!plan->nodes_wait || !holds_nodes(window))
        sbm_move_items(window, holds_nodes(window) ? HOTTEST * plan->heat : 0);
    if (!plan->full)
        return;
    if (is_sparse(window) || window->item_count <= FEW_ITEMS)
        sbm_move_knots(window);
    sbm_merge_rows(window);
}

static void split_window(void *context, sbm_window *window)
{
    *(bool *)context |= !sbm_split_by_weights(window);
}

void sbm_split_subtree_by_weights(sbm_subtree *tree)
{
    bool cramped = tree->weighting && tree->height > 1;
    for (unsigned sweep = 0; cramped && sweep < MOST_SPLIT_SWEEPS; sweep++) {
        cramped = false;
        (void)sbm_each_window(tree, 1, 0, split_window, &cramped);
    }
}

double sbm_heat_of(sbm_rounds rounds)
{
    return fmax(1 - rounds.first / fmax(rounds.total - 1, 1), 0);
}

/* Moves of nodes gain most for their time, so every other round has nothing else. */
void sbm_improve_subtree(sbm_subtree *tree, sbm_rounds rounds)
{
    for (unsigned turn = rounds.first; turn < rounds.first + rounds.count; turn++) {
        round_plan plan = {sbm_heat_of((sbm_rounds){turn, 1, rounds.total}),
                           turn % 2 == 0 || tree->law == &sbm_nested_rows, tree->nodes_wait};
        if (tree->whole && tree->height + 1 < SBM_MAX_HEIGHT)
            (void)sbm_subtree_raise(tree);
        if (plan.full)
            sbm_split_subtree_by_weights(tree);
        for (unsigned tier = 1; tier < tree->height && (tier == 1 || plan.full); tier++)
            (void)sbm_each_window(tree, tier, HOTTEST * plan.heat, improve_window, &plan);
        if (tree->whole)
            sbm_subtree_lower(tree);
    }
}
