/* The file in a fit's directory that sbm-predict and sbm-sim --from read: the model, and each
 * node's id, memberships, degrees and θ. With it a fit needs its store no more. */
#ifndef SBM_FIT_SAVED_WRITER_H
#define SBM_FIT_SAVED_WRITER_H

#include "fit/fit.h"
#include "fit/saved/reader.h"
#include "store/names.h"

/* How the saved fit numbers the blocks of its nodes. */
static inline sbm_numbering sbm_saved_numbering(const sbm_fit_result *result)
{
    return result->links ? SBM_BY_TREE : SBM_BY_SIZE;
}

/* Writes all but the nodes, from the start of a file. */
sbm_status sbm_save_model(sbm_writer *writer, const sbm_fit_result *result, uint32_t max_degree);

/* Saves that much in a spill file, and opens it. Close the reader even after a failure. */
sbm_status sbm_reopen_model(const sbm_fit_result *result, sbm_saved_reader *reader);

/* Follows sbm_save_model. */
sbm_status sbm_save_nodes(sbm_writer *writer, const sbm_fit_result *result, sbm_names *names);

typedef struct sbm_saved_counts {
    sbm_link_rows *links;
    sbm_group_table *totals; /* only the members and their degrees are read */
    double visible;          /* the share of the pairs that both were counted in */
} sbm_saved_counts;

/* Writes the whole of SBM_SAVED_LINKS_NAME, for counts other than the result's own `links`. */
sbm_status sbm_save_counts(sbm_writer *writer, const sbm_fit_result *result,
                           sbm_saved_counts counts, uint32_t max_degree);

#endif
