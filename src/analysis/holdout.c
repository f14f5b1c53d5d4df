/* Hiding pairs: one pass splits a store into the visible edges and the pairs to score. */
#include <inttypes.h>
#include <math.h>

#include "analysis/holdout_pairs.h"
#include "base/budget.h"
#include "base/random.h"
#include "store/builder.h"
#include "store/codec.h"
#include "store/sides.h"

/* About as many 0s are sampled as there are hidden edges, within these bounds. Finding one takes
 * 1/F tries, so a tiny F gets fewer: the tries stay within the edges, or CHEAP_TRIES. */
enum { FEWEST_ZEROS = 1 << 17, MOST_ZEROS = 1 << 20, CHEAP_TRIES = 1 << 23 };

/* Keeps these draws apart from the fit's own, which start from the same seed. */
#define HOLDOUT_PURPOSE UINT64_C(0x686f6c646f7574)

typedef struct splitter {
    sbm_holdout *holdout;
    sbm_shape shape;
    uint64_t key, threshold; /* a pair is hidden if its hash is below the threshold */
    sbm_cursor *cursor;
    sbm_builder *builder;
    uint64_t next_try; /* the next target to try as a 0 of the current node */
    uint32_t list[SBM_RECORD_ENTRIES + SBM_CODEC_WRITE_SLACK];
    uint32_t hidden[SBM_RECORD_ENTRIES];
    double weights[SBM_RECORD_ENTRIES]; /* of the list, if the store has any */
} splitter;

static inline bool is_hidden(const splitter *split, uint32_t source, uint32_t target)
{
    const uint64_t pair = (uint64_t)source << 32 | target, back = (uint64_t)target << 32 | source;
    return sbm_hash(split->key, split->shape.directed ? pair : SBM_MIN(pair, back)) <
           split->threshold;
}

static void set_aside(splitter *split, uint32_t source, uint32_t target, bool linked)
{
    const sbm_hidden_pair pair = {source, target, linked};
    sbm_writer *pairs = &split->holdout->pairs;
    sbm_writer_advance(pairs, mempcpy(sbm_writer_reserve(pairs, sizeof pair), &pair, sizeof pair));
    split->holdout->counts[linked]++;
}

/* Tries every stride-th target from a random offset, so each 0 is equally likely. `end` is the
 * node's next hidden edge, so the hidden pairs before it are 0s. */
static void sample_zeros(splitter *split, uint32_t node, uint32_t end)
{
    for (; split->next_try <= end; split->next_try += split->holdout->stride) {
        const uint32_t target = (uint32_t)split->next_try;
        if (target != end && target != node && is_hidden(split, node, target))
            set_aside(split, node, target, false);
    }
}

static sbm_status split_list(splitter *split, uint32_t node, unsigned side, uint32_t *list,
                             uint32_t count)
{
    double *weights = split->weights + (list - split->list);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = list[i];
        list[kept] = split->hidden[i - kept] = other;
        weights[kept] = weights[i];
        kept += !(side == 0 ? is_hidden(split, node, other) : is_hidden(split, other, node));
    }
    for (uint32_t i = 0; side == 0 && i < count - kept; i++) {
        if (split->shape.directed || split->hidden[i] > node) {
            sample_zeros(split, node, split->hidden[i]);
            set_aside(split, node, split->hidden[i], true);
        }
    }
    return sbm_builder_add(split->builder, node, side, list, weights, kept);
}

static sbm_status split_node(splitter *split, uint32_t node)
{
    const sbm_shape *shape = &split->shape;
    sbm_random random = sbm_random_stream(~split->key, node);
    /* An undirected pair is tried from its first node, which in two modes is the left one. */
    const sbm_side_range facing = sbm_facing_side(sbm_shape_nodes(shape), node);
    split->next_try = (shape->directed ? 0 : SBM_MAX(node + 1, facing.first)) +
                      sbm_random_below(&random, split->holdout->stride);
    sbm_record record;
    do {
        SBM_TRY(sbm_cursor_next(split->cursor, &record));
        SBM_PICK(split->holdout->job, sbm_unpack)
        (record.packed, shape->width, record.count, shape->nodes - 1, split->list);
        if (sbm_has_weights(shape->weights))
            sbm_record_weights(shape, &record, split->weights);
        const uint32_t outgoing =
            SBM_MIN(record.count, record.degree[0] - SBM_MIN(record.first, record.degree[0]));
        SBM_TRY(split_list(split, node, 0, split->list, outgoing));
        if (outgoing < record.count)
            SBM_TRY(split_list(split, node, 1, split->list + outgoing, record.count - outgoing));
    } while (record.first + record.count < record.degree[0] + record.degree[1]);
    sample_zeros(split, node, facing.first + facing.count);
    return SBM_OK;
}

