/* R has a row for each member, and in it the residuals of its weights: their standard scores in
 * their cells. The cut is by the signs of the leading eigenvector of R Rᵀ, from power iteration.
 * The residuals and the vector are clipped, lest one heavy edge become the whole pattern. */
#include "search/window/weight_cut.h"

#include <math.h>
#include <stdlib.h>

#include "search/window/weights.h"

enum { WITHIN_STEPS = 6, ACROSS_STEPS = 3, CLAN_PASSES = 10 };

/* In standard deviations, and in root mean squares. */
#define MOST_RESIDUAL 2.0F
#define MOST_PLACE 1.5F

/* An edge with a residual above this pulls its ends into one clan, and any other pushes them apart.
 */
#define HEAVY 0.4F

typedef struct sbm_lane_norm {
    float mean, scale;
    float weight; /* of each edge in its column; 0 leaves the lane out */
} sbm_lane_norm;

typedef struct cut {
    const sbm_weight_cutter *cutter;
    const uint32_t *members;
    uint32_t count;
    unsigned view;
} cut;

sbm_weight_cutter sbm_weight_cutter_in(sbm_window *window)
{
    sbm_arena *arena = &window->arena;
    const size_t keys = ((size_t)window->item_count << window->tree->directed) + window->lane_count;
    sbm_weight_cutter cutter = {.window = window};
    cutter.norms = sbm_arena_zeros(arena, window->lane_count, sizeof *cutter.norms);
    cutter.columns = sbm_arena_zeros(arena, keys, sizeof *cutter.columns);
    cutter.places = sbm_arena_take(arena, window->item_count, sizeof *cutter.places);
    cutter.clans = sbm_arena_zeros(arena, window->item_count, sizeof *cutter.clans);
    return cutter;
}

#define EACH_ENTRY(at, self, member)                                                               \
    for (uint32_t at = (self)->cutter->window->items[(self)->members[member]].start,               \
                  end = (self)->cutter->window->items[(self)->members[member] + 1].start;          \
         (at) < end; (at)++)

static inline uint32_t lane_at(const sbm_window *window, uint32_t at)
{
    return window->lane_of[window->entries[at] >> SBM_WEIGHT_BITS];
}

static inline uint32_t column_at(const cut *self, uint32_t at)
{
    const sbm_window *window = self->cutter->window;
    return self->view & SBM_VIEW_WITHIN ? window->entries[at] >> SBM_WEIGHT_BITS
                                        : lane_at(window, at);
}

static inline float clip(float x, float most)
{
    return SBM_MAX(SBM_MIN(x, most), -most);
}

static inline float residual_at(const cut *self, uint32_t at)
{
    const sbm_window *window = self->cutter->window;
    const sbm_lane_norm norm = self->cutter->norms[lane_at(window, at)];
    const float score = clip(((float)window->marks[at] - norm.mean) * norm.scale, MOST_RESIDUAL);
    return norm.weight * (self->view & SBM_VIEW_SPREAD ? score * score - 1 : score);
}

static void set_norm(const cut *self, uint32_t lane, uint32_t row)
{
    const sbm_window *window = self->cutter->window;
    const sbm_weighting *weighting = window->tree->weighting;
    const sbm_mark_sums sums = sbm_cell_marks(window, lane, row);
    if (sums.edges < 2)
        return;
    const sbm_mark_sums means = sbm_add_sums((sbm_mark_sums){0}, sums, 1 / sums.edges);
    const double variance = weighting->law->variance(weighting, means);
    self->cutter->norms[lane] =
        (sbm_lane_norm){(float)means.first, variance > 0 ? (float)(1 / sqrt(variance)) : 0, 1};
}

static void set_norms(const cut *self)
{
    const sbm_window *window = self->cutter->window;
    const uint32_t row = window->items[*self->members].row;
    if (self->view & SBM_VIEW_WITHIN) {
        for (unsigned side = 0; side <= window->tree->directed; side++)
            set_norm(self, sbm_row_lane(window, window->layer, row) + side, row);
        return;
    }
    for (uint32_t i = 0; i < self->count; i++)
        EACH_ENTRY (at, self, i)
            if (self->cutter->norms[lane_at(window, at)].weight == 0 &&
                sbm_lane_has_marks(window, lane_at(window, at)))
                set_norm(self, lane_at(window, at), row);
}

