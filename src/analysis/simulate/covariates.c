/* Drawing from a fit with covariates. A Poisson process proposes pairs at a bound on their odds,
 * and each is kept with the chance that makes its probability right. The bound is tight in two
 * ways:
 *
 * - The pairs are dealt into *layers* by which of the strongest `same` terms they share. A layer
 *   sorts the nodes by those classes, and proposes pairs only within one.
 * - Within a class and a block, the nodes stand in the order of one coordinate of the steepest
 *   distance. The process goes outwards from the source, and slows as the gap grows. */
#include "analysis/simulate/models.h"
#include "analysis/simulate/new_node.h"
#include "base/budget.h"
#include "base/sort.h"

enum { MOST_LAYERED = 4, NO_AXIS = SBM_MAX_TERM_COLUMNS, CLASS_SHIFT = 36, BLOCK_SHIFT = 24 };

/* Below this, a layer would cost more than the proposals that it saves. */
#define LAYERED_EFFECT 1.0

typedef struct placed_node {
    double end;       /* Σ of the target pulls in its run, up to and with its own */
    uint32_t run_end; /* in the first of a run, which is the nodes of one class and block */
    uint32_t index, block;
    float source_pull, target_pull;
    float along; /* its coordinate on the axis, or infinity if the distance has a missing value */
    sbm_term_value values[SBM_MAX_TERM_COLUMNS]; /* an array keeps only those in use */
} placed_node;

typedef struct drawer {
    sbm_drawing *drawing;
    sbm_pair_law law;
    const sbm_term_law *covariates;
    sbm_paged blocks, nodes;

    unsigned layered[MOST_LAYERED], layered_count;
    unsigned axis;     /* of the values, or NO_AXIS */
    unsigned steepest; /* its term */
    double rest;       /* a bound on what all but the layered terms add to the log odds */

    unsigned layer; /* a bit for each of `layered` */
    double bound;
} drawer;

typedef struct source {
    placed_node node;
    sbm_random random;
    uint32_t targets[SBM_WALK_BATCH];
    size_t count;
} source;

static placed_node node_at(drawer *draw, uint64_t place)
{
    placed_node node;
    memcpy(&node, sbm_paged_get(&draw->nodes, place), draw->nodes.width);
    return node;
}

static uint32_t block_at(void *user, uint32_t index)
{
    return *(const uint16_t *)sbm_paged_get(&((drawer *)user)->blocks, index);
}

/* `spans` gets the range of each coordinate. */
static sbm_status survey_nodes(drawer *draw, float (*spans)[2])
{
    sbm_saved_rewind(draw->law.saved);
    for (uint32_t index = 0; index < draw->law.saved->header.nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(draw->drawing, &draw->law, index, &node));
        *(uint16_t *)sbm_paged_edit(&draw->blocks, index) = (uint16_t)node.block;
        if (draw->drawing->options->keep_ids)
            sbm_kept_ids_set(&draw->drawing->kept, index, node.id);
        for (uint32_t v = 0; v < draw->covariates->terms.values; v++) {
            spans[v][0] = fminf(spans[v][0], node.values[v].place);
            spans[v][1] = fmaxf(spans[v][1], node.values[v].place);
        }
    }
    return SBM_OK;
}

static void plan_distance(drawer *draw, unsigned t, float (*spans)[2], double *steepest)
{
    const sbm_pair_term term = draw->covariates->terms.term[t];
    const double effect = draw->covariates->effects[t];
    double square = 0;
    for (uint32_t v = term.first; v < term.first + term.count; v++) {
        const double span = (double)spans[v][1] - spans[v][0];
        square += span * span;
        if (-effect * span > *steepest) {
            *steepest = -effect * span;
            draw->axis = v;
            draw->steepest = t;
        }
    }
    draw->rest += SBM_MAX(effect, 0) * sqrt(square);
}

