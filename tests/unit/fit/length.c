/* The change that a move or a merge promises is the difference of two lengths, each counted from
 * the labels. tests/oracle checks the length itself. */
#include <math.h>

#include "graphs.h"
#include "model/flat_prior.h"

enum { NODES = 240, BLOCKS = 80, ROUNDS = 150, FEW_CLASSES = 4 };
#define TOLERANCE 1e-6

typedef struct bench {
    test_graph drawn;
    sbm_graph graphs[2];
    sbm_labelling kept, fresh; /* one follows the changes, and one is counted afresh */
    sbm_label labels[NODES];
    sbm_random random;
} bench;

static double recount(bench *self, sbm_labelling *labelling)
{
    assert_ok(sbm_column_write(&labelling->labels, 0, NODES, self->labels));
    sbm_labelling_rewritten(labelling, BLOCKS);
    assert_ok(sbm_labelling_count(labelling));
    return sbm_length(&labelling->totals);
}

/* Tallies the edges of the nodes that are `moving`, and gives them their new label. */
static void describe(bench *self, const bool *moving, sbm_tally *tallies, sbm_move *move)
{
    const sbm_partition *totals = &self->kept.totals;
    sbm_degrees degrees[NODES] = {{0}};
    for (const arc *a = self->drawn.arcs; a < self->drawn.arcs + self->drawn.arc_count; a++) {
        degrees[a->node][a->side]++;
        if (moving[a->node] && moving[a->other])
            move->inner += a->side == 0;
        else if (moving[a->node])
            sbm_tally_add(&tallies[a->side], self->labels[a->other], 1);
    }
    move->followers = -1;
    for (uint32_t node = 0; node < NODES; node++) {
        if (!moving[node])
            continue;
        const sbm_node member = sbm_describe_node(totals, degrees[node]);
        for (unsigned side = 0; side < totals->sides; side++) {
            move->node.degree[side] += member.degree[side];
            move->node.class[side] = member.class[side];
            sbm_tally_add(&tallies[2], member.class[side], 1);
        }
        move->followers++;
        self->labels[node] = (sbm_label)move->to;
    }
    move->tally[0] = &tallies[0];
    move->tally[1] = &tallies[totals->sides - 1];
    move->classes = move->followers ? &tallies[2] : NULL;
}

/* In turn one node, about half a block, and now and then a whole one. */
static double make_move(bench *self, unsigned round)
{
    sbm_partition *totals = &self->kept.totals;
    const uint32_t leader = sbm_random_below(&self->random, NODES);
    sbm_move move = {.from = self->labels[leader]};
    do
        move.to = self->labels[sbm_random_below(&self->random, NODES)];
    while (move.to == move.from);
    bool moving[NODES];
    for (uint32_t node = 0; node < NODES; node++)
        moving[node] = node == leader || (self->labels[node] == move.from && round % 2 &&
                                          (round % 9 == 0 || sbm_random_below(&self->random, 2)));
    sbm_tally tallies[3] = {{0}};
    void *memory = calloc(3, sbm_tally_bytes(2 * NODES));
    void *next = memory;
    for (unsigned i = 0; i < 3; i++)
        next = sbm_tally_place(&tallies[i], next, 2 * NODES);
    describe(self, moving, tallies, &move);
    const double change = sbm_move_change(totals, &move);
    sbm_move_apply(totals, &move);
    free(memory);
    return change;
}

static void check_moves(bench *self, double length)
{
    for (unsigned round = 0; round < ROUNDS && self->kept.totals.occupied > 1; round++) {
        const double promised = length + make_move(self, round);
        length = recount(self, &self->fresh);
        assert_near(promised, length, TOLERANCE);
        assert_near(sbm_length(&self->kept.totals), length, TOLERANCE);
    }
}

static void check_merges(bench *self, double length)
{
    sbm_partition *totals = &self->kept.totals;
    sbm_supports supports;
    assert_ok(sbm_supports_open(totals, &supports));
    while (totals->occupied > 1) {
        const sbm_label to = self->labels[sbm_random_below(&self->random, NODES)];
        const sbm_label from = self->labels[sbm_random_below(&self->random, NODES)];
        if (to == from)
            continue;
        const double promised = length + sbm_merge_change(totals, &supports, to, from) +
                                sbm_fewer_blocks_change(totals, from);
        sbm_merge_apply(totals, &supports, to, from);
        for (uint32_t node = 0; node < NODES; node++)
            self->labels[node] = self->labels[node] == from ? to : self->labels[node];
        length = recount(self, &self->fresh);
        assert_near(promised, length, TOLERANCE);
    }
    sbm_free(totals->job, supports.bits);
}

