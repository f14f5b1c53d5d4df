#include "search/move.h"

#include <math.h>

#include "base/random.h"
#include "model/scorer.h"
#include "model/weights/length.h"
#include "search/proposal.h"

typedef struct mover {
    sbm_partition *totals; /* kept up to date after each node, or each batch */
    const sbm_partition *model;
    sbm_proposal proposal;
    double (*growth)[2]; /* see sbm_move */
    sbm_move_settings settings;
    uint32_t left_nodes;
    bool in_order, last;
} mover;

SBM_INLINE void tally_labels(sbm_tally *tally, bool marking, const sbm_label *labels,
                             const uint32_t *index, uint32_t length)
{
    sbm_tally local = *tally;
    for (const uint32_t *end = index + length; index < end; index++) {
        __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
        sbm_tally_put(&local, marking, labels[*index], 1);
    }
    tally->count = local.count;
    tally->marks = local.marks;
}

/* The tallies of the marks follow the scorer in a worker's scratch. */
SBM_INLINE sbm_mark_powers *marks_of(const mover *self, sbm_scorer *scorer, unsigned side)
{
    const uint32_t blocks = self->model->blocks;
    return (sbm_mark_powers *)((char *)scorer + sbm_scorer_bytes(blocks)) +
           (size_t)side * (blocks + 1);
}

SBM_INLINE void tally_marks(sbm_tally *tally, sbm_mark_powers *sums, bool marking,
                            const sbm_chunk *chunk, const uint32_t *index, uint32_t length)
{
    const sbm_label *labels = chunk->near[0];
    const sbm_edge_mark *mark = chunk->marks + (index - chunk->index);
    sbm_tally local = *tally;
    for (const uint32_t *end = index + length; index < end; index++) {
        __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
        const sbm_label label = labels[*index];
        sbm_tally_put(&local, marking, label, 1);
        sums[label] += sbm_powers_of(*mark++);
    }
    tally->count = local.count;
    tally->marks = local.marks;
}

static void score_marks(const mover *self, sbm_scorer *scorer)
{
    const size_t stride = self->model->stride;
    sbm_term *end = scorer->terms;
    for (unsigned side = 0; side < self->model->sides; side++) {
        const sbm_tally *tally = &scorer->tally[side];
        const sbm_mark_powers *sums = marks_of(self, scorer, side);
        for (unsigned power = 0; power < self->model->powers; power++)
            for (const uint32_t *v = tally->blocks; v < tally->blocks + tally->count; v++)
                *end++ = (sbm_term){self->proposal.marks.powers[side][power] + *v * stride,
                                    (float)(int64_t)sums[*v][power]};
    }
    sbm_score(scorer->scores, scorer->terms, end, stride, scorer->scores);
}

SBM_INLINE void score_node(const mover *self, sbm_scorer *scorer, const sbm_node *node, bool left)
{
    const size_t stride = self->model->stride;
    const float *by_class = self->proposal.by_class;
    const size_t tabled = self->model->classes->tabled;
    sbm_term *end = scorer->terms;
    for (unsigned side = 0; side < self->model->sides; side++) {
        end = sbm_tally_terms(end, &scorer->tally[side], self->proposal.link[side], stride, 1);
        if (!by_class)
            continue;
        *end++ = node->class[side] < tabled ? (sbm_term){by_class + node->class[side] * stride, 1}
                                            : (sbm_term)
        {
            by_class + (tabled + side) * stride, (float)node->degree[side]
        };
    }
    sbm_score(sbm_side_prior(self->proposal.prior, left, stride), scorer->terms, end, stride,
              scorer->scores);
    if (self->model->powers)
        score_marks(self, scorer);
}

/* The most that a move may lengthen the description: a logistic draw. Without noise it must save a
 * little, lest rounding send a node to and fro. */
SBM_INLINE double tolerance(const sbm_move_settings *settings, uint32_t node)
{
    if (settings->temperature == 0)
        return -1e-6;
    sbm_random random = sbm_random_stream(settings->key, node);
    const float unit = (float)sbm_random_unit(&random) * 0.9999F;
    return settings->temperature * logf(unit / (1 - unit));
}

/* The linear score flatters a node's own block, whose totals include the node. This is about the
 * most that it can be out by. */
SBM_INLINE float flattery(const mover *self, const sbm_scorer *scorer, const sbm_move *move)
{
    const float degree = (float)(move->node.degree[0] + move->node.degree[1]);
    const float size = (float)self->totals->size[move->from];
    const float ends = (float)(self->totals->ends[0][move->from] + 1);
    return 1 +
           0.4F * (float)(1 + self->totals->powers) *
               (float)(scorer->tally[0].count + scorer->tally[1].count) +
           degree * degree / ends + 100 / (size * size);
}

