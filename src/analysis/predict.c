/* One thread gathers the next batch of pairs while another answers this one. */
#include "analysis/predict.h"

#include <math.h>

#include "analysis/asked_pairs.h"
#include "analysis/ids.h"
#include "analysis/pair_queue.h"
#include "base/budget.h"
#include "base/decimal.h"
#include "base/pool.h"

enum { DIGITS = 9, LOOK_AHEAD = 16, POLL_EVERY = 1 << 16 };

#define LABEL_BYTES (2 * (SBM_FIELD_BYTES(SBM_MAX_ID_BYTES) + 1) + sizeof "NA")

typedef struct predictor {
    sbm_asked_pairs asked;
    sbm_pair_batch *gathered;
    sbm_pool *pool;
    sbm_saved_reader saved;

    /* The answering thread's own. */
    sbm_job *job;
    sbm_asked_nodes nodes;
    sbm_pair_batch batch;
    sbm_pair_queue queue;
    const sbm_pair_arrays *arrays; /* or else `output` */
    size_t answered;
    sbm_writer output;
    char *label;
    sbm_predict_summary *summary;
} predictor;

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
        end = put_id(end, sbm_id_as_given(&predict->nodes, pair, side));
    if (predict->arrays)
        *end++ = '\t';
    sbm_fitted_node source = sbm_asked_fitted(&predict->nodes, pair[0]);
    const sbm_fitted_node target = sbm_asked_fitted(&predict->nodes, pair[1]);
    const bool known = source.shares->weight && target.shares->weight;
    if (!known) {
        predict->summary->unknown_pairs++;
        end = mempcpy(end, "NA", 2);
    }
    /* The models have no loops. */
    if (!known || source.shares == target.shares)
        source.shares = NULL;
    return sbm_pair_queue_ask(&predict->queue, source, target,
                              (sbm_pair_label){predict->label, (uint32_t)(end - predict->label)});
}

static sbm_status ask_batch(predictor *predict, bool last)
{
    const sbm_pair_batch *batch = &predict->batch;
    for (size_t i = 0; i < batch->count; i++) {
        const uint32_t *later = batch->pairs[SBM_MIN(i + LOOK_AHEAD, batch->count - 1)];
        sbm_prefetch_asked(&predict->nodes, later[0]);
        sbm_prefetch_asked(&predict->nodes, later[1]);
        SBM_TRY(ask_pair(predict, batch->pairs[i]));
        if (i % POLL_EVERY == 0)
            SBM_TRY(sbm_job_poll(predict->job));
    }
    predict->summary->pairs += batch->count;
    if (last)
        SBM_TRY(sbm_pair_queue_flush(&predict->queue));
    return predict->arrays ? SBM_OK : sbm_writer_flush(&predict->output);
}

static void gather_or_ask(void *context, unsigned worker)
{
    predictor *predict = context;
    if (worker == 0)
        (void)sbm_gather_pairs(&predict->asked, predict->gathered);
    else
        (void)ask_batch(predict, false);
}

static sbm_status ask_and_gather(predictor *predict)
{
    sbm_asked_pairs *asked = &predict->asked;
    predict->gathered = asked->batches + (predict->gathered == asked->batches);
    if (asked->full || predict->job->runtime.threads == 1) {
        SBM_TRY(ask_batch(predict, false));
        if (asked->full)
            sbm_forget_asked_nodes(asked);
        return sbm_gather_pairs(asked, predict->gathered);
    }
    if (!predict->pool)
        predict->pool = sbm_pool_create(predict->job, 2);
    return predict->pool ? sbm_pool_run(predict->pool, gather_or_ask, predict)
                         : sbm_job_status(predict->job);
}

static sbm_status answer(predictor *predict, const char *directory, const char *pairs,
                         int descriptor, const sbm_predict_options *options)
{
    sbm_job *job = predict->job;
    sbm_asked_pairs *asked = &predict->asked;
    *asked = (sbm_asked_pairs){.job = job, .saved = &predict->saved, .arrays = predict->arrays};
    SBM_TRY(sbm_saved_open(job, directory, &predict->saved));
    SBM_TRY(sbm_pair_queue_open(&predict->queue, &predict->saved, sbm_budget_left(job) / 2));
    if (!predict->arrays)
        SBM_TRY(sbm_writer_open_descriptor(job, descriptor, "standard output", &predict->output));
    predict->label = sbm_alloc(job, 1, LABEL_BYTES, "a pair of ids");
    SBM_TRY(sbm_asked_pairs_open(asked, pairs, &options->input));
    predict->gathered = asked->batches;
    SBM_TRY(sbm_gather_pairs(asked, predict->gathered));
    for (bool first = true;; first = false) {
        SBM_TRY(sbm_find_asked_nodes(asked, options->allow_unknown));
        if (first && !predict->arrays)
            sbm_write_format(&predict->output, "source\ttarget\tprobability%s\n",
                             predict->queue.weights.law ? "\texpected_weight" : "");
        predict->nodes = asked->nodes;
        predict->batch = *predict->gathered;
        if (!asked->held)
            return ask_batch(predict, true);
        SBM_TRY(ask_and_gather(predict));
        sbm_progress(job, "pairs predicted", predict->summary->pairs, 0);
    }
}

static sbm_status finish(predictor *predict)
{
    sbm_pool_destroy(predict->pool);
    (void)sbm_writer_close(&predict->output);
    sbm_asked_pairs_close(&predict->asked);
    sbm_pair_queue_close(&predict->queue);
    sbm_saved_close(&predict->saved);
    sbm_free(predict->job, predict->label);
    return sbm_job_status(predict->job);
}

sbm_status sbm_predict_pairs(sbm_job *job, const char *directory, const char *pairs, int descriptor,
                             const sbm_predict_options *options, sbm_predict_summary *summary)
{
    predictor predict = {.job = job, .summary = summary};
    predict.queue =
        (sbm_pair_queue){.job = job, .answer = write_row, .user = &predict, .weighing = true};
    (void)answer(&predict, directory, pairs, descriptor, options);
    return finish(&predict);
}

sbm_status sbm_predict_arrays(sbm_job *job, const char *directory, const sbm_pair_arrays *pairs,
                              bool allow_unknown)
{
    predictor predict = {.job = job, .summary = &(sbm_predict_summary){0}, .arrays = pairs};
    predict.queue = (sbm_pair_queue){
        .job = job, .answer = store_answer, .user = &predict, .weighing = pairs->weights != NULL};
    (void)answer(&predict, directory, NULL, -1,
                 &(sbm_predict_options){.allow_unknown = allow_unknown});
    return finish(&predict);
}