static void plan_layers(drawer *draw, float (*spans)[2])
{
    const sbm_terms *terms = &draw->covariates->terms;
    const double *effects = draw->covariates->effects;
    double steepest = 0;
    for (unsigned t = 0; t < terms->count; t++) {
        unsigned stronger = 0;
        for (unsigned s = 0; s < terms->count; s++)
            stronger += !terms->term[s].distance &&
                        (effects[s] > effects[t] || (effects[s] == effects[t] && s < t));
        if (terms->term[t].distance)
            plan_distance(draw, t, spans, &steepest);
        else if (effects[t] > LAYERED_EFFECT && stronger < MOST_LAYERED)
            draw->layered[draw->layered_count++] = t;
        else
            draw->rest += SBM_MAX(effects[t], 0);
    }
}

static uint32_t layered_code(const drawer *draw, const sbm_term_value *values, unsigned bit)
{
    return values[draw->covariates->terms.term[draw->layered[bit]].first].code;
}

static unsigned layer_of(const drawer *draw, const sbm_term_value *one, const sbm_term_value *other)
{
    unsigned layer = 0;
    for (unsigned bit = 0; bit < draw->layered_count; bit++)
        layer |=
            (unsigned)sbm_term_between(draw->covariates->terms.term[draw->layered[bit]], one, other)
            << bit;
    return layer;
}

static float along_axis(const drawer *draw, const sbm_term_value *values)
{
    if (draw->axis == NO_AXIS)
        return INFINITY;
    const sbm_pair_term term = draw->covariates->terms.term[draw->steepest];
    for (uint32_t v = term.first; v < term.first + term.count; v++)
        if (!isfinite(values[v].place))
            return INFINITY;
    return values[draw->axis].place;
}

/* The key is a hash of the class, the block, and the coordinate's leading bits. Two classes that
 * share a hash only waste some proposals. The bytes start with the whole coordinate. */
static sbm_status sort_node(const drawer *draw, sbm_sorter *sorter, uint32_t index,
                            const sbm_new_node *read)
{
    if ((layer_of(draw, read->values, read->values) & draw->layer) != draw->layer)
        return SBM_OK;
    struct {
        uint64_t order;
        placed_node node;
    } record = {0,
                {0,
                 0,
                 index,
                 read->block,
                 (float)read->source_pull,
                 (float)read->target_pull,
                 along_axis(draw, read->values),
                 {{0}}}};
    memcpy(record.node.values, read->values, draw->covariates->terms.values * sizeof *read->values);
    const uint32_t bits = (sbm_term_value){.place = record.node.along}.code;
    const uint64_t order = bits >> 31 ? ~bits : bits | UINT32_C(1) << 31;
    record.order = htobe64(order);
    uint64_t class = 0;
    for (unsigned bit = 0; bit < draw->layered_count; bit++)
        class =
            draw->layer >> bit & 1 ? sbm_hash(class, layered_code(draw, read->values, bit)) : class;
    const uint64_t key =
        class << CLASS_SHIFT | (uint64_t)read->block << BLOCK_SHIFT | order >> (32 - BLOCK_SHIFT);
    return sbm_sorter_add(sorter,
                          &(sbm_sort_record){key, 0, (const char *)&record,
                                             (uint32_t)(sizeof record.order + draw->nodes.width)});
}

static void flush_targets(drawer *draw, source *from)
{
    const uint32_t left = draw->law.saved->sides.left_nodes;
    draw->drawing->turned = left && from->node.index >= left;
    sbm_drawing_write(draw->drawing, from->node.index, from->targets, from->count);
    from->count = 0;
}

static void propose(drawer *draw, source *from, const placed_node *to, double rate,
                    double intensity)
{
    const sbm_term_law *law = draw->covariates;
    if (to->index == from->node.index ||
        layer_of(draw, from->node.values, to->values) != draw->layer)
        return;
    const double odds = rate * to->target_pull *
                        sbm_terms_factor(&law->terms, law->effects, from->node.values, to->values);
    if (sbm_random_unit(&from->random) * -expm1(-intensity * to->target_pull) * (1 + odds) >= odds)
        return;
    from->targets[from->count++] = to->index;
    if (from->count == SBM_WALK_BATCH)
        flush_targets(draw, from);
}