/* True if `best` should happen. */
SBM_INLINE bool choose(const mover *self, sbm_scorer *scorer, uint32_t node, sbm_move *best)
{
    const sbm_partition *totals = self->totals;
    float *scores = scorer->scores;
    const float hopeless = self->settings.tries > 1
                               ? SBM_NEVER / 2
                               : scores[best->from] - flattery(self, scorer, best);
    scores[best->from] = SBM_NEVER;
    float top = sbm_top_score(scores, totals->stride);
    if (top < hopeless - 8 * self->settings.temperature)
        return false;
    double least = tolerance(&self->settings, node);
    sbm_move move = *best;
    for (unsigned try = 1; top > hopeless - least; try++) {
        move.to = sbm_block_with(scores, top);
        const double change = totals->size[move.to] ? sbm_move_change(totals, &move) : least;
        if (change < least) {
            least = change;
            *best = move;
        }
        if (try == self->settings.tries)
            break;
        scores[move.to] = SBM_NEVER;
        top = sbm_top_score(scores, totals->stride);
    }
    return best->to != best->from;
}

SBM_INLINE void move_node(const mover *self, sbm_scorer *scorer, const sbm_chunk *chunk,
                          uint32_t node)
{
    sbm_partition *totals = self->totals;
    const uint32_t i = node - chunk->first;
    const uint32_t from = ((const sbm_label *)chunk->own[0])[i];
    chunk->changed[i] = 0;
    if (totals->size[from] == 1 && totals->occupied <= self->settings.min_blocks)
        return;
    sbm_move move = {.node = sbm_describe_node(totals, chunk->degrees[i]),
                     .tally = {&scorer->tally[0], &scorer->tally[totals->sides - 1]},
                     .from = from,
                     .to = from,
                     .growth = self->growth};
    for (unsigned side = 0; totals->powers && side < 2; side++)
        move.marks[side] = marks_of(self, scorer, side & (totals->sides - 1));
    score_node(self, scorer, &move.node, node < self->left_nodes);
    if (!choose(self, scorer, node, &move))
        return;
    chunk->changed[i] = 1;
    if (chunk->screening)
        return;
    if (self->in_order)
        sbm_move_apply(totals, &move);
    else
        sbm_move_links(sbm_matrix_like(totals->links, chunk->sums), &move);
    if (totals->powers && !self->in_order)
        sbm_move_marks(totals, chunk->sums, &move);
    ((sbm_label *)chunk->next[0])[i] = (sbm_label)move.to;
}

SBM_INLINE void extend_node(const mover *self, sbm_scorer *scorer, const sbm_chunk *chunk,
                            uint32_t node)
{
    const uint32_t i = node - chunk->first;
    const uint32_t none = self->model->blocks;
    const int64_t unknown = scorer->tally[0].weight[none] + scorer->tally[1].weight[none];
    if (!self->last && unknown == chunk->lengths[i][0] + chunk->lengths[i][1])
        return;
    score_node(self, scorer, &(sbm_node){0}, node < self->left_nodes);
    const uint32_t block =
        sbm_block_with(scorer->scores, sbm_top_score(scorer->scores, self->model->stride));
    chunk->changed[i] = block != ((const sbm_label *)chunk->own[0])[i];
    ((sbm_label *)chunk->next[0])[i] = (sbm_label)block;
}

SBM_INLINE void visit_rows(const mover *self, const sbm_chunk *chunk, bool marked)
{
    sbm_scorer *scorer = sbm_scorer_in(chunk->scratch, self->model->blocks);
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        for (unsigned side = 0; side < self->model->sides; index += row->length[side++]) {
            const bool few = self->model->blocks + !self->totals <= SBM_MARKED_BLOCKS;
            if (marked && few)
                tally_marks(&scorer->tally[side], marks_of(self, scorer, side), true, chunk, index,
                            row->length[side]);
            else if (marked)
                tally_marks(&scorer->tally[side], marks_of(self, scorer, side), false, chunk, index,
                            row->length[side]);
            else if (few)
                tally_labels(&scorer->tally[side], true, chunk->near[0], index, row->length[side]);
            else
                tally_labels(&scorer->tally[side], false, chunk->near[0], index, row->length[side]);
        }
        if (row->flags & SBM_ROW_CONTINUES)
            continue;
        if (self->totals)
            move_node(self, scorer, chunk, row->node);
        else
            extend_node(self, scorer, chunk, row->node);
        for (unsigned side = 0; marked && side < self->model->sides; side++) {
            sbm_tally *tally = &scorer->tally[side];
            sbm_mark_powers *sums = marks_of(self, scorer, side);
            sbm_tally_list(tally);
            for (const uint32_t *v = tally->blocks; v < tally->blocks + tally->count; v++)
                sums[*v] = (sbm_mark_powers){0, 0};
        }
        sbm_tally_clear(&scorer->tally[0]);
        sbm_tally_clear(&scorer->tally[1]);
    }
}

static void visit(void *context, const sbm_chunk *chunk)
{
    visit_rows(context, chunk, false);
}

static void visit_marked(void *context, const sbm_chunk *chunk)
{
    visit_rows(context, chunk, true);
}

