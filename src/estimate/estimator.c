#include "estimate/estimator.h"

#include <math.h>

#include "pass/reservoir.h"

enum { VECTORS = 6 }; /* size, weights, strata and members */

unsigned sbm_slots_for(const sbm_shape *shape, uint32_t blocks)
{
    unsigned most = blocks <= 4 ? 4 : 3;
    if (shape->nodes <= 1 << 14)
        most = SBM_MAX_SLOTS;
    else if (shape->nodes <= 1 << 17)
        most = 8;
    else if (shape->nodes <= 1 << 19)
        most = 4;
    return SBM_MIN(blocks, most);
}

/* A fresh count meets an edge up to four times, and each is worth SBM_ONE² = 2^28. So a word
 * overflows at 2^33 edges, and half of that leaves room for the rounding of sampled counts. */
static sbm_matrix links_in(const sbm_shape *shape, int64_t *words, uint32_t blocks)
{
    return sbm_matrix_in(words, blocks, shape->edges >> 32 != 0);
}

/* The links and the marks are followed by a row for kernels to count in. */
size_t sbm_estimator_table_bytes(const sbm_graph *graph, uint32_t blocks, unsigned powers)
{
    const size_t stride = sbm_stride(blocks);
    return sbm_matrix_words(links_in(&graph->shape, NULL, blocks)) * sizeof(int64_t) +
           stride * ((VECTORS + (size_t)blocks + 1) * sizeof(int64_t) +
                     (4 + (2 * (size_t)graph->sides + 1) * blocks) * sizeof(float)) +
           (SBM_ONE + 1) * sizeof(double) + powers * stride * blocks * sizeof(int64_t) +
           sbm_mark_tables_bytes(blocks, graph->sides, powers);
}

static void place_tables(sbm_estimator *estimator)
{
    sbm_soft_totals *totals = &estimator->totals;
    sbm_soft_tables *tables = &estimator->tables;
    const size_t stride = totals->stride;
    const size_t square = stride * totals->blocks;
    const size_t directed = totals->sides - 1;
    totals->weight[0] = totals->size + stride;
    totals->weight[1] = totals->weight[0] + directed * stride;
    estimator->strata[0] = totals->weight[0] + 2 * stride;
    estimator->strata[1] = estimator->strata[0] + directed * stride;
    estimator->members = estimator->strata[0] + 2 * stride;
    int64_t *links = totals->size + VECTORS * stride;
    totals->links = links_in(&estimator->graph->shape, links, totals->blocks);
    for (unsigned power = 0; power < totals->powers; power++)
        totals->marks[power] = sbm_matrix_in(
            links + sbm_matrix_words(totals->links) + power * square, totals->blocks, false);
    totals->pairs = (double *)(links + sbm_soft_words(totals) + stride);
    tables->prior = (float *)(totals->pairs + square);
    estimator->base[0] = tables->prior + 2 * stride;
    estimator->base[1] = estimator->base[0] + stride;
    tables->link[0] = estimator->base[1] + stride;
    tables->link[1] = tables->link[0] + directed * square;
    tables->pair[0] = tables->link[1] + square;
    tables->pair[1] = tables->pair[0] + directed * square;
    totals->excess = tables->pair[1] + square;
    estimator->negentropy = (double *)(totals->excess + square);
    tables->marks = sbm_mark_tables_in((float *)(estimator->negentropy + SBM_ONE + 1),
                                       totals->blocks, totals->sides, totals->powers);
}

/* A fresh count meets an edge up to four times, and a sample may weigh more than all that it stands
 * for. A mark's size is below its square's root, or else it is a count. */
static void choose_mark_units(sbm_soft_totals *totals, uint64_t edges)
{
    const sbm_mark_sums usual = totals->weighting->usual;
    const double means[] = {usual.first + sqrt(usual.second), usual.second};
    for (unsigned power = 0; power < SBM_MIN(totals->powers, SBM_COUNT(means)); power++)
        totals->mark_units[power] = ldexp(1, ilogb((means[power] + 1) * (double)edges) - 52);
}

void sbm_estimator_take_totals(sbm_estimator *estimator, const sbm_partition *hard)
{
    const sbm_soft_totals *totals = &estimator->totals;
    sbm_matrix_scale(totals->links, hard->links, (int64_t)SBM_ONE * SBM_ONE);
    for (unsigned power = 0; power < totals->powers; power++)
        for (uint32_t u = 0; u < totals->blocks; u++)
            for (uint32_t v = 0; v < totals->blocks; v++)
                sbm_matrix_add(totals->marks[power], u, v,
                               (int64_t)((double)sbm_matrix_at(hard->marks[power], u, v) /
                                         totals->mark_units[power]));
}

