/* The numbers, matrices and profiles of a planted hierarchy, against counts over its plain arrays.
 */
#include <fcntl.h>
#include <math.h>

#include "fit/saved/format.h"
#include "output/writers.h"
#include "planted_fit.h"

typedef struct plain_tier {
    uint32_t count;
    uint32_t *members, *first_node, *number;
    double *edges; /* count × count, by the groups' numbers */
} plain_tier;

static plain_tier count_tier(const planted_fit *fit, unsigned tier)
{
    const size_t count = fit->plain->count[tier];
    const plain_tier plain = {
        count, plain_array(count, sizeof(uint32_t)), plain_array(count, sizeof(uint32_t)),
        plain_array(count, sizeof(uint32_t)), plain_array(count * count, sizeof(double))};
    for (uint32_t node = fit->plain->nodes; node-- > 0;) {
        plain.members[group_of(fit, tier, node)]++;
        plain.first_node[group_of(fit, tier, node)] = node;
    }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            plain.number[a] +=
                plain.members[b] > plain.members[a] ||
                (plain.members[b] == plain.members[a] && plain.first_node[b] < plain.first_node[a]);
    for (const arc *edge = fit->drawn->arcs; edge < fit->drawn->arcs + fit->drawn->arc_count;
         edge++)
        plain.edges[plain.number[group_of(fit, tier, edge->node)] * count +
                    plain.number[group_of(fit, tier, edge->other)]] += edge->side == 0;
    return plain;
}

static void free_tier(plain_tier *plain)
{
    free(plain->members);
    free(plain->first_node);
    free(plain->number);
    free(plain->edges);
}

/* `line` is a block's row or column, with its cells `step` apart. Returns their sum. */
static double check_partners(const sbm_partner *partners, const double *line, size_t step,
                             uint32_t count, uint32_t own)
{
    double all = 0;
    for (uint32_t other = 0; other < count; other++)
        all += line[other * step];
    uint32_t taken[SBM_PARTNERS] = {own, own, own};
    for (int place = 0; place < SBM_PARTNERS; place++) {
        double most = 0;
        for (uint32_t other = 0; other < count; other++)
            if (line[other * step] > most && other != own && (place < 1 || other != taken[0]) &&
                (place < 2 || other != taken[1])) {
                most = line[other * step];
                taken[place] = other;
            }
        assert_near(partners[place].share, most > 0 ? most / all : 0, 1e-12);
        assert_int_equal(partners[place].block, most > 0 ? taken[place] : 0);
    }
    return all;
}

static void check_level(planted_fit *fit, unsigned tier)
{
    plain_tier plain = count_tier(fit, tier), above = count_tier(fit, tier + 1);
    const size_t count = plain.count;
    double inside = 0, edges = 0;
    for (uint32_t group = 0; group < count; group++) {
        const uint32_t number = plain.number[group];
        const sbm_block_summary block = sbm_profile_block(&fit->finished.profile, tier - 1, number);
        assert_int_equal(block.members, plain.members[group]);
        assert_int_equal(block.parent,
                         above.number[group_of(fit, tier + 1, plain.first_node[group])]);
        const double out =
            check_partners(block.partners[0], plain.edges + number * count, 1, count, number);
        const double in =
            fit->drawn->from.directed
                ? check_partners(block.partners[1], plain.edges + number, count, count, number)
                : out;
        const double own = plain.edges[number * count + number];
        assert_near(block.mean_degree[0], out / block.members, 1e-9);
        if (out + in > 0)
            assert_near(block.inside, 2 * own / (out + in), 1e-12);
        inside += own;
        edges += out;
    }
    assert_int_equal(fit->finished.profile.level[tier - 1].blocks, count);
    assert_near(fit->finished.profile.level[tier - 1].inside, inside / edges, 1e-12);
    free_tier(&plain);
    free_tier(&above);
}

