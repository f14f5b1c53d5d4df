/* a edges that join a cell of e save ln (e + a)! − ln e!, which is about a ln(e + h) for an h near
 * a/2. Under the nested prior they also cost a ln(p + e + h − 1), for p pairs of children.
 *
 * The layers are scored from the top down, as a beam search: a layer's rows are ranked by how well
 * an average child of theirs would suit, and only the spans with children of the best are scored in
 * the layer below. */
#include "search/window/shortlist.h"

#include "base/simd.h"

enum {
    BATCH = 64,
    HEAVY_LANES = 64,
    /* A beam of twice this width finds no more. */
    BEAM_ROWS = 8,
    BEAM_SPANS = 5,
    VECTORS = SBM_SPAN / SBM_LANES
};

/* Where cells cost by their blocks' sizes, a row's children should have about the same volume. The
 * Poisson law overstates that, so it gets this much of its say. */
#define DOUBT 0.3F
#define NEVER (-1e30F)
/* A float's bits, read as an integer, are its logarithm in these units, to within 0.06 nats. */
#define BIT_NATS (0.69314718F / (1 << 23))

#define EACH_VECTOR(row, spans)                                                                    \
    for (uint64_t left = (spans); left; left &= left - 1)                                          \
        for (uint32_t row = SBM_SPAN * __builtin_ctzll(left), last = (row) + SBM_SPAN;             \
             (row) < last; (row) += SBM_LANES)

typedef struct term {
    const uint32_t *cells;
    float weight, offset, other;
} term;

typedef struct scorer {
    const sbm_window *window;
    const sbm_bundle *bundle;
    uint64_t spans;                /* those being scored */
    float scores[SBM_WINDOW_ROOM]; /* what the cells and the layers above save */
    float costs[SBM_WINDOW_ROOM];  /* what the cells cost under the nested prior */
} scorer;

SBM_INLINE term term_of(const uint32_t *cells, uint32_t weight, uint32_t other)
{
    return (term){cells, (float)weight * BIT_NATS, 0.55F + 0.45F * (float)weight, (float)other};
}

/* `sizes` is NULL to leave out the costs. */
SBM_INLINE void add_terms(scorer *self, const term *terms, const term *end, const float *sizes)
{
    for (uint64_t left = self->spans; left; left &= left - 1) {
        const uint32_t first = SBM_SPAN * (uint32_t)__builtin_ctzll(left);
        sbm_floats saved[VECTORS] = {{0}};
        sbm_floats paid[VECTORS] = {{0}};
        for (const term *at = terms; at < end; at++) {
            for (uint32_t v = 0, row = first; v < VECTORS; v++, row += SBM_LANES) {
                sbm_ints cells;
                memcpy(&cells, at->cells + row, sizeof cells);
                const sbm_floats edges = sbm_to_floats(cells) + at->offset;
                saved[v] += at->weight * sbm_to_floats((sbm_ints)edges);
                if (sizes)
                    paid[v] += at->weight *
                               sbm_to_floats(
                                   (sbm_ints)(edges + sbm_load(sizes + row) * at->other - 0.99F));
            }
        }
        for (uint32_t v = 0, row = first; v < VECTORS; v++, row += SBM_LANES) {
            sbm_put(self->scores + row, sbm_load(self->scores + row) + saved[v]);
            if (sizes)
                sbm_put(self->costs + row, sbm_load(self->costs + row) + paid[v]);
        }
    }
}

/* Scores the lanes that weigh at least `least`. If `scored`, adds them up there, by side. */
SBM_INLINE void add_lanes(scorer *self, unsigned l, uint32_t least, uint32_t *scored)
{
    const sbm_window *window = self->window;
    const sbm_layer *layer = &window->layer[l];
    const uint16_t *lane = self->bundle->layer[l].lanes;
    const uint16_t *last = lane + self->bundle->layer[l].count;
    while (lane < last) {
        term terms[BATCH];
        term *end = terms;
        for (; lane < last && end < terms + BATCH; lane++) {
            const uint32_t weight = window->weight[*lane];
            *end = term_of(sbm_lane_cells(layer, *lane), weight, window->lane_size[*lane]);
            end += weight >= least;
            if (scored)
                scored[*lane & window->tree->directed] += weight >= least ? weight : 0;
        }
        add_terms(self, terms, end, l > 0 ? layer->sizes : NULL);
    }
}

/* The scored rows that are not empty, to be taken best first. Sorting them would cost more in
 * mispredicted branches. A key is a score less the best, with the row in its lowest bits. */
typedef struct ranking {
    sbm_floats keys[SBM_WINDOW_ROOM / SBM_LANES];
    unsigned count;
    float best, last;
} ranking;

