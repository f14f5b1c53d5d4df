#include "sbm/compare.h"

#include <stdlib.h>

#include "analysis/compare/cross_table.h"
#include "base/budget.h"

sbm_status sbm_compare(const char *first, const char *second, const sbm_input_options *input,
                       const sbm_runtime *runtime, sbm_comparison **comparison, sbm_error *error)
{
    SBM_TRY(sbm_compare_at_level(first, second, 0, input, runtime, comparison, error));
    if ((*comparison)->cells)
        return SBM_OK;
    sbm_comparer *compare = (sbm_comparer *)*comparison;
    const sbm_status status =
        sbm_fail(&compare->job, SBM_ERROR_MEMORY,
                 "the memory cap cannot hold the %zu cells of the cross-table; raise it, or use "
                 "sbm_compare_at_level",
                 compare->result.cell_count);
    sbm_comparison_free(*comparison);
    *comparison = NULL;
    return status;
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

sbm_status sbm_comparison_cells(sbm_comparison *comparison, size_t first, size_t count,
                                sbm_cell *cells, sbm_error *error)
{
    sbm_comparer *compare = (sbm_comparer *)comparison;
    error->status = SBM_OK;
    compare->job.error = error;
    atomic_store(&compare->job.status, SBM_OK);
    if (first > comparison->cell_count || count > comparison->cell_count - first)
        return sbm_fail(&compare->job, SBM_ERROR_USAGE,
                        "the cross-table has %zu cells, so it has no %zu from number %zu on",
                        comparison->cell_count, count, first);
    for (size_t i = 0; i < count; i++)
        cells[i] = *(const sbm_cell *)sbm_paged_get(&compare->cells, first + i);
    return sbm_job_status(&compare->job);
}

void sbm_comparison_free(sbm_comparison *comparison)
{
    sbm_comparer *compare = (sbm_comparer *)comparison;
    if (!compare)
        return;
    sbm_error ignored; /* the caller's may be gone */
    compare->job.error = &ignored;
    sbm_free(&compare->job, compare->classes[0]);
    sbm_free(&compare->job, compare->classes[1]);
    sbm_paged_close(&compare->cells);
    free(compare);
}
