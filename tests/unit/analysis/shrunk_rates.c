/* Predictions and draws from a saved hierarchy, against sums over every pair of nodes. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>

#include "analysis/holdout_pairs.h"
#include "fit/law/shrunk_rates.h"
#include "fit/saved/format.h"
#include "planted_fit.h"
#include "sbm/predict.h"
#include "sbm/simulate.h"

enum { NODES = 150, VARIANTS = 8 };

typedef struct setting {
    test_graph drawn;
    hierarchy plain;
    planted_fit fit;
    bool directed, corrected;
    /* Between the blocks of each two nodes: the rate of their lowest linked cell, and their own. */
    double linked[NODES][NODES], rates[NODES][NODES];
    float thetas[2 * NODES];
    uint32_t member[NODES]; /* of each block */
} setting;

static setting the;

static double weight(uint32_t node, unsigned side)
{
    return the.corrected ? the.fit.degrees[node][side & the.directed] : 1;
}

static double spread_of(unsigned tier, uint32_t group)
{
    double nodes = 0, out = 0, in = 0, products = 0;
    for (uint32_t i = 0; i < NODES; i++)
        if (group_of(&the.fit, tier, i) == group) {
            nodes++;
            out += weight(i, 0);
            in += weight(i, 1);
            products += weight(i, 0) * weight(i, 1);
        }
    return fmax(nodes * products / (out * in), 1);
}

static double children_of(unsigned tier, uint32_t group)
{
    bool seen[NODES] = {false};
    double count = 0;
    for (uint32_t i = 0; tier > 1 && i < NODES; i++)
        if (group_of(&the.fit, tier, i) == group && !seen[group_of(&the.fit, tier - 1, i)]) {
            seen[group_of(&the.fit, tier - 1, i)] = true;
            count++;
        }
    return count;
}

typedef struct cell_sums {
    double edges, plain, weighted;
} cell_sums;

static void sum_cells(unsigned tier, cell_sums sums[NODES][NODES])
{
    const double visible = 1 - the.fit.options.holdout;
    memset(sums, 0, NODES * sizeof *sums);
    for (uint32_t i = 0; i < NODES; i++)
        for (uint32_t j = 0; j < NODES; j++) {
            const uint32_t r = group_of(&the.fit, tier, i), s = group_of(&the.fit, tier, j);
            if (i == j || (!the.directed && r == s && i > j))
                continue;
            sums[r][s].edges += has_arc(&the.drawn, (arc){i, 0, j});
            sums[r][s].plain += visible;
            sums[r][s].weighted += visible * weight(i, 0) * weight(j, 1);
        }
}

/* Replaces the rates of the tier above by this one's, wherever its cell has an edge. */
static void shrink_tier(unsigned tier)
{
    static cell_sums sums[NODES][NODES];
    double spreads[NODES], children[NODES];
    sum_cells(tier, sums);
    for (uint32_t group = 0; group < NODES; group++) {
        spreads[group] = spread_of(tier, group);
        children[group] = children_of(tier, group);
    }
    for (uint32_t pair = 0; pair < NODES * NODES; pair++) {
        const uint32_t i = pair / NODES, j = pair % NODES;
        const uint32_t r = group_of(&the.fit, tier, i), s = group_of(&the.fit, tier, j);
        const cell_sums cell = sums[r][s];
        if (cell.edges == 0)
            continue;
        const double zeros = fmax(cell.plain - cell.edges, 1e-4);
        const double open = cell.weighted * zeros / (zeros + spreads[r] * spreads[s] * cell.edges);
        const double rate = tier == the.plain.height
                                ? cell.edges / open
                                : (cell.edges + 1) / (open + 1 / the.linked[i][j]);
        const double below = r == s && !the.directed ? children[r] * (children[r] + 1) / 2
                                                     : children[r] * children[s];
        the.linked[i][j] = rate;
        the.rates[i][j] = tier == 1 ? rate : 1 / (cell.weighted / below + 1 / rate);
    }
}

/* The variant's bits choose the direction, the model, and a sparse or a dense graph. */
static void set_up(scratch *place, int variant, sbm_fit_options options, unsigned most_depth)
{
    the.directed = variant & 1;
    the.corrected = variant & 2;
    the.drawn =
        draw_graph(place, (recipe){NODES, 10, variant & 4 ? 30 : 3, 85, the.directed, variant & 4});
    the.plain = draw_hierarchy(NODES, 4, 3, most_depth, 5);
    options.model = the.corrected ? SBM_MODEL_DEGREE_CORRECTED : SBM_MODEL_BERNOULLI;
    the.fit = (planted_fit){&the.drawn, &the.plain, .options = options};
    open_planted_fit(place, SIZE_MAX, &the.fit);
    write_planted_fit(place, &the.fit);
    assert_ok(sbm_column_read(&the.fit.state.law.pulls, 0, NODES, the.thetas));
    for (unsigned tier = the.plain.height; tier > 0; tier--)
        shrink_tier(tier);
    for (uint32_t node = 0; node < NODES; node++)
        the.member[group_of(&the.fit, 1, node)] = node;
}

