#include "fit/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/random.h"
#include "base/staging.h"
#include "fit/fit.h"
#include "pass/exchange.h"

#define BUFFER_BYTES (64 * SBM_KIB)

static const sbm_output_kind checkpoint_kind = {
    .noun = "checkpoint", .signature = SBM_CHECKPOINT_MAGIC, .owner_only = true};

/* The file is this header, the parts that `transfer_parts` lists, and an XXH3 of all that. */
typedef struct header {
    char signature[sizeof SBM_CHECKPOINT_MAGIC];
    uint64_t version, store, options; /* hashes of what must not differ */
    uint64_t steps, passes;
    uint64_t model, blocks, counted, kept_blocks;
    uint64_t embedded_blocks, embed_mode, current_vectors;
    uint64_t slot_count; /* 0 if the estimator is closed */
} header;

/* Saving and loading go through the same list of parts, in one direction or the other. */
typedef struct stream {
    sbm_run *run;
    sbm_job *job;
    bool saving;
    sbm_file file;
    uint64_t offset;
    XXH3_state_t hash;
    int64_t buffer[BUFFER_BYTES / sizeof(int64_t)];
} stream;

static sbm_status transfer_buffer(stream *io, size_t bytes)
{
    const sbm_ranks *ranks = io->run->options->ranks;
    if (io->saving) {
        XXH3_64bits_update(&io->hash, io->buffer, bytes);
        SBM_TRY(sbm_file_write(&io->file, io->offset, io->buffer, bytes));
    } else {
        if (sbm_ranks_first(ranks))
            SBM_TRY(sbm_file_read(&io->file, io->offset, io->buffer, bytes));
        sbm_ranks_broadcast(ranks, io->buffer, sbm_divide_up(bytes, sizeof(int64_t)));
    }
    io->offset += bytes;
    return SBM_OK;
}

static sbm_status transfer(stream *io, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += BUFFER_BYTES) {
        const size_t part = SBM_MIN(BUFFER_BYTES, bytes - done);
        if (io->saving)
            memcpy(io->buffer, (char *)data + done, part);
        SBM_TRY(transfer_buffer(io, part));
        if (!io->saving)
            memcpy((char *)data + done, io->buffer, part);
    }
    return SBM_OK;
}

static sbm_status transfer_column(stream *io, sbm_column *column)
{
    const uint32_t nodes = column->graph->shape.nodes;
    const uint32_t step = BUFFER_BYTES / column->width;
    for (uint64_t first = 0; first < nodes; first += step) {
        const uint32_t count = SBM_MIN(step, nodes - first);
        if (io->saving)
            SBM_TRY(sbm_column_read(column, first, count, io->buffer));
        SBM_TRY(transfer_buffer(io, count * column->width));
        if (!io->saving)
            SBM_TRY(sbm_column_write(column, first, count, io->buffer));
    }
    return SBM_OK;
}

static sbm_status transfer_parts(stream *io)
{
    sbm_workspace *work = io->run->work;
    sbm_embedding *embedding = &work->embedding;
    sbm_soft_totals *totals = &work->estimator.totals;
    SBM_TRY(transfer(io, io->run->journal.items, io->run->journal.count * sizeof(sbm_finding)));
    SBM_TRY(transfer_column(io, &work->labelling.labels));
    SBM_TRY(transfer_column(io, &work->kept));
    if (embedding->blocks) {
        SBM_TRY(transfer(io, embedding->scales, embedding->blocks * sizeof(sbm_block_scale)));
        SBM_TRY(transfer_column(io, &embedding->vectors[0]));
        SBM_TRY(transfer_column(io, &embedding->vectors[1]));
    }
    if (work->estimator.graph) {
        const size_t entries = (size_t)totals->blocks * totals->stride;
        SBM_TRY(transfer(io, totals->links, entries * sizeof *totals->links));
        SBM_TRY(transfer(io, totals->pairs, entries * sizeof *totals->pairs));
        SBM_TRY(transfer_column(io, &work->estimator.slots));
    }
    return SBM_OK;
}

static header header_of(const sbm_run *run)
{
    const sbm_workspace *work = run->work;
    return (header){
        .signature = SBM_CHECKPOINT_MAGIC,
        .version = XXH3_64bits(SBM_VERSION, sizeof SBM_VERSION),
        .store = work->graph->shape.identity,
        .options = sbm_run_settings_hash(run),
        .steps = run->journal.count,
        .passes = work->graph->passes,
        .model = work->labelling.totals.model,
        .blocks = work->labelling.blocks,
        .counted = work->labelling.counted,
        .kept_blocks = work->kept_blocks,
        .embedded_blocks = work->embedding.vectors[1].graph ? work->embedding.blocks : 0,
        .embed_mode = work->embedding.mode,
        .current_vectors = work->embedding.current,
        .slot_count = work->estimator.graph ? work->estimator.slot_count : 0,
    };
}

