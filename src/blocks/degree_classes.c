#include "blocks/degree_classes.h"

#include <math.h>

#include "base/budget.h"

sbm_status sbm_degree_classes_open(sbm_job *job, uint64_t edges, uint32_t max_degree,
                                   sbm_degree_classes *classes)
{
    /* c different degrees add up to at least c(c − 1)/2, and each side's add up to m or 2m. */
    const uint64_t per_side = (uint64_t)sqrt(2 * (double)edges) + 2;
    const uint64_t most = 2 * SBM_MIN(per_side, (uint64_t)max_degree + 1);
    uint32_t slots = 4;
    while (slots < most + most / 4)
        slots *= 2;
    *classes = (sbm_degree_classes){.job = job, .mask = slots - 1};
    classes->list = sbm_alloc(job, most, sizeof *classes->list, "the table of degrees");
    classes->slots = sbm_alloc(job, slots, sizeof *classes->slots, "the table of degrees");
    return sbm_job_status(job);
}

void sbm_degree_classes_close(sbm_degree_classes *classes)
{
    sbm_free(classes->job, classes->list);
    sbm_free(classes->job, classes->slots);
    *classes = (sbm_degree_classes){0};
}