static void clear_norms(const cut *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        EACH_ENTRY (at, self, i)
            self->cutter->norms[lane_at(self->cutter->window, at)].weight = 0;
}

/* Centres, scales and clips the places. False if they are all the same. */
static bool normalise(const cut *self)
{
    float *places = self->cutter->places;
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < self->count; i++)
        sum += places[i];
    for (uint32_t i = 0; i < self->count; i++) {
        places[i] -= (float)(sum / self->count);
        squares += (double)places[i] * places[i];
    }
    const float scale = squares > 1e-12 ? (float)sqrt(self->count / squares) : 0;
    for (uint32_t i = 0; i < self->count; i++)
        places[i] = clip(places[i] * scale, MOST_PLACE);
    return scale > 0;
}

static void multiply(const cut *self)
{
    float *places = self->cutter->places, *columns = self->cutter->columns;
    for (uint32_t i = 0; i < self->count; i++)
        EACH_ENTRY (at, self, i)
            columns[column_at(self, at)] += residual_at(self, at) * places[i];
    for (uint32_t i = 0; i < self->count; i++) {
        float sum = 0;
        EACH_ENTRY (at, self, i)
            sum += residual_at(self, at) * columns[column_at(self, at)];
        places[i] = sum;
    }
    for (uint32_t i = 0; i < self->count; i++)
        EACH_ENTRY (at, self, i)
            columns[column_at(self, at)] = 0;
}

uint32_t sbm_cut_by_marks(sbm_weight_cutter *cutter, unsigned view, uint32_t *members,
                          uint32_t count)
{
    const cut self = {cutter, members, count, view};
    float *places = cutter->places;
    set_norms(&self);
    for (uint32_t i = 0; i < count; i++)
        places[i] = (float)sbm_random_unit(&cutter->window->tree->random);
    for (unsigned left = view & SBM_VIEW_WITHIN ? WITHIN_STEPS : ACROSS_STEPS;
         normalise(&self) && left > 0; left--)
        multiply(&self);
    uint32_t above = 0;
    for (uint32_t i = 0; i < count; i++)
        above += places[i] > 0;
    clear_norms(&self);
    uint32_t part = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((places[i] > 0) != (2 * above <= count))
            continue;
        const uint32_t item = members[i];
        members[i] = members[part];
        members[part++] = item;
    }
    return part;
}

/* The member goes to the clan that pulls it most. True if that is another. */
static bool choose_clan(const cut *self, uint32_t member)
{
    const sbm_weight_cutter *cutter = self->cutter;
    const sbm_window *window = cutter->window;
    float *pulls = cutter->columns;
    uint32_t *own = &cutter->clans[self->members[member]];
    float most = 0;
    uint32_t best = *own;
    for (unsigned turn = 0; turn < 2; turn++) {
        EACH_ENTRY (at, self, member) {
            if (cutter->norms[lane_at(window, at)].weight == 0)
                continue;
            const uint32_t clan = cutter->clans[column_at(self, at) >> window->tree->directed];
            if (turn && pulls[clan] > most)
                most = pulls[best = clan];
            pulls[clan] = turn ? 0 : pulls[clan] + residual_at(self, at) - HEAVY;
        }
    }
    const bool moved = best != *own;
    *own = best;
    return moved;
}

static int by_clan(const void *left, const void *right, void *context)
{
    const uint32_t *clans = context, a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return clans[a] != clans[b] ? (clans[a] < clans[b] ? -1 : 1) : (a > b) - (a < b);
}

void sbm_find_clans(sbm_weight_cutter *cutter, uint32_t *members, uint32_t count)
{
    const cut self = {cutter, members, count, SBM_VIEW_WITHIN};
    set_norms(&self);
    bool moved = true;
    for (uint32_t i = 0; i < count; i++)
        cutter->clans[members[i]] = members[i];
    for (unsigned pass = 0; moved && pass < CLAN_PASSES; pass++) {
        moved = false;
        for (uint32_t i = 0; i < count; i++)
            moved |= choose_clan(&self, i);
    }
    clear_norms(&self);
    qsort_r(members, count, sizeof *members, by_clan, cutter->clans);
}
