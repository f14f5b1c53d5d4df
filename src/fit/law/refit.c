#include "fit/law/refit.h"

#include "base/budget.h"
#include "fit/result.h"
#include "fit/saved/writer.h"

sbm_fitted_law *sbm_law_of(const sbm_fit_result *result)
{
    return &result->state->law;
}

void sbm_law_close(sbm_job *job, sbm_fitted_law *law)
{
    sbm_column_close(&law->pulls);
    sbm_column_close(&law->values);
    sbm_free(job, law->odds);
}

int sbm_top_octave(const sbm_refit *refit)
{
    const sbm_fit_result *result = refit->result;
    return (int)sbm_bit_length(
        result->model->degree_corrected ? result->state->graph.shape.max_degree : 1);
}

static sbm_status run(sbm_refit *refit)
{
    const sbm_fit_result *result = refit->result;
    SBM_TRY(
        sbm_column_open(&result->state->graph, refit->sides * sizeof(float), &refit->law->pulls));
    SBM_TRY(sbm_node_range_create(result, sbm_saved_numbering(result), SBM_STREAMED_NODES,
                                  &refit->range));
    return result->links ? sbm_refit_hierarchy(refit) : sbm_refit_matrix(refit);
}

sbm_status sbm_refit_law(const sbm_fit_result *result)
{
    sbm_fitted_law *law = sbm_law_of(result);
    if (law->pulls.graph || !(result->links || result->model->degree_corrected))
        return SBM_OK;
    sbm_refit refit = {.result = result, .law = law, .sides = 1U + result->directed};
    const sbm_status status = run(&refit);
    for (unsigned tier = 1; tier <= SBM_MAX_HEIGHT; tier++)
        sbm_paged_close(&refit.tiers[tier]);
    sbm_node_range_free(&refit.range);
    sbm_free(result->job, refit.loops);
    return status;
}
