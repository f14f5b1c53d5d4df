#include "search/labelling.h"

#include <math.h>

#include "model/weights/law.h"
#include "search/side_labels.h"

static void add_classes(void *context, const sbm_chunk *chunk)
{
    sbm_labelling *labelling = context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        for (unsigned side = 0; side < labelling->totals.sides; side++)
            sbm_degree_classes_add(&labelling->classes, side,
                                   chunk->degrees[node - chunk->first][side]);
}

sbm_status sbm_labelling_open(sbm_graph *graph, sbm_model_kind model, sbm_labelling *labelling)
{
    const sbm_shape *shape = &graph->shape;
    *labelling = (sbm_labelling){.graph = graph, .blocks = 1};
    labelling->totals = (sbm_partition){
        .job = graph->job,
        .counting = &labelling->counting,
        .classes = &labelling->classes,
        .nodes = shape->nodes,
        .left_nodes = shape->left_nodes,
        .edges = shape->edges,
        .sides = graph->sides,
        .model = sbm_model_of(graph->job, model),
        .weighting = graph->weighting,
    };
    SBM_TRY(sbm_counting_open(graph->job, 2 * shape->edges + shape->nodes, &labelling->counting));
    SBM_TRY(
        sbm_degree_classes_open(graph->job, shape->edges, shape->max_degree, &labelling->classes));
    SBM_TRY(sbm_column_open(graph, sizeof(sbm_label), &labelling->labels));
    SBM_TRY(sbm_graph_survey(graph));
    sbm_pass sweep = {.visit = add_classes, .context = labelling, .in_order = true};
    SBM_TRY(sbm_sweep_run(graph, &sweep));
    sbm_degree_classes_finish(&labelling->classes, SBM_TABLED_CLASSES);
    return SBM_OK;
}

void sbm_labelling_close(sbm_labelling *labelling)
{
    sbm_partition_release(&labelling->totals);
    sbm_column_close(&labelling->labels);
    sbm_degree_classes_close(&labelling->classes);
    sbm_counting_close(&labelling->counting);
}

static void place_nodes(void *context, const sbm_chunk *chunk)
{
    sbm_partition *totals = context;
    const sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        for (unsigned side = 0; side < totals->sides; side++)
            sbm_partition_place(
                totals, sbm_class_of(totals->classes, side, chunk->degrees[i][side]), labels[i], 1);
}

static sbm_status count_nodes(sbm_labelling *labelling)
{
    sbm_pass sweep = {.visit = place_nodes,
                      .context = &labelling->totals,
                      .columns = {{&labelling->labels, SBM_READ}},
                      .in_order = true};
    return sbm_sweep_run(labelling->graph, &sweep);
}

static void count_links(void *context, const sbm_chunk *chunk)
{
    const sbm_partition *totals = context;
    const sbm_matrix links = sbm_matrix_like(totals->links, chunk->sums);
    const sbm_label *own = chunk->own[0];
    const sbm_label *labels = chunk->near[0];
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const sbm_matrix_line line = sbm_matrix_line_of(links, 0, own[row->node - chunk->first]);
        for (const uint32_t *end = index + row->length[0]; index < end; index++) {
            __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
            ++*sbm_line_cell(line, labels[*index]);
        }
        index += row->length[1];
    }
}

static void count_marked_links(void *context, const sbm_chunk *chunk)
{
    const sbm_partition *totals = context;
    const size_t words = sbm_matrix_words(totals->links);
    const bool squares = totals->powers > 1;
    const sbm_label *own = chunk->own[0];
    const sbm_label *labels = chunk->near[0];
    const uint32_t *index = chunk->index;
    const sbm_edge_mark *mark = chunk->marks;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const sbm_matrix_line line = sbm_matrix_line_of(sbm_matrix_like(totals->links, chunk->sums),
                                                        0, own[row->node - chunk->first]);
        for (const uint32_t *end = index + row->length[0]; index < end; index++, mark++) {
            __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
            int64_t *cell = sbm_line_cell(line, labels[*index]);
            const int64_t value = *mark;
            ++*cell;
            cell[words] += value;
            if (squares)
                cell[2 * words] += value * value;
        }
        index += row->length[1];
        mark += row->length[1];
    }
}

