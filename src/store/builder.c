#include "store/builder.h"

#include <fcntl.h>

#include "base/budget.h"
#include "store/codec.h"
#include "store/shard_writer.h"

static const char *const FILES[] = {SBM_MANIFEST_FILE, SBM_INDEX_FILE, SBM_NAMES_FILE,
                                    "shard-[0-9]*[0-9].mdb", NULL};
const sbm_output_kind SBM_STORE_OUTPUT = {
    .noun = "store", .files = FILES, .signature = SBM_STORE_SIGNATURE};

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
    sbm_free(builder->job, builder);
}

static sbm_status set_piece_aside(sbm_builder *builder)
{
    if (!builder->pieces.job)
        SBM_TRY(sbm_file_open_spill(builder->job, &builder->pieces));
    sbm_pack(builder->list, builder->width, builder->held, builder->packed);
    SBM_TRY(sbm_file_write(&builder->pieces, sbm_packed_bytes(builder->width, builder->waiting),
                           builder->packed, sbm_packed_bytes(builder->width, builder->held)));
    builder->waiting += builder->held;
    builder->held = 0;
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
        SBM_TRY(sbm_shard_writer_add(&builder->shards, &record, builder->manifest.directed, bytes,
                                     &packed));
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
                           const uint32_t *entries, size_t count)
{
    while (builder->node < node)
        SBM_TRY(end_node(builder));
    builder->degree[side] += (uint32_t)count;
    for (size_t done = 0; done < count;) {
        if (builder->held == SBM_RECORD_ENTRIES)
            SBM_TRY(set_piece_aside(builder));
        const size_t part = SBM_MIN(count - done, SBM_RECORD_ENTRIES - builder->held);
        memcpy(builder->list + builder->held, entries + done, part * sizeof *entries);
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

sbm_status sbm_builder_finish(sbm_builder *builder, uint64_t pairs, uint64_t self_loops)
{
    sbm_manifest *manifest = &builder->manifest;
    while (builder->node < manifest->nodes)
        SBM_TRY(end_node(builder));
    SBM_TRY(sbm_shard_writer_finish(&builder->shards));
    manifest->shards = builder->shards.shards;
    manifest->edges = builder->shards.entries / 2;
    manifest->self_loops = self_loops;
    manifest->duplicates = pairs ? pairs - self_loops - manifest->edges : 0;
    uint64_t index_bytes = 0;
    SBM_TRY(measure(builder, SBM_INDEX_FILE, &index_bytes, &manifest->index_checksum));
    if (builder->shards.lasting)
        SBM_TRY(
            measure(builder, SBM_NAMES_FILE, &manifest->names_bytes, &manifest->names_checksum));

    char path[PATH_MAX], text[SBM_MANIFEST_BYTES];
    sbm_writer writer;
    SBM_TRY(sbm_path_join(builder->job, path, builder->shards.directory, SBM_MANIFEST_FILE));
    SBM_TRY(sbm_writer_open(builder->job, path, &writer));
    sbm_write(&writer, text, sbm_manifest_format(manifest, text));
    return sbm_writer_close(&writer);
}

/* A record costs 17 bytes beside its list, and pages are left about a tenth empty. */
uint64_t sbm_store_estimate_bytes(uint32_t nodes, uint64_t edges)
{
    const uint64_t bytes = 17 * (uint64_t)nodes + edges * sbm_codec_width(nodes) / 4;
    return bytes + bytes / 10 + 16 * SBM_KIB;
}