/* The rate along the line from this node on, away from the source. */
static double intensity_at(const drawer *draw, const source *from, float along, double rate)
{
    const bool known = isfinite(along) && isfinite(from->node.along);
    const double fall =
        known ? draw->covariates->effects[draw->steepest] * fabsf(along - from->node.along) : 0;
    /* The margin covers the rounding of the terms themselves. */
    return rate *
           exp(SBM_MAX(SBM_MIN(draw->bound + fall, SBM_MOST_LOG_FACTOR), -SBM_MOST_LOG_FACTOR) +
               1e-4);
}

static bool starts_by(const void *record, double point)
{
    const placed_node *node = record;
    return node->end - node->target_pull <= point;
}

static bool lies_before(const void *record, double along)
{
    return ((const placed_node *)record)->along < along;
}

/* Goes through the places from `first` to `end`, upwards or downwards. */
static void walk(drawer *draw, source *from, uint32_t first, uint32_t end, bool upwards,
                 double rate)
{
    while (first < end) {
        const placed_node low = node_at(draw, first), high = node_at(draw, end - 1);
        const double start = low.end - low.target_pull;
        const double intensity = intensity_at(draw, from, upwards ? low.along : high.along, rate);
        const double jump = -log(sbm_random_unit(&from->random)) / intensity;
        if (!(jump < high.end - start))
            return;
        const uint32_t hit = (uint32_t)sbm_paged_search(&draw->nodes, first, end - first, starts_by,
                                                        upwards ? start + jump : high.end - jump);
        const placed_node to = node_at(draw, hit);
        propose(draw, from, &to, rate, intensity);
        first = upwards ? hit + 1 : first;
        end = upwards ? end : hit;
    }
}

/* The first place of a run whose coordinate is at least `along`. */
static uint32_t split_at(drawer *draw, uint32_t first, uint32_t end, float along)
{
    if (first == end || !lies_before(sbm_paged_get(&draw->nodes, first), along))
        return first;
    return 1 + (uint32_t)sbm_paged_search(&draw->nodes, first, end - first, lies_before, along);
}

/* An undirected pair belongs to its earlier place. */
static void link_source(drawer *draw, uint32_t place, uint32_t end)
{
    source from = {.node = node_at(draw, place)};
    from.random = sbm_random_stream(
        sbm_hash(sbm_drawing_key(draw->drawing, SBM_DRAW_LINKS), draw->layer), from.node.index);
    for (uint32_t run = 0, run_end = 0; run < end; run = run_end) {
        const placed_node head = node_at(draw, run);
        run_end = head.run_end;
        const uint32_t begin = draw->law.directed ? run : SBM_MAX(run, place + 1);
        const double rate =
            from.node.source_pull * sbm_block_rate(&draw->law, from.node.block, head.block);
        if (begin >= run_end || !(rate > 0))
            continue;
        const uint32_t unknown =
            isfinite(from.node.along) ? split_at(draw, begin, run_end, INFINITY) : begin;
        const uint32_t middle = split_at(draw, begin, unknown, from.node.along);
        walk(draw, &from, begin, middle, false, rate);
        walk(draw, &from, middle, unknown, true, rate);
        walk(draw, &from, unknown, run_end, true, rate);
    }
    if (from.count)
        flush_targets(draw, &from);
}

static sbm_status link_class(drawer *draw, uint32_t count)
{
    sbm_job *job = draw->drawing->job;
    for (uint32_t place = 0; count > 1 && place < count; place++) {
        if (draw->drawing->sources++ % 1024 == 0) {
            SBM_TRY(sbm_job_poll(job));
            sbm_progress(job, "drawing the edges", draw->layer, 1U << draw->layered_count);
        }
        link_source(draw, place, count);
    }
    sbm_paged_forget(&draw->nodes);
    return SBM_OK;
}

