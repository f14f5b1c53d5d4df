#include "fit/checkpoint.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/random.h"
#include "base/staging.h"
#include "fit/fit.h"
#include "fit/weights/choice.h"
#include "pass/exchange.h"

#define BUFFER_BYTES (64 * SBM_KIB)

static const sbm_output_kind checkpoint_kind = {
    .noun = "checkpoint", .signature = SBM_CHECKPOINT_MAGIC, .owner_only = true};

/* The file is this header, the parts that `transfer_parts` lists, and an XXH3 of all that. */
typedef struct header {
    char signature[sizeof SBM_CHECKPOINT_MAGIC];
    char release[32]; /* as text, and always here, so that any release can name any other */
    uint64_t layout, store, options; /* hashes of what must not differ */
    uint64_t steps, passes;
    uint64_t model, weight_law, blocks, left_blocks, counted, kept_blocks;
    uint64_t embedded_blocks, embed_mode, current_vectors;
    uint64_t slot_count;         /* 0 if the estimator is closed */
    uint64_t height, has_shares; /* of the nesting; 0 if there is none */
    uint64_t effect_blocks;      /* 0 if the effects are closed */
    uint64_t tiers[SBM_MAX_HEIGHT + 1];
} header;

/* Saving and loading go through the same list of parts, in one direction or the other. */
typedef struct stream {
    sbm_journal *journal;
    sbm_job *job;
    bool saving;
    sbm_file file;
    uint64_t offset;
    XXH3_state_t hash;
    int64_t buffer[BUFFER_BYTES / sizeof(int64_t)];
} stream;

