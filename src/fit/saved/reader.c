#include "fit/saved/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

static sbm_status read_header(sbm_saved_reader *reader)
{
    sbm_frame_reader *frames = &reader->frames;
    char magic[SBM_SAVED_MAGIC_BYTES] = "";
    if (frames->file_bytes >= sizeof magic)
        SBM_TRY(sbm_file_read(&reader->file, 0, magic, sizeof magic));
    if (memcmp(magic, SBM_SAVED_MAGIC, sizeof magic) != 0)
        return sbm_frame_damaged(frames);
    sbm_frame_seek(frames, sizeof magic);
    SBM_TRY(sbm_frame_next(frames));

    sbm_saved_header *header = &reader->header;
    if (sbm_frame_take(frames, &header->version, sizeof header->version) &&
        header->version > SBM_SAVED_DENSE)
        return sbm_fail(reader->file.job, SBM_ERROR_INPUT,
                        "%s has format version %u, and this release reads up to %d; upgrade sbm",
                        reader->file.name, header->version, SBM_SAVED_DENSE);
    frames->at = frames->frame;
    const bool sound =
        sbm_frame_take(frames, header, sizeof *header) && header->version >= SBM_SAVED_FIRST &&
        header->directed <= 1 && header->nodes >= 1 && header->blocks >= 1 &&
        (sbm_saved_is_nested(reader) ? header->blocks <= SBM_MIN(header->nodes, frames->file_bytes)
                                     : header->blocks <= SBM_MAX_BLOCKS) &&
        header->slots >= 1 && header->slots <= SBM_MAX_SLOTS;
    return sound ? SBM_OK : sbm_frame_damaged(frames);
}

static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    sbm_saved_reader *reader = user;
    sbm_frame_reader *frames = &reader->frames;
    if (first == 0)
        sbm_frame_seek(frames, reader->depths_at);
    for (uint32_t i = 0; i < count; i++) {
        SBM_TRY(sbm_frame_refill(frames));
        if (!sbm_frame_take(frames, &depths[i], 1) || depths[i] == 0)
            return sbm_frame_damaged(frames);
    }
    return SBM_OK;
}

/* Reads the shrinkage and the tree, and finds where the other sections start. */
static sbm_status read_hierarchy(sbm_saved_reader *reader)
{
    sbm_frame_reader *frames = &reader->frames;
    SBM_TRY(sbm_frame_next(frames));
    if (!sbm_frame_take(frames, &reader->shrinkage, sizeof reader->shrinkage))
        return sbm_frame_damaged(frames);
    SBM_TRY(sbm_section_skip(frames));
    reader->depths_at = frames->next;
    SBM_TRY(sbm_tree_build(reader->file.job, reader->header.blocks, read_depths, reader,
                           &reader->tree));
    SBM_TRY(sbm_section_skip(frames));
    reader->groups_at = frames->next;
    SBM_TRY(sbm_section_skip(frames));
    for (unsigned tier = 1; tier <= reader->tree.height; tier++) {
        reader->links_at[tier] = frames->next;
        SBM_TRY(sbm_section_skip(frames));
    }
    return SBM_OK;
}

static sbm_status skip_rows(sbm_saved_reader *reader)
{
    for (uint32_t row = 0, size = 0; row < reader->header.blocks; row++)
        SBM_TRY(sbm_frame_skip(&reader->frames, &size));
    return SBM_OK;
}

static sbm_status find_sections(sbm_saved_reader *reader)
{
    sbm_frame_reader *frames = &reader->frames;
    for (uint32_t tag = 0;;) {
        SBM_TRY(sbm_frame_next(frames));
        if (!sbm_frame_take(frames, &tag, sizeof tag))
            return SBM_OK;
        if (tag >= SBM_SAVED_SECTIONS)
            return sbm_fail(reader->file.job, SBM_ERROR_INPUT,
                            "%s has a part that this release does not know; upgrade sbm",
                            reader->file.name);
        reader->sections_at[tag] = frames->next;
        SBM_TRY(sbm_section_skip(frames));
    }
}

static sbm_status read_sides(sbm_saved_reader *reader)
{
    sbm_saved_sides *sides = &reader->sides;
    if (!sbm_saved_seek_section(reader, SBM_SECTION_SIDES))
        return SBM_OK;
    SBM_TRY(sbm_frame_next(&reader->frames));
    const bool sound = sbm_frame_take(&reader->frames, sides, sizeof *sides) &&
                       !reader->header.directed &&
                       sides->left_nodes - 1 < reader->header.nodes - 1 &&
                       sides->left_blocks - 1 < reader->header.blocks - 1;
    return sound ? SBM_OK : sbm_frame_damaged(&reader->frames);
}

static sbm_status read_covariates(sbm_saved_reader *reader)
{
    if (!sbm_saved_seek_section(reader, SBM_SECTION_COVARIATES))
        return SBM_OK;
    SBM_TRY(sbm_frame_next(&reader->frames));
    const bool good =
        !sbm_saved_is_nested(reader) &&
        sbm_frame_take(&reader->frames, &reader->covariates, sizeof reader->covariates) &&
        sbm_term_law_is_whole(&reader->covariates);
    return good ? SBM_OK : sbm_frame_damaged(&reader->frames);
}

