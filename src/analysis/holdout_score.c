/* Scoring a fit on the hidden pairs. Every total is an integer, so the cap, which decides the order
 * in which pairs are met, cannot change the result. */
#include "analysis/holdout_pairs.h"
#include "analysis/pair_queue.h"
#include "base/budget.h"
#include "fit/saved/writer.h"

/* For the AUC, probabilities are counted in bins: 1,024 for each power of two down to 2^−64, so
 * only those within 0.1% of each other can be taken for a tie. */
enum { BIN_BITS = 10, BINS = (64 << BIN_BITS) + 1, CHUNK = 1 << 14, LOOK_AHEAD = 16 };

#define LOSS_UNIT 0x1p-57

typedef struct scorer {
    sbm_saved_reader saved; /* the law comes from the saved form, as for sbm-predict */
    sbm_pair_queue queue;
    double least; /* probabilities are kept this far from 0 and 1, so that the loss is finite */
    sbm_node_range sources, targets;
    __uint128_t loss[2];
    uint64_t bins[BINS][2];
    sbm_hidden_pair chunk[CHUNK];
} scorer;

/* The bits of positive doubles are in the order of their values. */
static size_t bin_of(double probability)
{
    const union {
        double value;
        uint64_t bits;
    } least = {0x1p-64}, given = {SBM_MAX(probability, 0x1p-64)};
    return (given.bits - least.bits) >> (52 - BIN_BITS);
}

static void tally(void *user, sbm_pair_label label, double probability, double weight)
{
    (void)weight;
    const bool linked = *label.bytes;
    scorer *score = user;
    score->bins[bin_of(probability)][linked]++;
    const double loss = linked || probability > 0.5
                            ? -log(SBM_MAX(linked ? probability : 1 - probability, score->least))
                            : -log1p(-probability);
    score->loss[linked] += (uint64_t)(int64_t)(loss / LOSS_UNIT);
}

static sbm_status score_chunk(scorer *score, size_t count)
{
    sbm_hidden_pair *pairs = score->chunk;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        pairs[kept] = pairs[i];
        kept += sbm_node_range_holds(&score->targets, pairs[i].target);
    }
    for (size_t i = 0; i < kept; i++) {
        const sbm_fitted_node later =
            sbm_node_range_get(&score->targets, pairs[SBM_MIN(i + LOOK_AHEAD, kept - 1)].target);
        __builtin_prefetch(later.pulls);
        __builtin_prefetch(later.shares);
        if (!sbm_node_range_holds(&score->sources, pairs[i].source))
            SBM_TRY(sbm_node_range_load(&score->sources, pairs[i].source));
        SBM_TRY(sbm_pair_queue_ask(&score->queue,
                                   sbm_node_range_get(&score->sources, pairs[i].source),
                                   sbm_node_range_get(&score->targets, pairs[i].target),
                                   (sbm_pair_label){&(char){(char)pairs[i].linked}, 1}));
    }
    return SBM_OK;
}

static sbm_status open_rates(scorer *score, const sbm_fit_result *result)
{
    score->queue = (sbm_pair_queue){.job = result->job, .answer = tally, .user = score};
    SBM_TRY(sbm_reopen_model(result, &score->saved));
    return sbm_pair_queue_open(&score->queue, &score->saved, sbm_fit_room(result) / 2);
}

/* Sources come in order. Targets do not, so the pairs are read once for each stripe of them. */
static sbm_status score_pairs(scorer *score, sbm_holdout *holdout, const sbm_fit_result *result)
{
    sbm_job *job = holdout->job;
    const uint32_t nodes = sbm_store_shape(holdout->visible)->nodes;
    const uint64_t total = holdout->counts[0] + holdout->counts[1];
    const sbm_numbering numbering = sbm_saved_numbering(result);
    SBM_TRY(sbm_node_range_create(result, numbering, SBM_STREAMED_NODES, &score->sources));
    SBM_TRY(open_rates(score, result));
    const size_t fitting = sbm_fit_room(result) / 2 / sbm_node_range_bytes(result);
    SBM_TRY(sbm_node_range_create(result, numbering, SBM_MAX(fitting, SBM_STREAMED_NODES),
                                  &score->targets));
    const uint64_t stripes = sbm_divide_up(nodes, score->targets.capacity);
    for (uint64_t stripe = 0; stripe < stripes; stripe++) {
        SBM_TRY(sbm_node_range_load(&score->targets, (uint32_t)stripe * score->targets.capacity));
        for (uint64_t done = 0; done < total; done += CHUNK) {
            SBM_TRY(sbm_job_poll(job));
            sbm_progress(job, "scoring the hidden pairs", stripe * total + done, stripes * total);
            const size_t count = SBM_MIN(total - done, CHUNK);
            SBM_TRY(sbm_file_read(&holdout->pairs.file, done * sizeof(sbm_hidden_pair),
                                  score->chunk, count * sizeof(sbm_hidden_pair)));
            SBM_TRY(score_chunk(score, count));
        }
    }
    return sbm_pair_queue_flush(&score->queue);
}

static sbm_holdout_scores summarise(const scorer *score, const sbm_holdout *holdout)
{
    double wins = 0, zeros_below = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        const double zeros = (double)score->bins[bin][0];
        wins += (double)score->bins[bin][1] * (zeros_below + zeros / 2);
        zeros_below += zeros;
    }
    const double edges = (double)holdout->counts[1], weight = (double)holdout->stride;
    return (sbm_holdout_scores){
        .hidden_edges = holdout->counts[1],
        .sampled_zeros = holdout->counts[0],
        .hidden_zeros = weight * zeros_below,
        .auc = wins / (edges * zeros_below),
        .log_loss = ((double)score->loss[1] + weight * (double)score->loss[0]) * LOSS_UNIT /
                    (edges + weight * zeros_below),
    };
}

sbm_status sbm_holdout_score(sbm_holdout *holdout, const sbm_fit_result *result,
                             sbm_holdout_scores *scores)
{
    const sbm_shape *shape = sbm_store_shape(holdout->visible);
    scorer *score = sbm_alloc(holdout->job, 1, sizeof *score, "the holdout's scores");
    if (!score)
        return SBM_ERROR_MEMORY;
    score->least = 1 / ((double)shape->nodes * shape->nodes);
    const sbm_status status = score_pairs(score, holdout, result);
    if (status == SBM_OK)
        *scores = summarise(score, holdout);
    sbm_node_range_free(&score->sources);
    sbm_node_range_free(&score->targets);
    sbm_pair_queue_close(&score->queue);
    sbm_saved_close(&score->saved);
    sbm_free(holdout->job, score);
    return status;
}
