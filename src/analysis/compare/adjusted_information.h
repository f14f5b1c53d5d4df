/* The adjusted mutual information of Vinh, Epps and Bailey (2010), over the arithmetic mean of the
 * two entropies. It needs only the sizes of two partitions' classes and of their overlaps. */
#ifndef SBM_ANALYSIS_COMPARE_ADJUSTED_INFORMATION_H
#define SBM_ANALYSIS_COMPARE_ADJUSTED_INFORMATION_H

#include "base/job.h"

typedef struct sbm_size_count {
    uint64_t size, classes;
} sbm_size_count;

/* The distinct sizes, rising. */
typedef struct sbm_size_list {
    sbm_size_count *entries;
    size_t count;
} sbm_size_list;

typedef struct sbm_overlap_sizes {
    sbm_size_list sides[2], cells;
} sbm_overlap_sizes;

/* For partitions of at most `nodes`. Close it even after a failure. */
sbm_status sbm_overlap_sizes_open(sbm_job *job, uint64_t nodes, sbm_overlap_sizes *sizes);
void sbm_overlap_sizes_close(sbm_job *job, sbm_overlap_sizes *sizes);
void sbm_overlap_sizes_clear(sbm_overlap_sizes *sizes);

/* Adds a class or a cell, unless it is empty. */
void sbm_count_size(sbm_size_list *sizes, uint64_t size);

/* The time goes with the pairs of distinct class sizes, of which there are under 2 × nodes. An
 * interruption is recorded in the job. */
double sbm_adjusted_information(sbm_job *job, const sbm_overlap_sizes *sizes);

#endif
