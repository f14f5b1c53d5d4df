#include "estimate/update.h"

#include "estimate/belief_kernel.h"

/* A fall in the bound of less than this share of it is rounding. */
#define ROUNDING 1e-10

/* A block that scores this far below the best has about the least weight that a slot can hold. */
#define FULL_REACH 9.F

static void change_of(const updater *self, const sbm_chunk *batch, uint32_t i, difference *change)
{
    const sbm_memberships old = memberships_in(self, batch->own, i);
    const sbm_memberships chosen = memberships_in(self, batch->next, i);
    subtract(&chosen, &old, change);
}

/* Each end added its change times the other's old memberships, which leaves the changes' product.
 */
static void correct_edge(void *context, const sbm_chunk *batch, uint32_t source, uint32_t target,
                         sbm_edge_mark mark)
{
    const updater *self = context;
    const sbm_matrix links = sbm_matrix_like(self->estimator->totals.links, batch->sums);
    difference from;
    difference to;
    change_of(self, batch, source, &from);
    change_of(self, batch, target, &to);
    for (unsigned u = 0; u < from.count; u++) {
        for (unsigned v = 0; v < to.count; v++) {
            const int64_t share = (int64_t)from.parts[u].weight * to.parts[v].weight;
            sbm_matrix_add(links, from.parts[u].block, to.parts[v].block, share);
            add_edge_marks(&self->estimator->totals, batch->sums, from.parts[u].block,
                           to.parts[v].block, share, mark);
        }
    }
}

static void commit(void *context, const sbm_chunk *batch, uint32_t i)
{
    const updater *self = context;
    difference change;
    change_of(self, batch, i, &change);
    shift_base(self, batch->degrees[i], &change);
    remember(self->estimator, batch, i);
}

static sbm_status undo(sbm_estimator *estimator)
{
    SBM_TRY(sbm_writer_flush(&estimator->undo));
    const size_t bytes = undo_bytes(estimator);
    for (uint64_t at = 0; at < sbm_writer_position(&estimator->undo); at += bytes) {
        undo_record record;
        SBM_TRY(sbm_file_read(&estimator->undo.file, at, &record, bytes));
        SBM_TRY(sbm_column_write(estimator->labels, record.node, 1, &record.label));
        SBM_TRY(sbm_column_write(&estimator->slots, record.node, 1, record.slots));
    }
    return SBM_OK;
}

static sbm_status set_base(const updater *self)
{
    sbm_estimator *estimator = self->estimator;
    const sbm_soft_totals *totals = &estimator->totals;
    const size_t stride = totals->stride;
    void *scratch = sbm_alloc(estimator->graph->job, 1, sbm_scorer_bytes(totals->blocks), "a pass");
    if (!scratch)
        return SBM_ERROR_MEMORY;
    const sbm_scorer *scorer = sbm_scorer_in(scratch, totals->blocks);
    for (size_t side = 0; side < totals->sides; side++)
        for (size_t v = 0; v < totals->blocks; v++)
            scorer->weights[side * stride + v] = (double)totals->weight[side][v] / SBM_ONE;
    if (self->settings.controls && !self->own_controls)
        (void)sbm_estimator_weigh_controls(estimator, self->settings.controls, self->settings.key,
                                           scorer->weights);
    for (size_t side = 0; side < totals->sides; side++) {
        const double *weights = scorer->weights + (totals->sides - 1 - side) * stride;
        for (size_t v = 0; v < totals->blocks; v++)
            scorer->terms[v] =
                (sbm_term){estimator->tables.pair[side] + v * stride, (float)weights[v]};
        sbm_score(scorer->scores, scorer->terms, scorer->terms + totals->blocks, stride,
                  estimator->base[side]);
    }
    sbm_free(estimator->graph->job, scratch);
    return sbm_job_status(estimator->graph->job);
}

/* The sums are the estimator's own links, and after them its pairs, whose place integers take for
 * the time. */