SBM_INLINE sbm_floats or_never(sbm_ints kept, sbm_floats x)
{
    return (sbm_floats)(((sbm_ints)x & kept) | ((sbm_ints)sbm_splat(NEVER) & ~kept));
}

SBM_INLINE void start_ranking(const sbm_layer *layer, uint64_t spans, const float *scores,
                              ranking *order)
{
    sbm_floats top = sbm_splat(NEVER);
    order->count = 0;
    EACH_VECTOR (row, spans) {
        const sbm_floats key = or_never(sbm_load(layer->sizes + row) > 0, sbm_load(scores + row));
        top = sbm_lanes_max(top, order->keys[order->count++] = key);
    }
    order->best = SBM_MAX(sbm_across_max(top), NEVER / 4);
    order->last = 0;
    sbm_floats *key = order->keys;
    EACH_VECTOR (row, spans) {
        const sbm_ints rows = (int32_t)row + (sbm_ints){0, 1, 2, 3, 4, 5, 6, 7};
        *key = (sbm_floats)(((sbm_ints)(*key - order->best - 1) & -SBM_WINDOW_ROOM) | rows);
        key++;
    }
}

/* False if no other row scores above `floor`. */
SBM_INLINE bool next_best(ranking *order, float floor, uint32_t *row)
{
    sbm_floats top = sbm_splat(NEVER);
    for (unsigned i = 0; i < order->count; i++)
        top = sbm_lanes_max(top, or_never(order->keys[i] < order->last, order->keys[i]));
    order->last = sbm_across_max(top);
    memcpy(row, &order->last, sizeof *row);
    *row %= SBM_WINDOW_ROOM;
    return order->last + 1 > SBM_MAX(floor - order->best, NEVER / 2);
}

SBM_INLINE uint64_t all_spans(const sbm_layer *layer)
{
    return UINT64_MAX >> (64 - sbm_divide_up(layer->used, SBM_SPAN));
}

/* The spans of the layer below that are worth scoring. A child of a row with e ends has e/n of
 * them, and E/p edges in each cell, which leaves Σ a ln(E + h) − d ln e for the two layers. */
SBM_INLINE uint64_t narrow_beam(const scorer *self, unsigned l)
{
    const sbm_layer *layer = &self->window->layer[l];
    if (layer[-1].used <= BEAM_SPANS * SBM_SPAN)
        return all_spans(layer - 1);
    float ranks[SBM_WINDOW_ROOM];
    EACH_VECTOR (row, self->spans) {
        sbm_floats rank = sbm_load(self->scores + row);
        for (unsigned side = 0; side <= self->window->tree->directed; side++) {
            const float degree = (float)self->bundle->degree[side];
            rank -= degree * sbm_log(sbm_load(layer->ends[side] + row) + (degree + 1) / 2);
        }
        sbm_put(ranks + row, rank);
    }
    ranking order;
    start_ranking(layer, self->spans, ranks, &order);
    uint64_t spans = 0;
    for (uint32_t taken = 0, row = 0;
         taken < BEAM_ROWS && __builtin_popcountll(spans) < BEAM_SPANS &&
         next_best(&order, NEVER, &row);
         taken++)
        spans |= layer->rows[row].spans;
    return spans & all_spans(layer - 1);
}

/* Leaves the lowest layer's spans, with what the layers above save in each of their rows. */
static void score_ancestors(scorer *self)
{
    const sbm_window *window = self->window;
    float above[SBM_WINDOW_ROOM];
    uint32_t home[SBM_MAX_HEIGHT] = {self->bundle->from};
    for (unsigned l = 1; l < window->layers; l++)
        home[l] = window->layer[l - 1].parents[home[l - 1]];
    above[0] = 0;
    self->spans = all_spans(&window->layer[window->layers - 2]);
    for (unsigned l = window->layers - 2;; l--) {
        const sbm_layer *layer = &window->layer[l];
        self->spans |= (uint64_t)1 << home[l] / SBM_SPAN;
        EACH_VECTOR (row, self->spans) {
            for (uint32_t i = row; i < row + SBM_LANES; i++)
                self->scores[i] = above[layer->parents[i]];
            sbm_put(self->costs + row, sbm_splat(0));
        }
        if (l == 0)
            return;
        add_lanes(self, l, 0, NULL);
        for (uint32_t row = 0; row < layer->used; row += SBM_LANES)
            sbm_put(above + row, sbm_splat(NEVER));
        const float lone = (float)self->bundle->layer[l].lone;
        EACH_VECTOR (row, self->spans) {
            const sbm_floats size = sbm_lanes_max(sbm_load(layer->sizes + row), sbm_splat(1));
            sbm_put(above + row, sbm_load(self->scores + row) - sbm_load(self->costs + row) -
                                     lone * sbm_log(size));
        }
        self->spans = narrow_beam(self, l);
    }
}

