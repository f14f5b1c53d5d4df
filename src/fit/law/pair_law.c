#include "fit/law/pair_law.h"

sbm_pair_law sbm_pair_law_of(sbm_saved_reader *saved)
{
    return (sbm_pair_law){.saved = saved,
                          .form = saved->law,
                          .directed = saved->header.directed,
                          .nested = sbm_saved_is_nested(saved)};
}

sbm_status sbm_pair_law_load(sbm_pair_law *law, size_t memory)
{
    sbm_saved_reader *saved = law->saved;
    if (law->nested)
        return sbm_shrunk_rates_open(saved, memory, &law->hierarchy);
    const uint64_t k = saved->header.blocks;
    SBM_TRY(sbm_paged_open(saved->file.job, k * k, sizeof(double), memory, "the k×k rates",
                           &law->matrix));
    sbm_saved_rewind_rates(saved);
    double row[SBM_MAX_BLOCKS];
    for (uint64_t from = 0; from < k; from++) {
        SBM_TRY(sbm_saved_read_row(saved, row));
        for (uint64_t to = 0; to < k; to++)
            *(double *)sbm_paged_edit(&law->matrix, from * k + to) = row[to];
    }
    return sbm_job_status(saved->file.job);
}

void sbm_pair_law_close(sbm_pair_law *law)
{
    sbm_paged_close(&law->matrix);
    sbm_shrunk_rates_close(&law->hierarchy);
}