static sbm_pass pass_of(updater *self)
{
    sbm_estimator *estimator = self->estimator;
    const sbm_soft_totals *totals = &estimator->totals;
    const unsigned use = SBM_NEAR | (self->recounting ? 0 : SBM_CHANGE);
    self->exposure_at = sbm_scorer_bytes(totals->blocks) + soft_marks_bytes(totals);
    const size_t side_bytes = self->rates          ? hearing_bytes(totals)
                              : self->own_controls ? totals->stride * sizeof(float)
                                                   : 0;
    sbm_pass pass = {
        .visit = self->rates      ? propagate_nodes
                 : totals->powers ? update_marked_nodes
                                  : update_nodes,
        .context = self,
        .columns =
            {[SBM_LABELS] = {estimator->labels, use}, [SBM_SLOTS] = {&estimator->slots, use}},
        .scratch_bytes = self->exposure_at + (totals->sides + (self->rates != NULL)) * side_bytes,
        .sums = sbm_matrix_data(totals->links),
        .sum_count =
            counters_at(totals) +
            (1 + (size_t)(self->own_controls || self->rates) * totals->blocks) * totals->stride,
        .sampling = {self->settings.cases, self->own_controls ? self->settings.controls : 0,
                     self->settings.key},
        .in_order = self->in_order && !self->recounting,
        .screened = self->news != NULL,
        .interact = self->settings.plain || self->recounting ? NULL : correct_edge,
        .commit = commit,
    };
    if (self->own_controls && totals->model->degree_corrected) {
        pass.columns[SBM_DEGREES].column = &estimator->graph->degrees;
        pass.columns[SBM_DEGREES].use = SBM_NEAR;
    }
    return pass;
}

static void read_pairs(const sbm_soft_totals *totals, double unit)
{
    for (size_t u = 0; u < totals->blocks; u++)
        for (size_t v = totals->sides == 2 ? 0 : u; v < totals->blocks; v++) {
            double *cell = totals->pairs + u * totals->stride + v;
            double *mirror = totals->pairs + v * totals->stride + u;
            int64_t sums[2] = {0, 0};
            memcpy(&sums[0], cell, sizeof *sums);
            if (totals->sides == 1)
                memcpy(&sums[1], mirror, sizeof *sums);
            *cell = (double)(sums[0] + sums[1]) * unit / 2;
            if (totals->sides == 1)
                *mirror = *cell;
        }
}

static sbm_status sum_afresh(updater *self, uint64_t *changed)
{
    sbm_estimator *estimator = self->estimator;
    sbm_soft_totals *totals = &estimator->totals;
    const double weight = totals->model->degree_corrected
                              ? 2 * (double)estimator->graph->shape.edges + 1
                              : totals->nodes;
    self->pair_unit = weight * weight * 0x1p-52;
    sbm_pass pass = pass_of(self);
    memset(pass.sums, 0, pass.sum_count * sizeof(int64_t));
    SBM_TRY(sbm_pass_run(estimator->graph, &pass));
    *changed = pass.changed;
    sbm_matrix_halve(totals->links);
    for (unsigned power = 0; power < totals->powers; power++)
        sbm_matrix_halve(totals->marks[power]);
    if (self->own_controls)
        read_pairs(totals, self->pair_unit);
    SBM_TRY(sbm_estimator_measure(estimator, !self->own_controls));
    estimator->bound = sbm_maximise(totals, &estimator->tables);
    return SBM_OK;
}

static sbm_status recount(sbm_estimator *estimator)
{
    updater self = {.estimator = estimator, .settings = {.plain = true}, .recounting = true};
    uint64_t changed = 0;
    return sum_afresh(&self, &changed);
}

static sbm_status follow_changes(updater *self, sbm_update_result *result)
{
    sbm_estimator *estimator = self->estimator;
    int64_t *inexact = sbm_matrix_data(estimator->totals.links) + counters_at(&estimator->totals) +
                       INEXACT_CHANGES;
    const double before = estimator->bound;
    sbm_pass pass = pass_of(self);
    *inexact = 0;
    SBM_TRY(sbm_pass_run(estimator->graph, &pass));
    sbm_matrix_carry(estimator->totals.links);
    result->changed = pass.changed;
    SBM_TRY(*inexact ? recount(estimator) : sbm_estimator_maximise(estimator));
    if (!estimator->undo.buffer || estimator->bound >= before - ROUNDING * fabs(before))
        return SBM_OK;
    *result = (sbm_update_result){.undone = true};
    SBM_TRY(undo(estimator));
    return recount(estimator);
}

