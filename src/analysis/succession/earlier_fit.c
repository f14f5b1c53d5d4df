#include "analysis/succession/earlier_fit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/ancestors.h"
#include "analysis/ids.h"
#include "base/budget.h"
#include "base/random.h"
#include "fit/nested/levels.h"
#include "fit/saved/reader.h"

/* New nodes follow their old neighbours, which takes a clear majority of old ones. */
#define MOST_NEW (1 / 3.0)

bool sbm_is_fit(const char *path)
{
    char file[PATH_MAX];
    return strcmp(path, "-") != 0 &&
           snprintf(file, sizeof file, "%s/" SBM_SAVED_FIT_NAME, path) < (int)sizeof file &&
           access(file, F_OK) == 0;
}

/* Both the saved fit and the store have their nodes in the order of their ids. */
typedef struct joiner {
    sbm_earlier_fit *fit;
    sbm_saved_reader saved;
    sbm_paged numbers; /* of a hierarchy's blocks */
    sbm_names *names;
    sbm_cursor *cursor;
    sbm_saved_node node;
    uint32_t unread; /* with `node` */
    uint64_t earlier_ends, changed_ends;
} joiner;

static sbm_status read_numbers(joiner *join)
{
    sbm_saved_reader *saved = &join->saved;
    sbm_job *job = join->fit->job;
    SBM_TRY(sbm_paged_open(job, saved->header.blocks, sizeof(uint32_t), sbm_budget_left(job) / 2,
                           "the table of blocks", &join->numbers));
    if (sbm_saved_is_nested(saved))
        sbm_saved_rewind_groups(saved);
    for (uint32_t block = 0; block < saved->header.blocks; block++) {
        uint32_t *number = sbm_paged_edit(&join->numbers, block);
        *number = block;
        if (sbm_saved_is_nested(saved))
            SBM_TRY(sbm_saved_read_group(saved, number, &(sbm_group_totals){0}));
        if (*number >= saved->header.blocks)
            return sbm_frame_damaged(&saved->frames);
    }
    return SBM_OK;
}

/* Moves on from the saved node, whose degree is now `degree`. */
static sbm_status pass_node(joiner *join, uint32_t degree)
{
    const int64_t before = (int64_t)join->node.degrees[0] + join->node.degrees[1];
    join->earlier_ends += (uint64_t)before;
    join->changed_ends += (uint64_t)llabs(before - degree);
    return --join->unread ? sbm_saved_read_node(&join->saved, &join->node) : SBM_OK;
}

/* Passes the saved nodes before `id`, or all if that is NULL, and says whether the next one has it.
 */
static sbm_status pass_lost(joiner *join, const sbm_sort_record *id, bool *found)
{
    for (*found = false; join->unread;) {
        const sbm_sort_record saved = sbm_id_record(join->node.id);
        const int order = id ? sbm_sort_compare(&saved, id) : -1;
        *found = order == 0;
        if (order >= 0)
            break;
        join->fit->changes.lost_nodes++;
        SBM_TRY(pass_node(join, 0));
    }
    return SBM_OK;
}

static sbm_status next_degree(joiner *join, uint32_t *degree)
{
    sbm_record record;
    do {
        SBM_TRY(sbm_cursor_next(join->cursor, &record));
        *degree = record.degree[0] + record.degree[1];
    } while (record.first + record.count < *degree);
    return SBM_OK;
}

static uint16_t *label_of(sbm_earlier_fit *fit, uint32_t node, sbm_former_block former)
{
    return &fit->labels[node < fit->nodes.left][SBM_MIN(former.number, SBM_MAX_BLOCKS)];
}

