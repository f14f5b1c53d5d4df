/* The halves start from a random or a breadth-first part. Items then move between them under a
 * degree-corrected likelihood of the lowest layer's cells. Meanwhile the halves have the lanes that
 * belong to no layer, so an item's half is read from its lane. */
#include "search/window/cut.h"

/* One pass settles the halves of a few items. */
enum { FEW_ITEMS = 8, PASSES = 4 };

typedef struct halves {
    sbm_window *window;
    uint32_t (*cells)[2];
    uint32_t lanes_end; /* of the lowest layer */
    int64_t ends[2][2]; /* by half and side */
    uint32_t size[2];
} halves;

sbm_cutter sbm_cutter_in(sbm_window *window)
{
    sbm_cutter cutter = {.window = window};
    cutter.cells = sbm_arena_zeros(&window->arena, window->lane_count + 2, sizeof *cutter.cells);
    cutter.queue = sbm_arena_take(&window->arena, window->item_count + 1, sizeof *cutter.queue);
    return cutter;
}

static inline unsigned half_of(const sbm_window *window, uint32_t item)
{
    return window->lane_of[item << window->tree->directed] / 2;
}

/* Returns the item's half, and aims it past the lanes, so that its loops count for nothing. */
static inline unsigned lift_item(sbm_window *window, uint32_t item)
{
    const unsigned half = half_of(window, item);
    sbm_window_aim(window, item, window->lane_count);
    return half;
}

/* The lanes of the halves themselves are the first four, and hold each edge from both ends. */
SBM_INLINE void add_item(halves *cut, uint32_t item, unsigned half, uint32_t sign, bool mirrored)
{
    const sbm_window *window = cut->window;
    const uint32_t directed = window->tree->directed;
    uint32_t(*cells)[2] = cut->cells;
    uint32_t before[SBM_FIRST_LANE];
    for (unsigned lane = 0; lane < SBM_FIRST_LANE; lane++)
        before[lane] = cells[lane][half];
    const sbm_entry *end = window->entries + window->items[item + 1].start;
    for (const sbm_entry *at = window->entries + window->items[item].start; at < end; at++)
        cells[window->lane_of[*at >> SBM_WEIGHT_BITS]][half] += sign * (*at & SBM_ENTRY_WEIGHT);
    for (unsigned lane = 0; lane < SBM_FIRST_LANE; lane++)
        before[lane] = cells[lane][half] - before[lane];
    for (unsigned lane = 0; mirrored && lane < SBM_FIRST_LANE; lane++)
        cells[2 * half + (~lane & directed)][lane / 2] += before[lane];
    for (unsigned side = 0; side < 2; side++)
        cut->ends[half][side] += (int32_t)sign * (int64_t)window->items[item].degree[side];
    cut->size[half] += sign;
}

static inline float rough_log(float x)
{
    int32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    const float above = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return ((float)bits * 0x1p-23F + 0.346F * above * (1 - above)) * 0.69314718F;
}

/* How much shorter the item is in the other half than in its own. */
static double pull(const halves *cut, uint32_t item, unsigned half)
{
    const sbm_window *window = cut->window;
    const sbm_counting *counting = window->tree->counting;
    const uint32_t(*cells)[2] = cut->cells;
    const double *f = counting->factorials;
    double gain = 0;
    const sbm_entry *end = window->entries + window->items[item + 1].start;
    for (const sbm_entry *at = window->entries + window->items[item].start; at < end; at++) {
        const uint32_t lane = window->lane_of[*at >> SBM_WEIGHT_BITS];
        const uint32_t weight = lane < cut->lanes_end ? *at & SBM_ENTRY_WEIGHT : 0;
        const uint32_t own = cells[lane][half];
        const uint32_t other = cells[lane][!half];
        if (__builtin_expect((own | (other + weight)) < counting->factorial_count, 1))
            gain += (f[other + weight] - f[other]) - (f[own] - f[own - weight]);
        else
            gain += (float)weight * (rough_log((float)other + (float)(weight + 1) / 2) -
                                     rough_log((float)own - (float)(weight - 1.F) / 2));
    }
    for (unsigned side = 0; side <= window->tree->directed; side++) {
        const int64_t degree = window->items[item].degree[side];
        const int64_t own = cut->ends[half][side];
        const int64_t other = cut->ends[!half][side];
        gain -= sbm_log_factorial(counting, other + degree) - sbm_log_factorial(counting, other) -
                sbm_log_factorial(counting, own) + sbm_log_factorial(counting, own - degree);
    }
    return gain;
}

