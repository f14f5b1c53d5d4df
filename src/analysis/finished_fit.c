#include "analysis/finished_fit.h"

#include "analysis/node_range.h"
#include "base/budget.h"

static sbm_status walk_chunks(const sbm_finished_fit *fit, sbm_slot *slots, sbm_node_step *step,
                              void *user)
{
    const uint64_t nodes = sbm_store_shape(fit->store)->nodes;
    const size_t width = fit->result->slots;
    sbm_names_rewind(fit->names);
    for (uint64_t first = 0; first < nodes; first += SBM_STREAMED_NODES) {
        const uint32_t count = SBM_MIN(nodes - first, SBM_STREAMED_NODES);
        sbm_progress(fit->job, "writing", first, nodes);
        SBM_TRY(sbm_job_poll(fit->job));
        SBM_TRY(sbm_fit_read(fit->result, first, count, slots, NULL));
        for (uint32_t i = 0; i < count; i++) {
            sbm_name name;
            SBM_TRY(sbm_names_next(fit->names, &name));
            if (!step(user, name, slots + i * width))
                return SBM_OK;
        }
    }
    return SBM_OK;
}

sbm_status sbm_walk_nodes(const sbm_finished_fit *fit, sbm_node_step *step, void *user)
{
    sbm_slot *slots = sbm_alloc(fit->job, (size_t)SBM_STREAMED_NODES * fit->result->slots,
                                sizeof *slots, "a buffer of memberships");
    const sbm_status status = slots ? walk_chunks(fit, slots, step, user) : SBM_ERROR_MEMORY;
    sbm_free(fit->job, slots);
    return status;
}
