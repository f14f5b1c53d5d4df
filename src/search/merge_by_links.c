/* Poisson's law gives a merge's price at once, so it picks each block's partner. The simple graph's
 * law, which must be fitted, then corrects that price wherever the merge could happen. */
#include "search/merge_by_links.h"

#include "model/simple_law.h"
#include "search/merge.h"

/* Missing repeats can make two blocks seem to differ only if their degrees do. */
#define MOST_OVERLAP 0.5

typedef struct judge {
    sbm_labelling *labelling;
    sbm_simple_law law;
} judge;

static void add_nodes(void *context, const sbm_chunk *chunk)
{
    const sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        sbm_simple_law_add(context, labels[i], chunk->degrees[i]);
}

static sbm_status begin(void *context)
{
    judge *self = context;
    sbm_labelling *labelling = self->labelling;
    SBM_TRY(
        sbm_simple_law_open(&labelling->totals, labelling->graph->shape.max_degree, &self->law));
    sbm_pass sweep = {.visit = add_nodes,
                      .context = &self->law,
                      .columns = {{&labelling->labels, SBM_READ}},
                      .in_order = true};
    return sbm_sweep_run(labelling->graph, &sweep);
}

/* Each missing repeat is worth at most about a nat to Poisson's law. */
static bool could_merge(const sbm_simple_law *law, sbm_block_id r, sbm_block_id s, double change)
{
    const double excess = change + sbm_fewer_blocks_change(law->totals, r);
    return excess < 0 || (sbm_degree_overlap(law, r, s) < MOST_OVERLAP &&
                          excess < sbm_expected_repeats(law, r) + sbm_expected_repeats(law, s));
}

static double review(void *context, sbm_block_id r, sbm_block_id s, double change)
{
    sbm_simple_law *law = &((judge *)context)->law;
    if (!could_merge(law, r, s, change))
        return change;
    return change + sbm_simple_merge_loss(law, r, s) - sbm_poisson_merge_loss(law->totals, r, s);
}

static void join(void *context, sbm_block_id to, sbm_block_id from)
{
    sbm_simple_law_join(&((judge *)context)->law, to, from);
}

static void end(void *context)
{
    sbm_simple_law_close(&((judge *)context)->law);
}

static double ends_cost(const sbm_counting *counting, unsigned sides, int64_t size, int64_t out,
                        int64_t in)
{
    (void)sides, (void)size;
    return sbm_log_factorial(counting, out) + sbm_log_factorial(counting, in);
}

sbm_status sbm_merge_by_links(sbm_labelling *labelling, sbm_links_due *due)
{
    sbm_partition *totals = &labelling->totals;
    SBM_TRY(sbm_labelling_count(labelling));
    const sbm_model *model = totals->model;
    const sbm_model links_only = {
        .degree_corrected = true, .block_cost = ends_cost, .rest_of_merge = due};
    const sbm_merge_judge hooks = {&(judge){.labelling = labelling}, begin, review, join, end};
    totals->model = &links_only;
    sbm_price_blocks(totals);
    const sbm_status status =
        SBM_PICK(totals->job, sbm_merge_blocks)(labelling, 1, labelling->blocks, &hooks);
    totals->model = model;
    sbm_price_blocks(totals);
    return status;
}