static sbm_status transfer_buffer(stream *io, size_t bytes)
{
    const sbm_ranks *ranks = io->journal->options->ranks;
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

static sbm_status transfer_nesting(stream *io, sbm_nested_state *nested)
{
    sbm_nesting *nesting = sbm_current_nesting(nested);
    const sbm_tree *tree = &nesting->tree;
    if (!tree->height)
        return SBM_OK;
    for (unsigned tier = 0; tier < tree->height; tier++)
        SBM_TRY(transfer(io, tree->words[tier], sbm_tree_bytes(tree, tier)));
    SBM_TRY(transfer_column(io, &nesting->places));
    return nested->shares.graph ? transfer_column(io, &nested->shares) : SBM_OK;
}

static sbm_status transfer_effects(stream *io, sbm_effects *effects)
{
    if (!effects->graph)
        return SBM_OK;
    const size_t bytes = sbm_effects_table_bytes(effects->covariates, effects->figures.blocks.all);
    SBM_TRY(transfer(io, &effects->figures, sizeof effects->figures));
    SBM_TRY(transfer(io, effects->blocks, bytes));
    return transfer_column(io, &effects->nodes);
}

static sbm_status transfer_parts(stream *io)
{
    sbm_block_state *state = io->journal->state;
    sbm_embedding *embedding = &state->embedding;
    sbm_soft_totals *totals = &state->estimator.totals;
    SBM_TRY(transfer(io, io->journal->entries.items,
                     io->journal->entries.count * sizeof(sbm_journal_entry)));
    SBM_TRY(transfer_column(io, &state->labelling.labels));
    SBM_TRY(transfer_column(io, &state->kept));
    if (embedding->blocks) {
        SBM_TRY(transfer(io, embedding->scales, embedding->blocks * sizeof(sbm_block_scale)));
        SBM_TRY(transfer_column(io, &embedding->vectors[0]));
        SBM_TRY(transfer_column(io, &embedding->vectors[1]));
    }
    if (state->estimator.graph) {
        const size_t entries = (size_t)totals->blocks * totals->stride;
        SBM_TRY(
            transfer(io, sbm_matrix_data(totals->links), sbm_soft_words(totals) * sizeof(int64_t)));
        SBM_TRY(transfer(io, totals->pairs, entries * sizeof *totals->pairs));
        SBM_TRY(transfer(io, totals->excess, entries * sizeof *totals->excess));
        SBM_TRY(transfer_column(io, &state->estimator.slots));
    }
    SBM_TRY(transfer_effects(io, &state->effects));
    return transfer_nesting(io, &state->nested);
}

static header header_of(const sbm_journal *journal)
{
    sbm_block_state *state = journal->state;
    const sbm_tree *tree = &sbm_current_nesting(&state->nested)->tree;
    header head = {
        .signature = SBM_CHECKPOINT_MAGIC,
        .release = SBM_VERSION,
        .layout = SBM_HASH_SETTINGS(sizeof(header), sizeof(sbm_journal_entry),
                                    sizeof(sbm_effect_figures)),
        .store = state->graph->shape.identity,
        .options = sbm_journal_settings_hash(journal),
        .steps = journal->entries.count,
        .passes = state->graph->passes,
        .model = state->labelling.totals.model->kind,
        .weight_law = sbm_law_in_use(state->graph),
        .blocks = state->labelling.blocks,
        .left_blocks = state->labelling.totals.left_blocks,
        .counted = state->labelling.counted,
        .kept_blocks = state->kept_blocks,
        .embedded_blocks = state->embedding.vectors[1].graph ? state->embedding.blocks : 0,
        .embed_mode = state->embedding.mode,
        .current_vectors = state->embedding.current,
        .slot_count = state->estimator.graph ? state->estimator.slot_count : 0,
        .effect_blocks = state->effects.figures.blocks.all,
        .height = tree->height,
        .has_shares = state->nested.shares.graph != NULL,
    };
    for (unsigned tier = 0; tier <= tree->height; tier++)
        head.tiers[tier] = tree->count[tier];
    return head;
}

static sbm_status write_checkpoint(stream *io, sbm_staging *staging)
{
    header head = header_of(io->journal);
    if (!head.embedded_blocks)
        sbm_embedding_close(io->journal->state->graph, &io->journal->state->embedding);
    SBM_TRY(sbm_file_open(io->job, sbm_staging_path(staging), O_WRONLY | O_CREAT, &io->file));
    XXH3_64bits_reset(&io->hash);
    SBM_TRY(transfer(io, &head, sizeof head));
    SBM_TRY(transfer_parts(io));
    uint64_t checksum = XXH3_64bits_digest(&io->hash);
    SBM_TRY(transfer(io, &checksum, sizeof checksum));
    SBM_TRY(sbm_file_close(&io->file));
    return sbm_staging_commit(staging);
}

sbm_status sbm_checkpoint_save(sbm_journal *journal)
{
    if (!sbm_ranks_first(journal->options->ranks))
        return SBM_OK;
    stream io = {.journal = journal, .job = journal->state->graph->job, .saving = true};
    sbm_staging *staging = NULL;
    SBM_TRY(sbm_staging_claim(io.job, journal->checkpoint, &checkpoint_kind, true, &staging));
    const sbm_status status = write_checkpoint(&io, staging);
    (void)sbm_file_close(&io.file);
    sbm_staging_release(staging);
    return status;
}

static sbm_status open_verified(stream *io)
{
    const char *path = io->journal->checkpoint;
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

static sbm_status refuse_release(const stream *io, const header *found)
{
    size_t length = 0;
    while (length < sizeof found->release && isgraph((unsigned char)found->release[length]))
        length++;
    const bool named = length > 0 && length < sizeof found->release && !found->release[length];
    return sbm_fail(io->job, SBM_ERROR_INPUT,
                    "the checkpoint %s was made by %s%s, and this is sbm %s; resume with that "
                    "release, or remove the checkpoint to start again",
                    io->journal->checkpoint, named ? "sbm " : "an earlier release",
                    named ? found->release : "", SBM_VERSION);
}

static sbm_status check_header(const stream *io, const header *found)
{
    const header wanted = header_of(io->journal);
    if (memcmp(found->release, wanted.release, sizeof wanted.release) != 0)
        return refuse_release(io, found);
    const char *differs = NULL;
    if (found->layout != wanted.layout)
        differs = "by another build of sbm";
    else if (found->options != wanted.options)
        differs = "with other options (--flat, -k, --model, --weight-law, --cases, --controls, "
                  "--init, --holdout, "
                  "--covariates and their values, --effort, --hard and --seed must stay the same)";
    else if (found->store != wanted.store)
        differs = "from another store";
    if (!differs)
        return SBM_OK;
    return sbm_fail(io->job, SBM_ERROR_INPUT,
                    "the checkpoint %s was made %s; repeat that command, or remove the checkpoint "
                    "to start again",
                    io->journal->checkpoint, differs);
}

static sbm_status make_nesting(sbm_graph *graph, const header *head, sbm_nested_state *nested)
{
    sbm_nesting *nesting = sbm_current_nesting(nested);
    SBM_TRY(sbm_nesting_begin(graph, nesting));
    nesting->tree = (sbm_tree){.job = graph->job, .height = (unsigned)head->height};
    for (unsigned tier = 0; tier <= head->height; tier++)
        nesting->tree.count[tier] = (uint32_t)head->tiers[tier];
    SBM_TRY(sbm_tree_allocate(&nesting->tree));
    return head->has_shares ? sbm_nested_open_shares(graph, nested) : SBM_OK;
}

/* Gives the block state the parts that the header lists, to be filled. */
static sbm_status make_room(sbm_journal *journal, const header *head)
{
    sbm_block_state *state = journal->state;
    for (uint64_t step = 0; step < head->steps; step++)
        if (!sbm_array_add(state->graph->job, &journal->entries, sizeof(sbm_journal_entry)))
            return SBM_ERROR_MEMORY;
    state->labelling.totals.model = sbm_model_of(state->graph->job, (sbm_model_kind)head->model);
    if (state->graph->weighting)
        sbm_use_weight_law(state->graph, state->graph->weighting,
                           (sbm_weight_law_kind)head->weight_law);
    sbm_labelling_rewritten(&state->labelling, head->blocks);
    state->labelling.totals.left_blocks = head->left_blocks;
    state->kept_blocks = head->kept_blocks;
    if (head->embedded_blocks)
        SBM_TRY(sbm_embedding_open(state->graph, head->embedded_blocks, &state->embedding));
    state->embedding.mode = (sbm_embed_mode)head->embed_mode;
    state->embedding.current = head->current_vectors;
    if (head->effect_blocks)
        SBM_TRY(sbm_effects_open(state->graph, state->covariates, state->visible,
                                 head->effect_blocks, &state->effects));
    if (head->height)
        SBM_TRY(make_nesting(state->graph, head, &state->nested));
    return head->slot_count ? sbm_block_state_open_estimator(state, head->slot_count) : SBM_OK;
}

static sbm_status read_checkpoint(stream *io)
{
    sbm_block_state *state = io->journal->state;
    header head = {0};
    if (sbm_ranks_first(io->journal->options->ranks))
        SBM_TRY(open_verified(io));
    SBM_TRY(transfer(io, &head, sizeof head));
    SBM_TRY(check_header(io, &head));
    SBM_TRY(make_room(io->journal, &head));
    SBM_TRY(transfer_parts(io));
    if (head.counted)
        SBM_TRY(sbm_labelling_count(&state->labelling));
    if (head.slot_count) {
        SBM_TRY(sbm_estimator_measure(&state->estimator, false));
        state->estimator.bound = sbm_maximise(&state->estimator.totals, &state->estimator.tables);
    }
    state->graph->passes = state->graph->stage_start = head.passes;
    sbm_note_routine(io->job, "resuming after pass %u, from %s", state->graph->passes,
                     io->journal->checkpoint);
    return SBM_OK;
}

sbm_status sbm_checkpoint_load(sbm_journal *journal)
{
    const sbm_ranks *ranks = journal->options->ranks;
    stream io = {.journal = journal, .job = journal->state->graph->job};
    const bool there = access(journal->checkpoint, F_OK) == 0 || errno != ENOENT;
    if (!sbm_ranks_any(ranks, sbm_ranks_first(ranks) && there)) {
        sbm_note(io.job, "there is no checkpoint at %s, so the fit starts afresh",
                 journal->checkpoint);
        return SBM_OK;
    }
    const sbm_status status = read_checkpoint(&io);
    (void)sbm_file_close(&io.file);
    return status;
}
