/* What a fit will need, before it starts. */
#include "fit/result.h"

#include "fit/flat/memory.h"
#include "fit/weights/choice.h"
#include "model/scorer.h"

/* Until the search has run, the tables are sized for this many blocks. */
enum { USUAL_BLOCKS = 128, TIMED_BLOCKS = 32, TIMED_ENTRIES = 1 << 22 };

typedef struct probe {
    const sbm_label *labels;
    uint32_t mask;
    sbm_scorer *scorer;
    const float *table;
    uint64_t work;
} probe;

/* The work of a pass on made-up labels. */
static sbm_status score_rows(void *stage, const sbm_graph_rows *rows)
{
    probe *self = stage;
    sbm_tally *tally = &self->scorer->tally[0];
    const uint32_t *ids = rows->ids;
    for (const sbm_graph_row *row = rows->rows; row < rows->rows + rows->row_count; row++) {
        for (const uint32_t *end = ids + row->length[0] + row->length[1]; ids < end; ids++)
            sbm_tally_add(tally, self->labels[*ids & self->mask], 1);
        const sbm_term *end =
            sbm_tally_terms(self->scorer->terms, tally, self->table, TIMED_BLOCKS, 1);
        sbm_score(self->table, self->scorer->terms, end, TIMED_BLOCKS, self->scorer->scores);
        sbm_tally_clear(tally);
    }
    self->work += rows->id_count + rows->row_count;
    return SBM_OK;
}

/* Times pieces from all over the store, each once it is verified and in the page cache. */
static sbm_status time_pieces(const sbm_graph *plan, sbm_feed *feed, probe *self, double *seconds)
{
    const sbm_shape *shape = &plan->shape;
    const uint64_t all = 2 * shape->edges + shape->nodes;
    const uint32_t nodes = sbm_divide_up(shape->nodes, all * 8 / TIMED_ENTRIES + 8);
    double spent = 0;
    for (uint64_t part = 0; part < 8; part++) {
        const uint32_t begin = shape->nodes * part / 8;
        const sbm_piece piece = {0, begin, SBM_MIN(begin + nodes, shape->nodes)};
        SBM_TRY(sbm_feed_read(feed, 0, piece, (sbm_row_sink){score_rows, self}));
        const double began = sbm_seconds();
        SBM_TRY(sbm_feed_read(feed, 0, piece, (sbm_row_sink){score_rows, self}));
        spent += sbm_seconds() - began;
    }
    *seconds = 2 * spent * (double)all / (double)self->work / (plan->small ? 1 : plan->workers);
    return SBM_OK;
}

static sbm_status time_pass(sbm_store *store, const sbm_graph *plan, double *seconds)
{
    static const float table[TIMED_BLOCKS * TIMED_BLOCKS];
    sbm_job *job = plan->job;
    uint64_t count = 1;
    while (count < plan->shape.nodes && 8 * count < sbm_budget_left(job))
        count *= 2;
    sbm_label *labels = sbm_alloc(job, count, sizeof *labels, "the forecast");
    void *scratch = sbm_alloc(job, 1, sbm_scorer_bytes(TIMED_BLOCKS), "the forecast");
    sbm_feed *feed = sbm_feed_from_store(job, store, 1, 1);
    if (labels && scratch && feed) {
        for (uint64_t i = 0; i < count; i++)
            labels[i] = i % (TIMED_BLOCKS / 2);
        probe self = {labels, count - 1, sbm_scorer_in(scratch, TIMED_BLOCKS), table, 0};
        (void)time_pieces(plan, feed, &self, seconds);
    }
    sbm_feed_close(feed);
    sbm_free(job, scratch);
    sbm_free(job, labels);
    return sbm_job_status(job);
}

sbm_status sbm_fit_predict_cost(sbm_job *job, const sbm_fit_request *request, bool timed,
                                sbm_fit_forecast *forecast)
{
    sbm_fit_options options;
    SBM_TRY(sbm_fit_settle_options(job, request, &options));
    const sbm_shape shape = sbm_fitted_shape(request->store, &options);
    const sbm_flat_needs needs = sbm_flat_needs_of(job, &shape, options.ranks, !options.init);
    SBM_TRY(sbm_flat_require_memory(job, &needs, options.min_blocks, options.max_blocks));
    const uint32_t held = sbm_flat_blocks_held(&needs, job->runtime.memory, options.max_blocks);
    sbm_graph plan;
    sbm_graph_plan(job, &shape, &plan);
    plan.ranks = plan.small ? NULL : options.ranks;

    const uint32_t blocks = SBM_MAX(options.min_blocks, SBM_MIN(options.max_blocks, USUAL_BLOCKS));
    const size_t slots = sbm_slots_for(&plan.shape, blocks) * sizeof(sbm_slot);
    const uint64_t nodes = plan.shape.nodes;
    const size_t effects = request->covariates
                               ? sbm_effects_node_bytes(request->covariates, plan.sides) +
                                     SBM_EFFECT_SLOTS * sizeof(sbm_slot) +
                                     request->covariates->terms.values * sizeof(sbm_term_value)
                               : 0;
    const uint64_t saved =
        nodes * (effects + 2 * sizeof(sbm_label) + SBM_MAX(2 * sizeof(sbm_vector), slots));
    const uint64_t state = saved + nodes * (sizeof(sbm_degrees) + slots);
    const uint64_t fixed = atomic_load(&job->charged) + plan.workers * SBM_FEED_WORKER_BYTES +
                           sbm_estimator_table_bytes(&plan, blocks, sbm_most_powers(&shape)) +
                           sbm_result_table_bytes(blocks);
    *forecast = (sbm_fit_forecast){
        .memory = SBM_MIN(fixed + state + sbm_graph_cache_bytes(&plan), job->runtime.memory),
        .block_limit = held < options.max_blocks ? held : 0,
        .spill_bytes = fixed + state > job->runtime.memory ? state : 0,
        .checkpoint_bytes = saved + 2 * sizeof(double) * blocks * blocks,
    };
    return timed ? time_pass(request->store, &plan, &forecast->pass_seconds) : SBM_OK;
}
