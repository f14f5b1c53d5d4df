#include "search/window/operators.h"

#include <math.h>

#include "search/window/cut.h"
#include "search/window/knots.h"
#include "search/window/shortlist.h"
#include "search/window/weight_cut.h"

/* The rows that get an exact price. A whole row's shortlist is the least reliable. */
enum { TRIES = 2, MERGE_TRIES = 3 };

/* The shortlist does not see weights. So with them it is longer by this many, and allows that each
 * of a node's weights may save so many nats. */
enum { WEIGHTED_TRIES = 2 };
#define WEIGHT_MARGIN 0.25

/* A smaller clan is left to the moves of single nodes. */
enum { LEAST_CLAN = 3 };

/* How far a node's quick score may be from its exact price, in nats. */
#define MARGIN 2

/* Without noise a change must save a little, lest rounding send an item to and fro. */
#define LEAST_GAIN 1e-6

typedef struct offer {
    double limit;   /* the most that a move to another row may cost */
    uint32_t spare; /* an empty row to try too, or the layer's `room` */
    unsigned tries;
} offer;

static unsigned shortlist(const sbm_window *window, const sbm_bundle *bundle, double limit,
                          unsigned most, uint32_t *rows)
{
    sbm_shortlist_kernel *kernel = SBM_PICK(window->tree->job, sbm_shortlist);
    if (window->marks) {
        limit += WEIGHT_MARGIN * (bundle->degree[0] + bundle->degree[1]);
        most += WEIGHTED_TRIES;
    }
    return kernel(window, bundle, (float)(limit + MARGIN), most, rows);
}

/* Returns the row where the items end up. */
static uint32_t relocate(sbm_window *window, const uint32_t *items, uint32_t count, offer terms)
{
    sbm_bundle bundle;
    sbm_bundle_gather(window, items, count, &bundle);
    uint32_t best = bundle.from;
    if (sbm_bundle_lift(window, &bundle)) {
        uint32_t rows[MERGE_TRIES + WEIGHTED_TRIES + 1];
        unsigned found = shortlist(window, &bundle, terms.limit, terms.tries, rows);
        if (terms.spare < window->layer[0].room)
            rows[found++] = terms.spare;
        for (const uint32_t *row = rows; row < rows + found; row++) {
            const double price = sbm_bundle_price(window, &bundle, *row);
            if (price < terms.limit) {
                terms.limit = price;
                best = *row;
            }
        }
        window->gain -= best == bundle.from ? 0 : terms.limit;
    }
    sbm_bundle_drop(window, &bundle, best);
    return best;
}

static double draw_limit(sbm_random *random, double heat)
{
    if (heat == 0)
        return -LEAST_GAIN;
    const float unit = (float)sbm_random_unit(random) * 0.9999F;
    return heat * logf(unit / (1 - unit));
}

void sbm_move_items(sbm_window *window, double heat)
{
    const sbm_layer *layer = window->layer;
    for (uint32_t item = 0; item < window->item_count; item++) {
        const offer terms = {draw_limit(&window->tree->random, heat), layer->room, TRIES};
        if (!window->items[item].stuck)
            relocate(window, &item, 1, terms);
    }
}

/* Returns 0 if one of them is stuck, unless `some` will do. */
static uint32_t list_members(const sbm_window *window, uint32_t row, bool some, uint32_t *members)
{
    uint32_t count = 0;
    for (uint32_t item = window->layer[0].rows[row].first_item; item != SBM_NO_ITEM;
         item = window->items[item].next) {
        if (!window->items[item].stuck)
            members[count++] = item;
        else if (!some)
            return 0;
    }
    return count;
}

static void chain(sbm_window *window, const uint32_t *items, uint32_t count)
{
    for (const uint32_t *item = items; item < items + count; item++) {
        sbm_window_row *row = &window->layer[0].rows[window->items[*item].row];
        window->items[*item].next = row->first_item;
        row->first_item = *item;
    }
}

void sbm_merge_rows(sbm_window *window)
{
    sbm_layer *layer = window->layer;
    sbm_arena arena = window->arena;
    uint32_t *members = sbm_arena_take(&arena, window->item_count, sizeof *members);
    const offer terms = {-LEAST_GAIN, layer->room, MERGE_TRIES};
    sbm_window_list_items(window);
    uint8_t due[SBM_WINDOW_ROOM] = {0}; /* the sweep in which each row is next offered */
    for (unsigned sweep = 0, last = 0; sweep <= last; sweep++) {
        for (uint32_t row = layer->used; row-- > 0;) {
            const uint32_t count =
                due[row] == sweep ? list_members(window, row, false, members) : 0;
            const uint32_t to = count ? relocate(window, members, count, terms) : row;
            if (to == row)
                continue;
            layer->rows[row].first_item = SBM_NO_ITEM;
            chain(window, members, count);
            last = due[to] = (uint8_t)(sweep + 1);
        }
    }
    while (layer->rows[layer->used - 1].totals.size == 0 &&
           layer->rows[layer->used - 1].vertex == SBM_NO_VERTEX)
        layer->used--;
}

/* Offers part of a row one of its own, and the others. True if it takes one. */
static bool split_off(sbm_window *window, const uint32_t *items, uint32_t count)
{
    const uint32_t row = window->items[*items].row;
    return relocate(window, items, count,
                    (offer){-LEAST_GAIN, sbm_window_spare_row(window, row), TRIES}) != row;
}

