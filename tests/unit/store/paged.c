/* A paged array, against a plain one. */
#include "base/paged.h"

#include "scratch.h"

static bool at_most(const void *record, double limit)
{
    return (double)*(const uint64_t *)record <= limit;
}

static void random_edits_are_kept_in_any_memory(void **state)
{
    enum { COUNT = 20011 };
    scratch *place = *state;
    for (size_t memory = 0; memory < SBM_MIB; memory = 3 * memory + 20000) {
        static uint64_t plain[COUNT][3];
        memset(plain, 0, sizeof plain);
        sbm_paged array;
        assert_ok(sbm_paged_open(&place->job, COUNT, sizeof *plain, memory, "a test", &array));
        assert_int_equal(array.tags == NULL, memory > sizeof plain);
        sbm_random random = sbm_random_stream(1, memory);
        for (int step = 0; step < COUNT; step++) {
            const uint64_t edited = sbm_random_below(&random, COUNT);
            const uint64_t read = sbm_random_below(&random, COUNT);
            plain[edited][step % 3] += step;
            ((uint64_t *)sbm_paged_edit(&array, edited))[step % 3] += step;
            assert_memory_equal(sbm_paged_get(&array, read), plain[read], sizeof *plain);
        }
        sbm_paged_forget(&array);
        for (uint64_t i = 0; i < COUNT; i++)
            *(uint64_t *)sbm_paged_edit(&array, i) = i / 3;
        for (uint64_t limit = 0; limit < COUNT / 3; limit += 101)
            assert_int_equal(sbm_paged_search(&array, 1, COUNT - 1, at_most, (double)limit),
                             3 * limit + 2);
        sbm_paged_close(&array);
        assert_ok(sbm_job_status(&place->job));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(random_edits_are_kept_in_any_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
