/* The weights between blocks in a saved fit: SBM_SECTION_WEIGHTS, as saved/format.h lays it out. */
#ifndef SBM_FIT_WEIGHTS_SAVED_H
#define SBM_FIT_WEIGHTS_SAVED_H

#include "fit/saved/reader.h"
#include "model/weights/law.h"

void sbm_save_weights(sbm_frame_writer *frames, const sbm_fit_result *result);

typedef struct sbm_saved_weights {
    const sbm_weight_law *law; /* NULL if the fit has no weights */
    sbm_saved_weighting header;
    bool directed;
    uint64_t first[SBM_MAX_HEIGHT + 2]; /* each tier's first group */
    sbm_paged groups, by_number, cells;
} sbm_saved_weights;

/* Takes about `memory` at most. Zeroed weights, or those that failed to open, may be closed. */
sbm_status sbm_saved_weights_open(sbm_saved_reader *saved, size_t memory,
                                  sbm_saved_weights *weights);
void sbm_saved_weights_close(sbm_saved_weights *weights);

/* Of the edges from one group of a tier to another. If they have none, of those between their
 * lowest ancestors that have any. A failure is the job's. */
sbm_pair_weights sbm_weights_between(sbm_saved_weights *weights, sbm_numbering numbering,
                                     unsigned tier, sbm_block_id from, sbm_block_id to);

#endif
