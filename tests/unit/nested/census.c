/* The census, against the formulas of docs/models.md, worked out from sorted lists of pairs. */
#include <math.h>

#include "hierarchies.h"
#include "search/nested/census.h"

typedef struct counted {
    uint64_t *keys; /* sorted, and all different */
    uint64_t *counts;
    size_t count;
} counted;

static int rising(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Takes over `keys`. */
static counted count_keys(uint64_t *keys, size_t count)
{
    counted found = {keys, plain_array(count, sizeof(uint64_t)), 0};
    qsort(keys, count, sizeof *keys, rising);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || keys[i] != keys[found.count - 1])
            keys[found.count++] = keys[i];
        found.counts[found.count - 1]++;
    }
    return found;
}

static void free_counted(counted *found)
{
    free(found->keys);
    free(found->counts);
}

static counted count_cells(const test_graph *drawn, const hierarchy *plain, unsigned tier)
{
    uint64_t *keys = plain_array(drawn->arc_count, sizeof *keys);
    size_t count = 0;
    for (const arc *each = drawn->arcs; each < drawn->arcs + drawn->arc_count; each++)
        if (each->side == 0)
            keys[count++] = (uint64_t)plain->groups[tier][plain->places[each->node]] << 32 |
                            plain->groups[tier][plain->places[each->other]];
    return count_keys(keys, count);
}

static long double ln_factorial(double x)
{
    return lgammal(x + 1.L);
}

static long double ln_choose(double n, double k)
{
    long double sum = 0;
    for (int i = 0; k <= 8 && i < k; i++)
        sum += log((n - i) / (i + 1));
    return k <= 8 ? sum : ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
}

/* q(e, n) also counts the sums of parts no larger than n. */
static double ln_partitions(size_t e, size_t n)
{
    double *ways = plain_array(e + 1, sizeof *ways);
    ways[0] = 1;
    for (size_t part = 1; part <= SBM_MIN(n, e); part++)
        for (size_t sum = part; sum <= e; sum++)
            ways[sum] += ways[sum - part];
    const double found = log(ways[e]);
    free(ways);
    return found;
}

typedef struct oracle {
    const test_graph *drawn;
    const hierarchy *plain;
    long double bernoulli, wiring, degrees, crowding, prior[SBM_MAX_HEIGHT + 1];
    double slack; /* for the blocks whose q is approximate */
} oracle;

static void price_degrees(oracle *sums, unsigned side, const double *size)
{
    const hierarchy *plain = sums->plain;
    uint64_t *keys = plain_array(plain->nodes, sizeof *keys);
    size_t *ends = plain_array(plain->count[1], sizeof *ends);
    for (size_t i = 0; i < sums->drawn->arc_count; i++)
        keys[sums->drawn->arcs[i].node] += sums->drawn->arcs[i].side == side;
    for (uint32_t node = 0; node < plain->nodes; node++) {
        const uint64_t block = plain->groups[1][plain->places[node]];
        sums->wiring -= ln_factorial(keys[node]);
        ends[block] += keys[node];
        keys[node] |= block << 32;
    }
    counted classes = count_keys(keys, plain->nodes);
    for (size_t i = 0; i < classes.count; i++)
        sums->degrees -= ln_factorial(classes.counts[i]);
    sbm_job job;
    sbm_counting counting;
    assert_ok(sbm_job_start(&job, NULL, &(sbm_error){0}));
    assert_ok(sbm_counting_open(&job, 100, &counting));
    for (uint32_t r = 0; r < plain->count[1]; r++) {
        const bool exact = ends[r] <= 10000;
        sums->wiring += ln_factorial(ends[r]);
        sums->degrees +=
            ln_factorial(size[r]) + (exact ? ln_partitions(ends[r], size[r])
                                           : sbm_log_partitions(&counting, ends[r], size[r]));
        sums->slack += exact ? 0 : 0.1;
    }
    sbm_counting_close(&counting);
    free_counted(&classes);
    free(ends);
}

static void price_cell(oracle *sums, unsigned tier, bool within, double n, double other,
                       double edges)
{
    const double ways_round = within && !sums->drawn->from.directed ? 2 : 1;
    edges /= ways_round;
    if (tier > 1) {
        const double pairs = ways_round == 2 ? n * (n + 1) / 2 : n * other;
        sums->prior[tier] += ln_choose(pairs + edges - 1, edges);
        return;
    }
    const long double placing = ln_choose(n * (other - within) / ways_round, edges);
    const long double repeats = ln_factorial(edges) + edges * log(ways_round);
    sums->bernoulli += placing;
    sums->wiring -= repeats;
    sums->crowding += placing - (edges * logl(n * other) - repeats);
}

