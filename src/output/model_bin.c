/* model.bin and links.bin. */
#include "fit/saved/writer.h"
#include "output/writers.h"

void sbm_write_saved_fit(sbm_writer *writer, sbm_finished_fit *fit)
{
    if (sbm_save_model(writer, fit->result, sbm_store_shape(fit->store)->max_degree) == SBM_OK)
        (void)sbm_save_nodes(writer, fit->result, fit->names);
}

void sbm_write_saved_links(sbm_writer *writer, sbm_finished_fit *fit)
{
    (void)sbm_save_member_links(writer, fit->result, sbm_store_shape(fit->store)->max_degree);
}
