#include "analysis/finished_fit.h"

#include "fit/node_range.h"
#include "fit/stages.h"

static sbm_status walk_range(const sbm_finished_fit *fit, sbm_node_range *range, unsigned slots,
                             sbm_node_step *step, void *user)
{
    const sbm_fit_result *result = fit->result;
    sbm_names_rewind(fit->names);
    for (uint32_t node = 0; node < result->nodes; node++) {
        if (!sbm_node_range_holds(range, node)) {
            sbm_progress(fit->job, SBM_STAGE_WRITING, node, result->nodes);
            SBM_TRY(sbm_job_poll(fit->job));
            SBM_TRY(sbm_node_range_load(range, node));
        }
        const sbm_share *shares = sbm_node_range_get(range, node).shares;
        sbm_share numbered[SBM_MAX_SLOTS];
        unsigned count = 0;
        for (; count < slots && shares[count].weight; count++)
            numbered[count] = (sbm_share){sbm_number_of(result->hierarchy, 1, shares[count].block),
                                          shares[count].weight};
        sbm_name name;
        SBM_TRY(sbm_names_next(fit->names, &name));
        if (!step(user, name, numbered, count,
                  fit->stability ? sbm_stability_of(fit->stability, node) : NAN))
            break;
    }
    return sbm_job_status(fit->job);
}

sbm_status sbm_walk_nodes(const sbm_finished_fit *fit, unsigned slots, sbm_node_step *step,
                          void *user)
{
    sbm_node_range range;
    sbm_status status = sbm_node_range_create(fit->result, SBM_BY_TREE, SBM_STREAMED_NODES, &range);
    if (status == SBM_OK)
        status = walk_range(fit, &range, slots, step, user);
    sbm_node_range_free(&range);
    return status;
}
