#include "api/runs.h"

#include <stdio.h>

#include "base/random.h"

/* Keeps the runs' seeds apart from the keys of the first run's steps. */
#define RUNS_PURPOSE UINT64_C(0x72756e73)

void sbm_name_run_checkpoint(const char *checkpoint, unsigned run, char *path, size_t bytes)
{
    if (run == 0)
        (void)snprintf(path, bytes, "%s", checkpoint);
    else
        (void)snprintf(path, bytes, "%s.%u", checkpoint, run + 1);
}

/* The first is the fit that one run gives. The others' seeds fit in a double, as JSON needs. */
static uint64_t seed_of(const sbm_fit_options *options, unsigned run)
{
    return run ? sbm_hash(sbm_hash(options->seed, RUNS_PURPOSE), run) >> 32 : options->seed;
}

static sbm_status take_run(sbm_job *job, sbm_fit_request request, unsigned run, bool again,
                           sbm_fit_result **result)
{
    char checkpoint[PATH_MAX + 32];
    sbm_fit_options options = *request.options;
    options.seed = seed_of(&options, run);
    options.resume |= again;
    request.options = &options;
    request.keep_checkpoint = !again;
    if (request.checkpoint) {
        sbm_name_run_checkpoint(request.checkpoint, run, checkpoint, sizeof checkpoint);
        request.checkpoint = checkpoint;
    }
    sbm_fit_free(*result);
    return sbm_fit_run(job, &request, result);
}

sbm_status sbm_fit_runs(sbm_job *job, const sbm_fit_request *request, sbm_fit_result **result,
                        sbm_stability *stability)
{
    const unsigned runs = sbm_count_runs(request->options);
    if (runs == 1)
        return sbm_fit_run(job, request, result);
    *result = NULL;
    for (unsigned run = 0; run < runs; run++) {
        sbm_note_routine(job, "Run %u of %u.", run + 1, runs);
        SBM_TRY(take_run(job, *request, run, false, result));
        SBM_TRY(sbm_stability_add(stability, *result, seed_of(request->options, run)));
    }
    if (stability->summary.best + 1 < runs) {
        const sbm_runtime runtime = job->runtime;
        job->runtime.note = NULL;
        const sbm_status status = take_run(job, *request, stability->summary.best, true, result);
        job->runtime.note = runtime.note;
        SBM_TRY(status);
    }
    return sbm_stability_measure(stability, *result);
}