sbm_status sbm_labelling_count(sbm_labelling *labelling)
{
    if (labelling->counted)
        return SBM_OK;
    sbm_partition *totals = &labelling->totals;
    if (totals->left_nodes)
        SBM_TRY(sbm_part_labels(labelling));
    const unsigned powers = totals->weighting ? totals->weighting->law->powers : 0;
    if (powers != totals->powers)
        sbm_partition_release(totals);
    totals->powers = powers;
    SBM_TRY(sbm_partition_reset(totals, labelling->blocks));
    SBM_TRY(count_nodes(labelling));
    sbm_pass pass = {.visit = powers ? count_marked_links : count_links,
                     .context = totals,
                     .columns = {{&labelling->labels, SBM_NEAR}},
                     .sums = sbm_matrix_data(totals->links),
                     .sum_count = sbm_partition_words(totals)};
    if (totals->blocks == 1 && !powers)
        sbm_matrix_add(totals->links, 0, 0, totals->ends[0][0]);
    else
        SBM_TRY(sbm_pass_run(labelling->graph, &pass));
    sbm_price_blocks(totals);
    labelling->counted = true;
    return sbm_labelling_compact(labelling, NULL);
}

/* η for some of the rare classes, with a row of blocks for each. */
typedef struct rare_counts {
    const sbm_partition *totals;
    uint32_t first, count;
    uint32_t *nodes;
    double sum; /* Σ ln η! */
} rare_counts;

static void count_rare(void *context, const sbm_chunk *chunk)
{
    rare_counts *self = context;
    const sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const sbm_node node = sbm_describe_node(self->totals, chunk->degrees[i]);
        for (unsigned side = 0; side < self->totals->sides; side++) {
            const uint32_t row = node.class[side] - self->first;
            if (row < self->count)
                self->sum += log(++self->nodes[row * self->totals->blocks + labels[i]]);
        }
    }
}

sbm_status sbm_labelling_exact_length(sbm_labelling *labelling, double *length)
{
    enum { CELLS = 1 << 19 };
    const sbm_degree_classes *classes = &labelling->classes;
    sbm_job *job = labelling->graph->job;
    SBM_TRY(sbm_labelling_count(labelling));
    SBM_TRY(sbm_corrected_length(&labelling->totals, length));
    if (!labelling->totals.model->degree_corrected)
        return SBM_OK;
    rare_counts rare = {&labelling->totals, .first = classes->tabled,
                        .count = CELLS / labelling->blocks};
    sbm_pass sweep = {.visit = count_rare,
                      .context = &rare,
                      .columns = {{&labelling->labels, SBM_READ}},
                      .in_order = true};
    /* They come in order of falling size, and a class of one node adds nothing. */
    for (; rare.first < classes->count && classes->list[rare.first].nodes > 1;
         rare.first += rare.count) {
        rare.nodes = sbm_alloc(job, CELLS, sizeof *rare.nodes, "the table of degrees");
        if (rare.nodes)
            (void)sbm_sweep_run(labelling->graph, &sweep);
        sbm_free(job, rare.nodes);
        SBM_TRY(sbm_job_status(job));
    }
    *length -= rare.sum;
    return SBM_OK;
}

static void relabel(void *context, const sbm_chunk *chunk)
{
    const sbm_label *renumbered = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        labels[i] = renumbered[labels[i]];
}

sbm_status sbm_labelling_compact(sbm_labelling *labelling, const sbm_label *joined)
{
    sbm_partition *totals = &labelling->totals;
    if (totals->occupied == totals->blocks)
        return SBM_OK;
    sbm_label renumbered[SBM_MAX_SEARCH_BLOCKS];
    sbm_partition_compact(totals, renumbered);
    for (uint32_t r = 0; joined && r < labelling->blocks; r++)
        renumbered[r] = renumbered[joined[r]];
    labelling->blocks = totals->blocks;
    sbm_pass sweep = {
        .visit = relabel, .context = renumbered, .columns = {{&labelling->labels, SBM_WRITE}}};
    return sbm_sweep_run(labelling->graph, &sweep);
}

typedef struct filler {
    int64_t *size;
    uint32_t blocks, wanted;
} filler;

static void peel_nodes(void *context, const sbm_chunk *chunk)
{
    filler *fill = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        if (fill->blocks < fill->wanted && fill->size[labels[i]] > 1) {
            fill->size[labels[i]]--;
            labels[i] = (sbm_label)fill->blocks++;
        }
    }
}

sbm_status sbm_labelling_fill(sbm_labelling *labelling, uint32_t blocks)
{
    SBM_TRY(sbm_labelling_count(labelling));
    if (labelling->blocks >= blocks)
        return SBM_OK;
    filler fill = {labelling->totals.size, labelling->blocks, blocks};
    sbm_pass sweep = {.visit = peel_nodes,
                      .context = &fill,
                      .columns = {{&labelling->labels, SBM_WRITE}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(labelling->graph, &sweep));
    sbm_labelling_rewritten(labelling, blocks);
    return sbm_labelling_count(labelling);
}