static updater updater_of(sbm_estimator *estimator, sbm_update_settings settings)
{
    const sbm_graph *graph = estimator->graph;
    /* A dropped block costs the bound about its weight. The larger the graph, the less that is of
     * the whole, and the more it saves to have a node certain, and settled. */
    const bool tiny = graph->shape.edges < 1 << 12;
    return (updater){.estimator = estimator,
                     .settings = settings,
                     .in_order = graph->small,
                     .own_controls = settings.plain && settings.controls,
                     .reach = tiny ? FULL_REACH : 6.F,
                     .least_gain = tiny ? 2e-7F : 1e-4F};
}

static sbm_status update(sbm_estimator *estimator, sbm_update_settings settings,
                         sbm_update_result *result)
{
    const sbm_graph *graph = estimator->graph;
    updater self = updater_of(estimator, settings);
    *result = (sbm_update_result){0};
    SBM_TRY(set_base(&self));
    if (settings.plain)
        return sum_afresh(&self, &result->changed);
    /* Only nodes that change one at a time, on exact scores, are sure to raise the bound. */
    if (!self.in_order || settings.cases || settings.controls)
        (void)sbm_writer_open_spill(graph->job, &estimator->undo);
    if (sbm_job_status(graph->job) == SBM_OK)
        (void)follow_changes(&self, result);
    (void)sbm_writer_close(&estimator->undo);
    estimator->undo = (sbm_writer){0};
    return sbm_job_status(graph->job);
}

/* E follows each change exactly, and only the excess is summed afresh. Were all of E a pass old, it
 * would not match the blocks' new sizes, and each node would feel that error once per edge. */
static sbm_status pass_beliefs(updater *self, sbm_belief_result *result)
{
    sbm_estimator *estimator = self->estimator;
    sbm_soft_totals *totals = &estimator->totals;
    const size_t stride = totals->stride;
    int64_t *counters = sbm_matrix_data(totals->links) + counters_at(totals);
    const int64_t *excess = counters + stride;
    SBM_TRY(set_base(self));
    sbm_pass pass = pass_of(self);
    memset(counters, 0, (1 + totals->blocks) * stride * sizeof *counters);
    SBM_TRY(sbm_pass_run(estimator->graph, &pass));
    sbm_matrix_carry(totals->links);
    for (size_t at = 0; at < totals->blocks * stride; at++)
        totals->excess[at] = (float)((double)excess[at] / 2 / UNIT);
    *result = (sbm_belief_result){pass.changed, (double)counters[GAIN] / UNIT,
                                  estimator->bound + (double)counters[COUPLING] / 2 / UNIT};
    return sbm_estimator_maximise(estimator);
}

static sbm_status propagate(sbm_estimator *estimator, float relaxation, sbm_belief_result *result)
{
    const bool measuring = relaxation == 0;
    sbm_job *job = estimator->graph->job;
    const sbm_soft_totals *totals = &estimator->totals;
    updater self = updater_of(estimator, (sbm_update_settings){0});
    /* A block that is dropped from a node's memberships is lost to its messages too, where it may
     * weigh far more. And the parameters settle only if the nodes follow their small changes. */
    self.reach = FULL_REACH;
    self.least_gain = 1e-6F;
    self.recounting = measuring;
    self.relaxation = relaxation;
    const size_t rates = (size_t)totals->sides * totals->blocks * totals->stride;
    const size_t news = run_nodes(estimator->graph) * news_floats(totals);
    const bool screened = self.in_order && estimator->graph->screened && !measuring &&
                          news * sizeof(float) <= SBM_MOST_NEWS_BYTES;
    self.rates = sbm_alloc(job, rates + screened * news, sizeof(float), "the k×k tables");
    if (!self.rates)
        return SBM_ERROR_MEMORY;
    self.news = screened ? self.rates + rates : NULL;
    fill_rates(estimator, self.rates);
    (void)pass_beliefs(&self, result);
    sbm_free(job, self.rates);
    return sbm_job_status(job);
}

const sbm_update_kernels SBM_KERNEL(sbm_update) = {update, recount, propagate};