/* Half 1 grows from `wanted` random items, or from one along the edges. */
static void start_halves(sbm_cutter *cutter, const uint32_t *members, uint32_t count)
{
    sbm_window *window = cutter->window;
    sbm_random *random = &window->tree->random;
    const uint32_t directed = window->tree->directed;
    for (uint32_t i = 0; i < count; i++)
        sbm_window_aim(window, members[i], 0);
    const bool spreading = sbm_random_below(random, 4) != 0;
    const uint32_t wanted = (count + 1 + (uint32_t)sbm_random_below(random, 2 * count)) / 5 + 1;
    uint32_t *queue = cutter->queue;
    uint32_t taken = 0;
    for (uint32_t visited = 0; taken < SBM_MIN(wanted, count - 1);) {
        if (visited == taken || !spreading) {
            const uint32_t item = members[sbm_random_below(random, count)];
            if (half_of(window, item) == 0)
                sbm_window_aim(window, queue[taken++] = item, 2);
            continue;
        }
        const sbm_item *from = &window->items[queue[visited++]];
        for (uint32_t at = from->start; at < from[1].start && taken < wanted; at++) {
            const uint32_t key = window->entries[at] >> SBM_WEIGHT_BITS;
            if (window->lane_of[key] < 2)
                sbm_window_aim(window, queue[taken++] = key >> directed, 2);
        }
    }
}

static void clear_cells(const halves *cut, const uint32_t *members, uint32_t count)
{
    const sbm_window *window = cut->window;
    for (const uint32_t *item = members; item < members + count; item++)
        for (uint32_t at = window->items[*item].start; at < window->items[*item + 1].start; at++)
            memset(cut->cells[window->lane_of[window->entries[at] >> SBM_WEIGHT_BITS]], 0,
                   sizeof *cut->cells);
    memset(cut->cells, 0, SBM_FIRST_LANE * sizeof *cut->cells);
}

uint32_t sbm_cut_row(sbm_cutter *cutter, uint32_t *members, uint32_t count)
{
    sbm_window *window = cutter->window;
    const sbm_layer *layer = window->layer;
    halves cut = {window, cutter->cells, layer->first_lane + layer->lanes, {{0}}, {0}};
    start_halves(cutter, members, count);
    for (const uint32_t *item = members; item < members + count; item++) {
        const unsigned half = lift_item(window, *item);
        add_item(&cut, *item, half, 1, false);
        sbm_window_aim(window, *item, 2 * half);
    }
    bool moved = count > 2;
    for (unsigned pass = 0; moved && pass < (count > FEW_ITEMS ? PASSES : 1); pass++) {
        moved = false;
        for (const uint32_t *item = members; item < members + count; item++) {
            unsigned half = lift_item(window, *item);
            if (cut.size[half] > 1 && pull(&cut, *item, half) > 0) {
                add_item(&cut, *item, half, -1U, true);
                half = !half;
                add_item(&cut, *item, half, 1, true);
                moved = true;
            }
            sbm_window_aim(window, *item, 2 * half);
        }
    }
    clear_cells(&cut, members, count);
    const unsigned smaller = cut.size[1] < cut.size[0];
    const uint32_t lane = sbm_row_lane(window, layer, window->items[*members].row);
    uint32_t part = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t item = members[i];
        if (half_of(window, item) == smaller) {
            members[i] = members[part];
            members[part++] = item;
        }
        sbm_window_aim(window, item, lane);
    }
    return part;
}