static void tear_down(void)
{
    close_planted_fit(&the.fit);
    free_hierarchy(&the.plain);
    free_graph(&the.drawn);
}

static double naive_probability(uint32_t source, uint32_t target)
{
    sbm_share from[SBM_NESTED_SLOTS], to[SBM_NESTED_SLOTS];
    planted_shares(&the.fit, source, from);
    planted_shares(&the.fit, target, to);
    double sum = 0;
    for (int u = 0; u < SBM_NESTED_SLOTS; u++)
        for (int v = 0; v < SBM_NESTED_SLOTS; v++) {
            const double rate = the.rates[the.member[from[u].block]][the.member[to[v].block]];
            const double odds = rate * the.thetas[source << the.directed] *
                                the.thetas[(target << the.directed) + the.directed];
            sum += odds / (1 + odds) * from[u].weight / SBM_ONE * to[v].weight / SBM_ONE;
        }
    return source == target ? 0 : sum;
}

static FILE *open_in(scratch *place, const char *name, const char *mode, char *path)
{
    assert_ok(sbm_path_join(&place->job, path, place->directory, name));
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    return file;
}

/* Reads a row of numbers, past any comment or header. */
static bool read_row(FILE *file, double *values, int count)
{
    char line[100], *at = line;
    do {
        if (!fgets(line, sizeof line, file))
            return false;
    } while (*line == '#' || *line == 's');
    for (int i = 0; i < count; i++)
        values[i] = strtod(at, &at);
    return true;
}

static sbm_status predict_every_pair(scratch *place, FILE **answers)
{
    char questions[PATH_MAX], path[PATH_MAX];
    FILE *file = open_in(place, "questions", "w", questions);
    for (uint32_t pair = 0; pair < NODES * NODES; pair++)
        fprintf(file, "%u %u\n", pair % NODES, pair / NODES);
    assert_int_equal(fclose(file), 0);
    *answers = open_in(place, "answers", "w+", path);
    return sbm_predict(place->directory, questions, fileno(*answers), &(sbm_predict_options){0},
                       &place->job.runtime, &(sbm_predict_summary){0}, &place->error);
}

static void every_pair_has_its_shrunk_probability(void **state)
{
    for (int variant = 0; variant < VARIANTS + 2; variant++) {
        const sbm_fit_options options = {.holdout = variant % 3 ? 0 : 0.3, .hard = variant == 5};
        set_up(*state, variant, options, variant < VARIANTS ? 4 : variant - VARIANTS);
        FILE *answers = NULL;
        assert_ok(predict_every_pair(*state, &answers));
        assert_int_equal(fseek(answers, 0, SEEK_SET), 0);
        uint32_t pair = 0;
        for (double row[3]; read_row(answers, row, 3); pair++) {
            const double expected = naive_probability(pair % NODES, pair / NODES);
            assert_true(row[0] == pair % NODES && (uint32_t)row[1] == pair / NODES);
            assert_near(row[2], expected, 1e-5 * expected + 1e-15);
        }
        assert_int_equal(pair, NODES * NODES);
        assert_int_equal(fclose(answers), 0);
        tear_down();
    }
}

/* Under the Bernoulli model it is each block's degrees that add up. The planted shares are in
 * blocks at random, so the rate between two of a node's blocks is not what the refit takes it for.
 */
static void expected_degrees_are_the_observed_ones(void **state)
{
    for (int variant = 0; variant < VARIANTS; variant++) {
        const sbm_fit_options options = {.holdout = variant % 3 ? 0 : 0.3, .hard = variant % 5 < 3};
        set_up(*state, variant, options, 4);
        double excess[NODES][2] = {{0}}, ends = 0, total = 0, amiss = 0;
        for (uint32_t i = 0; i < NODES; i++)
            for (unsigned side = 0; side <= the.directed; side++) {
                double *own = &excess[the.corrected ? i : group_of(&the.fit, 1, i)][side];
                for (uint32_t j = 0; j < NODES; j++)
                    *own += (1 - options.holdout) * naive_probability(side ? j : i, side ? i : j);
                *own -= the.fit.degrees[i][side];
                ends += the.fit.degrees[i][side];
            }
        for (uint32_t i = 0; i < NODES; i++) {
            total += excess[i][0] + excess[i][1];
            amiss += fabs(excess[i][0]) + fabs(excess[i][1]);
        }
        assert_near(total / ends, 0, options.hard ? 0.01 : 0.02);
        assert_near(amiss / ends, 0, options.hard ? 0.01 : 0.03);
        tear_down();
    }
}

