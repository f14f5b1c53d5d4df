#include "fit/weights/saved.h"

#include "fit/weights/cells.h"

_Static_assert((int)SBM_SAVED_TIERS == (int)SBM_MAX_HEIGHT, "the header counts every tier");

static const char what[] = "the weights between blocks";

static void put_record(sbm_frame_writer *frames, const void *record, size_t bytes)
{
    sbm_frame_make_room(frames, bytes, SBM_SAVED_FRAME_BYTES);
    sbm_frame_put(frames, record, bytes);
}

typedef struct cell_writer {
    sbm_frame_writer *frames;
    const sbm_weight_cells *cells;
} cell_writer;

static void put_cell(void *user, const sbm_weight_cell *cell)
{
    const cell_writer *self = user;
    const sbm_mark_sums sums = cell->marks;
    const double mean = sums.first / sums.edges;
    const sbm_saved_weight_cell saved = {
        sbm_mean_weight(self->cells, cell->weight, sums.edges), cell->to,
        (float)(mean / SBM_MARK_UNITS),
        (float)(sqrt(fmax(sums.second / sums.edges - mean * mean, 0)) / SBM_MARK_UNITS)};
    put_record(self->frames, &saved, SBM_SAVED_WEIGHT_CELL_BYTES);
}

void sbm_save_weights(sbm_frame_writer *frames, const sbm_fit_result *result)
{
    sbm_weight_cells *cells = result->weights;
    const sbm_tree *tree = &result->hierarchy->tree;
    sbm_saved_weighting header = {cells->weighting->law->kind, tree->height,
                                  cells->weighting->centre,    cells->weighting->spread,
                                  cells->ends[tree->height],   {0}};
    memcpy(header.groups, tree->count + 1, tree->height * sizeof *header.groups);
    sbm_section_begin(frames, SBM_SECTION_WEIGHTS);
    put_record(frames, &header, sizeof header);
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        for (sbm_block_id group = 0; group < tree->count[tier]; group++) {
            const sbm_saved_weight_row row = {
                sbm_number_of(result->hierarchy, tier, group),
                tier < tree->height ? sbm_tree_parent(tree, tier, group) : 0,
                (uint32_t)((const sbm_group_weight *)sbm_group_get(&cells->groups, tier, group))
                    ->cells};
            put_record(frames, &row, sizeof row);
        }
    }
    for (unsigned tier = 1; tier <= tree->height; tier++)
        (void)sbm_weight_cells_visit(cells, tier, put_cell, &(cell_writer){frames, cells});
    sbm_section_end(frames);
}

typedef struct loaded_group {
    uint64_t first_cell;
    uint32_t cells, parent;
} loaded_group;

static sbm_status take_record(sbm_frame_reader *frames, void *record, size_t bytes)
{
    SBM_TRY(sbm_frame_refill(frames));
    return sbm_frame_take(frames, record, bytes) ? SBM_OK : sbm_frame_damaged(frames);
}

static sbm_status read_header(sbm_saved_reader *saved, sbm_saved_weights *weights)
{
    sbm_saved_weighting *header = &weights->header;
    SBM_TRY(take_record(&saved->frames, header, sizeof *header));
    weights->law = sbm_weight_law_of((sbm_weight_law_kind)header->law);
    if (!weights->law || header->height - 1 >= SBM_MAX_HEIGHT ||
        header->groups[0] != saved->header.blocks || header->cells > saved->frames.file_bytes)
        return sbm_frame_damaged(&saved->frames);
    for (unsigned tier = 1; tier <= header->height; tier++)
        weights->first[tier + 1] = weights->first[tier] + header->groups[tier - 1];
    return SBM_OK;
}

