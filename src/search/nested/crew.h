/* Threads that each take whole work sets of this rank's, the largest first. */
#ifndef SBM_SEARCH_NESTED_CREW_H
#define SBM_SEARCH_NESTED_CREW_H

#include "search/nested/dealt.h"

typedef struct sbm_crew {
    /* The task finds `context`, and its worker's `memory_bytes`, in set->worker. While the crew
     * works, nothing gives way to an allocation. */
    sbm_status (*task)(sbm_work_set *set);
    /* If set, runs for each worker at the end, on the calling thread, unless the job has failed. */
    void (*finish)(sbm_set_worker *worker);
    void *context;
    size_t memory_bytes;
    sbm_stage_part progress;
} sbm_crew;

/* Uses as many workers as the threads and the cap allow. Between sets it polls for interruption,
 * unless other ranks would miss that. */
sbm_status sbm_crew_run(const sbm_deal *deal, const sbm_crew *crew);

#endif