static void hidden_pairs_are_scored_by_the_same_law(void **state)
{
    set_up(*state, 6, (sbm_fit_options){.holdout = 0.3}, 4);
    sbm_job *job = &the.fit.job;
    sbm_holdout holdout = {.job = job, .visible = the.drawn.store, .stride = 1};
    assert_ok(sbm_writer_open_spill(job, &holdout.pairs));
    double loss = 0;
    for (uint32_t i = 0; i < NODES; i++)
        for (uint32_t j = 0; j < NODES; j++) {
            const sbm_hidden_pair pair = {i, j, has_arc(&the.drawn, (arc){i, 0, j})};
            const double chance = naive_probability(i, j);
            for (int copy = 0; copy < 3 && i != j; copy++) {
                sbm_write(&holdout.pairs, &pair, sizeof pair);
                holdout.counts[pair.linked]++;
                loss -= log(fmax(pair.linked ? chance : 1 - chance, 1.0 / NODES / NODES));
            }
        }
    assert_ok(sbm_writer_flush(&holdout.pairs));
    sbm_holdout_scores scores[2];
    assert_ok(sbm_holdout_score(&holdout, &the.fit.state.result, &scores[0]));
    job->runtime.memory = job->charged + 7 * SBM_MIB;
    assert_ok(sbm_holdout_score(&holdout, &the.fit.state.result, &scores[1]));
    assert_near(scores[0].log_loss, loss / (3 * NODES * (NODES - 1)), 1e-6);
    assert_true(scores[0].log_loss == scores[1].log_loss && scores[0].auc == scores[1].auc);
    assert_ok(sbm_writer_close(&holdout.pairs));
    tear_down();
}

/* Adds one draw's edges to the counts by the numbers of their two blocks. */
static void count_draw(scratch *place, uint64_t seed, double counts[NODES][NODES])
{
    char edges[PATH_MAX], truth[PATH_MAX];
    assert_ok(sbm_path_join(&place->job, edges, place->directory, "edges"));
    assert_ok(sbm_path_join(&place->job, truth, place->directory, "truth"));
    const sbm_simulate_options options = {
        .edges = edges, .truth = truth, .seed = seed, .force = true};
    assert_ok(sbm_simulate_fitted(place->directory, &options, &place->job.runtime,
                                  &(sbm_simulate_summary){0}, &place->error));
    uint32_t blocks[NODES] = {0};
    bool linked[NODES][NODES] = {{false}};
    double row[2];
    FILE *file = open_in(place, "truth", "r", truth);
    while (read_row(file, row, 2))
        blocks[(int)row[0]] = (uint32_t)row[1];
    assert_int_equal(fclose(file), 0);
    file = open_in(place, "edges", "r", edges);
    while (read_row(file, row, 2)) {
        const int source = (int)row[0], target = (int)row[1];
        assert_true(source != target && !linked[source][target]);
        linked[source][target] = true;
        linked[target][source] |= !the.directed;
        counts[blocks[source]][blocks[target]]++;
    }
    assert_int_equal(fclose(file), 0);
}

enum { DRAWS = 60 };

/* Each is by the numbers of two blocks. */
typedef struct cell_tables {
    double counts[NODES][NODES], means[NODES][NODES], variances[NODES][NODES];
    bool fitted[NODES][NODES]; /* the fit has an edge there */
} cell_tables;

static void add_expectations(cell_tables *cell)
{
    sbm_hierarchy *numbered = &the.fit.state.hierarchy;
    for (uint32_t i = 0; i < NODES; i++)
        for (uint32_t j = 0; j < NODES; j++) {
            const uint32_t r = sbm_number_of(numbered, 1, group_of(&the.fit, 1, i));
            const uint32_t s = sbm_number_of(numbered, 1, group_of(&the.fit, 1, j));
            const double chance = the.directed || r != s || i < j ? naive_probability(i, j) : 0;
            cell->means[r][s] += DRAWS * chance;
            cell->variances[r][s] += DRAWS * chance * (1 - chance);
            cell->fitted[r][s] |= has_arc(&the.drawn, (arc){i, 0, j});
        }
}

