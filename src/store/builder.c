#include "store/builder.h"

#include <fcntl.h>

#include "base/budget.h"
#include "store/shard_writer.h"
#include "store/sides.h"
#include "store/weight_codec.h"

static const char *const FILES[] = {SBM_MANIFEST_FILE, SBM_INDEX_FILE, SBM_NAMES_FILE,
                                    "shard-[0-9]*[0-9].mdb", NULL};
const sbm_output_kind SBM_STORE_OUTPUT = {
    .noun = "store", .files = FILES, .signature = SBM_STORE_SIGNATURE};

typedef struct held_weights {
    sbm_weight_kind kind;
    sbm_file pieces;
    double list[SBM_RECORD_ENTRIES], piece[SBM_RECORD_ENTRIES];
    uint32_t excess[SBM_RECORD_ENTRIES];
} held_weights;

struct sbm_builder {
    sbm_job *job;
    sbm_manifest manifest;
    unsigned width;
    sbm_shard_writer shards;

    /* Every record of a list holds its length, so a hub's full pieces wait in a file. */
    uint32_t node, degree[2];
    uint32_t waiting, held; /* entries in `pieces`, and in `list` */
    sbm_file pieces;
    uint32_t list[SBM_RECORD_ENTRIES];
    uint8_t packed[SBM_RECORD_ENTRIES * sizeof(uint32_t)];
    held_weights *weights; /* NULL if there are none */
};

sbm_status sbm_builder_open(sbm_job *job, const char *directory, uint32_t nodes, bool directed,
                            bool lasting, sbm_builder **builder)
{
    *builder = sbm_alloc(job, 1, sizeof **builder, "the store's writer");
    if (!*builder)
        return SBM_ERROR_MEMORY;
    (*builder)->job = job;
    (*builder)->manifest =
        (sbm_manifest){.version = SBM_STORE_VERSION, .nodes = nodes, .directed = directed};
    (*builder)->width = sbm_codec_width(nodes);
    const sbm_status status = sbm_shard_writer_open(job, directory, lasting, &(*builder)->shards);
    if (status != SBM_OK) {
        sbm_builder_close(*builder);
        *builder = NULL;
    }
    return status;
}

void sbm_builder_close(sbm_builder *builder)
{
    if (!builder)
        return;
    sbm_shard_writer_close(&builder->shards);
    (void)sbm_file_close(&builder->pieces);
    if (builder->weights)
        (void)sbm_file_close(&builder->weights->pieces);
    sbm_free(builder->job, builder->weights);
    sbm_free(builder->job, builder);
}

sbm_status sbm_builder_expect(sbm_builder *builder, sbm_weight_kind weights)
{
    builder->manifest.weights = weights;
    if (!sbm_has_weights(weights))
        return SBM_OK;
    builder->weights = sbm_alloc(builder->job, 1, sizeof *builder->weights, "the store's writer");
    if (!builder->weights)
        return SBM_ERROR_MEMORY;
    builder->weights->kind = SBM_WEIGHTS_COUNTS;
    return SBM_OK;
}

static sbm_status set_piece_aside(sbm_builder *builder)
{
    if (!builder->pieces.job)
        SBM_TRY(sbm_file_open_spill(builder->job, &builder->pieces));
    sbm_pack(builder->list, builder->width, builder->held, builder->packed);
    SBM_TRY(sbm_file_write(&builder->pieces, sbm_packed_bytes(builder->width, builder->waiting),
                           builder->packed, sbm_packed_bytes(builder->width, builder->held)));
    held_weights *weights = builder->weights;
    if (weights && !weights->pieces.job)
        SBM_TRY(sbm_file_open_spill(builder->job, &weights->pieces));
    if (weights)
        SBM_TRY(sbm_file_write(&weights->pieces, builder->waiting * sizeof(double), weights->list,
                               sizeof weights->list));
    builder->waiting += builder->held;
    builder->held = 0;
    return SBM_OK;
}

/* Adds the record with its weights, and points `packed` at the room for its list. */
static sbm_status add_record(sbm_builder *builder, const sbm_record *record, size_t bytes,
                             uint8_t **packed)
{
    held_weights *held = builder->weights;
    const bool directed = builder->manifest.directed;
    if (!held || !record->count)
        return sbm_shard_writer_add(&builder->shards, record, directed, bytes, packed);
    const bool aside = record->first < builder->waiting;
    if (aside)
        SBM_TRY(sbm_file_read(&held->pieces, record->first * sizeof(double), held->piece,
                              sizeof held->piece));
    const double *weights = aside ? held->piece : held->list;
    const unsigned width = sbm_survey_weights(weights, record->count, held->excess, &held->kind);
    SBM_TRY(sbm_shard_writer_add(&builder->shards, record, directed,
                                 bytes + sbm_packed_weight_bytes(width, record->count), packed));
    sbm_pack_weights(weights, held->excess, width, record->count, *packed + bytes);
    return SBM_OK;
}

