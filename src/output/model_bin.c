/* model.bin and links.bin. */
#include "analysis/whole_counts.h"
#include "fit/saved/writer.h"
#include "output/writers.h"

void sbm_write_saved_fit(sbm_writer *writer, sbm_finished_fit *fit)
{
    if (sbm_save_model(writer, fit->result, sbm_store_shape(fit->store)->max_degree) == SBM_OK)
        (void)sbm_save_nodes(writer, fit->result, fit->names);
}

void sbm_write_saved_links(sbm_writer *writer, sbm_finished_fit *fit)
{
    sbm_group_table whole = {0};
    sbm_saved_counts counts = {fit->profile.counts, &fit->result->hierarchy->totals, 1};
    if (fit->profile.whole) {
        counts.totals = &whole;
        (void)sbm_count_whole_totals(&fit->profile, fit->store, &whole);
    }
    if (sbm_job_status(fit->job) == SBM_OK)
        (void)sbm_save_counts(writer, fit->result, counts, sbm_store_shape(fit->store)->max_degree);
    sbm_paged_close(&whole.records);
}
