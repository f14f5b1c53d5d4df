/* Soft figures, against the bound of docs/models.md, worked out from a sorted list of terms. */
#include <math.h>

#include "estimate/soft_figures.h"
#include "hierarchies.h"

typedef sbm_share node_shares[SBM_NESTED_SLOTS];

/* A node's other shares are in the next blocks, or now and then in any. */
static node_shares *draw_shares(const hierarchy *plain, bool hard)
{
    static const uint32_t weights[][SBM_NESTED_SLOTS] = {
        {SBM_ONE}, {SBM_ONE}, {SBM_ONE}, {SBM_ONE - 1, 1}, {9000, 7384}, {8192, 4096, 4000, 96}};
    node_shares *shares = plain_array(plain->nodes, sizeof *shares);
    const uint32_t k = plain->count[1];
    for (uint32_t node = 0; node < plain->nodes; node++) {
        sbm_random random = sbm_random_stream(3, node);
        const uint32_t *weight = weights[hard ? 0 : sbm_random_below(&random, SBM_COUNT(weights))];
        const uint32_t step =
            sbm_random_below(&random, 50) ? 1 : 1 + sbm_random_below(&random, k / 4);
        for (uint32_t slot = 0; slot < SBM_NESTED_SLOTS; slot++)
            shares[node][slot] = (sbm_share){
                (plain->groups[1][plain->places[node]] + slot * step) % k, weight[slot]};
    }
    return shares;
}

typedef struct term {
    uint64_t cell;
    double edges, self;
} term;

typedef struct oracle {
    bool directed, corrected;
    double visible;
    size_t blocks, count;
    term *terms;
    double (*totals)[3]; /* out-weight, in-weight and size */
    long double bound, entropy;
} oracle;

static int by_cell(const void *left, const void *right)
{
    const uint64_t a = ((const term *)left)->cell, b = ((const term *)right)->cell;
    return (a > b) - (a < b);
}

static double tau(sbm_share share)
{
    return (double)share.weight / SBM_ONE;
}

static void add_terms(oracle *sums, const node_shares from, const node_shares to, double edges,
                      double self)
{
    for (unsigned a = 0; a < SBM_NESTED_SLOTS && from[a].weight; a++)
        for (unsigned b = 0; b < SBM_NESTED_SLOTS && to[b].weight; b++)
            sums->terms[sums->count++] =
                (term){from[a].block * sums->blocks + to[b].block,
                       edges * tau(from[a]) * tau(to[b]), self * tau(from[a]) * tau(to[b])};
}

static void list_terms(oracle *sums, const test_graph *drawn, node_shares *shares)
{
    double(*degrees)[2] = plain_array(drawn->from.nodes, sizeof *degrees);
    for (const arc *each = drawn->arcs; each < drawn->arcs + drawn->arc_count; each++) {
        degrees[each->node][0] += each->side == 0;
        degrees[each->node][1] += each->side == sums->directed;
    }
    for (const arc *each = drawn->arcs; each < drawn->arcs + drawn->arc_count; each++) {
        if (each->side == 0)
            add_terms(sums, shares[each->node], shares[each->other], 1, 0);
        if (each->side == 0 && sums->corrected)
            sums->bound +=
                log(degrees[each->node][0] * degrees[each->other][1]) / (2 - sums->directed);
    }
    for (uint32_t node = 0; node < drawn->from.nodes; node++) {
        const double weight[] = {sums->corrected ? degrees[node][0] : 1,
                                 sums->corrected ? degrees[node][1] : 1, 1};
        add_terms(sums, shares[node], shares[node], 0, weight[0] * weight[1]);
        for (unsigned slot = 0; slot < SBM_NESTED_SLOTS && shares[node][slot].weight; slot++) {
            sums->entropy -= tau(shares[node][slot]) * log(tau(shares[node][slot]));
            for (unsigned i = 0; i < 3; i++)
                sums->totals[shares[node][slot].block][i] += weight[i] * tau(shares[node][slot]);
        }
    }
    qsort(sums->terms, sums->count, sizeof(term), by_cell);
    free(degrees);
}

