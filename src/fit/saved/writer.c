#include "fit/saved/writer.h"

#include "base/budget.h"
#include "fit/law/fitted_law.h"
#include "fit/node_range.h"
#include "fit/saved/frames.h"
#include "fit/weights/saved.h"
#include "input/input.h"

/* A parent's rate weighs as much as this many edges. On hidden pairs of real graphs, 1 does a
 * little better than 2 or 3. */
#define PRIOR_EDGES 1

enum { PIECE_CELLS = 512, GROUP_VARINTS = 5 };

typedef struct saver {
    const sbm_fit_result *result;
    sbm_saved_counts counts;
    sbm_frame_writer frames;
} saver;

static saver *open_saver(sbm_writer *writer, const sbm_fit_result *result)
{
    saver *save = sbm_alloc(result->job, 1, sizeof *save, "a write buffer");
    if (save) {
        save->result = result;
        save->frames.writer = writer;
        save->frames.at = save->frames.frame;
    }
    return save;
}

static sbm_saved_header header_of(const sbm_fit_result *result, const sbm_link_rows *links,
                                  uint32_t max_degree)
{
    return (sbm_saved_header){
        .version = links ? SBM_SAVED_NESTED : SBM_SAVED_DENSE,
        .degree_corrected = result->model->degree_corrected,
        .directed = result->directed,
        .nodes = result->nodes,
        .blocks = result->blocks,
        .slots = result->slots,
        .max_degree = max_degree,
    };
}

static void put_connectivity(saver *save)
{
    const size_t k = save->result->blocks;
    for (size_t block = 0; block < k; block++) {
        sbm_frame_put(&save->frames, save->result->connectivity + block * k, k * sizeof(double));
        sbm_frame_end(&save->frames);
    }
}

static void put_odds(saver *save)
{
    const float *odds = sbm_law_of(save->result)->odds;
    const size_t k = save->result->blocks;
    sbm_section_begin(&save->frames, SBM_SECTION_ODDS);
    for (size_t from = 0; odds && from < k; from++) {
        for (size_t to = 0; to < k; to++)
            sbm_frame_put(&save->frames, &(double){odds[from * k + to]}, sizeof(double));
        sbm_frame_end(&save->frames);
    }
    sbm_section_end(&save->frames);
}

static bool has_pulls(const sbm_fit_result *result)
{
    return sbm_law_of(result)->pulls.graph != NULL;
}

static void put_sides(saver *save)
{
    const sbm_saved_sides sides = {save->result->left_nodes, save->result->left_blocks};
    sbm_section_begin(&save->frames, SBM_SECTION_SIDES);
    sbm_frame_put(&save->frames, &sides, sizeof sides);
    sbm_section_end(&save->frames);
}

static void put_tagged_sections(saver *save)
{
    sbm_section_begin(&save->frames, SBM_SECTION_ORIGIN);
    sbm_frame_put(&save->frames, &save->result->origin, sizeof save->result->origin);
    sbm_section_end(&save->frames);
    if (save->result->left_nodes)
        put_sides(save);
    if (has_pulls(save->result))
        put_odds(save);
    const sbm_term_law *covariates = &sbm_law_of(save->result)->covariates;
    if (covariates->terms.count) {
        sbm_section_begin(&save->frames, SBM_SECTION_COVARIATES);
        sbm_frame_put(&save->frames, covariates, sizeof *covariates);
        sbm_section_end(&save->frames);
    }
    if (save->result->weights)
        sbm_save_weights(&save->frames, save->result);
}

static void put_group(saver *save, unsigned tier, sbm_block_id group)
{
    sbm_hierarchy *hierarchy = save->result->hierarchy;
    const sbm_group_totals totals =
        *(const sbm_group_totals *)sbm_group_get(save->counts.totals, tier, group);
    sbm_frame_make_room(&save->frames, (size_t)GROUP_VARINTS * SBM_VARINT_BYTES,
                        SBM_SAVED_FRAME_BYTES);
    char *at = sbm_put_varint(save->frames.at, sbm_number_of(hierarchy, tier, group));
    at = sbm_put_varint(at, totals.members);
    for (unsigned side = 0; side <= save->result->directed; side++)
        at = sbm_put_varint(at, totals.degrees[side]);
    save->frames.at = sbm_put_varint(at, totals.degree_products);
}

