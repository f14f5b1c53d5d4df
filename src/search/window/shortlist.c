/* a edges that join a cell of e save ln (e + a)! − ln e!, which is about a ln(e + h) for an h near
 * a/2. Under the nested prior they also cost a ln(p + e + h − 1), for p pairs of children. */
#include "search/window/shortlist.h"

#include "base/simd.h"

enum { PADDED = SBM_WINDOW_ROOM + 2 * SBM_ROW_UNIT, BATCH = 64, HEAVY_LANES = 64 };

/* Where cells cost by their blocks' sizes, a row's children should have about the same volume. The
 * Poisson law overstates that, so it gets this much of its say. */
#define DOUBT 0.3F
#define NEVER (-1e30F)
/* A float's bits, read as an integer, are its logarithm in these units, to within 0.06 nats. */
#define BIT_NATS (0.69314718F / (1 << 23))

typedef struct term {
    const uint32_t *cells;
    float weight, offset, other;
} term;

SBM_INLINE sbm_floats load_cells(const uint32_t *cells)
{
    sbm_ints x;
    memcpy(&x, cells, sizeof x);
    return sbm_to_floats(x);
}

SBM_INLINE term term_of(const uint32_t *cells, uint32_t weight, uint32_t other)
{
    return (term){cells, (float)weight * BIT_NATS, 0.55F + 0.45F * (float)weight, (float)other};
}

SBM_INLINE void add_span(const term *terms, const term *end, const float *sizes, uint32_t first,
                         unsigned vectors, float *scores)
{
    sbm_floats sums[8];
    for (unsigned v = 0; v < vectors; v++)
        sums[v] = sbm_load(scores + first + v * SBM_LANES);
    for (const term *at = terms; at < end; at++) {
        for (unsigned v = 0; v < vectors; v++) {
            const uint32_t row = first + v * SBM_LANES;
            const sbm_floats edges = load_cells(at->cells + row) + at->offset;
            sbm_ints bits = (sbm_ints)edges;
            if (sizes)
                bits -= (sbm_ints)(edges + (sbm_load(sizes + row) * at->other - 0.999F));
            sums[v] += at->weight * sbm_to_floats(bits);
        }
    }
    for (unsigned v = 0; v < vectors; v++)
        sbm_put(scores + first + v * SBM_LANES, sums[v]);
}

SBM_INLINE void add_terms(const term *terms, const term *end, const float *sizes, uint32_t rows,
                          float *scores)
{
    uint32_t first = 0;
    for (; first + 7 * SBM_LANES < rows; first += 8 * SBM_LANES)
        add_span(terms, end, sizes, first, 8, scores);
    for (; first + SBM_LANES < rows; first += 2 * SBM_LANES)
        add_span(terms, end, sizes, first, 2, scores);
    if (first < rows)
        add_span(terms, end, sizes, first, 1, scores);
}

/* Scores the lanes that weigh at least `least`, and adds up their weights by side. */
SBM_INLINE void add_layer(const sbm_window *window, const sbm_bundle *bundle, unsigned l,
                          uint32_t least, bool sized, float *scores, uint32_t scored[2])
{
    const sbm_layer *layer = &window->layer[l];
    const uint16_t *lane = bundle->layer[l].lanes;
    const uint16_t *last = lane + bundle->layer[l].count;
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
        add_terms(terms, end, sized ? layer->sizes : NULL, layer->used, scores);
    }
}

/* What the layers above the lowest save, in each of its rows. */
static void score_ancestors(const sbm_window *window, const sbm_bundle *bundle, float *scores)
{
    float above[PADDED] = {0};
    for (unsigned l = window->layers - 1; l-- > 0;) {
        const sbm_layer *layer = &window->layer[l];
        for (uint32_t row = 0; row < layer->used; row++)
            scores[row] = above[layer->rows[row].parent];
        sbm_put(scores + layer->used, sbm_splat(0));
        if (l == 0)
            break;
        add_layer(window, bundle, l, 0, true, scores, NULL);
        const float lone = (float)bundle->layer[l].lone;
        for (uint32_t row = 0; row < layer->used; row += SBM_LANES) {
            const sbm_floats size = sbm_lanes_max(sbm_load(layer->sizes + row), sbm_splat(1));
            sbm_put(above + row, sbm_load(scores + row) - lone * sbm_log(size));
        }
    }
}

