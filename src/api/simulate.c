#include "sbm/simulate.h"

#include "analysis/simulate/models.h"
#include "base/budget.h"

sbm_status sbm_simulate_planted(const sbm_planted_model *model, const sbm_simulate_options *options,
                                const sbm_runtime *runtime, sbm_simulate_summary *summary,
                                sbm_error *error)
{
    sbm_job job;
    SBM_TRY(sbm_job_start(&job, runtime, error));
    sbm_drawing drawing = {.job = &job, .options = options};
    (void)sbm_draw_planted(&drawing, model);
    return sbm_drawing_finish(&drawing, summary);
}

static sbm_status draw_fitted(sbm_drawing *drawing, sbm_saved_reader *saved)
{
    SBM_TRY(sbm_saved_weights_open(saved, sbm_budget_left(drawing->job) / 4, &drawing->weights));
    if (saved->covariates.terms.count)
        return sbm_draw_with_covariates(drawing, saved);
    return (sbm_saved_is_nested(saved) ? sbm_draw_nested : sbm_draw_dense)(drawing, saved);
}

sbm_status sbm_simulate_fitted(const char *directory, const sbm_simulate_options *options,
                               const sbm_runtime *runtime, sbm_simulate_summary *summary,
                               sbm_error *error)
{
    sbm_job job;
    SBM_TRY(sbm_job_start(&job, runtime, error));
    sbm_drawing drawing = {.job = &job, .options = options};
    sbm_saved_reader saved;
    if (sbm_saved_open(&job, directory, &saved) == SBM_OK)
        (void)draw_fitted(&drawing, &saved);
    sbm_saved_close(&saved);
    return sbm_drawing_finish(&drawing, summary);
}
