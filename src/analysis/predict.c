/* Pairs are taken in batches as large as the cap allows. One scan of the saved fit finds a batch's
 * nodes, so memory follows the question, not the graph. */
#include "analysis/predict.h"

#include <math.h>

#include <inttypes.h>
#include <stdio.h>

#include "analysis/dictionary.h"
#include "analysis/ids.h"
#include "analysis/pair_queue.h"
#include "base/budget.h"
#include "base/decimal.h"
#include "fit/saved/reader.h"
#include "input/rows.h"
#include "input/values.h"

/* Larger batches would only delay the first answer. */
enum { MOST_PAIRS = 1 << 22, UNKNOWN_NAMED = 5, DIGITS = 9, LOOK_AHEAD = 8, POLL_EVERY = 1 << 16 };

#define LABEL_BYTES (2 * (SBM_FIELD_BYTES(SBM_MAX_ID_BYTES) + 1) + sizeof "NA")

/* Beside an id's index in a pair: it was given without its side's prefix. */
#define BARE 0x80000000U

static const char *const prefixes[2] = {SBM_LEFT_PREFIX, SBM_RIGHT_PREFIX};

typedef struct asked_node {
    uint64_t line; /* where it first came up */
    uint32_t degrees[2];
    float pulls[2];
    sbm_share shares[]; /* the first weighs 0 if the fit lacks the node; any values follow */
} asked_node;

typedef struct predictor {
    sbm_job *job;
    const sbm_predict_options *options;
    sbm_predict_summary *summary;
    sbm_saved_reader saved;
    sbm_pair_queue queue;
    const sbm_pair_arrays *arrays; /* or else `rows` and `output` */
    sbm_value_reader ends[2];
    size_t answered;
    sbm_rows *rows;
    sbm_row row; /* the next to join a batch */
    sbm_writer output;
    char *label;

    sbm_dictionary ids;
    char *nodes; /* an asked_node for each id */
    size_t node_bytes;
    uint32_t (*pairs)[2];
    size_t pair_count, pair_capacity;
} predictor;

static asked_node *node_at(const predictor *predict, uint32_t index)
{
    return (asked_node *)(predict->nodes + (index & ~BARE) * predict->node_bytes);
}

static sbm_term_value *values_of(const predictor *predict, asked_node *node)
{
    return (sbm_term_value *)(node->shares + predict->saved.header.slots);
}

static size_t value_bytes(const predictor *predict)
{
    return predict->saved.covariates.terms.values * sizeof(sbm_term_value);
}

/* An eighth of the memory goes to the pairs, a quarter to the ids' text, and half to the nodes. */
static sbm_status make_room(predictor *predict)
{
    sbm_job *job = predict->job;
    const size_t memory = SBM_MIN(SBM_MAX(sbm_budget_left(job), 2 * SBM_MIB), 4096 * SBM_MIB);
    predict->node_bytes = sbm_round_up(
        sizeof(asked_node) + predict->saved.header.slots * sizeof(sbm_share) + value_bytes(predict),
        sizeof(uint64_t));
    predict->pair_capacity = SBM_MIN(memory / 8 / sizeof *predict->pairs, MOST_PAIRS);
    const size_t ids = SBM_MIN(memory / 2 / (SBM_ENTRY_BYTES + predict->node_bytes),
                               2 * (size_t)predict->saved.header.nodes + 4096);
    SBM_TRY(sbm_dictionary_create(job, ids, memory / 4, "a batch of pairs", &predict->ids));
    predict->label = sbm_alloc(job, 1, LABEL_BYTES, "a pair of ids");
    predict->nodes = sbm_alloc(job, ids, predict->node_bytes, "a batch of pairs");
    predict->pairs =
        sbm_alloc(job, predict->pair_capacity, sizeof *predict->pairs, "a batch of pairs");
    return sbm_job_status(job);
}

/* In a two-mode fit, a bare id is on the side of its column. This gives it that prefix. */
static bool complete_id(predictor *predict, int end, sbm_id *id)
{
    if (!predict->saved.sides.left_nodes || sbm_has_side_prefix(id->text, id->value))
        return false;
    *id = sbm_prefixed_id(prefixes[end], *id, predict->label);
    return true;
}

static sbm_id id_as_given(const predictor *predict, const uint32_t pair[2], int end)
{
    const sbm_id id = sbm_dictionary_id(&predict->ids, pair[end] & ~BARE);
    const uint32_t prefix = (uint32_t)strlen(prefixes[end]);
    return pair[end] & BARE ? (sbm_id){id.text + prefix, id.value - prefix} : id;
}

static sbm_status next_row(predictor *predict)
{
    sbm_row *row = &predict->row;
    if (!predict->arrays)
        return sbm_rows_next(predict->rows, row);
    const uint64_t index = row->line;
    row->line = index < predict->arrays->count ? index + 1 : 0;
    for (int end = 0; row->line && end < 2; end++)
        SBM_TRY(sbm_next_id(predict->job, &predict->ends[end], "pair", index, &row->ids[end]));
    return index % POLL_EVERY ? SBM_OK : sbm_job_poll(predict->job);
}