static sbm_status write_checkpoint(stream *io, sbm_staging *staging)
{
    header head = header_of(io->run);
    if (!head.embedded_blocks)
        sbm_embedding_close(io->run->work->graph, &io->run->work->embedding);
    SBM_TRY(sbm_file_open(io->job, sbm_staging_path(staging), O_WRONLY | O_CREAT, &io->file));
    XXH3_64bits_reset(&io->hash);
    SBM_TRY(transfer(io, &head, sizeof head));
    SBM_TRY(transfer_parts(io));
    uint64_t checksum = XXH3_64bits_digest(&io->hash);
    SBM_TRY(transfer(io, &checksum, sizeof checksum));
    SBM_TRY(sbm_file_close(&io->file));
    return sbm_staging_commit(staging);
}

sbm_status sbm_checkpoint_save(sbm_run *run)
{
    if (!sbm_ranks_first(run->options->ranks))
        return SBM_OK;
    stream io = {.run = run, .job = run->work->graph->job, .saving = true};
    sbm_staging *staging = NULL;
    SBM_TRY(sbm_staging_claim(io.job, run->checkpoint, &checkpoint_kind, true, &staging));
    const sbm_status status = write_checkpoint(&io, staging);
    (void)sbm_file_close(&io.file);
    sbm_staging_release(staging);
    return status;
}

static sbm_status open_verified(stream *io)
{
    const char *path = io->run->checkpoint;
    uint64_t size = 0;
    uint64_t checksum = 0;
    SBM_TRY(sbm_file_open(io->job, path, O_RDONLY, &io->file));
    SBM_TRY(sbm_file_size(&io->file, &size));
    if (size >= sizeof(header) + sizeof checksum) {
        size -= sizeof checksum;
        XXH3_64bits_reset(&io->hash);
        for (uint64_t done = 0; done < size; done += BUFFER_BYTES) {
            const size_t part = SBM_MIN(BUFFER_BYTES, size - done);
            SBM_TRY(sbm_file_read(&io->file, done, io->buffer, part));
            XXH3_64bits_update(&io->hash, io->buffer, part);
        }
        SBM_TRY(sbm_file_read(&io->file, size, &checksum, sizeof checksum));
        if (checksum == XXH3_64bits_digest(&io->hash))
            return SBM_OK;
    }
    return sbm_fail(io->job, SBM_ERROR_DAMAGED,
                    "%s is damaged, or is no checkpoint; remove it to start again", path);
}

static sbm_status check_header(const stream *io, const header *found)
{
    const header wanted = header_of(io->run);
    const char *differs = NULL;
    if (found->version != wanted.version)
        differs = "by another version of sbm";
    else if (found->options != wanted.options)
        differs = "with other options (-k, --model, --cases, --controls, --init, --holdout, "
                  "--effort, --hard and --seed must stay the same)";
    else if (found->store != wanted.store)
        differs = "from another store";
    if (!differs)
        return SBM_OK;
    return sbm_fail(io->job, SBM_ERROR_INPUT,
                    "the checkpoint %s was made %s; repeat that command, or remove the checkpoint "
                    "to start again",
                    io->run->checkpoint, differs);
}

/* Gives the workspace the parts that the header lists, to be filled. */
static sbm_status make_room(sbm_run *run, const header *head)
{
    sbm_workspace *work = run->work;
    for (uint64_t step = 0; step < head->steps; step++)
        if (!sbm_list_add(work->graph->job, &run->journal, sizeof(sbm_finding)))
            return SBM_ERROR_MEMORY;
    work->labelling.totals.model = (sbm_model_kind)head->model;
    sbm_labelling_rewritten(&work->labelling, head->blocks);
    work->kept_blocks = head->kept_blocks;
    if (head->embedded_blocks)
        SBM_TRY(sbm_embedding_open(work->graph, head->embedded_blocks, &work->embedding));
    work->embedding.mode = (sbm_embed_mode)head->embed_mode;
    work->embedding.current = head->current_vectors;
    return head->slot_count ? sbm_workspace_open_estimator(work, head->slot_count) : SBM_OK;
}

static sbm_status read_checkpoint(stream *io)
{
    sbm_workspace *work = io->run->work;
    header head;
    if (sbm_ranks_first(io->run->options->ranks))
        SBM_TRY(open_verified(io));
    SBM_TRY(transfer(io, &head, sizeof head));
    SBM_TRY(check_header(io, &head));
    SBM_TRY(make_room(io->run, &head));
    SBM_TRY(transfer_parts(io));
    if (head.counted)
        SBM_TRY(sbm_labelling_count(&work->labelling));
    if (head.slot_count) {
        SBM_TRY(sbm_estimator_measure(&work->estimator, false));
        work->estimator.bound = sbm_maximise(&work->estimator.totals, &work->estimator.tables);
    }
    work->graph->passes = work->graph->stage_start = head.passes;
    sbm_note(io->job, "resuming after pass %u, from %s", work->graph->passes, io->run->checkpoint);
    return SBM_OK;
}

sbm_status sbm_checkpoint_load(sbm_run *run)
{
    const sbm_ranks *ranks = run->options->ranks;
    stream io = {.run = run, .job = run->work->graph->job};
    const bool there = access(run->checkpoint, F_OK) == 0 || errno != ENOENT;
    if (!sbm_ranks_any(ranks, sbm_ranks_first(ranks) && there)) {
        sbm_note(io.job, "there is no checkpoint at %s, so the fit starts afresh", run->checkpoint);
        return SBM_OK;
    }
    const sbm_status status = read_checkpoint(&io);
    (void)sbm_file_close(&io.file);
    return status;
}
