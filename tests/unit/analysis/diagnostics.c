/* The diagnostics, on matrices whose answers are known or can be found by trying everything. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analysis/diagnostics.h"
#include "base/random.h"

enum { MOST = 60, MEMBERS = 100 };

/* Bernoulli blocks of MEMBERS nodes each. */
typedef struct example {
    sbm_job job;
    sbm_error error;
    sbm_estimates estimates;
    sbm_diagnostics found;
    double shares[MOST], pairs[MOST * MOST], rates[MOST * MOST];
} example;

static example the;

static const sbm_diagnostics *diagnose(uint32_t blocks, bool directed, const double *rates)
{
    sbm_diagnostics_free(&the.job, &the.found);
    assert_int_equal(sbm_job_start(&the.job, NULL, &the.error), SBM_OK);
    for (uint32_t cell = 0; cell < blocks * blocks; cell++) {
        the.shares[cell / blocks] = 1.0 / blocks;
        the.rates[cell] = rates[cell];
        the.pairs[cell] = MEMBERS * (MEMBERS - (cell / blocks == cell % blocks));
    }
    the.estimates = (sbm_estimates){blocks * MEMBERS, blocks,    directed,  false,
                                    the.shares,       the.pairs, the.rates, {false}};
    assert_int_equal(sbm_diagnose(&the.job, &the.estimates, &the.found), SBM_OK);
    return &the.found;
}

static void assert_near(double value, double expected)
{
    assert_true(fabs(value - expected) <= 1e-12 * fabs(expected));
}

/* Celisse's example of a matrix that a swap leaves alone, in tenths. */
static void the_published_symmetry(void **state)
{
    (void)state;
    const sbm_diagnostics *found =
        diagnose(3, true, (double[]){.1, .2, .3, .2, .1, .3, .3, .3, .4});
    assert_memory_equal(found->symmetric.first, ((uint32_t[]){0, 0, 2}), 3 * sizeof(uint32_t));
    assert_memory_equal(found->equal_degrees.first, ((uint32_t[]){0, 0, 2}), 3 * sizeof(uint32_t));
    assert_int_equal(found->twins.repeats, 0);
    assert_near(found->expected_degrees[0][2], MEMBERS);
    assert_near(found->zeta, 0.1);
    assert_near(found->gamma, 1.0 / 3);
}

static void one_direction_of_distinct_degrees_is_enough(void **state)
{
    (void)state;
    assert_int_equal(diagnose(2, true, (double[]){.1, .4, .2, .3})->equal_degrees.repeats, 0);
    assert_int_equal(diagnose(2, true, (double[]){.1, .2, .4, .3})->equal_degrees.repeats, 0);
    assert_int_equal(diagnose(2, true, (double[]){.1, .4, .4, .1})->equal_degrees.repeats, 1);
}

static void zeta_leaves_out_zeros_ones_and_crumbs(void **state)
{
    (void)state;
    assert_near(diagnose(2, true, (double[]){1, 0, 1e-6, 0.75})->zeta, 0.25);
    assert_near(diagnose(2, true, (double[]){1, 0, 1e-4, 0.75})->zeta, 1e-4);
}

static void a_missing_entry_separates_no_blocks(void **state)
{
    (void)state;
    assert_int_equal(diagnose(2, false, (double[]){NAN, 1, 1, 1})->twins.repeats, 1);
    assert_int_equal(diagnose(2, false, (double[]){NAN, 1, 1, 0})->twins.repeats, 0);
    assert_true(isnan(sbm_connectivity_error(&the.estimates, 0, 0)));
}

static void standard_errors_count_each_pair_once(void **state)
{
    (void)state;
    (void)diagnose(2, false, (double[]){.2, .1, .1, .2});
    assert_near(sbm_connectivity_error(&the.estimates, 0, 0), sqrt(.2 * .8 / 4950));
    assert_near(sbm_connectivity_error(&the.estimates, 0, 1), sqrt(.1 * .9 / 10000));
    assert_near(sbm_proportion_error(the.shares[0], the.estimates.nodes), sqrt(.25 / 200));
    the.estimates.directed = the.estimates.degree_corrected = true;
    assert_near(sbm_connectivity_error(&the.estimates, 0, 0), sqrt(.2 / 9900));
}

