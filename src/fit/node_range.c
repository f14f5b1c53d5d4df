#include "fit/node_range.h"

#include "base/budget.h"
#include "fit/law/fitted_law.h"

size_t sbm_node_range_bytes(const sbm_fit_result *result)
{
    return 2 * sizeof(uint32_t) + 2 * sizeof(float) + result->slots * sizeof(sbm_share) +
           sbm_law_of(result)->covariates.terms.values * sizeof(sbm_term_value);
}

sbm_status sbm_node_range_create(const sbm_fit_result *result, sbm_numbering numbering,
                                 size_t capacity, sbm_node_range *range)
{
    *range = (sbm_node_range){.result = result,
                              .numbering = numbering,
                              .capacity = (uint32_t)SBM_MIN(capacity, result->nodes)};
    range->degrees = sbm_alloc(result->job, range->capacity, sbm_node_range_bytes(result),
                               "some nodes' memberships");
    if (!range->degrees)
        return SBM_ERROR_MEMORY;
    range->shares = (sbm_share *)(range->degrees + range->capacity);
    range->pulls = (float *)(range->shares + (size_t)range->capacity * result->slots);
    range->values = (sbm_term_value *)(range->pulls + 2 * (size_t)range->capacity);
    range->value_count = sbm_law_of(result)->covariates.terms.values;
    return SBM_OK;
}

void sbm_node_range_free(sbm_node_range *range)
{
    if (range->result)
        sbm_free(range->result->job, range->degrees);
}

sbm_status sbm_node_range_load(sbm_node_range *range, uint32_t first)
{
    range->first = first;
    range->count = SBM_MIN(range->capacity, range->result->nodes - first);
    const sbm_column *pulls = &sbm_law_of(range->result)->pulls;
    if (pulls->graph)
        SBM_TRY(sbm_column_read(pulls, first, range->count, range->pulls));
    if (range->value_count)
        SBM_TRY(sbm_column_read(&sbm_law_of(range->result)->values, first, range->count,
                                range->values));
    return sbm_fit_read(range->result, range->numbering, first, range->count, range->shares,
                        range->degrees);
}