static void check_cell(oracle *sums, const sbm_soft_figures *figures, term cell)
{
    const double pairs = sums->visible * (sums->totals[cell.cell / sums->blocks][0] *
                                              sums->totals[cell.cell % sums->blocks][1] -
                                          cell.self);
    const double rate = sums->corrected ? cell.edges / pairs
                                        : fmin(cell.edges / pairs, 1 - (1 - sums->visible) / 4);
    if (figures->pairs) {
        assert_near(figures->pairs[cell.cell], pairs, 1e-9 * pairs);
        if (pairs > 0)
            assert_near(figures->connectivity[cell.cell], rate, 1e-9 * rate);
        else
            assert_true(isnan(figures->connectivity[cell.cell]));
    }
    if (cell.edges == 0)
        return;
    const double zeros =
        pairs > cell.edges && !sums->corrected ? (pairs - cell.edges) * log1p(-rate) : 0;
    sums->bound +=
        (cell.edges * log(rate) + (sums->corrected ? -pairs * rate : zeros)) / (2 - sums->directed);
}

static void check_figures(oracle *sums, const sbm_soft_figures *figures, double nodes)
{
    assert_int_equal(figures->pairs != NULL, sums->blocks <= SBM_DENSE_FIGURE_BLOCKS);
    for (size_t i = 0, dense = 0;
         figures->pairs ? dense < sums->blocks * sums->blocks : i < sums->count;) {
        term cell = {.cell = figures->pairs ? dense++ : sums->terms[i].cell};
        for (; i < sums->count && sums->terms[i].cell == cell.cell; i++) {
            cell.edges += sums->terms[i].edges;
            cell.self += sums->terms[i].self;
        }
        check_cell(sums, figures, cell);
    }
    for (size_t u = 0; u < sums->blocks; u++)
        sums->bound += sums->totals[u][2] * log(sums->totals[u][2] / nodes);
    const double k = sums->blocks, half = sums->directed ? 1 : 0.5;
    const double penalty = (sums->directed ? k * k : k * (k + 1) / 2) / 2 *
                               log(half * nodes * (nodes - 1) * sums->visible) +
                           (k - 1) / 2 * log(nodes);
    assert_near(figures->entropy, sums->entropy, 1e-8 * nodes);
    assert_near(figures->lower_bound, sums->bound + sums->entropy, 1e-8 * nodes);
    assert_near(figures->icl, sums->bound - penalty, 1e-8 * nodes + 1e-14 * penalty);
}

static void check_count(scratch *place, const test_graph *drawn, hierarchy plain, bool corrected,
                        bool hard)
{
    node_shares *shares = draw_shares(&plain, hard);
    oracle sums = {.directed = drawn->from.directed,
                   .corrected = corrected,
                   .visible = hard ? 1 : 0.9,
                   .blocks = plain.count[1],
                   .terms = plain_array(16 * (drawn->arc_count + plain.nodes), sizeof(term)),
                   .totals = plain_array(plain.count[1], sizeof(double[3]))};
    list_terms(&sums, drawn, shares);
    double bounds[2];
    for (unsigned roomy = 0; roomy < 2; roomy++) {
        bench own;
        sbm_column column;
        sbm_soft_figures figures;
        open_bench(place, drawn, &plain, roomy ? 512 : 32, 1 + roomy, &own);
        assert_ok(sbm_column_open(&own.graph, sizeof *shares, &column));
        assert_ok(sbm_column_write(&column, 0, plain.nodes, shares));
        assert_ok(sbm_soft_figures_count(
            own.deal, hard ? NULL : &column,
            corrected ? SBM_MODEL_DEGREE_CORRECTED : SBM_MODEL_BERNOULLI, sums.visible, &figures));
        if (!roomy)
            check_figures(&sums, &figures, plain.nodes);
        bounds[roomy] = figures.lower_bound;
        sbm_soft_figures_close(&figures);
        sbm_column_close(&column);
        close_bench(&own);
    }
    assert_near(bounds[0], bounds[1], 0);
    free(sums.totals);
    free(sums.terms);
    free(shares);
    free_hierarchy(&plain);
}

static void small_graphs_have_their_bounds(void **state)
{
    for (unsigned directed = 0; directed < 2; directed++) {
        test_graph drawn = draw_graph(*state, (recipe){3000, 30, 6, 70, directed, true});
        for (unsigned kind = 0; kind < 8; kind++)
            check_count(*state, &drawn, draw_hierarchy(3000, kind & 4 ? 2 : 25, 3, 2, 60), kind & 1,
                        kind & 2);
        free_graph(&drawn);
    }
}

/* Under the low cap, the shares come in several windows, and the large block is in two of them. */
static void cells_in_pieces_are_finished(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){450000, 100, 1, 70, false, true});
    hierarchy plain = draw_hierarchy(450000, 4, 30, 2, 20000);
    memset(plain.depths + 1000, 0, 270000);
    number_groups(&plain);
    check_count(*state, &drawn, plain, true, false);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(small_graphs_have_their_bounds),
        scratch_test(cells_in_pieces_are_finished),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
