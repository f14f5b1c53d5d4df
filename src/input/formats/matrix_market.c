/* Matrix Market (Boisvert, Pozo and Remington 1996), and Network Repository's looser copies. */
#include <inttypes.h>

#include "input/formats/reader.h"

typedef struct matrix {
    bool dense;    /* "array": a value on each line, column by column */
    bool mirrored; /* only the lower triangle is stored */
    bool skew;     /* and without the diagonal */
    bool has_banner, general, valued, complex;
    uint64_t size[3]; /* rows, columns and entries */
} matrix;

static bool is_banner(const char *line)
{
    sbm_declaration declared = {0};
    return sbm_read_declaration(line, &declared) && declared.format == SBM_FORMAT_MATRIX_MARKET;
}

static void read_banner(const sbm_split *words, matrix *shape)
{
    shape->has_banner = true;
    for (const sbm_field *word = words->fields; word < words->fields + words->count; word++) {
        shape->dense |= sbm_field_is(word, "array");
        shape->general |= sbm_field_is(word, "general");
        shape->skew |= sbm_field_is(word, "skew-symmetric");
        shape->mirrored |=
            shape->skew || sbm_field_is(word, "symmetric") || sbm_field_is(word, "hermitian");
        shape->complex |= sbm_field_is(word, "complex");
        shape->valued |=
            sbm_field_is(word, "real") || sbm_field_is(word, "integer") || shape->complex;
    }
}

static bool read_counts(const sbm_split *row, uint32_t count, uint64_t *counts)
{
    bool read = row->width >= count;
    for (uint32_t i = 0; i < count && read; i++)
        read = sbm_field_count(&row->fields[i], &counts[i]);
    return read;
}

static void pass_line(sbm_reader *reader, const char *stop)
{
    sbm_text_pass_line(&reader->text, stop);
    reader->report->skipped++;
}

/* Reads up to the first line that is no comment, and notes a size line among the comments. */
static sbm_status read_comments(sbm_reader *reader, matrix *shape, uint64_t commented[3],
                                const char **stop)
{
    sbm_text *text = &reader->text;
    sbm_split *row = &reader->table.row;
    for (;; pass_line(reader, *stop)) {
        SBM_TRY(sbm_text_line(text, stop));
        const char *first = sbm_skip_blanks(text->at);
        if (!*stop || !(sbm_is_comment_mark(*first) || first == *stop))
            return SBM_OK;
        uint64_t counts[3];
        if (!sbm_split_row(sbm_comment_body(first), *stop + 1, ' ', row))
            continue;
        if (is_banner(first))
            read_banner(row, shape);
        else if (row->width == 3 && read_counts(row, 3, counts))
            memcpy(commented, counts, sizeof counts);
    }
}

static sbm_status read_size(sbm_reader *reader, matrix *shape)
{
    sbm_text *text = &reader->text;
    sbm_split *row = &reader->table.row;
    uint64_t *size = shape->size;
    uint64_t commented[3] = {0};
    const char *stop = NULL;
    SBM_TRY(read_comments(reader, shape, commented, &stop));
    if (!stop)
        return sbm_text_fail(text,
                             "the matrix is truncated before its size line; get a fresh copy");
    const uint32_t counts = shape->dense ? 2 : 3;
    const bool sized = sbm_split_row(text->at, stop + 1, ' ', row) && row->width == counts &&
                       read_counts(row, counts, size);
    /* Some copies have their size line commented out. A first entry may have three integers too,
     * and is known by being no possible size. */
    const bool possible = sized && (!shape->mirrored || size[0] == size[1]) &&
                          (double)size[2] <= (double)size[0] * (double)size[1];
    const bool is_entry = !possible && size[0] <= commented[0] && size[1] <= commented[1];
    const bool from_comment = !shape->dense && commented[0] && (!sized || is_entry);
    if (from_comment)
        memcpy(size, commented, sizeof commented);
    else if (!sized)
        return sbm_text_fail(text, "expected the size of a Matrix Market matrix, as ROWS COLUMNS "
                                   "ENTRIES; if this is an edge list, use --format edges");
    SBM_TRY(sbm_check_declared(text, SBM_MAX(size[0], size[1]), 0));
    if (shape->dense && shape->mirrored)
        size[2] = size[0] * (shape->skew ? size[0] - 1 : size[0] + 1) / 2;
    else if (shape->dense)
        size[2] = size[0] * size[1];
    SBM_TRY(sbm_check_declared(text, size[0] + (size[0] == size[1] ? 0 : size[1]), size[2]));
    if (shape->mirrored && size[0] != size[1])
        return sbm_text_fail(text,
                             "a symmetric matrix must be square; mend the size or the banner");
    if (!from_comment)
        pass_line(reader, stop);
    return SBM_OK;
}

static sbm_status read_position(sbm_reader *reader, const matrix *shape, sbm_id ends[2])
{
    static const sbm_id_rules numbers = {.numeric = true, .integral = true};
    sbm_delimited *table = &reader->table;
    for (uint32_t side = 0; side < 2; side++) {
        const sbm_field *field = sbm_field_at(&table->row, side);
        if (sbm_id_from(&numbers, field, &table->spaces[side], &ends[side]) > SBM_ID_RESPELT ||
            ends[side].text || ends[side].value < 1 || ends[side].value > shape->size[side])
            return sbm_text_fail(&reader->text,
                                 "expected a %s from 1 to %" PRIu64 ", not '%s'; mend the entry "
                                 "or the size line, or use --format edges for an edge list",
                                 side ? "column" : "row", shape->size[side], SBM_SHOW_FIELD(field));
    }
    return SBM_OK;
}

