#include "sbm/predict.h"

#include "analysis/predict.h"

sbm_status sbm_predict(const char *directory, const char *pairs, int descriptor,
                       const sbm_predict_options *options, const sbm_runtime *runtime,
                       sbm_predict_summary *summary, sbm_error *error)
{
    sbm_job job;
    *summary = (sbm_predict_summary){0};
    SBM_TRY(sbm_job_start(&job, runtime, error));
    return sbm_predict_pairs(&job, directory, pairs, descriptor, options, summary);
}