static uint64_t choose_stride(const sbm_shape *shape, double share)
{
    const double edges = (double)shape->edges;
    const double pairs = (double)sbm_node_pairs(sbm_shape_nodes(shape), shape->directed);
    const double zeros = fmin(fmax(edges * share, FEWEST_ZEROS), MOST_ZEROS);
    const double tries = fmin(zeros / share, fmax(edges, CHEAP_TRIES));
    return (uint64_t)fmax((pairs - edges) / tries, 1);
}

static sbm_status split_store(splitter *split, sbm_store *whole, double share)
{
    sbm_holdout *holdout = split->holdout;
    sbm_job *job = holdout->job;
    const sbm_shape *shape = &split->shape;
    const uint64_t hidden = (uint64_t)(share * (double)shape->edges);
    SBM_TRY(sbm_scratch_create(job, &holdout->directory));
    SBM_TRY(sbm_require_disk(job, holdout->directory.path,
                             sbm_store_estimate_bytes(shape->nodes, shape->edges - hidden) +
                                 sbm_weights_estimate_bytes(shape->weights, shape->edges - hidden) +
                                 hidden * sizeof(sbm_hidden_pair),
                             "a copy of the store without the hidden edges"));
    SBM_TRY(sbm_writer_open_spill(job, &holdout->pairs));
    SBM_TRY(sbm_builder_open(job, holdout->directory.path, shape->nodes, shape->directed, false,
                             &split->builder));
    SBM_TRY(sbm_builder_expect(split->builder, shape->weights));
    SBM_TRY(sbm_cursor_open(whole, &split->cursor));
    SBM_TRY(sbm_cursor_seek(split->cursor, 0));
    for (uint32_t node = 0; node < shape->nodes; node++) {
        if (node % 4096 == 0) {
            SBM_TRY(sbm_job_poll(job));
            sbm_progress(job, "hiding pairs", node, shape->nodes);
        }
        SBM_TRY(split_node(split, node));
    }
    SBM_TRY(sbm_writer_flush(&holdout->pairs));
    return sbm_builder_finish(split->builder, 0, 0);
}

static sbm_status check_counts(const sbm_holdout *holdout, uint64_t edges, double share)
{
    if (holdout->counts[1] == edges)
        return sbm_fail(holdout->job, SBM_ERROR_INPUT,
                        "--holdout %g hides all %" PRIu64 " edges; use a smaller share", share,
                        edges);
    if (holdout->counts[0] == 0 || holdout->counts[1] == 0)
        return sbm_fail(holdout->job, SBM_ERROR_INPUT,
                        "--holdout %g hides no %s of this graph, so the fit cannot be scored; use "
                        "a larger share, or none",
                        share, holdout->counts[1] ? "pair without an edge" : "edge");
    return SBM_OK;
}

sbm_status sbm_holdout_split(sbm_job *job, sbm_store *whole, const sbm_fit_options *options,
                             sbm_holdout **holdout)
{
    const double share = options->holdout;
    const sbm_shape *shape = sbm_store_shape(whole);
    *holdout = NULL;
    if (!(share > 0 && share < 1))
        return sbm_fail(job, SBM_ERROR_USAGE, "--holdout must be between 0 and 1, not %g", share);
    sbm_holdout *made = sbm_alloc(job, 1, sizeof *made, "the holdout");
    if (!made)
        return SBM_ERROR_MEMORY;
    made->job = job;
    made->stride = choose_stride(shape, share);

    splitter *split = sbm_alloc(job, 1, sizeof *split, "the holdout");
    if (split) {
        split->holdout = made;
        split->shape = *shape;
        split->key = sbm_hash(options->seed, HOLDOUT_PURPOSE);
        split->threshold = (uint64_t)(share * 0x1p64);
        (void)split_store(split, whole, share);
        sbm_cursor_close(split->cursor);
        sbm_builder_close(split->builder);
        sbm_free(job, split);
    }
    if (sbm_job_status(job) == SBM_OK && check_counts(made, shape->edges, share) == SBM_OK &&
        sbm_store_open(job, made->directory.path, &made->visible) == SBM_OK) {
        sbm_store_set_sides(made->visible, shape->left_nodes);
        *holdout = made;
    } else {
        sbm_holdout_free(made);
    }
    return sbm_job_status(job);
}

sbm_store *sbm_holdout_store(const sbm_holdout *holdout)
{
    return holdout->visible;
}

void sbm_holdout_free(sbm_holdout *holdout)
{
    if (!holdout)
        return;
    sbm_store_close(holdout->visible);
    (void)sbm_writer_close(&holdout->pairs);
    sbm_scratch_remove(&holdout->directory);
    sbm_free(holdout->job, holdout);
}
