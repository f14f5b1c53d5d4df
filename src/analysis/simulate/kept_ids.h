/* A fit's own ids, by their nodes' positions in a drawing, in a fixed amount of memory. */
#ifndef SBM_ANALYSIS_SIMULATE_KEPT_IDS_H
#define SBM_ANALYSIS_SIMULATE_KEPT_IDS_H

#include "base/paged.h"
#include "base/table.h"
#include "fit/saved/reader.h"

/* Zeroed ids, or those that failed to open, may be closed. */
typedef struct sbm_kept_ids {
    sbm_paged places; /* a number, or SBM_ID_NUMBER_LIMIT plus where a text starts */
    sbm_paged words;  /* each text's length, and then its bytes */
    uint64_t used;
    char *text; /* the one that was last asked for */
} sbm_kept_ids;

sbm_status sbm_kept_ids_open(sbm_saved_reader *saved, size_t memory, sbm_kept_ids *ids);
void sbm_kept_ids_close(sbm_kept_ids *ids);

/* Once for each node. A failure is the job's. */
void sbm_kept_ids_set(sbm_kept_ids *ids, uint32_t position, sbm_id id);

/* Its text is valid until the next call. */
sbm_id sbm_kept_id(sbm_kept_ids *ids, uint32_t position);

#endif