void sbm_split_rows(sbm_window *window)
{
    sbm_layer *layer = window->layer;
    const sbm_arena arena = window->arena;
    uint32_t *members = sbm_arena_take(&window->arena, window->item_count, sizeof *members);
    sbm_cutter cutter = sbm_cutter_in(window);
    sbm_window_list_items(window);
    for (uint32_t row = 0, rows = layer->used; row < rows; row++) {
        const uint32_t count = list_members(window, row, true, members);
        const uint32_t part = count > 1 ? sbm_cut_row(&cutter, members, count) : 0;
        if (part)
            (void)split_off(window, members, part);
    }
    window->arena = arena;
}

static bool has_spare_rows(const sbm_window *window)
{
    return window->layer[0].rows[window->layer[0].room - 1].totals.size == 0;
}

/* Returns how many of the `members` have left their row. They come first. */
static uint32_t split_by_weights(sbm_weight_cutter *cutter, uint32_t *members, uint32_t count)
{
    sbm_window *window = cutter->window;
    const unsigned views =
        window->tree->weighting->law->powers > 1 ? SBM_WEIGHT_VIEWS : SBM_VIEW_SPREAD;
    for (unsigned view = 0; view < views && has_spare_rows(window); view++) {
        const uint32_t part = sbm_cut_by_marks(cutter, view, members, count);
        if (part && split_off(window, members, part))
            return part;
    }
    return 0;
}

/* The part that leaves is the smaller, so the recursion is shallow. */
static void split_all_by_weights(sbm_weight_cutter *cutter, uint32_t *members, uint32_t count)
{
    for (uint32_t part = 0; count > 1 && (part = split_by_weights(cutter, members, count));
         members += part, count -= part)
        split_all_by_weights(cutter, members, part);
}

/* Returns how many of the `members` stay in their row. They come first. */
static uint32_t split_off_clans(sbm_weight_cutter *cutter, uint32_t *members, uint32_t count)
{
    sbm_window *window = cutter->window;
    uint32_t kept = 0;
    sbm_find_clans(cutter, members, count);
    for (uint32_t first = 0, size = 0; first < count; first += size) {
        const uint32_t *clan = members + first;
        for (size = 1; first + size < count && cutter->clans[clan[size]] == cutter->clans[*clan];)
            size++;
        const bool offered =
            size >= LEAST_CLAN && size < kept + count - first && has_spare_rows(window);
        if (!offered || !split_off(window, clan, size)) {
            memmove(members + kept, clan, size * sizeof *members);
            kept += size;
        }
    }
    return kept;
}

bool sbm_split_by_weights(sbm_window *window)
{
    const sbm_arena arena = window->arena;
    uint32_t *members = sbm_arena_take(&window->arena, window->item_count, sizeof *members);
    sbm_weight_cutter cutter = sbm_weight_cutter_in(window);
    sbm_window_list_items(window);
    for (uint32_t row = 0, rows = window->layer[0].used; row < rows && has_spare_rows(window);
         row++) {
        const uint32_t count = list_members(window, row, true, members);
        if (count > 1)
            split_all_by_weights(&cutter, members, split_off_clans(&cutter, members, count));
    }
    window->arena = arena;
    return has_spare_rows(window);
}

/* Offers each knot of a row to the others, as a whole. */
static void move_knots(sbm_window *window, const sbm_knots *knots, uint32_t *members)
{
    for (uint32_t leader = 0; leader < window->item_count; leader++) {
        const uint32_t count = sbm_knot_members(knots, leader, members);
        if (count == 0)
            continue;
        const uint32_t row = window->items[leader].row;
        const bool large = count >= SBM_MAX(window->layer[0].rows[row].totals.size / 6, 4);
        if (!large && !sbm_knot_is_loose(knots, members, count))
            continue;
        relocate(window, members, count,
                 (offer){-LEAST_GAIN,
                         large ? sbm_window_spare_row(window, row) : window->layer[0].room, TRIES});
    }
}

void sbm_move_knots(sbm_window *window)
{
    const sbm_arena arena = window->arena;
    uint32_t *members = sbm_arena_take(&window->arena, window->item_count, sizeof *members);
    sbm_knots knots = sbm_knots_in(window);
    while (sbm_tie_knots(&knots))
        move_knots(window, &knots, members);
    window->arena = arena;
}

sbm_rivals sbm_weigh_item(sbm_window *window, uint32_t item, double reach)
{
    sbm_rivals rivals = {0};
    const sbm_item *at = &window->items[item];
    if (at->stuck || window->layer[0].rows[at->row].totals.size == 1)
        return rivals;
    sbm_bundle bundle;
    sbm_bundle_gather(window, &item, 1, &bundle);
    (void)sbm_bundle_lift(window, &bundle);
    uint32_t listed[SBM_RIVALS + WEIGHTED_TRIES];
    const unsigned found = shortlist(window, &bundle, reach, SBM_RIVALS, listed);
    uint32_t rows[SBM_COUNT(listed) + 1] = {bundle.from};
    double prices[SBM_COUNT(listed) + 1] = {0};
    for (unsigned i = 0; i < found; i++) {
        const double price = sbm_bundle_price(window, &bundle, listed[i]);
        unsigned place = i + 1;
        for (; place > 0 && price < prices[place - 1]; place--) {
            rows[place] = rows[place - 1];
            prices[place] = prices[place - 1];
        }
        rows[place] = listed[i];
        prices[place] = price;
    }
    sbm_bundle_drop(window, &bundle, rows[0]);
    window->gain -= prices[0];
    for (;
         rivals.count < SBM_MIN(found, SBM_RIVALS) && prices[rivals.count + 1] - prices[0] < reach;
         rivals.count++) {
        rivals.rows[rivals.count] = rows[rivals.count + 1];
        rivals.odds[rivals.count] = exp(prices[0] - prices[rivals.count + 1]);
    }
    return rivals;
}
