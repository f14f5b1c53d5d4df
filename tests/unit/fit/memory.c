/* A fit of a few hundred blocks needs no more than the lowest cap, whatever the graph. */
#include "fit/flat/memory.h"
#include "graphs.h"

static void the_lowest_cap_holds_a_frugal_fit(void **state)
{
    (void)state;
    const uint32_t nodes[] = {3000, 1 << 14, 1 << 17, 1 << 19, 600000, 10000000};
    const uint64_t edges[] = {100000, 3 << 20, 4000000, 1000000000};
    for (size_t i = 0; i < SBM_COUNT(nodes) * SBM_COUNT(edges); i++) {
        const uint32_t n = nodes[i / SBM_COUNT(edges)];
        const sbm_flat_needs needs = {.shape = {.nodes = n,
                                                .edges = edges[i % SBM_COUNT(edges)],
                                                .directed = true,
                                                .max_degree = 2 * (n - 1)},
                                      .threads = 256,
                                      .held = SBM_PROCESS_BYTES + 128 * SBM_KIB,
                                      .searching = true};
        assert_int_equal(sbm_flat_least_cap(&needs, SBM_FRUGAL_BLOCKS), SBM_MIN_MEMORY);
        assert_true(sbm_flat_least_cap(&needs, SBM_MAX_BLOCKS) > SBM_MIN_MEMORY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_lowest_cap_holds_a_frugal_fit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
