#include "sbm/compare.h"

#include <stdlib.h>

#include "analysis/compare/cross_table.h"
#include "base/budget.h"

sbm_status sbm_compare(const char *first, const char *second, const sbm_input_options *input,
                       const sbm_runtime *runtime, sbm_comparison **comparison, sbm_error *error)
{
    return sbm_compare_at_level(first, second, 0, input, runtime, comparison, error);
}

sbm_status sbm_compare_at_level(const char *first, const char *second, uint32_t level,
                                const sbm_input_options *input, const sbm_runtime *runtime,
                                sbm_comparison **comparison, sbm_error *error)
{
    *comparison = NULL;
    sbm_comparer *compare = calloc(1, sizeof *compare);
    if (!compare) {
        *error = (sbm_error){SBM_ERROR_MEMORY, "the system has no memory for a comparison"};
        return SBM_ERROR_MEMORY;
    }
    sbm_status status = sbm_job_start(&compare->job, runtime, error);
    if (status == SBM_OK)
        status = sbm_cross_tabulate(compare, (const char *[]){first, second}, level, input);
    if (status == SBM_OK)
        *comparison = &compare->result;
    else
        sbm_comparison_free(&compare->result);
    return status;
}

void sbm_comparison_free(sbm_comparison *comparison)
{
    sbm_comparer *compare = (sbm_comparer *)comparison;
    if (!compare)
        return;
    sbm_free(&compare->job, compare->classes[0]);
    sbm_free(&compare->job, compare->classes[1]);
    sbm_free(&compare->job, compare->cells);
    free(compare);
}