/* What a model says of blocks and cells, one at a time, adds up to the length of its totals. */
static void check_cells(bench *self, double length)
{
    const sbm_partition *totals = &self->kept.totals;
    const sbm_model *model = totals->model;
    const sbm_counting *counting = totals->counting;
    const int64_t *size = totals->size;
    double sum = sbm_flat_prior(counting, totals->sides, (sbm_sided){NODES, 0}, totals->edges,
                                (sbm_sided){totals->blocks, 0});
    for (uint32_t r = 0; r < totals->blocks; r++) {
        sum += model->block_cost(counting, totals->sides, size[r], totals->ends[0][r],
                                 totals->ends[1][r]);
        sbm_cell row[BLOCKS];
        for (uint32_t s = 0; s < totals->blocks; s++)
            row[s] = (sbm_cell){(double)(size[r] * size[s]), sbm_partition_links(totals, r, s)};
        sum += model->off_diagonal_cost(counting, row, r) +
               model->diagonal_cost(counting, totals->sides, row + r, 1);
        if (totals->sides == 2)
            sum += model->off_diagonal_cost(counting, row + r + 1, totals->blocks - r - 1);
        for (uint32_t c = 0; model->degree_corrected && c < totals->classes->count; c++) {
            const double alike = sbm_class_counts(totals, c)[r];
            sum -= lgamma(alike + 1) + alike * lgamma(totals->classes->list[c].degree + 1);
        }
    }
    assert_near(sum, length, TOLERANCE);
}

static void check_rare_degrees(bench *self, double length)
{
    (void)length;
    double tabled = 0;
    double rare = 0;
    sbm_degree_classes_finish(&self->fresh.classes, FEW_CLASSES);
    recount(self, &self->fresh);
    assert_ok(sbm_labelling_exact_length(&self->kept, &tabled));
    assert_ok(sbm_labelling_exact_length(&self->fresh, &rare));
    assert_near(rare, tabled, TOLERANCE);
}

static void check_changes_with_rare_degrees(bench *self, double length)
{
    (void)length;
    sbm_degree_classes_finish(&self->kept.classes, FEW_CLASSES);
    sbm_degree_classes_finish(&self->fresh.classes, FEW_CLASSES);
    check_moves(self, recount(self, &self->kept));
    check_merges(self, sbm_length(&self->kept.totals));
}

/* Both models and directions, on a sparse graph in many blocks and a dense one in few. */
static void in_every_case(scratch *place, void (*check)(bench *self, double length))
{
    for (unsigned kind = 0; kind < 8; kind++) {
        const sbm_model_kind model = kind & 1 ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED;
        const bool dense = kind & 4;
        bench self = {
            .drawn = draw_graph(place, (recipe){NODES, 4, dense ? 120 : 4, 60, kind & 2, dense}),
            .random = {kind}};
        open_graph(place, &self.drawn, 0, 1, &self.graphs[0]);
        open_graph(place, &self.drawn, 0, 1, &self.graphs[1]);
        assert_ok(sbm_labelling_open(&self.graphs[0], model, &self.kept));
        assert_ok(sbm_labelling_open(&self.graphs[1], model, &self.fresh));
        for (uint32_t node = 0; node < NODES; node++)
            self.labels[node] = node * (dense ? 12 : BLOCKS) / NODES;
        check(&self, recount(&self, &self.kept));
        sbm_labelling_close(&self.fresh);
        sbm_labelling_close(&self.kept);
        sbm_graph_close(&self.graphs[1]);
        sbm_graph_close(&self.graphs[0]);
        free_graph(&self.drawn);
    }
}

static void a_move_changes_the_length_as_promised(void **state)
{
    in_every_case(*state, check_moves);
}

static void a_merge_changes_the_length_as_promised(void **state)
{
    in_every_case(*state, check_merges);
}

static void blocks_and_cells_add_up_to_the_length(void **state)
{
    in_every_case(*state, check_cells);
}

static void rare_degrees_count_in_the_exact_length(void **state)
{
    in_every_case(*state, check_rare_degrees);
}

static void changes_are_as_promised_with_rare_degrees(void **state)
{
    in_every_case(*state, check_changes_with_rare_degrees);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_move_changes_the_length_as_promised),
        scratch_test(a_merge_changes_the_length_as_promised),
        scratch_test(blocks_and_cells_add_up_to_the_length),
        scratch_test(rare_degrees_count_in_the_exact_length),
        scratch_test(changes_are_as_promised_with_rare_degrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
