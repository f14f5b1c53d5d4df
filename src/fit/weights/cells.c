#include "fit/weights/cells.h"

enum { BUFFER_CELLS = 512, SORTED_CELL_BYTES = 128 };

static sbm_sorter *create_sorter(sbm_job *job, uint64_t cells)
{
    return sbm_sorter_create(
        job, SBM_MIN(SBM_MIN(cells, UINT32_MAX) * SORTED_CELL_BYTES, job->runtime.memory / 16));
}

static void put_cell(sbm_weight_cells *cells, unsigned tier, const sbm_weight_cell *cell)
{
    const sbm_weighting *weighting = cells->weighting;
    sbm_write(&cells->file, cell, sizeof *cell);
    cells->ends[tier]++;
    if (tier > 1) {
        cells->sharing += sbm_sharing_cost(weighting, cell->parts, cell->marks.first);
        return;
    }
    const sbm_mark_terms terms =
        weighting->law->terms(weighting, sbm_shrunk_means(weighting, cell->marks));
    cells->length += cells->soft ? 0 : sbm_cell_weights_cost(weighting, cell->marks);
    cells->likelihood += sbm_mark_likelihood(terms, cell->marks);
}

/* Adds up the sorted parts of a tier's cells, and returns the sum of all their marks. */
static double put_tier(sbm_weight_cells *cells, unsigned tier, sbm_sorter *sorter)
{
    sbm_weight_cell cell = {0};
    double total = 0;
    bool open = false;
    cells->ends[tier] = cells->ends[tier - 1];
    for (sbm_sort_record record; sbm_sorter_next(sorter, &record); open = true) {
        sbm_weight_cell part;
        memcpy(&part, record.bytes, sizeof part);
        const bool same = open && part.from == cell.from && part.to == cell.to;
        if (open && !same)
            put_cell(cells, tier, &cell);
        total += part.marks.first;
        cell = same ? (sbm_weight_cell){cell.from, cell.to, cell.parts + part.parts,
                                        sbm_add_sums(cell.marks, part.marks, 1),
                                        cell.weight + part.weight}
                    : part;
    }
    if (open)
        put_cell(cells, tier, &cell);
    return total;
}

sbm_status sbm_weight_cells_count(sbm_column *labels, uint32_t blocks, bool weighing,
                                  sbm_weight_cells *cells)
{
    const sbm_graph *graph = labels->graph;
    *cells = (sbm_weight_cells){.weighting = graph->weighting,
                                .directed = graph->shape.directed,
                                .soft = sbm_holds_shares(labels)};
    SBM_TRY(sbm_writer_open_spill(graph->job, &cells->file));
    sbm_sorter *sorter =
        create_sorter(graph->job, SBM_MIN((uint64_t)blocks * blocks, graph->shape.edges));
    if (sorter && sbm_tally_weights(labels, blocks, weighing, sorter) == SBM_OK) {
        cells->total = put_tier(cells, 1, sorter);
        cells->length +=
            cells->soft ? 0 : sbm_sharing_cost(cells->weighting, cells->ends[1], cells->total);
    }
    sbm_sorter_destroy(sorter);
    return sbm_job_status(graph->job);
}

sbm_status sbm_weight_cells_visit(sbm_weight_cells *cells, unsigned tier,
                                  sbm_weight_cell_visitor *visit, void *user)
{
    sbm_weight_cell buffer[BUFFER_CELLS];
    SBM_TRY(sbm_writer_flush(&cells->file));
    for (uint64_t first = cells->ends[tier - 1]; first < cells->ends[tier]; first += BUFFER_CELLS) {
        const size_t count = SBM_MIN(BUFFER_CELLS, cells->ends[tier] - first);
        SBM_TRY(sbm_file_read(&cells->file.file, first * sizeof *buffer, buffer,
                              count * sizeof *buffer));
        for (size_t i = 0; i < count; i++)
            visit(user, buffer + i);
    }
    return sbm_job_status(cells->weighting->job);
}

typedef struct folder {
    sbm_weight_cells *cells;
    const sbm_tree *tree;
    unsigned tier;
    sbm_sorter *above; /* NULL for the root */
} folder;

static void fold_cell(void *user, const sbm_weight_cell *cell)
{
    const folder *self = user;
    for (unsigned end = 0; end < 2; end++) {
        sbm_group_weight *group =
            sbm_group_edit(&self->cells->groups, self->tier, end ? cell->to : cell->from);
        group->ends += cell->marks.edges;
        group->weight += cell->weight;
        group->cells += end == 0;
        if (cell->from == cell->to) {
            group->inside_edges = cell->marks.edges;
            group->inside_weight = cell->weight;
        }
    }
    if (self->above)
        (void)sbm_sort_cell(self->above,
                            &(sbm_weight_cell){sbm_tree_parent(self->tree, self->tier, cell->from),
                                               sbm_tree_parent(self->tree, self->tier, cell->to), 1,
                                               cell->marks, cell->weight});
}

sbm_status sbm_weight_cells_fold(sbm_weight_cells *cells, const sbm_tree *tree)
{
    sbm_job *job = tree->job;
    SBM_TRY(sbm_group_table_open(tree, sizeof(sbm_group_weight), job->runtime.memory / 16,
                                 &cells->groups));
    for (unsigned tier = 1; tier <= tree->height && sbm_job_status(job) == SBM_OK; tier++) {
        folder self = {cells, tree, tier,
                       tier < tree->height
                           ? create_sorter(job, cells->ends[tier] - cells->ends[tier - 1])
                           : NULL};
        if (sbm_weight_cells_visit(cells, tier, fold_cell, &self) == SBM_OK && self.above)
            (void)put_tier(cells, tier + 1, self.above);
        sbm_sorter_destroy(self.above);
    }
    /* The root above one level is no level, and `length` has its term. */
    cells->sharing = tree->height > 2 ? cells->sharing : 0;
    return sbm_job_status(job);
}

void sbm_weight_cells_close(sbm_weight_cells *cells)
{
    (void)sbm_writer_close(&cells->file);
    sbm_paged_close(&cells->groups.records);
    cells->weighting = NULL;
}

double sbm_group_mean_weight(sbm_weight_cells *cells, unsigned tier, sbm_block_id group,
                             bool inside)
{
    if (!cells)
        return NAN;
    const sbm_group_weight *sums = sbm_group_get(&cells->groups, tier, group);
    return inside ? sbm_mean_weight(cells, sums->inside_weight, sums->inside_edges)
                  : sbm_mean_weight(cells, sums->weight, sums->ends);
}