static sbm_status join_node(joiner *join, uint32_t index)
{
    sbm_earlier_fit *fit = join->fit;
    sbm_name name;
    uint32_t degree = 0;
    bool found = false;
    SBM_TRY(sbm_names_next(join->names, &name));
    SBM_TRY(next_degree(join, &degree));
    const sbm_sort_record id = sbm_id_record((sbm_id){name.text, name.length});
    SBM_TRY(pass_lost(join, &id, &found));
    sbm_former_block former = {SBM_NO_BLOCK, SBM_NO_BLOCK};
    if (found) {
        const sbm_block_id block = join->node.shares[0].block;
        const bool awoken = degree > 0 && !join->node.degrees[0] && !join->node.degrees[1];
        former = (sbm_former_block){awoken ? SBM_NO_BLOCK : block,
                                    *(const uint32_t *)sbm_paged_get(&join->numbers, block)};
        SBM_TRY(pass_node(join, degree));
    } else {
        fit->changes.new_nodes++;
        join->changed_ends += degree;
    }
    fit->earlier.any_isolated |= degree == 0;
    sbm_write(&fit->formers, &former, sizeof former);
    fit->earlier.hash = sbm_hash(fit->earlier.hash, (uint64_t)former.saved << 32 | former.number);
    uint16_t *label = label_of(fit, index, former);
    if (*label == 0)
        *label = (uint16_t)++fit->label_count;
    return SBM_OK;
}

static sbm_status join_nodes(joiner *join)
{
    sbm_earlier_fit *fit = join->fit;
    sbm_saved_rewind(&join->saved);
    join->unread = join->saved.header.nodes;
    SBM_TRY(sbm_saved_read_node(&join->saved, &join->node));
    SBM_TRY(sbm_cursor_seek(join->cursor, 0));
    for (uint32_t index = 0; index < fit->nodes.all; index++)
        SBM_TRY(join_node(join, index));
    SBM_TRY(pass_lost(join, NULL, &(bool){false}));
    if (fit->changes.new_nodes == fit->nodes.all)
        return sbm_fail(fit->job, SBM_ERROR_INPUT,
                        "the fit %s shares no node with the store; check that both are of the "
                        "same graph, with the same ids, or leave out --init",
                        fit->directory);
    return sbm_writer_flush(&fit->formers);
}

/* A fit of release 0.1 is flat, and has only its nodes' degrees to know its graph by. */
static sbm_status describe(joiner *join, const sbm_shape *shape, sbm_fit_options *options)
{
    sbm_earlier_fit *fit = join->fit;
    sbm_saved_reader *saved = &join->saved;
    const sbm_saved_origin origin = saved->origin;
    const bool known = saved->header.version > SBM_SAVED_FIRST;
    sbm_earlier *earlier = &fit->earlier;
    sbm_changes *changes = &fit->changes;
    earlier->kind =
        saved->header.degree_corrected ? SBM_MODEL_DEGREE_CORRECTED : SBM_MODEL_BERNOULLI;
    earlier->blocks = saved->header.blocks;
    earlier->nested = options->nested && sbm_saved_is_nested(saved);
    earlier->changed = changes->changed =
        known ? origin.graph != shape->identity
              : join->changed_ends || changes->new_nodes || changes->lost_nodes;
    earlier->distant = changes->new_nodes > MOST_NEW * shape->nodes;
    earlier->change = (double)join->changed_ends / (2 * (double)shape->edges);
    changes->earlier_edges = known ? origin.edges : join->earlier_ends / 2;
    options->nested &=
        origin.nested && (earlier->nested || earlier->blocks <= SBM_FIRST_STAGE_BLOCKS);

    earlier->hash =
        sbm_hash(earlier->hash, 4 * earlier->kind + 2 * earlier->nested + earlier->changed);
    for (uint32_t block = 0; earlier->nested && block < earlier->blocks; block++)
        earlier->hash = sbm_hash(earlier->hash, sbm_tree_depth(&saved->tree, block));
    if (earlier->nested ||
        (earlier->blocks <= SBM_MAX_BLOCKS && fit->label_count <= SBM_MAX_BLOCKS))
        return SBM_OK;
    return sbm_fail(fit->job, SBM_ERROR_INPUT,
                    "%s has more than the %d blocks that a flat fit can start from; give a `node "
                    "block` table of one of its upper levels, from hierarchy.tsv, or leave out the "
                    "options that make the fit flat",
                    fit->directory, SBM_MAX_BLOCKS);
}

static void lift_blocks(sbm_earlier *earlier, sbm_ancestors *ancestors)
{
    for (uint32_t block = 0; block < earlier->blocks; block++) {
        uint32_t number = block;
        (void)sbm_ancestors_lift(ancestors, &number);
        earlier->hash = sbm_hash(earlier->hash, number);
        if (earlier->lineage)
            earlier->lineage[block][ancestors->level] = (uint16_t)number;
    }
}

