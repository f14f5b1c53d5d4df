#include "search/window/knots.h"

/* As a share of the edges that hold a knot in its row. */
#define LEAST_PULL 0.4F

#define GROWN 0x80000000U

sbm_knots sbm_knots_in(sbm_window *window)
{
    sbm_arena *arena = &window->arena;
    const uint32_t count = window->item_count;
    sbm_knots knots = {.window = window};
    knots.leader = sbm_arena_take(arena, count, sizeof(uint32_t));
    knots.next = sbm_arena_take(arena, count, sizeof(uint32_t));
    knots.size = sbm_arena_take(arena, count, sizeof(uint32_t));
    knots.volume = sbm_arena_take(arena, count, sizeof(uint32_t));
    knots.links = sbm_arena_zeros(arena, count, sizeof(uint32_t));
    knots.met = sbm_arena_take(arena, count + 1, sizeof(uint32_t));
    for (uint32_t item = 0; item < count; item++) {
        knots.leader[item] = item;
        knots.next[item] = SBM_NO_ITEM;
        knots.size[item] = 1;
        knots.volume[item] = window->items[item].degree[0] + window->items[item].degree[1];
    }
    return knots;
}

/* Lists the knots in its row that a knot has edges to, itself included. */
static uint32_t meet_neighbours(sbm_knots *knots, uint32_t leader)
{
    const sbm_window *window = knots->window;
    const uint32_t side = window->tree->directed;
    const uint32_t lane = window->lane_of[leader << side];
    uint32_t count = 0;
    for (uint32_t item = leader; item != SBM_NO_ITEM; item = knots->next[item]) {
        const sbm_entry *end = window->entries + window->items[item + 1].start;
        for (const sbm_entry *at = window->entries + window->items[item].start; at < end; at++) {
            const uint32_t key = *at >> SBM_WEIGHT_BITS;
            if ((window->lane_of[key] & ~side) != lane)
                continue;
            const uint32_t other = knots->leader[key >> side];
            knots->met[count] = other;
            count += knots->links[other] == 0;
            knots->links[other] += *at & SBM_ENTRY_WEIGHT;
        }
    }
    return count;
}

static uint32_t favourite(sbm_knots *knots, uint32_t leader)
{
    const sbm_window *window = knots->window;
    const uint32_t most =
        (uint32_t)window->layer[0].rows[window->items[leader].row].totals.size / 2;
    const uint32_t salt = (uint32_t)sbm_random_bits(&window->tree->random);
    const uint32_t *end = knots->met + meet_neighbours(knots, leader);
    uint32_t best = leader;
    float top = 0;
    for (const uint32_t *other = knots->met; other < end; other++) {
        const float luck = (float)(256 + ((*other ^ salt) * 2654435761U >> 25));
        const float pull = (float)knots->links[*other] * luck /
                           ((float)knots->volume[*other] + (float)knots->volume[leader]);
        knots->links[*other] = 0;
        if (pull > top && *other != leader && !window->items[*other].stuck &&
            (knots->size[*other] & ~GROWN) + knots->size[leader] <= most) {
            top = pull;
            best = *other;
        }
    }
    return best;
}

static void tie(sbm_knots *knots, uint32_t from, uint32_t to)
{
    uint32_t last = from;
    for (uint32_t item = from; item != SBM_NO_ITEM; item = knots->next[item])
        knots->leader[last = item] = to;
    knots->next[last] = knots->next[to];
    knots->next[to] = from;
    knots->size[to] = (knots->size[to] + knots->size[from]) | GROWN;
    knots->volume[to] += knots->volume[from];
}

/* A knot that others have joined stays as it is. */
bool sbm_tie_knots(sbm_knots *knots)
{
    const uint32_t count = knots->window->item_count;
    uint32_t before = 0;
    uint32_t tied = 0;
    for (uint32_t item = 0; item < count; item++) {
        knots->size[item] &= ~GROWN;
        before += knots->leader[item] == item;
    }
    for (uint32_t item = 0; item < count; item++) {
        if (knots->leader[item] != item || knots->size[item] & GROWN ||
            knots->window->items[item].stuck)
            continue;
        const uint32_t to = favourite(knots, item);
        if (to != item)
            tie(knots, item, to);
        tied += to != item;
    }
    return tied > before / 8;
}

uint32_t sbm_knot_members(const sbm_knots *knots, uint32_t leader, uint32_t *members)
{
    uint32_t count = 0;
    for (uint32_t item = leader; knots->size[leader] & GROWN && item != SBM_NO_ITEM;
         item = knots->next[item])
        members[count++] = item;
    return count;
}

bool sbm_knot_is_loose(const sbm_knots *knots, const uint32_t *members, uint32_t count)
{
    const sbm_window *window = knots->window;
    const uint32_t side = window->tree->directed;
    const uint32_t lane = window->lane_of[*members << side];
    uint32_t held = 0;
    uint32_t pulled = 0;
    for (const uint32_t *item = members; item < members + count; item++) {
        const sbm_entry *end = window->entries + window->items[*item + 1].start;
        for (const sbm_entry *at = window->entries + window->items[*item].start; at < end; at++) {
            const uint32_t key = *at >> SBM_WEIGHT_BITS;
            const uint32_t weight = *at & SBM_ENTRY_WEIGHT;
            if ((window->lane_of[key] & ~side) == lane)
                held += knots->leader[key >> side] != *members ? weight : 0;
            else
                pulled += key >> side < window->item_count ? weight : 0;
        }
    }
    return (float)pulled > LEAST_PULL * (float)held;
}
