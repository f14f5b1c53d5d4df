#include "model/model.h"

#include "base/cpu.h"

#define EACH_MODEL(ROW)                                                                            \
    ROW(SBM_MODEL_BERNOULLI, "bernoulli", "Bernoulli", sbm_bernoulli)                              \
    ROW(SBM_MODEL_DEGREE_CORRECTED, "degree-corrected", "degree-corrected", sbm_degree_corrected)

#define DECLARE(kind, name, title, model) SBM_DECLARE_KERNEL(const sbm_model, model);
#define PICK(kind, name, title, model) [kind] = SBM_PICK(job, model),
#define NAME(kind, name, title, model) [kind] = (name),
#define TITLE(kind, name, title, model) [kind] = (title),

EACH_MODEL(DECLARE)

const sbm_model *sbm_model_of(const sbm_job *job, sbm_model_kind kind)
{
    const sbm_model *const models[] = {EACH_MODEL(PICK)};
    return (size_t)kind < SBM_COUNT(models) ? models[kind] : NULL;
}

const char *const *sbm_model_names(void)
{
    static const char *const names[] = {[SBM_MODEL_AUTO] = "auto", EACH_MODEL(NAME) NULL};
    return names;
}

const char *sbm_model_title(sbm_model_kind kind)
{
    static const char *const titles[] = {EACH_MODEL(TITLE)};
    return (size_t)kind < SBM_COUNT(titles) ? titles[kind] : NULL;
}