/* A row of n nodes with e ends pays d ln(e + d/2) for d more. The count of its degree sequences
 * grows by about d min(n/e, π/√(6e)), and for one more node by ln(1 + e/n²). */
static void score_node(scorer *self)
{
    const sbm_layer *layer = self->window->layer;
    add_lanes(self, 0, 0, NULL);
    for (unsigned side = 0; side <= self->window->tree->directed; side++) {
        const float degree = (float)self->bundle->degree[side];
        EACH_VECTOR (row, self->spans) {
            const sbm_floats size = sbm_load(layer->sizes + row) + 1;
            const sbm_floats ends = sbm_load(layer->ends[side] + row) + (degree + 1) / 2;
            const sbm_floats each = size / ends;
            const sbm_floats crowd = size * each;
            const sbm_floats slope = each / (1 + crowd / (2 + crowd / 6));
            const sbm_floats growth = (1 + 1 / crowd) * (side ? size : sbm_splat(1));
            sbm_put(self->scores + row, sbm_load(self->scores + row) -
                                            degree * (sbm_log(ends) + slope) - sbm_log(growth));
        }
    }
}

/* The least weight that leaves about HEAVY_LANES. */
static uint32_t least_weight(const sbm_window *window, const sbm_bundle_layer *in)
{
    enum { BINS = 32 };
    if (in->count <= HEAVY_LANES)
        return 1;
    uint32_t bins[BINS] = {0};
    for (uint32_t i = 0; i < in->count; i++)
        bins[SBM_MIN(window->weight[in->lanes[i]], BINS - 1)]++;
    uint32_t least = BINS - 1;
    for (uint32_t kept = bins[least];
         least > 1 && (kept < HEAVY_LANES / 2 || kept + bins[least - 1] / 2 < HEAVY_LANES);)
        kept += bins[--least];
    return least;
}

/* The bundle's inner edges join each row's own, with those between the two. */
static void score_inside(scorer *self)
{
    const sbm_window *window = self->window;
    const sbm_layer *layer = window->layer;
    const uint32_t directed = window->tree->directed;
    uint32_t within[SBM_WINDOW_ROOM];
    EACH_VECTOR (first, self->spans) {
        for (uint32_t row = first; row < first + SBM_LANES; row++) {
            const uint32_t lane = sbm_row_lane(window, layer, row);
            within[row] = row < layer->used
                              ? sbm_lane_cells(layer, lane)[row] + window->weight[lane] +
                                    window->weight[lane + directed]
                              : 0;
        }
    }
    term inside = term_of(within, self->bundle->inner, 0);
    inside.weight *= directed ? 1 : 0.5F;
    add_terms(self, &inside, &inside + 1, NULL);
}

/* How alike the bundle's heaviest cells and each row's are. */
static void score_likeness(scorer *self)
{
    const sbm_bundle *bundle = self->bundle;
    const sbm_layer *layer = self->window->layer;
    uint32_t scored[2] = {0, 0};
    add_lanes(self, 0, least_weight(self->window, bundle->layer), scored);
    if (bundle->inner)
        score_inside(self);
    for (unsigned side = 0; side <= self->window->tree->directed; side++) {
        const float degree = (float)bundle->degree[side];
        const float weight = (float)(scored[side] + bundle->inner);
        const float doubt = DOUBT * (float)layer->law->sized *
                            SBM_MIN(1, (float)bundle->layer[0].count / (degree + 1));
        EACH_VECTOR (row, self->spans) {
            const sbm_floats ends = sbm_load(layer->ends[side] + row) + 1;
            const sbm_floats each = ends / (sbm_load(layer->sizes + row) + 1e-3F);
            const sbm_floats unlike = (float)bundle->size * each - degree * sbm_log(each);
            sbm_put(self->scores + row, sbm_load(self->scores + row) -
                                            weight * sbm_log(ends + 0.45F * degree) -
                                            doubt * unlike);
        }
    }
}

unsigned SBM_KERNEL(sbm_shortlist)(const sbm_window *window, const sbm_bundle *bundle, float reach,
                                   unsigned most, uint32_t *rows)
{
    const sbm_layer *layer = window->layer;
    scorer self;
    self.window = window;
    self.bundle = bundle;
    score_ancestors(&self);
    float floor = NEVER / 2;
    if (!layer->law->sized && bundle->size == 1) {
        score_node(&self);
        if (layer->rows[bundle->from].totals.size > 1)
            floor = self.scores[bundle->from] - reach;
    } else {
        score_likeness(&self);
    }
    self.scores[bundle->from] = NEVER;
    ranking order;
    start_ranking(layer, self.spans, self.scores, &order);
    unsigned count = 0;
    while (count < most && order.best > floor && next_best(&order, floor, &rows[count]))
        count++;
    return count;
}