static void add_degree_terms(void *context, const sbm_chunk *chunk)
{
    enum { TABLED = 256 };
    double *terms = chunk->scratch;
    double sum = *(double *)context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        for (unsigned side = 0; side < 2; side++) {
            const uint32_t degree = chunk->degrees[i][side];
            if (degree < TABLED && degree > 1 && terms[degree] == 0)
                terms[degree] = degree * log(degree);
            sum += degree < TABLED ? terms[degree] : degree * log(degree);
        }
    }
    *(double *)context = sum;
}

sbm_status sbm_estimator_open(sbm_graph *graph, sbm_column *labels, sbm_soft_totals shape,
                              unsigned slot_count, sbm_estimator *estimator)
{
    *estimator = (sbm_estimator){
        .graph = graph, .labels = labels, .slot_count = slot_count, .totals = shape};
    sbm_soft_totals *totals = &estimator->totals;
    totals->nodes = graph->shape.nodes;
    totals->left_nodes = graph->shape.left_nodes;
    totals->sides = graph->sides;
    totals->stride = sbm_stride(totals->blocks);
    totals->degree_term = 0;
    totals->weighting = graph->weighting;
    totals->powers = graph->weighting ? graph->weighting->law->powers : 0;
    if (totals->powers)
        choose_mark_units(totals, graph->shape.edges);
    totals->size =
        sbm_alloc(graph->job, 1, sbm_estimator_table_bytes(graph, totals->blocks, totals->powers),
                  "the k×k tables");
    if (!totals->size)
        return SBM_ERROR_MEMORY;
    place_tables(estimator);
    for (unsigned weight = 1; weight < SBM_ONE; weight++)
        estimator->negentropy[weight] = (double)weight / SBM_ONE * log((double)weight / SBM_ONE);
    SBM_TRY(sbm_column_open(graph, slot_count * sizeof(sbm_slot), &estimator->slots));
    if (!totals->model->degree_corrected)
        return SBM_OK;
    sbm_pass sweep = {.visit = add_degree_terms,
                      .context = &totals->degree_term,
                      .scratch_bytes = 256 * sizeof(double),
                      .in_order = true};
    return sbm_sweep_run(graph, &sweep);
}

void sbm_estimator_close(sbm_estimator *estimator)
{
    if (!estimator->graph)
        return;
    sbm_column_close(&estimator->slots);
    sbm_free(estimator->graph->job, estimator->totals.size);
    estimator->graph = NULL;
}

static void harden(void *context, const sbm_chunk *chunk)
{
    (void)context;
    sbm_label *labels = chunk->own[SBM_LABELS];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        labels[i] &= (sbm_label)~SBM_UNSURE;
}

sbm_status sbm_estimator_harden(sbm_estimator *estimator)
{
    sbm_pass sweep = {.visit = harden, .columns = {{estimator->labels, SBM_WRITE}}};
    return sbm_sweep_run(estimator->graph, &sweep);
}

typedef struct measurer {
    sbm_estimator *estimator;
    bool with_pairs;
} measurer;

static void measure_nodes(void *context, const sbm_chunk *chunk)
{
    const measurer *self = context;
    sbm_estimator *estimator = self->estimator;
    sbm_soft_totals *totals = &estimator->totals;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_slot slots[SBM_MAX_SLOTS];
        const unsigned count = sbm_read_slots(chunk->own[SBM_LABELS], chunk->own[SBM_SLOTS],
                                              estimator->slot_count, i, slots);
        const int64_t out = sbm_node_weight(totals, chunk->degrees[i], 0);
        const int64_t in = sbm_node_weight(totals, chunk->degrees[i], totals->sides - 1);
        estimator->members[slots[0].block]++;
        estimator->strata[0][slots[0].block] += out;
        if (totals->sides == 2)
            estimator->strata[1][slots[0].block] += in;
        for (const sbm_slot *u = slots; u < slots + count; u++) {
            totals->size[u->block] += u->weight;
            totals->weight[0][u->block] += out * u->weight;
            if (totals->sides == 2)
                totals->weight[1][u->block] += in * u->weight;
            if (count > 1)
                totals->entropy -= estimator->negentropy[u->weight];
            for (const sbm_slot *v = slots; self->with_pairs && v < slots + count; v++)
                totals->pairs[(size_t)u->block * totals->stride + v->block] +=
                    (double)(out * u->weight) * (double)(in * v->weight);
        }
    }
}

/* The pairs i ≠ j are all the pairs, less each node with itself. Two modes have none on one side.
 */