static sbm_status end_node(sbm_builder *builder)
{
    const uint32_t total = builder->waiting + builder->held;
    sbm_record record = {.node = builder->node, .degree = {builder->degree[0], builder->degree[1]}};
    do {
        record.count = SBM_MIN(total - record.first, SBM_RECORD_ENTRIES);
        const size_t bytes = sbm_packed_bytes(builder->width, record.count);
        uint8_t *packed = NULL;
        SBM_TRY(add_record(builder, &record, bytes, &packed));
        if (record.first < builder->waiting)
            SBM_TRY(sbm_file_read(&builder->pieces, sbm_packed_bytes(builder->width, record.first),
                                  packed, bytes));
        else
            sbm_pack(builder->list, builder->width, record.count, packed);
        record.first += record.count;
    } while (record.first < total);

    builder->manifest.max_degree = SBM_MAX(builder->manifest.max_degree, total);
    builder->node++;
    builder->degree[0] = builder->degree[1] = builder->waiting = builder->held = 0;
    return SBM_OK;
}

sbm_status sbm_builder_add(sbm_builder *builder, uint32_t node, unsigned side,
                           const uint32_t *entries, const double *weights, size_t count)
{
    while (builder->node < node)
        SBM_TRY(end_node(builder));
    builder->degree[side] += (uint32_t)count;
    for (size_t done = 0; done < count;) {
        if (builder->held == SBM_RECORD_ENTRIES)
            SBM_TRY(set_piece_aside(builder));
        const size_t part = SBM_MIN(count - done, SBM_RECORD_ENTRIES - builder->held);
        memcpy(builder->list + builder->held, entries + done, part * sizeof *entries);
        if (builder->weights && weights)
            memcpy(builder->weights->list + builder->held, weights + done, part * sizeof *weights);
        builder->held += (uint32_t)part;
        done += part;
    }
    return SBM_OK;
}

static sbm_status measure(const sbm_builder *builder, const char *name, uint64_t *bytes,
                          uint64_t *checksum)
{
    char path[PATH_MAX];
    sbm_file file;
    SBM_TRY(sbm_path_join(builder->job, path, builder->shards.directory, name));
    SBM_TRY(sbm_file_open(builder->job, path, O_RDONLY, &file));
    if (sbm_file_size(&file, bytes) == SBM_OK)
        (void)sbm_file_checksum(&file, *bytes, checksum);
    (void)sbm_file_close(&file);
    return sbm_job_status(builder->job);
}

static sbm_status write_manifest(const sbm_builder *builder)
{
    char path[PATH_MAX], text[SBM_MANIFEST_BYTES];
    sbm_writer writer;
    SBM_TRY(sbm_path_join(builder->job, path, builder->shards.directory, SBM_MANIFEST_FILE));
    SBM_TRY(sbm_writer_open(builder->job, path, &writer));
    sbm_write(&writer, text, sbm_manifest_format(&builder->manifest, text));
    return sbm_writer_close(&writer);
}

/* The finished store tells, so ids that came with their prefixes give the same store. */
static sbm_status record_sides(sbm_builder *builder)
{
    sbm_store *store = NULL;
    uint32_t left_nodes = 0;
    SBM_TRY(sbm_store_open(builder->job, builder->shards.directory, &store));
    const sbm_status status = sbm_store_find_sides(store, &left_nodes);
    sbm_store_close(store);
    builder->manifest.left_nodes = left_nodes;
    return status == SBM_OK && left_nodes ? write_manifest(builder) : status;
}

sbm_status sbm_builder_finish(sbm_builder *builder, uint64_t pairs, uint64_t self_loops)
{
    sbm_manifest *manifest = &builder->manifest;
    while (builder->node < manifest->nodes)
        SBM_TRY(end_node(builder));
    SBM_TRY(sbm_shard_writer_finish(&builder->shards));
    manifest->shards = builder->shards.shards;
    manifest->edges = builder->shards.entries / 2;
    if (builder->weights)
        manifest->weights = builder->weights->kind;
    manifest->self_loops = self_loops;
    manifest->duplicates = pairs ? pairs - self_loops - manifest->edges : 0;
    uint64_t index_bytes = 0;
    SBM_TRY(measure(builder, SBM_INDEX_FILE, &index_bytes, &manifest->index_checksum));
    if (builder->shards.lasting)
        SBM_TRY(
            measure(builder, SBM_NAMES_FILE, &manifest->names_bytes, &manifest->names_checksum));
    SBM_TRY(write_manifest(builder));
    return builder->shards.lasting ? record_sides(builder) : SBM_OK;
}

/* A record costs 17 bytes beside its list, and pages are left about a tenth empty. */
uint64_t sbm_store_estimate_bytes(uint32_t nodes, uint64_t edges)
{
    const uint64_t bytes = 17 * (uint64_t)nodes + edges * sbm_codec_width(nodes) / 4;
    return bytes + bytes / 10 + 16 * SBM_KIB;
}