static sbm_status gather_batch(predictor *predict)
{
    sbm_dictionary_clear(&predict->ids);
    predict->pair_count = 0;
    while (predict->row.line && predict->pair_count < predict->pair_capacity) {
        for (int end = 0; end < 2; end++) {
            const uint32_t known = predict->ids.count;
            sbm_id id = predict->row.ids[end];
            const bool bare = complete_id(predict, end, &id);
            const uint32_t index = sbm_dictionary_add(&predict->ids, id);
            if (index == SBM_NO_ENTRY)
                return SBM_OK;
            if (index == known) {
                node_at(predict, index)->line = predict->row.line;
                node_at(predict, index)->shares[0].weight = 0;
            }
            predict->pairs[predict->pair_count][end] = index | (bare ? BARE : 0);
        }
        predict->pair_count++;
        SBM_TRY(next_row(predict));
    }
    return SBM_OK;
}

static sbm_status refuse_unknown(const predictor *predict, uint32_t unknown)
{
    char list[UNKNOWN_NAMED * (sizeof(sbm_shown_id) + 40)] = "";
    uint64_t first_line = 0;
    for (uint32_t index = 0, named = 0; named < SBM_MIN(unknown, UNKNOWN_NAMED); index++) {
        const asked_node *node = node_at(predict, index);
        if (node->shares[0].weight)
            continue;
        const sbm_shown_id id = sbm_show_id(sbm_id_record(sbm_dictionary_id(&predict->ids, index)));
        const size_t used = strlen(list);
        if (named++ == 0) {
            first_line = node->line;
            (void)snprintf(list, sizeof list, "%s", id.text);
        } else if (predict->arrays) {
            (void)snprintf(list + used, sizeof list - used, ", nor %s", id.text);
        } else {
            (void)snprintf(list + used, sizeof list - used, ", nor %s (line %" PRIu64 ")", id.text,
                           node->line);
        }
    }
    if (predict->arrays)
        return sbm_fail(predict->job, SBM_ERROR_INPUT,
                        "unknown id: the fit has no node %s%s; use --allow-unknown to get NaN for "
                        "such pairs",
                        list, unknown > UNKNOWN_NAMED ? ", nor others" : "");
    return sbm_fail(predict->job, SBM_ERROR_INPUT,
                    "%s:%" PRIu64 ": unknown id: the fit has no node %s%s; use the ids of its "
                    "memberships.tsv, or --allow-unknown to get NA for such pairs",
                    sbm_rows_name(predict->rows), first_line, list,
                    unknown > UNKNOWN_NAMED ? ", nor others" : "");
}

static sbm_status find_nodes(predictor *predict)
{
    uint32_t unknown = predict->ids.count;
    sbm_saved_rewind(&predict->saved);
    for (uint32_t left = predict->saved.header.nodes; left > 0 && unknown > 0; left--) {
        sbm_saved_node saved;
        SBM_TRY(sbm_saved_read_node(&predict->saved, &saved));
        const uint32_t index = sbm_dictionary_find(&predict->ids, saved.id);
        if (index == SBM_NO_ENTRY)
            continue;
        asked_node *node = node_at(predict, index);
        unknown -= node->shares[0].weight == 0;
        memcpy(node->degrees, saved.degrees, sizeof node->degrees);
        memcpy(node->pulls, saved.pulls, sizeof node->pulls);
        if (value_bytes(predict))
            memcpy(values_of(predict, node), saved.values, value_bytes(predict));
        for (unsigned slot = 0; slot < saved.share_count; slot++)
            node->shares[slot] = saved.shares[slot];
    }
    return unknown && !predict->options->allow_unknown ? refuse_unknown(predict, unknown) : SBM_OK;
}

static char *put_id(char *text, sbm_id id)
{
    text = sbm_put_id(text, id);
    *text++ = '\t';
    return text;
}

/* A label is a row up to its probability, or the whole of one that says NA. */
static void write_row(void *user, sbm_pair_label label, double probability, double weight)
{
    predictor *predict = user;
    char *text = sbm_writer_reserve(&predict->output, label.length + 2 * (SBM_DECIMAL_BYTES + 1));
    text = mempcpy(text, label.bytes, label.length);
    if (text[-1] == '\t')
        text = sbm_decimal(text, probability, DIGITS);
    if (predict->queue.weights.law)
        text =
            isnan(weight) ? stpcpy(text, "\tNA") : sbm_decimal(stpcpy(text, "\t"), weight, DIGITS);
    *text++ = '\n';
    sbm_writer_advance(&predict->output, text);
    predict->summary->expected_edges += probability;
}

/* For arrays, a label is a tab, or else NA follows that. */
static void store_answer(void *user, sbm_pair_label label, double probability, double weight)
{
    predictor *predict = user;
    const sbm_pair_arrays *arrays = predict->arrays;
    if (arrays->weights)
        arrays->weights[predict->answered] = weight;
    arrays->probabilities[predict->answered++] = label.length == 1 ? probability : NAN;
}