static sbm_status draw_layer(drawer *draw, sbm_sorter *sorter)
{
    sbm_saved_rewind(draw->law.saved);
    for (uint32_t index = 0; index < draw->law.saved->header.nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(draw->drawing, &draw->law, index, &node));
        SBM_TRY(sort_node(draw, sorter, index, &node));
    }
    uint32_t count = 0, run = 0;
    double length = 0;
    sbm_sort_record record;
    for (uint64_t last = 0; sbm_sorter_next(sorter, &record); last = record.key) {
        if (record.key >> CLASS_SHIFT != last >> CLASS_SHIFT) {
            SBM_TRY(link_class(draw, count));
            count = 0;
        }
        if (count == 0 || record.key >> BLOCK_SHIFT != last >> BLOCK_SHIFT) {
            run = count;
            length = 0;
        }
        placed_node *node = memcpy(sbm_paged_edit(&draw->nodes, count++),
                                   record.bytes + sizeof(uint64_t), draw->nodes.width);
        node->end = length += node->target_pull;
        ((placed_node *)sbm_paged_edit(&draw->nodes, run))->run_end = count;
    }
    SBM_TRY(sbm_job_status(draw->drawing->job));
    return link_class(draw, count);
}

static sbm_status draw_all(drawer *draw)
{
    sbm_job *job = draw->drawing->job;
    const sbm_saved_header *header = &draw->law.saved->header;
    const size_t room = sbm_budget_left(job);
    const size_t width = sbm_round_up(offsetof(placed_node, values) +
                                          draw->covariates->terms.values * sizeof(sbm_term_value),
                                      sizeof(double));
    SBM_TRY(sbm_pair_law_load(&draw->law, room / 8));
    SBM_TRY(sbm_paged_open(job, header->nodes, sizeof(uint16_t), room / 32, "the nodes' blocks",
                           &draw->blocks));
    SBM_TRY(sbm_paged_open(job, header->nodes, width, room / 3, "the nodes", &draw->nodes));
    if (draw->drawing->options->keep_ids)
        SBM_TRY(sbm_kept_ids_open(draw->law.saved, room / 5, &draw->drawing->kept));
    float spans[SBM_MAX_TERM_COLUMNS][2] = {{0}};
    SBM_TRY(survey_nodes(draw, spans));
    plan_layers(draw, spans);
    SBM_TRY(sbm_drawing_begin(
        draw->drawing, (sbm_simulate_summary){header->nodes, header->blocks, 0, header->directed},
        block_at, draw));
    for (; draw->layer < 1U << draw->layered_count; draw->layer++) {
        draw->bound = draw->rest;
        for (unsigned bit = 0; bit < draw->layered_count; bit++)
            draw->bound +=
                draw->layer >> bit & 1 ? draw->covariates->effects[draw->layered[bit]] : 0;
        sbm_sorter *sorter = sbm_sorter_create(
            job, SBM_MIN(SBM_MAX(room / 6, SBM_SORT_MIN_MEMORY), SBM_SORT_MOST_MEMORY));
        const sbm_status status = sorter ? draw_layer(draw, sorter) : SBM_ERROR_MEMORY;
        sbm_sorter_destroy(sorter);
        SBM_TRY(status);
    }
    return SBM_OK;
}

sbm_status sbm_draw_with_covariates(sbm_drawing *drawing, sbm_saved_reader *saved)
{
    drawer draw = {.drawing = drawing,
                   .law = sbm_pair_law_of(saved),
                   .covariates = &saved->covariates,
                   .axis = NO_AXIS};
    const sbm_status status = draw_all(&draw);
    sbm_paged_close(&draw.nodes);
    sbm_paged_close(&draw.blocks);
    sbm_pair_law_close(&draw.law);
    return status;
}