static sbm_status read_origin(sbm_saved_reader *reader)
{
    if (!sbm_saved_seek_section(reader, SBM_SECTION_ORIGIN))
        return SBM_OK;
    SBM_TRY(sbm_frame_next(&reader->frames));
    return sbm_frame_take(&reader->frames, &reader->origin, sizeof reader->origin)
               ? SBM_OK
               : sbm_frame_damaged(&reader->frames);
}

static sbm_status read_model(sbm_saved_reader *reader)
{
    SBM_TRY(sbm_frame_reader_open(&reader->file, SBM_SAVED_FRAME_BYTES, &reader->frames));
    SBM_TRY(read_header(reader));
    reader->model_at = reader->frames.next;
    SBM_TRY(sbm_saved_is_nested(reader) ? read_hierarchy(reader) : skip_rows(reader));
    if (reader->header.version > SBM_SAVED_FIRST)
        SBM_TRY(find_sections(reader));
    reader->nodes_at = reader->frames.next;
    SBM_TRY(read_origin(reader));
    SBM_TRY(read_covariates(reader));
    SBM_TRY(read_sides(reader));
    reader->law = reader->sections_at[SBM_SECTION_ODDS] ? SBM_LAW_ODDS
                  : reader->header.degree_corrected     ? SBM_LAW_POISSON
                                                        : SBM_LAW_PROBABILITY;
    sbm_frame_seek(&reader->frames, reader->model_at);
    return SBM_OK;
}

sbm_status sbm_saved_open(sbm_job *job, const char *directory, sbm_saved_reader *reader)
{
    *reader = (sbm_saved_reader){0};
    char path[PATH_MAX];
    SBM_TRY(sbm_path_join(job, path, directory, SBM_SAVED_FIT_NAME));
    if (access(directory, F_OK) != 0)
        return sbm_fail_errno(job, "cannot open the fit %s", directory);
    if (access(path, F_OK) != 0 && errno != EACCES)
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s is no fit, since it has no " SBM_SAVED_FIT_NAME
                        "; name the directory that sbm-fit -o wrote",
                        directory);
    SBM_TRY(sbm_file_open(job, path, O_RDONLY, &reader->file));
    SBM_TRY(read_model(reader));
    return reader->header.nodes <= reader->frames.file_bytes ? SBM_OK
                                                             : sbm_frame_damaged(&reader->frames);
}

sbm_status sbm_saved_open_file(const sbm_file *file, sbm_saved_reader *reader)
{
    *reader = (sbm_saved_reader){0};
    SBM_TRY(sbm_file_duplicate(file->job, file->descriptor, file->name, &reader->file));
    return read_model(reader);
}

void sbm_saved_close(sbm_saved_reader *reader)
{
    sbm_tree_close(&reader->tree);
    sbm_frame_reader_close(&reader->frames);
    (void)sbm_file_close(&reader->file);
}

bool sbm_saved_seek_section(sbm_saved_reader *reader, sbm_saved_section tag)
{
    if (reader->sections_at[tag])
        sbm_frame_seek(&reader->frames, reader->sections_at[tag]);
    return reader->sections_at[tag] != 0;
}

void sbm_saved_rewind_rates(sbm_saved_reader *reader)
{
    if (!sbm_saved_seek_section(reader, SBM_SECTION_ODDS))
        sbm_frame_seek(&reader->frames, reader->model_at);
}

sbm_status sbm_saved_read_row(sbm_saved_reader *reader, double *row)
{
    SBM_TRY(sbm_frame_next(&reader->frames));
    if (!sbm_frame_take(&reader->frames, row, reader->header.blocks * sizeof *row))
        return sbm_frame_damaged(&reader->frames);
    for (uint32_t block = 0; block < reader->header.blocks; block++)
        row[block] = isfinite(row[block]) ? fmax(row[block], 0) : 0;
    return SBM_OK;
}

void sbm_saved_rewind_groups(sbm_saved_reader *reader)
{
    sbm_frame_seek(&reader->frames, reader->groups_at);
}

sbm_status sbm_saved_read_group(sbm_saved_reader *reader, uint32_t *number,
                                sbm_group_totals *totals)
{
    sbm_frame_reader *frames = &reader->frames;
    uint64_t wide_number = 0, members = 0;
    *totals = (sbm_group_totals){0};
    SBM_TRY(sbm_frame_refill(frames));
    if (!sbm_frame_take_varint(frames, &wide_number) || !sbm_frame_take_varint(frames, &members) ||
        !sbm_frame_take_varint(frames, &totals->degrees[0]) ||
        (reader->header.directed && !sbm_frame_take_varint(frames, &totals->degrees[1])) ||
        !sbm_frame_take_varint(frames, &totals->degree_products))
        return sbm_frame_damaged(frames);
    *number = (uint32_t)wide_number;
    totals->members = (uint32_t)members;
    return SBM_OK;
}