/* `ends` holds the position, if the matrix is dense. A complex value has two parts. */
static sbm_status read_entry(sbm_reader *reader, const matrix *shape, const char *stop,
                             sbm_id ends[2])
{
    sbm_split *row = &reader->table.row;
    (void)sbm_split_row(reader->text.at, stop + 1, ' ', row);
    if (!shape->dense)
        SBM_TRY(read_position(reader, shape, ends));
    const uint32_t first = shape->dense ? 0 : 2;
    const sbm_field *value = sbm_field_at(row, first);
    while (!reader->batch.reads_weights && row->width > first &&
           value + 1 < row->fields + row->width && sbm_field_is_zero(value))
        value++;
    sbm_text_pass_line(&reader->text, stop);
    if (!sbm_field_is_zero(value))
        return sbm_batch_weighted_edge(&reader->batch, &reader->text, reader->text.line - 1, ends,
                                       value);
    reader->report->zeros++; /* every node is declared, so none needs keeping */
    return SBM_OK;
}

static void step_down(const matrix *shape, sbm_id ends[2])
{
    if (ends[0].value++ < shape->size[0])
        return;
    ends[1].value++;
    ends[0].value = shape->mirrored ? ends[1].value + shape->skew : 1;
}

static sbm_status read_entries(sbm_reader *reader, const matrix *shape)
{
    sbm_text *text = &reader->text;
    sbm_id ends[2] = {{.value = 1 + shape->skew}, {.value = 1}};
    for (uint64_t entries = 0; entries < shape->size[2];) {
        const char *stop = NULL;
        SBM_TRY(sbm_skip_comments(text, &reader->report->skipped, &stop));
        if (!stop)
            return sbm_text_fail_at(text, text->line - 1,
                                    "the matrix is truncated: it has %" PRIu64 " of the %" PRIu64
                                    " entries that it declares; get a fresh copy",
                                    entries, shape->size[2]);
        SBM_TRY(read_entry(reader, shape, stop, ends));
        entries++;
        if (shape->dense) {
            step_down(shape, ends);
            continue;
        }
        const uint32_t width = reader->table.row.width;
        const sbm_row_shape alike = {
            ' ',        width,
            {0, 1},     width > 2 ? 2 : SBM_NO_COLUMN,
            .least = 1, .most = {(uint32_t)shape->size[0], (uint32_t)shape->size[1]},
        };
        uint64_t taken = 0;
        SBM_TRY(
            sbm_batch_number_rows(&reader->batch, text, &alike, shape->size[2] - entries, &taken));
        entries += taken;
    }
    return SBM_OK;
}

/* Some copies call themselves patterns and have values, so the entries decide whether there are
 * weights to read. The mirror image of a skew-symmetric entry is its negative. */
static sbm_status take_values(sbm_reader *reader, const matrix *shape)
{
    const uint64_t line = reader->text.line - 1;
    const bool wanted = sbm_reads_weights(reader->options);
    if (wanted && (shape->complex || shape->skew))
        return sbm_text_fail_at(&reader->text, line,
                                "the values of a %s matrix cannot be weights; save it as real and "
                                "general, or leave out --weights",
                                shape->complex ? "complex" : "skew-symmetric");
    return sbm_take_own_weights(reader, line, wanted || shape->valued ? "its values" : NULL, "3");
}

static sbm_status read_one_matrix(sbm_reader *reader)
{
    sbm_batch *batch = &reader->batch;
    matrix shape = {0};
    SBM_TRY(read_size(reader, &shape));
    if (shape.has_banner && !shape.general && !shape.mirrored && !reader->options->direction)
        return sbm_text_fail_at(&reader->text, reader->text.line - 1,
                                "the banner above has neither the word general nor symmetric; mend "
                                "it, or choose with --directed or --undirected");
    const bool square = shape.size[0] == shape.size[1];
    sbm_direction direction = shape.mirrored ? SBM_DIRECTION_UNDIRECTED : SBM_DIRECTION_AUTO;
    if (shape.general && square && !reader->options->bipartite)
        direction = SBM_DIRECTION_DIRECTED;
    if (!reader->description[0]) {
        sbm_describe(reader, "a %s Matrix Market matrix",
                     shape.mirrored ? "symmetric"
                     : square       ? "general"
                                    : "rectangular");
        SBM_TRY(take_values(reader, &shape));
        if (direction == SBM_DIRECTION_DIRECTED)
            sbm_describe(reader, "; declared directed");
    }
    SBM_TRY(sbm_batch_declare(batch, &reader->text, reader->text.line - 1, direction, !square));
    batch->mirrored = shape.mirrored && (batch->outlook.directed || batch->outlook.bipartite);
    SBM_TRY(read_entries(reader, &shape));
    batch->mirrored = false;
    SBM_TRY(sbm_batch_numbered_nodes(batch, shape.size[0], SBM_LEFT));
    return sbm_batch_numbered_nodes(batch, batch->outlook.bipartite ? shape.size[1] : 0, SBM_RIGHT);
}

sbm_status sbm_read_matrix_market(sbm_reader *reader)
{
    sbm_text *text = &reader->text;
    SBM_TRY(read_one_matrix(reader));
    for (;;) {
        const char *stop = NULL;
        SBM_TRY(sbm_text_line(text, &stop));
        const char *first = sbm_skip_blanks(text->at);
        if (!stop)
            return SBM_OK;
        if (is_banner(first))
            SBM_TRY(read_one_matrix(reader));
        else if (first == stop || sbm_is_comment_mark(*first))
            pass_line(reader, stop);
        else
            return sbm_text_fail(text, "the matrix has more entries than it declares; mend the "
                                       "size line, or use --format edges for an edge list");
    }
}