/* A row of n nodes with e ends pays d ln(e + d/2) for d more. The count of its degree sequences
 * grows by about d min(n/e, π/√(6e)), and for one more node by ln(1 + e/n²). */
static void score_node(const sbm_window *window, const sbm_bundle *bundle, float *scores)
{
    const sbm_layer *layer = window->layer;
    score_ancestors(window, bundle, scores);
    add_layer(window, bundle, 0, 0, false, scores, NULL);
    for (unsigned side = 0; side <= window->tree->directed; side++) {
        const float degree = (float)bundle->degree[side];
        for (uint32_t row = 0; row < layer->used; row += SBM_LANES) {
            const sbm_floats size = sbm_load(layer->sizes + row) + 1;
            const sbm_floats ends = sbm_load(window->ends[side] + row) + (degree + 1) / 2;
            const sbm_floats each = size / ends;
            const sbm_floats crowd = size * each;
            const sbm_floats slope = each / (1 + crowd / (2 + crowd / 6));
            const sbm_floats growth = (1 + 1 / crowd) * (side ? size : sbm_splat(1));
            sbm_put(scores + row,
                    sbm_load(scores + row) - degree * (sbm_log(ends) + slope) - sbm_log(growth));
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

/* How alike the bundle's heaviest cells and each row's are. */
static void score_likeness(const sbm_window *window, const sbm_bundle *bundle, float *scores)
{
    const sbm_layer *layer = window->layer;
    const uint32_t directed = window->tree->directed;
    uint32_t scored[2] = {0, 0};
    score_ancestors(window, bundle, scores);
    add_layer(window, bundle, 0, least_weight(window, bundle->layer), false, scores, scored);
    if (bundle->inner) {
        uint32_t within[PADDED] = {0};
        for (uint32_t row = 0; row < layer->used; row++) {
            const uint32_t lane = sbm_row_lane(window, layer, row);
            within[row] = sbm_lane_cells(layer, lane)[row] + window->weight[lane] +
                          window->weight[lane + directed];
        }
        term inside = term_of(within, bundle->inner, 0);
        inside.weight *= directed ? 1 : 0.5F;
        add_terms(&inside, &inside + 1, NULL, layer->used, scores);
    }
    for (unsigned side = 0; side <= directed; side++) {
        const float degree = (float)bundle->degree[side];
        const float weight = (float)(scored[side] + bundle->inner);
        const float doubt = DOUBT * (float)layer->law->sized *
                            SBM_MIN(1, (float)bundle->layer[0].count / (degree + 1));
        for (uint32_t row = 0; row < layer->used; row += SBM_LANES) {
            const sbm_floats ends = sbm_load(window->ends[side] + row) + 1;
            const sbm_floats each = ends / (sbm_load(layer->sizes + row) + 1e-3F);
            const sbm_floats unlike = (float)bundle->size * each - degree * sbm_log(each);
            sbm_put(scores + row, sbm_load(scores + row) - weight * sbm_log(ends + 0.45F * degree) -
                                      doubt * unlike);
        }
    }
}

unsigned SBM_KERNEL(sbm_shortlist)(const sbm_window *window, const sbm_bundle *bundle, float reach,
                                   unsigned most, uint32_t *rows)
{
    const sbm_layer *layer = window->layer;
    float scores[PADDED];
    float floor = NEVER / 2;
    if (!layer->law->sized && bundle->size == 1) {
        score_node(window, bundle, scores);
        if (layer->rows[bundle->from].totals.size > 1)
            floor = scores[bundle->from] - reach;
    } else {
        score_likeness(window, bundle, scores);
    }
    scores[bundle->from] = NEVER;
    unsigned count = 0;
    for (uint32_t first = 0; first < layer->used; first += SBM_LANES) {
        unsigned bits = sbm_lanes_from(sbm_load(scores + first), floor) &
                        sbm_lanes_from(sbm_load(layer->sizes + first), 1);
        for (; bits; bits &= bits - 1) {
            const uint32_t row = first + (uint32_t)__builtin_ctz(bits);
            if (scores[row] <= floor)
                continue;
            unsigned at = count < most ? count++ : most - 1;
            for (; at > 0 && scores[rows[at - 1]] < scores[row]; at--)
                rows[at] = rows[at - 1];
            rows[at] = row;
            if (count == most)
                floor = scores[rows[most - 1]];
        }
    }
    return count;
}