/* Each end moved the edge as if the other had stayed. */
static void correct_sums(sbm_matrix sums, const sbm_chunk *batch, uint32_t source, uint32_t target,
                         int64_t amount)
{
    const sbm_label *before = batch->own[0];
    const sbm_label *after = batch->next[0];
    sbm_matrix_add(sums, after[source], after[target], amount);
    sbm_matrix_add(sums, after[source], before[target], -amount);
    sbm_matrix_add(sums, before[source], after[target], -amount);
    sbm_matrix_add(sums, before[source], before[target], amount);
}

static void correct_edge(void *context, const sbm_chunk *batch, uint32_t source, uint32_t target,
                         sbm_edge_mark mark)
{
    const sbm_partition *totals = ((const mover *)context)->totals;
    correct_sums(sbm_matrix_like(totals->links, batch->sums), batch, source, target, 1);
    for (unsigned power = 0; power < totals->powers; power++)
        correct_sums(sbm_marks_in(totals->links, batch->sums, power), batch, source, target,
                     (int64_t)sbm_powers_of(mark)[power]);
}

static void place_node(void *context, const sbm_chunk *batch, uint32_t i)
{
    sbm_partition *totals = ((const mover *)context)->totals;
    const sbm_node node = sbm_describe_node(totals, batch->degrees[i]);
    for (unsigned side = 0; side < totals->sides; side++) {
        sbm_partition_place(totals, node.class[side], ((const sbm_label *)batch->own[0])[i], -1);
        sbm_partition_place(totals, node.class[side], ((const sbm_label *)batch->next[0])[i], 1);
    }
}

static void price_blocks(void *context)
{
    sbm_price_blocks(((const mover *)context)->totals);
}

static sbm_pass pass_of(mover *self, sbm_labelling *labelling)
{
    const size_t marks = self->model->powers ? 2 * (self->model->blocks + (size_t)1) : 0;
    return (sbm_pass){.visit = marks ? visit_marked : visit,
                      .context = self,
                      .columns = {{&labelling->labels, SBM_NEAR | SBM_CHANGE}},
                      .scratch_bytes =
                          sbm_scorer_bytes(self->model->blocks) + marks * sizeof(sbm_mark_powers),
                      .in_order = self->in_order};
}

/* Each batch must see totals that match its neighbours' labels. With older ones, a small block
 * would still be priced as small while it grew, and would swallow the graph. */
static void follow_batches(const sbm_partition *totals, sbm_pass *pass)
{
    pass->sums = sbm_matrix_data(totals->links);
    pass->sum_count = sbm_partition_words(totals);
    pass->interact = correct_edge;
    pass->commit = place_node;
    pass->settle = price_blocks;
}

static sbm_status move_all(mover *self, sbm_labelling *labelling, uint64_t *moved)
{
    const sbm_partition *totals = self->totals;
    SBM_TRY(SBM_KERNEL(sbm_propose)(totals, SBM_PROPOSE_MOVES, &self->proposal));
    if (totals->model->growth && self->settings.tries == 1) {
        self->growth = sbm_alloc(totals->job, totals->blocks, sizeof *self->growth, "the moves");
        if (!self->growth)
            return SBM_ERROR_MEMORY;
        for (uint32_t r = 0; r < totals->blocks; r++) {
            self->growth[r][0] = totals->model->growth(totals, r, -1);
            self->growth[r][1] = totals->model->growth(totals, r, 1);
        }
    }
    sbm_pass pass = pass_of(self, labelling);
    pass.screened = self->in_order && labelling->graph->screened;
    if (!self->in_order)
        follow_batches(totals, &pass);
    SBM_TRY(sbm_pass_run(labelling->graph, &pass));
    *moved = pass.changed;
    return SBM_OK;
}

sbm_status SBM_KERNEL(sbm_move_nodes)(sbm_labelling *labelling, sbm_move_settings settings,
                                      uint64_t *moved)
{
    *moved = 0;
    SBM_TRY(sbm_labelling_count(labelling));
    if (labelling->blocks == sbm_fewest_blocks(&labelling->graph->shape))
        return SBM_OK;
    sbm_graph *graph = labelling->graph;
    mover self = {.totals = &labelling->totals,
                  .model = &labelling->totals,
                  .settings = settings,
                  .left_nodes = graph->shape.left_nodes,
                  .in_order = graph->small};
    const sbm_status status = move_all(&self, labelling, moved);
    sbm_free(graph->job, self.growth);
    sbm_free(graph->job, self.proposal.prior);
    SBM_TRY(status);
    return sbm_labelling_compact(labelling, NULL);
}

sbm_status SBM_KERNEL(sbm_extend_labels)(sbm_labelling *labelling, const sbm_partition *model,
                                         bool last)
{
    mover self = {.model = model,
                  .left_nodes = labelling->graph->shape.left_nodes,
                  .in_order = labelling->graph->small,
                  .last = last};
    SBM_TRY(SBM_KERNEL(sbm_propose)(model, SBM_PROPOSE_EXTENSION, &self.proposal));
    sbm_pass pass = pass_of(&self, labelling);
    const sbm_status status = sbm_pass_run(labelling->graph, &pass);
    sbm_free(labelling->graph->job, self.proposal.prior);
    sbm_labelling_rewritten(labelling, model->blocks);
    return status;
}
