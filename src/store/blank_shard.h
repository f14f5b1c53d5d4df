/* The start of every shard. For this folder only. */
#ifndef SBM_STORE_BLANK_SHARD_H
#define SBM_STORE_BLANK_SHARD_H

#include "base/job.h"

/* Creates an empty LMDB file with pages of SBM_PAGE_BYTES. */
sbm_status sbm_create_blank_shard(sbm_job *job, const char *path);

#endif