void sbm_saved_rewind(sbm_saved_reader *reader)
{
    sbm_frame_seek(&reader->frames, reader->nodes_at);
}

static bool take_id(sbm_frame_reader *frames, sbm_id *id)
{
    id->text = NULL;
    if (!sbm_frame_take(frames, &id->value, sizeof id->value))
        return false;
    if (id->value < SBM_ID_NUMBER_LIMIT)
        return true;
    *id = (sbm_id){frames->at, id->value - SBM_ID_NUMBER_LIMIT};
    if (id->value > (size_t)(frames->end - frames->at))
        return false;
    frames->at += id->value;
    return true;
}

static bool take_node(sbm_saved_reader *reader, sbm_saved_node *node)
{
    const sbm_saved_header *header = &reader->header;
    sbm_frame_reader *frames = &reader->frames;
    if (!take_id(frames, &node->id))
        return false;
    node->degrees[1] = 0;
    for (unsigned side = 0; side <= header->directed; side++)
        if (!sbm_frame_take(frames, &node->degrees[side], sizeof node->degrees[side]) ||
            node->degrees[side] > header->max_degree)
            return false;
    for (unsigned side = 0; reader->law == SBM_LAW_ODDS && side <= header->directed; side++)
        if (!sbm_frame_take(frames, &node->pulls[side], sizeof node->pulls[side]) ||
            !isfinite(node->pulls[side]) || signbit(node->pulls[side]))
            return false;
    if (reader->covariates.terms.values &&
        !sbm_frame_take(frames, node->values,
                        reader->covariates.terms.values * sizeof *node->values))
        return false;
    unsigned weight = 0;
    for (node->share_count = 0; weight < SBM_ONE && node->share_count < header->slots;) {
        sbm_share *share = &node->shares[node->share_count++];
        *share = (sbm_share){0, 0};
        if (!sbm_frame_take(frames, &share->block, sbm_saved_block_bytes(header)) ||
            !sbm_frame_take(frames, &share->weight, sizeof(uint16_t)) ||
            share->block >= header->blocks)
            return false;
        weight += share->weight;
    }
    return weight == SBM_ONE;
}

sbm_status sbm_saved_read_node(sbm_saved_reader *reader, sbm_saved_node *node)
{
    SBM_TRY(sbm_frame_refill(&reader->frames));
    return take_node(reader, node) ? SBM_OK : sbm_frame_damaged(&reader->frames);
}

sbm_status sbm_saved_rows_open(const sbm_saved_reader *reader, unsigned tier, sbm_saved_rows *rows)
{
    *rows = (sbm_saved_rows){.start = reader->links_at[tier],
                             .groups = reader->tree.count[tier],
                             .next_row = SBM_NO_BLOCK};
    return sbm_frame_reader_open(&reader->file, SBM_SAVED_LINK_FRAME_BYTES, &rows->frames);
}

/* `piece` is a reader of its cells alone. */
static bool take_cells(sbm_frame_reader piece, uint32_t groups, sbm_paged *cells, uint32_t *count)
{
    uint32_t taken = *count;
    uint64_t least = taken ? ((const sbm_link *)sbm_paged_get(cells, taken - 1))->to + 1 : 0;
    for (uint64_t to = 0; piece.at < piece.end; taken++) {
        uint64_t code = 0, edges = 1;
        if (!sbm_frame_take_varint(&piece, &code) ||
            (code & 1 && !sbm_frame_take_varint(&piece, &edges)))
            return false;
        to += code / 2;
        if (to < least || to >= groups)
            return false;
        least = to + 1;
        *(sbm_link *)sbm_paged_edit(cells, taken) = (sbm_link){(sbm_block_id)to, edges};
    }
    *count = taken;
    return true;
}

sbm_status sbm_saved_rows_read(sbm_saved_rows *rows, sbm_block_id row, sbm_paged *cells,
                               uint32_t *count)
{
    sbm_frame_reader *frames = &rows->frames;
    if (row < rows->next_row) {
        sbm_frame_seek(frames, rows->start);
        rows->ended = false;
    }
    rows->next_row = row + 1;
    *count = 0;
    sbm_paged_forget(cells);
    while (!rows->ended) {
        SBM_TRY(sbm_frame_refill(frames));
        rows->ended = frames->at == frames->end;
        if (rows->ended)
            break;
        sbm_frame_reader rest = *frames;
        sbm_saved_piece piece;
        if (!sbm_frame_take(&rest, &piece, sizeof piece) ||
            piece.bytes > (size_t)(rest.end - rest.at))
            return sbm_frame_damaged(frames);
        if (piece.row > row)
            break;
        frames->at = rest.end = rest.at + piece.bytes;
        if (piece.row == row && !take_cells(rest, rows->groups, cells, count))
            return sbm_frame_damaged(frames);
    }
    return sbm_job_status(frames->file->job);
}