static sbm_status read_groups(sbm_frame_reader *frames, sbm_saved_weights *weights)
{
    const sbm_saved_weighting *header = &weights->header;
    uint64_t cells = 0;
    for (unsigned tier = 1; tier <= header->height; tier++) {
        for (uint32_t group = 0; group < header->groups[tier - 1]; group++) {
            sbm_saved_weight_row row;
            SBM_TRY(take_record(frames, &row, sizeof row));
            if (row.number >= header->groups[tier - 1] ||
                (tier < header->height && row.parent >= header->groups[tier]))
                return sbm_frame_damaged(frames);
            *(loaded_group *)sbm_paged_edit(&weights->groups, weights->first[tier] + group) =
                (loaded_group){cells, row.cells, row.parent};
            *(uint32_t *)sbm_paged_edit(&weights->by_number, weights->first[tier] + row.number) =
                group;
            cells += row.cells;
        }
    }
    return cells == header->cells ? SBM_OK : sbm_frame_damaged(frames);
}

sbm_status sbm_saved_weights_open(sbm_saved_reader *saved, size_t memory,
                                  sbm_saved_weights *weights)
{
    sbm_job *job = saved->file.job;
    *weights = (sbm_saved_weights){.directed = saved->header.directed};
    if (!sbm_saved_seek_section(saved, SBM_SECTION_WEIGHTS))
        return SBM_OK;
    SBM_TRY(read_header(saved, weights));
    const uint64_t groups = weights->first[weights->header.height + 1];
    SBM_TRY(sbm_paged_open(job, groups, sizeof(loaded_group), memory / 2, what, &weights->groups));
    SBM_TRY(sbm_paged_open(job, groups, sizeof(uint32_t), memory / 8, what, &weights->by_number));
    SBM_TRY(sbm_paged_open(job, weights->header.cells, sizeof(sbm_saved_weight_cell),
                           memory / 8 * 3, what, &weights->cells));
    SBM_TRY(read_groups(&saved->frames, weights));
    for (uint64_t cell = 0; cell < weights->header.cells; cell++)
        SBM_TRY(take_record(&saved->frames, sbm_paged_edit(&weights->cells, cell),
                            SBM_SAVED_WEIGHT_CELL_BYTES));
    return sbm_job_status(job);
}

void sbm_saved_weights_close(sbm_saved_weights *weights)
{
    sbm_paged_close(&weights->groups);
    sbm_paged_close(&weights->by_number);
    sbm_paged_close(&weights->cells);
}

static bool column_at_most(const void *record, double limit)
{
    return ((const sbm_saved_weight_cell *)record)->to <= limit;
}

static loaded_group group_at(sbm_saved_weights *weights, unsigned tier, sbm_block_id group)
{
    return *(const loaded_group *)sbm_paged_get(&weights->groups, weights->first[tier] + group);
}

sbm_pair_weights sbm_weights_between(sbm_saved_weights *weights, sbm_numbering numbering,
                                     unsigned tier, sbm_block_id from, sbm_block_id to)
{
    const sbm_saved_weighting *header = &weights->header;
    sbm_block_id ends[2] = {from, to};
    for (unsigned end = 0; numbering == SBM_BY_SIZE && end < 2; end++)
        ends[end] =
            *(const uint32_t *)sbm_paged_get(&weights->by_number, weights->first[tier] + ends[end]);
    const bool turned = !weights->directed && ends[0] > ends[1];
    for (from = ends[turned], to = ends[!turned]; tier <= header->height; tier++) {
        const loaded_group row = group_at(weights, tier, from);
        const sbm_saved_weight_cell *cell =
            row.cells
                ? sbm_paged_get(&weights->cells, sbm_paged_search(&weights->cells, row.first_cell,
                                                                  row.cells, column_at_most, to))
                : NULL;
        if (cell && cell->to == to)
            return (sbm_pair_weights){
                cell->mean,
                {header->centre + header->spread * cell->score, header->spread * cell->deviation}};
        from = row.parent;
        to = group_at(weights, tier, to).parent;
    }
    return (sbm_pair_weights){0}; /* the root has edges, unless a reading has failed */
}