static const sbm_diagnostics *diagnose_ring(uint32_t blocks, double first_link)
{
    static double rates[MOST * MOST];
    memset(rates, 0, sizeof rates);
    for (uint32_t place = 0; place < blocks; place++)
        rates[place * 7 % blocks * blocks + (place + 1) * 7 % blocks] = place ? 0.5 : first_link;
    return diagnose(blocks, true, rates);
}

/* No swap of two blocks is a symmetry of a one-way ring, but every rotation is. */
static void a_ring_is_one_orbit_unless_a_link_differs(void **state)
{
    (void)state;
    const sbm_diagnostics *found = diagnose_ring(MOST, 0.5);
    assert_true(found->symmetry_complete && found->symmetric.repeats == MOST - 1);
    found = diagnose_ring(20, 0.25);
    assert_true(found->symmetry_complete && found->symmetric.repeats == 0);
}

static void a_long_search_gives_up_and_says_so(void **state)
{
    (void)state;
    const sbm_diagnostics *found = diagnose_ring(MOST, 0.25);
    assert_true(!found->symmetry_complete && found->symmetric.repeats == 0);
}

/* Lowers each block's entry in `least` to its image under every symmetry. */
static void try_permutations(uint32_t blocks, uint32_t *image, uint32_t done, uint32_t *least)
{
    for (uint32_t next = done; next < blocks; next++) {
        const uint32_t swapped = image[next];
        image[next] = image[done];
        image[done] = swapped;
        try_permutations(blocks, image, done + 1, least);
        image[done] = image[next];
        image[next] = swapped;
    }
    if (done < blocks)
        return;
    for (uint32_t cell = 0; cell < blocks * blocks; cell++)
        if (the.rates[cell] != the.rates[image[cell / blocks] * blocks + image[cell % blocks]])
            return;
    for (uint32_t block = 0; block < blocks; block++)
        least[block] = SBM_MIN(least[block], image[block]);
}

static uint32_t first_twin(uint32_t blocks, uint32_t block)
{
    for (uint32_t first = 0;; first++) {
        bool same = true;
        for (uint32_t other = 0; other < blocks; other++)
            same &= the.rates[first * blocks + other] == the.rates[block * blocks + other] &&
                    the.rates[other * blocks + first] == the.rates[other * blocks + block];
        if (same)
            return first;
    }
}

static void random_matrices_agree_with_trying_everything(void **state)
{
    (void)state;
    sbm_random random = sbm_random_stream(2, 0);
    unsigned symmetric = 0, twinned = 0;
    for (uint32_t trial = 0; trial < 1500; trial++) {
        const uint32_t blocks = 1 + trial % 7;
        const bool directed = trial % 3 == 0;
        double rates[7 * 7];
        for (uint32_t from = 0; from < blocks; from++)
            for (uint32_t to = 0; to < blocks; to++)
                rates[from * blocks + to] =
                    !directed && to < from
                        ? rates[to * blocks + from]
                        : 0.5 * (sbm_random_unit(&random) < (from == to ? 0.1 : 0.3));
        const sbm_diagnostics *found = diagnose(blocks, directed, rates);
        uint32_t image[] = {0, 1, 2, 3, 4, 5, 6}, least[] = {0, 1, 2, 3, 4, 5, 6};
        try_permutations(blocks, image, 0, least);
        assert_true(found->symmetry_complete);
        assert_memory_equal(found->symmetric.first, least, blocks * sizeof *least);
        for (uint32_t block = 0; block < blocks; block++)
            assert_int_equal(found->twins.first[block], first_twin(blocks, block));
        symmetric += found->symmetric.repeats > found->twins.repeats;
        twinned += found->twins.repeats > 0;
    }
    assert_true(symmetric > 100 && twinned > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_symmetry),
        cmocka_unit_test(one_direction_of_distinct_degrees_is_enough),
        cmocka_unit_test(zeta_leaves_out_zeros_ones_and_crumbs),
        cmocka_unit_test(a_missing_entry_separates_no_blocks),
        cmocka_unit_test(standard_errors_count_each_pair_once),
        cmocka_unit_test(a_ring_is_one_orbit_unless_a_link_differs),
        cmocka_unit_test(a_long_search_gives_up_and_says_so),
        cmocka_unit_test(random_matrices_agree_with_trying_everything),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sbm_diagnostics_free(&the.job, &the.found);
    return failed;
}