sbm_status sbm_estimator_measure(sbm_estimator *estimator, bool with_pairs)
{
    sbm_soft_totals *totals = &estimator->totals;
    const size_t stride = totals->stride;
    memset(totals->size, 0, VECTORS * stride * sizeof(int64_t));
    if (with_pairs)
        memset(totals->pairs, 0, totals->blocks * stride * sizeof(double));
    totals->entropy = 0;
    measurer self = {estimator, with_pairs};
    sbm_pass sweep = {.visit = measure_nodes,
                      .context = &self,
                      .columns = {{estimator->labels, SBM_READ}, {&estimator->slots, SBM_READ}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(estimator->graph, &sweep));
    for (size_t u = 0; with_pairs && u < totals->blocks; u++) {
        double *pairs = totals->pairs + u * stride;
        for (size_t v = 0; v < totals->blocks; v++)
            pairs[v] =
                !sbm_may_link(totals->left_blocks, u, v)
                    ? 0
                    : ((double)totals->weight[0][u] * (double)totals->weight[1][v] - pairs[v]) /
                          ((double)SBM_ONE * SBM_ONE);
    }
    return SBM_OK;
}

sbm_status sbm_estimator_maximise(sbm_estimator *estimator)
{
    SBM_TRY(sbm_estimator_measure(estimator, true));
    estimator->bound = sbm_maximise(&estimator->totals, &estimator->tables);
    return SBM_OK;
}

double sbm_estimator_gain(const sbm_estimator *estimator)
{
    const sbm_soft_totals *totals = &estimator->totals;
    double edges = 0;
    double pairs = 0;
    for (uint32_t u = 0; u < totals->blocks; u++)
        for (uint32_t v = 0; v < totals->blocks; v++) {
            edges += sbm_rate_of(totals, u, v).edges;
            pairs += totals->pairs[(size_t)u * totals->stride + v];
        }
    const sbm_rate whole = sbm_rate_from(totals->model, totals->visible, edges, pairs);
    const double terms = edges > 0 ? totals->model->rate_terms(whole, totals->visible).bound : 0;
    return estimator->bound - totals->degree_term - terms * totals->sides / 2;
}

typedef struct control {
    sbm_degrees degrees;
    sbm_slot slots[SBM_MAX_SLOTS];
    unsigned count;
} control;

static sbm_status read_control(const sbm_estimator *estimator, uint32_t node, control *found)
{
    sbm_label label = 0;
    sbm_slot slots[SBM_MAX_SLOTS];
    SBM_TRY(sbm_column_read(&estimator->graph->degrees, node, 1, found->degrees));
    SBM_TRY(sbm_column_read(estimator->labels, node, 1, &label));
    if (label & SBM_UNSURE)
        SBM_TRY(sbm_column_read(&estimator->slots, node, 1, slots));
    found->count = sbm_read_slots(&label, slots, estimator->slot_count, 0, found->slots);
    return SBM_OK;
}

/* `drawn` has room for the reservoir's weight in each stratum. */
static sbm_status weigh_side(const sbm_estimator *estimator, unsigned side, const uint32_t *nodes,
                             uint32_t size, double *drawn, double *weights)
{
    const sbm_soft_totals *totals = &estimator->totals;
    const int64_t *strata = estimator->strata[side];
    control each;
    memset(drawn, 0, totals->blocks * sizeof *drawn);
    for (uint32_t i = 0; i < size; i++) {
        SBM_TRY(read_control(estimator, nodes[i], &each));
        drawn[each.slots[0].block] += sbm_node_weight(totals, each.degrees, side);
    }
    for (uint32_t v = 0; v < totals->blocks; v++)
        weights[v] = drawn[v] > 0 ? 0 : (double)strata[v];
    for (uint32_t i = 0; i < size; i++) {
        SBM_TRY(read_control(estimator, nodes[i], &each));
        const uint32_t stratum = each.slots[0].block;
        const double stands_for = sbm_node_weight(totals, each.degrees, side) *
                                  (double)strata[stratum] / SBM_MAX(drawn[stratum], 1);
        for (unsigned s = 0; s < each.count; s++)
            weights[each.slots[s].block] += stands_for * each.slots[s].weight / SBM_ONE;
    }
    return SBM_OK;
}

sbm_status sbm_estimator_weigh_controls(const sbm_estimator *estimator, uint32_t size, uint64_t key,
                                        double *weights)
{
    const sbm_soft_totals *totals = &estimator->totals;
    sbm_job *job = estimator->graph->job;
    uint32_t *nodes = sbm_alloc(job, (size_t)size * sbm_fewest_blocks(&estimator->graph->shape),
                                sizeof *nodes, "the reservoirs");
    uint64_t *scratch =
        sbm_alloc(job, sbm_reservoir_words(size), sizeof *scratch, "the reservoirs");
    double *drawn = sbm_alloc(job, totals->blocks, sizeof *drawn, "the reservoirs");
    if (nodes && scratch && drawn) {
        sbm_random random = {key};
        const uint32_t left = totals->left_nodes;
        const uint32_t right =
            sbm_reservoir_draw(&random, totals->nodes - left, size, nodes, scratch);
        for (uint32_t i = 0; i < right; i++)
            nodes[i] += left;
        size = right + sbm_reservoir_draw(&random, left, size, nodes + right, scratch);
        for (unsigned side = 0; side < totals->sides; side++)
            (void)weigh_side(estimator, side, nodes, size, drawn,
                             weights + (size_t)side * totals->stride);
    }
    sbm_free(job, drawn);
    sbm_free(job, scratch);
    sbm_free(job, nodes);
    return sbm_job_status(job);
}