/* A count is a sum of independent trials, so the squared scores of all cells add up to about their
 * number. The cells without a fitted edge, which are drawn in runs, are also summed alone. */
static void check_counts(const cell_tables *cell)
{
    double squares = 0, cells = 0, excess[2] = {0}, variances[2] = {0};
    for (uint32_t r = 0; r < the.plain.count[1]; r++)
        for (uint32_t s = the.directed ? 0 : r; s < the.plain.count[1]; s++) {
            const double turned = the.directed || r == s ? 0 : cell->counts[s][r];
            const double off = cell->counts[r][s] + turned - cell->means[r][s];
            const double variance = cell->variances[r][s];
            excess[cell->fitted[r][s]] += off;
            variances[cell->fitted[r][s]] += variance;
            squares += variance >= 2 ? off * off / variance : 0;
            cells += variance >= 2;
        }
    assert_true(cells > 100 && variances[0] > 500);
    assert_near(squares, cells, 4 * sqrt(2.5 * cells));
    assert_near(excess[0], 0, 4 * sqrt(variances[0]));
    assert_near(excess[1], 0, 4 * sqrt(variances[1]));
}

static void draws_follow_the_probabilities(void **state)
{
    for (int variant = 0; variant < VARIANTS; variant++) {
        set_up(*state, variant, (sbm_fit_options){.hard = true}, 4);
        cell_tables *cell = plain_array(1, sizeof *cell);
        for (uint64_t seed = 0; seed < DRAWS; seed++)
            count_draw(*state, seed, cell->counts);
        add_expectations(cell);
        check_counts(cell);
        free(cell);
        tear_down();
    }
}

static void damage_anywhere_is_noticed(void **state)
{
    scratch *place = *state;
    set_up(place, 3, (sbm_fit_options){0}, 4);
    char path[PATH_MAX];
    sbm_file file;
    uint64_t bytes = 0;
    assert_ok(sbm_path_join(&place->job, path, place->directory, SBM_SAVED_FIT_NAME));
    assert_ok(sbm_file_open(&place->job, path, O_RDWR, &file));
    assert_ok(sbm_file_size(&file, &bytes));
    const sbm_simulate_options options = {.edges = "/dev/null"};
    for (uint64_t at = 0; at < bytes; at += at < 1500 ? 1 : 37) {
        uint8_t byte = 0;
        assert_ok(sbm_file_read(&file, at, &byte, 1));
        assert_ok(sbm_file_write(&file, at, &(uint8_t){byte ^ 4}, 1));
        assert_int_equal(sbm_simulate_fitted(place->directory, &options, &place->job.runtime,
                                             &(sbm_simulate_summary){0}, &place->error),
                         SBM_ERROR_DAMAGED);
        assert_ok(sbm_file_write(&file, at, &byte, 1));
    }
    assert_ok(sbm_file_close(&file));
    tear_down();
}

/* A page that could not be read or written leaves zeros. The search for a parent must still end. */
static void a_lost_row_is_an_error(void **state)
{
    scratch *place = *state;
    set_up(place, 7, (sbm_fit_options){0}, 4);
    sbm_saved_reader saved = {0};
    sbm_shrunk_rates rates = {0};
    sbm_rated_rows rated = {.rates = &rates};
    unsigned highest = 0;
    assert_ok(sbm_saved_open(&place->job, place->directory, &saved));
    assert_ok(sbm_shrunk_rates_open(&saved, SBM_MIB, &rates));
    assert_ok(sbm_rated_rows_open(&rated, SBM_MIB));
    assert_ok(sbm_rated_rows_seek(&rated, 0, &highest));
    struct sbm_rated_row *parent = &rated.rows[2];
    assert_true(parent->count > 1);
    memset(parent->cells.data, 0, parent->cells.direct * parent->cells.width);
    rated.rows[1].from = SBM_NO_BLOCK;
    assert_int_equal(sbm_rated_rows_seek(&rated, 0, &highest), SBM_ERROR_DAMAGED);
    sbm_rated_rows_close(&rated);
    sbm_shrunk_rates_close(&rates);
    sbm_saved_close(&saved);
    tear_down();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_pair_has_its_shrunk_probability),
        scratch_test(expected_degrees_are_the_observed_ones),
        scratch_test(hidden_pairs_are_scored_by_the_same_law),
        scratch_test(draws_follow_the_probabilities),
        scratch_test(damage_anywhere_is_noticed),
        scratch_test(a_lost_row_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