static void every_level_follows_from_the_edges(void **state)
{
    for (int directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(*state, (recipe){4000, 40, 12, 70, directed, true});
        hierarchy plain = draw_hierarchy(4000, 3, 6, 4, 50);
        planted_fit fit = {&drawn, &plain, .options.model = SBM_MODEL_DEGREE_CORRECTED};
        open_planted_fit(*state, SIZE_MAX, &fit);
        assert_true(plain.count[1] > SBM_DENSE_FIGURE_BLOCKS && plain.height == 5);
        assert_null(fit.state.result.connectivity);
        assert_false(fit.finished.checks[SBM_CHECK_A1].applies);
        assert_int_equal(fit.finished.profile.levels, 4);
        for (unsigned tier = 1; tier < plain.height; tier++)
            check_level(&fit, tier);
        close_planted_fit(&fit);
        free_hierarchy(&plain);
        free_graph(&drawn);
    }
}

static void few_blocks_have_matrices_by_their_numbers(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){600, 6, 20, 70, true, false});
    hierarchy plain = draw_hierarchy(600, 15, 4, 3, 20);
    planted_fit fit = {&drawn, &plain, .options = {.model = SBM_MODEL_BERNOULLI, .hard = true}};
    open_planted_fit(*state, SIZE_MAX, &fit);
    const sbm_fit_result *result = &fit.state.result;
    plain_tier blocks = count_tier(&fit, 1);
    for (uint32_t a = 0; a < blocks.count; a++) {
        assert_near(result->proportions[blocks.number[a]], blocks.members[a] / 600.0, 1e-15);
        for (uint32_t b = 0; b < blocks.count; b++) {
            const size_t at = (size_t)blocks.number[a] * blocks.count + blocks.number[b];
            const double pairs = (double)blocks.members[a] * (blocks.members[b] - (a == b));
            assert_near(result->pairs[at], pairs, 1e-9);
            if (pairs > 0)
                assert_near(result->connectivity[at], blocks.edges[at] / pairs, 1e-12);
        }
    }
    free_tier(&blocks);
    close_planted_fit(&fit);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

static uint64_t checksum_of_outputs(scratch *place)
{
    const char *const names[] = {SBM_MEMBERSHIPS_NAME, SBM_POSTERIOR_NAME, SBM_HIERARCHY_NAME,
                                 SBM_SAVED_FIT_NAME, SBM_REPORT_NAME};
    uint64_t all = 0;
    for (size_t i = 0; i < SBM_COUNT(names); i++) {
        char path[PATH_MAX];
        sbm_file file;
        uint64_t bytes = 0, checksum = 0;
        assert_ok(sbm_path_join(&place->job, path, place->directory, names[i]));
        assert_ok(sbm_file_open(&place->job, path, O_RDONLY, &file));
        assert_ok(sbm_file_size(&file, &bytes));
        assert_ok(sbm_file_checksum(&file, bytes, &checksum));
        assert_ok(sbm_file_close(&file));
        if (strcmp(names[i], SBM_REPORT_NAME) == 0)
            assert_true(bytes < 3 * SBM_MIB);
        all = sbm_hash(all, checksum);
    }
    return all;
}

static void the_outputs_depend_on_neither_room_nor_threads(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){150000, 500, 4, 70, true, true});
    hierarchy plain = draw_hierarchy(150000, 2, 8, 5, 100);
    uint64_t checksums[2];
    for (int tight = 0; tight < 2; tight++) {
        planted_fit fit = {&drawn, &plain, .options.model = SBM_MODEL_DEGREE_CORRECTED};
        fit.more_threads = (unsigned)tight;
        open_planted_fit(*state, tight ? 5 * SBM_MIB : SIZE_MAX, &fit);
        assert_int_equal(fit.state.result.threads, 1 + tight);
        assert_int_equal(fit.state.hierarchy.totals.records.tags != NULL, tight);
        assert_int_equal(fit.finished.profile.links[1].records.tags != NULL, tight);
        write_planted_fit(*state, &fit);
        checksums[tight] = checksum_of_outputs(*state);
        close_planted_fit(&fit);
    }
    assert_int_equal(checksums[0], checksums[1]);
    free_hierarchy(&plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_level_follows_from_the_edges),
        scratch_test(few_blocks_have_matrices_by_their_numbers),
        scratch_test(the_outputs_depend_on_neither_room_nor_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