static void put_piece(saver *save, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    sbm_frame_writer *frames = &save->frames;
    sbm_frame_make_room(frames, sizeof(sbm_saved_piece) + (size_t)count * 2 * SBM_VARINT_BYTES,
                        SBM_SAVED_LINK_FRAME_BYTES);
    const sbm_block_id doubled = save->result->directed ? SBM_NO_BLOCK : from;
    char *const start = frames->at + sizeof(sbm_saved_piece);
    char *at = start;
    sbm_block_id previous = 0;
    for (const sbm_link *cell = cells; cell < cells + count; previous = cell++->to) {
        const uint64_t edges = cell->edges >> (cell->to == doubled);
        at = sbm_put_varint(at, 2 * (uint64_t)(cell->to - previous) + (edges > 1));
        char *const end = sbm_put_varint(at, edges);
        at = edges > 1 ? end : at;
    }
    sbm_frame_put(frames, &(sbm_saved_piece){from, (uint32_t)(at - start)},
                  sizeof(sbm_saved_piece));
    frames->at = at;
}

/* Rows come in parts whose lengths may depend on the cap, and pieces must not. */
typedef struct row_cutter {
    saver *save;
    sbm_block_id from;
    uint32_t count;
    sbm_link cells[PIECE_CELLS];
} row_cutter;

static void cut_piece(row_cutter *cutter)
{
    if (cutter->count)
        put_piece(cutter->save, cutter->from, cutter->cells, cutter->count);
    cutter->count = 0;
}

static sbm_status cut_row(void *user, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    row_cutter *cutter = user;
    if (from != cutter->from)
        cut_piece(cutter);
    cutter->from = from;
    uint32_t done = 0;
    while (!cutter->save->result->directed && done < count && cells[done].to < from)
        done++;
    while (done < count) {
        const uint32_t part = SBM_MIN(count - done, PIECE_CELLS - cutter->count);
        memcpy(cutter->cells + cutter->count, cells + done, part * sizeof *cells);
        done += part;
        cutter->count += part;
        if (cutter->count == PIECE_CELLS)
            cut_piece(cutter);
    }
    return SBM_OK;
}

static sbm_status put_hierarchy(saver *save)
{
    const sbm_fit_result *result = save->result;
    const sbm_tree *tree = &result->hierarchy->tree;
    sbm_frame_writer *frames = &save->frames;
    const sbm_saved_shrinkage shrinkage = {save->counts.visible, PRIOR_EDGES,
                                           result->model->most_rate(save->counts.visible)};
    sbm_frame_put(frames, &shrinkage, sizeof shrinkage);
    sbm_section_end(frames);

    for (sbm_block_id block = 0; block < result->blocks; block++) {
        sbm_frame_make_room(frames, 1, SBM_SAVED_FRAME_BYTES);
        *frames->at++ = (char)sbm_tree_depth(tree, block);
    }
    sbm_section_end(frames);

    for (unsigned tier = 1; tier <= tree->height; tier++)
        for (sbm_block_id group = 0; group < tree->count[tier]; group++)
            put_group(save, tier, group);
    sbm_section_end(frames);

    row_cutter cutter = {.save = save};
    for (unsigned tier = 1; tier <= tree->height; tier++) {
        SBM_TRY(sbm_job_poll(result->job));
        SBM_TRY(sbm_links_visit(save->counts.links, tier, 0, tree->count[tier], cut_row, &cutter));
        cut_piece(&cutter);
        sbm_section_end(frames);
    }
    return SBM_OK;
}

/* In version 2 if there are `links`. */
static sbm_status save_model(sbm_writer *writer, const sbm_fit_result *result,
                             sbm_saved_counts counts, uint32_t max_degree)
{
    saver *save = open_saver(writer, result);
    if (!save)
        return SBM_ERROR_MEMORY;
    save->counts = counts;
    const sbm_saved_header header = header_of(result, counts.links, max_degree);
    sbm_write(writer, SBM_SAVED_MAGIC, SBM_SAVED_MAGIC_BYTES);
    sbm_frame_put(&save->frames, &header, sizeof header);
    sbm_frame_end(&save->frames);
    if (counts.links)
        (void)put_hierarchy(save);
    else
        put_connectivity(save);
    if (counts.links == result->links)
        put_tagged_sections(save);
    sbm_frame_end(&save->frames);
    sbm_free(result->job, save);
    return sbm_job_status(result->job);
}

