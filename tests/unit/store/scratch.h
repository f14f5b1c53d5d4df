/* A job and a temporary directory for each test, and a check that the job gave all memory back. */
#ifndef SBM_TESTS_SCRATCH_H
#define SBM_TESTS_SCRATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/budget.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/random.h"

typedef struct scratch {
    sbm_job job;
    sbm_error error;
    char directory[PATH_MAX];
} scratch;

#define assert_ok(call) assert_int_equal((call), SBM_OK)
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_open, scratch_close)

/* Also forgets a failure. */
static inline void scratch_restart(scratch *place)
{
    const sbm_runtime runtime = {
        .memory = SBM_MIN_MEMORY, .threads = 3, .temp_dir = place->directory};
    assert_ok(sbm_job_start(&place->job, &runtime, &place->error));
}

static inline int scratch_open(void **state)
{
    static scratch place;
    const char *parent = getenv("TMPDIR");
    scratch_restart(&place);
    assert_ok(sbm_path_join(&place.job, place.directory, parent ? parent : "/tmp", "sbm-XXXXXX"));
    *state = &place;
    return mkdtemp(place.directory) ? 0 : -1;
}

static inline int scratch_close(void **state)
{
    scratch *place = *state;
    sbm_remove_tree(place->directory);
    return sbm_budget_left(&place->job) == SBM_MIN_MEMORY - SBM_PROCESS_BYTES ? 0 : -1;
}

#endif