static sbm_status ask_pair(predictor *predict, const uint32_t pair[2])
{
    char *end = predict->label;
    for (int side = 0; !predict->arrays && side < 2; side++)
        end = put_id(end, id_as_given(predict, pair, side));
    if (predict->arrays)
        *end++ = '\t';
    asked_node *source = node_at(predict, pair[0]), *target = node_at(predict, pair[1]);
    const bool known = source->shares[0].weight && target->shares[0].weight;
    if (!known) {
        predict->summary->unknown_pairs++;
        end = mempcpy(end, "NA", 2);
    }
    /* The models have no loops. */
    const sbm_share *shares = known && source != target ? source->shares : NULL;
    return sbm_pair_queue_ask(
        &predict->queue,
        (sbm_fitted_node){source->degrees, source->pulls, shares, values_of(predict, source)},
        (sbm_fitted_node){target->degrees, target->pulls, target->shares,
                          values_of(predict, target)},
        (sbm_pair_label){predict->label, (uint32_t)(end - predict->label)});
}

static sbm_status ask_batch(predictor *predict)
{
    for (size_t i = 0; i < predict->pair_count; i++) {
        const uint32_t *later = predict->pairs[SBM_MIN(i + LOOK_AHEAD, predict->pair_count - 1)];
        for (int end = 0; end < 2; end++) {
            __builtin_prefetch(node_at(predict, later[end]));
            __builtin_prefetch(&predict->ids.entries[later[end] & ~BARE]);
        }
        SBM_TRY(ask_pair(predict, predict->pairs[i]));
        if (i % POLL_EVERY == 0)
            SBM_TRY(sbm_job_poll(predict->job));
    }
    return predict->row.line ? SBM_OK : sbm_pair_queue_flush(&predict->queue);
}

static sbm_status answer(predictor *predict, const char *directory, const char *pairs,
                         int descriptor)
{
    sbm_job *job = predict->job;
    SBM_TRY(sbm_saved_open(job, directory, &predict->saved));
    SBM_TRY(sbm_pair_queue_open(&predict->queue, &predict->saved, sbm_budget_left(job) / 2));
    if (!predict->arrays) {
        SBM_TRY(sbm_writer_open_descriptor(job, descriptor, "standard output", &predict->output));
        SBM_TRY(
            sbm_rows_open(job, pairs, SBM_TABLE_PAIRS, &predict->options->input, &predict->rows));
    }
    SBM_TRY(next_row(predict));
    SBM_TRY(make_room(predict));
    do {
        SBM_TRY(gather_batch(predict));
        SBM_TRY(find_nodes(predict));
        if (!predict->arrays && predict->summary->pairs == 0)
            sbm_write_format(&predict->output, "source\ttarget\tprobability%s\n",
                             predict->queue.weights.law ? "\texpected_weight" : "");
        SBM_TRY(ask_batch(predict));
        predict->summary->pairs += predict->pair_count;
        if (!predict->arrays)
            SBM_TRY(sbm_writer_flush(&predict->output));
        if (predict->row.line)
            sbm_progress(job, "predicting", predict->summary->pairs, 0);
    } while (predict->row.line);
    return SBM_OK;
}

static sbm_status finish(predictor *predict)
{
    sbm_job *job = predict->job;
    (void)sbm_writer_close(&predict->output);
    sbm_rows_close(predict->rows);
    sbm_pair_queue_close(&predict->queue);
    sbm_saved_close(&predict->saved);
    sbm_free(job, predict->ids.entries);
    sbm_free(job, predict->label);
    sbm_free(job, predict->nodes);
    sbm_free(job, predict->pairs);
    return sbm_job_status(job);
}

sbm_status sbm_predict_pairs(sbm_job *job, const char *directory, const char *pairs, int descriptor,
                             const sbm_predict_options *options, sbm_predict_summary *summary)
{
    predictor predict = {.job = job, .options = options, .summary = summary};
    predict.queue =
        (sbm_pair_queue){.job = job, .answer = write_row, .user = &predict, .weighing = true};
    (void)answer(&predict, directory, pairs, descriptor);
    return finish(&predict);
}

sbm_status sbm_predict_arrays(sbm_job *job, const char *directory, const sbm_pair_arrays *pairs,
                              bool allow_unknown)
{
    predictor predict = {.job = job,
                         .options = &(sbm_predict_options){.allow_unknown = allow_unknown},
                         .summary = &(sbm_predict_summary){0},
                         .arrays = pairs};
    predict.queue = (sbm_pair_queue){
        .job = job, .answer = store_answer, .user = &predict, .weighing = pairs->weights != NULL};
    SBM_TRY(
        sbm_value_reader_start(job, pairs->sources, pairs->count, "the sources", &predict.ends[0]));
    SBM_TRY(
        sbm_value_reader_start(job, pairs->targets, pairs->count, "the targets", &predict.ends[1]));
    (void)answer(&predict, directory, NULL, -1);
    return finish(&predict);
}