sbm_status sbm_save_model(sbm_writer *writer, const sbm_fit_result *result, uint32_t max_degree)
{
    const sbm_saved_counts counts = {result->links, &result->hierarchy->totals, result->visible};
    return save_model(writer, result, counts, max_degree);
}

sbm_status sbm_reopen_model(const sbm_fit_result *result, sbm_saved_reader *reader)
{
    *reader = (sbm_saved_reader){0};
    sbm_writer writer;
    if (sbm_writer_open_spill(result->job, &writer) == SBM_OK &&
        sbm_save_model(&writer, result, 0) == SBM_OK && sbm_writer_flush(&writer) == SBM_OK)
        (void)sbm_saved_open_file(&writer.file, reader);
    (void)sbm_writer_close(&writer);
    return sbm_job_status(result->job);
}

sbm_status sbm_save_counts(sbm_writer *writer, const sbm_fit_result *result,
                           sbm_saved_counts counts, uint32_t max_degree)
{
    return save_model(writer, result, counts, max_degree);
}

static void put_node(sbm_frame_writer *frames, const sbm_saved_header *header, sbm_name name,
                     sbm_fitted_node node, size_t value_bytes)
{
    const size_t block_bytes = sbm_saved_block_bytes(header);
    sbm_frame_make_room(frames,
                        5 * sizeof(uint32_t) + name.length + value_bytes +
                            header->slots * (block_bytes + sizeof(uint16_t)),
                        SBM_SAVED_FRAME_BYTES);
    const uint64_t key = sbm_name_key(name.text, name.length);
    const uint32_t id =
        key < SBM_ID_NUMBER_LIMIT ? (uint32_t)key : SBM_ID_NUMBER_LIMIT + name.length;
    sbm_frame_put(frames, &id, sizeof id);
    if (id >= SBM_ID_NUMBER_LIMIT)
        sbm_frame_put(frames, name.text, name.length);
    for (unsigned side = 0; side <= header->directed; side++)
        sbm_frame_put(frames, &node.degrees[side], sizeof node.degrees[side]);
    for (unsigned side = 0; node.pulls && side <= header->directed; side++)
        sbm_frame_put(frames, &node.pulls[side], sizeof node.pulls[side]);
    if (value_bytes)
        sbm_frame_put(frames, node.values, value_bytes);
    for (uint32_t weight = 0; weight < SBM_ONE; weight += node.shares++->weight) {
        sbm_frame_put(frames, &node.shares->block, block_bytes);
        sbm_frame_put(frames, &node.shares->weight, sizeof(uint16_t));
    }
}

static sbm_status put_nodes(saver *save, sbm_node_range *range, sbm_names *names)
{
    const sbm_saved_header header = header_of(save->result, save->result->links, 0);
    const bool pulled = has_pulls(save->result);
    sbm_names_rewind(names);
    for (uint32_t node = 0; node < header.nodes; node++) {
        if (!sbm_node_range_holds(range, node))
            SBM_TRY(sbm_node_range_load(range, node));
        sbm_name name;
        SBM_TRY(sbm_names_next(names, &name));
        if (name.length > SBM_MAX_ID_BYTES)
            return sbm_fail(save->result->job, SBM_ERROR_DAMAGED,
                            "the store has an id of over %d bytes", SBM_MAX_ID_BYTES);
        sbm_fitted_node fitted = sbm_node_range_get(range, node);
        fitted.pulls = pulled ? fitted.pulls : NULL;
        put_node(&save->frames, &header, name, fitted, range->value_count * sizeof(sbm_term_value));
    }
    sbm_frame_end(&save->frames);
    return SBM_OK;
}

sbm_status sbm_save_nodes(sbm_writer *writer, const sbm_fit_result *result, sbm_names *names)
{
    saver *save = open_saver(writer, result);
    sbm_node_range range = {0};
    if (save && sbm_node_range_create(result, sbm_saved_numbering(result), SBM_STREAMED_NODES,
                                      &range) == SBM_OK)
        (void)put_nodes(save, &range, names);
    sbm_node_range_free(&range);
    sbm_free(result->job, save);
    return sbm_job_status(result->job);
}
