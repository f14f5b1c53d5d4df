/* The tables that the library writes, read back as typed columns. */
#ifndef SBM_API_COLUMNS_H
#define SBM_API_COLUMNS_H

#include "api/pack.h"

/* The text has a NUL after it, and must outlive the table unless it is `owned`, which the table
 * takes over even if it fails. Without a header line, `header` has the names of at least as many
 * columns as there are. Lines that start with # are skipped. `name` is for messages. */
sbm_status sbm_columns_open(sbm_job *job, const char *name, sbm_mapping text, bool owned,
                            const char *header, sbm_result_table **table);

#endif
