/* A fit's journal and block state, in one file. Among ranks, only the first touches the file. */
#ifndef SBM_FIT_CHECKPOINT_H
#define SBM_FIT_CHECKPOINT_H

#include "fit/journal.h"

/* Replaces the last checkpoint in one step. */
sbm_status sbm_checkpoint_save(sbm_journal *journal);

/* For an empty journal. Without a checkpoint, it says so and changes nothing. */
sbm_status sbm_checkpoint_load(sbm_journal *journal);

#endif