/* Even where only the new numbers need them, since damage is better found before the fit. */
static sbm_status read_levels(sbm_earlier_fit *fit)
{
    sbm_earlier *earlier = &fit->earlier;
    SBM_TRY(sbm_count_levels(fit->job, fit->directory, &earlier->levels));
    earlier->levels = SBM_MIN(earlier->levels, SBM_MAX_HEIGHT - 1);
    if (earlier->blocks <= SBM_FIRST_STAGE_BLOCKS)
        earlier->lineage =
            sbm_alloc(fit->job, earlier->blocks, sizeof *earlier->lineage, "the earlier fit");
    for (uint32_t level = 1; level < earlier->levels; level++) {
        sbm_ancestors ancestors;
        if (sbm_ancestors_open(fit->job, fit->directory, level, &ancestors) == SBM_OK)
            lift_blocks(earlier, &ancestors);
        sbm_paged_close(&ancestors.numbers);
    }
    return sbm_job_status(fit->job);
}

static sbm_status read_fit(joiner *join, sbm_store *store, sbm_fit_options *options)
{
    sbm_earlier_fit *fit = join->fit;
    sbm_job *job = fit->job;
    SBM_TRY(sbm_saved_open(job, fit->directory, &join->saved));
    SBM_TRY(sbm_file_duplicate(job, join->saved.file.descriptor, join->saved.file.name,
                               &fit->earlier.model));
    SBM_TRY(sbm_names_open(store, &join->names));
    SBM_TRY(sbm_cursor_open(store, &join->cursor));
    SBM_TRY(sbm_writer_open_spill(job, &fit->formers));
    SBM_TRY(read_numbers(join));
    SBM_TRY(join_nodes(join));
    SBM_TRY(sbm_file_duplicate(job, fit->formers.file.descriptor, fit->formers.file.name,
                               &fit->earlier.formers));
    return describe(join, sbm_store_shape(store), options);
}

sbm_status sbm_earlier_fit_open(sbm_job *job, sbm_store *store, sbm_fit_options *options,
                                sbm_earlier_fit **fit)
{
    *fit = sbm_alloc(job, 1, sizeof **fit, "the earlier fit");
    if (!*fit)
        return SBM_ERROR_MEMORY;
    (*fit)->job = job;
    (*fit)->directory = options->init;
    (*fit)->nodes = sbm_shape_nodes(sbm_store_shape(store));
    (*fit)->changes.level = (*fit)->level;
    joiner join = {.fit = *fit};
    (void)read_fit(&join, store, options);
    (void)sbm_writer_close(&(*fit)->formers);
    sbm_cursor_close(join.cursor);
    sbm_names_close(join.names);
    sbm_paged_close(&join.numbers);
    sbm_saved_close(&join.saved);
    SBM_TRY(sbm_job_status(job));
    return read_levels(*fit);
}

void sbm_earlier_fit_close(sbm_earlier_fit *fit)
{
    if (!fit)
        return;
    (void)sbm_file_close(&fit->earlier.model);
    (void)sbm_file_close(&fit->earlier.formers);
    sbm_free(fit->job, fit->earlier.lineage);
    sbm_free(fit->job, fit);
}

static sbm_status read_labels(void *user, uint32_t first, uint32_t count, uint16_t *labels)
{
    enum { STEP = 1024 };
    sbm_earlier_fit *fit = user;
    sbm_former_block formers[STEP];
    for (uint32_t i = 0; i < count; i++) {
        if (i % STEP == 0)
            SBM_TRY(sbm_file_read(&fit->earlier.formers, ((uint64_t)first + i) * sizeof *formers,
                                  formers, SBM_MIN(STEP, count - i) * sizeof *formers));
        labels[i] = *label_of(fit, first + i, formers[i % STEP]) - 1;
    }
    return SBM_OK;
}

void sbm_earlier_fit_attach(sbm_earlier_fit *fit, sbm_fit_request *request)
{
    request->earlier = &fit->earlier;
    request->renumber = sbm_keep_numbers;
    request->start_user = fit;
    if (!fit->earlier.nested) {
        request->start = read_labels;
        request->start_blocks = fit->label_count;
    }
}