static void price_tier(oracle *sums, unsigned tier, const counted *cells)
{
    const hierarchy *plain = sums->plain;
    const bool directed = sums->drawn->from.directed;
    const double items = plain->count[tier - 1];
    double *size = plain_array(plain->count[tier], sizeof *size);
    for (uint32_t place = 0; place < plain->nodes; place++)
        size[plain->groups[tier][place]] += place == 0 || plain->depths[place] >= tier - 1;
    sums->prior[tier] = ln_choose(items - 1, plain->count[tier] - 1) + ln_factorial(items) +
                        (tier == 2 && plain->height == 2 ? 0 : log(items));
    for (uint32_t group = 0; group < plain->count[tier]; group++)
        sums->prior[tier] -= ln_factorial(size[group]);
    for (size_t i = 0; i < cells->count; i++) {
        const uint32_t r = cells->keys[i] >> 32, s = (uint32_t)cells->keys[i];
        if (directed || r <= s)
            price_cell(sums, tier, r == s, size[r], size[s], cells->counts[i]);
    }
    for (unsigned side = 0; tier == 1 && side <= directed; side++)
        price_degrees(sums, side, size);
    free(size);
}

static sbm_status match_cells(void *user, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    counted *left = user;
    assert_in_range(count, 1, left->count);
    for (uint32_t i = 0; i < count; i++, left->count--) {
        assert_int_equal((uint64_t)from << 32 | cells[i].to, *left->keys++);
        assert_int_equal(cells[i].edges, *left->counts++);
    }
    return SBM_OK;
}

static void check_tables(const sbm_census *census, unsigned tier, size_t groups, counted cells)
{
    if (!census->links)
        return;
    assert_ok(sbm_links_visit(census->links, tier, 0, groups / 3, match_cells, &cells));
    assert_ok(
        sbm_links_visit(census->links, tier, groups / 3, groups - groups / 3, match_cells, &cells));
    assert_int_equal(cells.count, 0);
}

static void check_census(scratch *place, const test_graph *drawn, hierarchy plain)
{
    bench tight, roomy;
    sbm_census taken[2];
    open_bench(place, drawn, &plain, 32, 1, &tight);
    open_bench(place, drawn, &plain, 256, 2, &roomy);
    sbm_deal_close(roomy.deal);
    assert_ok(sbm_deal_open(&roomy.nesting, 2, &roomy.deal));
    assert_ok(sbm_census_take(tight.deal, drawn->from.hub, &taken[0]));
    assert_ok(sbm_census_take(roomy.deal, !drawn->from.hub, &taken[1]));
    oracle sums = {.drawn = drawn, .plain = &plain, .slack = 1e-7 * (double)drawn->arc_count};
    long double prior = 0;
    for (unsigned tier = 1; tier <= plain.height; tier++) {
        counted cells = count_cells(drawn, &plain, tier);
        price_tier(&sums, tier, &cells);
        prior += sums.prior[tier];
        for (unsigned i = 0; i < 2; i++)
            check_tables(&taken[i], tier, plain.count[tier], cells);
        assert_near(taken[0].tier_length[tier], tier > 1 ? sums.prior[tier] : 0, sums.slack);
        free_counted(&cells);
    }
    assert_near(taken[0].length[SBM_MODEL_BERNOULLI], prior + sums.bernoulli, sums.slack);
    assert_near(taken[0].length[SBM_MODEL_DEGREE_CORRECTED], prior + sums.wiring + sums.degrees,
                sums.slack);
    assert_near(taken[0].credit, SBM_MIN(-sums.crowding, sums.wiring), sums.slack);
    assert_memory_equal(taken[0].length, taken[1].length, sizeof taken[0].length);
    sbm_census_close(&taken[0]);
    sbm_census_close(&taken[1]);
    close_bench(&tight);
    close_bench(&roomy);
    free_hierarchy(&plain);
}

static void small_graphs_have_their_lengths(void **state)
{
    const uint32_t block_sizes[] = {1, 3, 40, 400};
    for (unsigned kind = 0; kind < 4; kind++) {
        test_graph drawn = draw_graph(*state, (recipe){900, 30, 12, 70, kind & 1, kind & 2});
        for (unsigned i = 0; i < 4 * SBM_COUNT(block_sizes); i++)
            check_census(*state, &drawn,
                         draw_hierarchy(900, block_sizes[i / 4], 3, i % 4 * (i % 4), 60));
        free_graph(&drawn);
    }
}

/* The hub's row outgrows its table, and the upper rows span the sets. */
static void rows_in_pieces_are_finished(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){300000, 100, 2, 70, false, true});
    check_census(*state, &drawn, draw_hierarchy(300000, 3, 9, 3, 1000));
    free_graph(&drawn);
}

static void a_block_may_outgrow_a_work_set(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){400000, 100, 1, 70, true, true});
    hierarchy plain = draw_hierarchy(400000, 20, 30, 2, 400000);
    memset(plain.depths + 1000, 0, 390000);
    number_groups(&plain);
    check_census(*state, &drawn, plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(small_graphs_have_their_lengths),
        scratch_test(rows_in_pieces_are_finished),
        scratch_test(a_block_may_outgrow_a_work_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
