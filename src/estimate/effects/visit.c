#include "estimate/effects/visit.h"

#include "estimate/effects/moves.h"

/* Both ends of a pair step at once, so a whole step would overshoot. */
#define MOST_NODE_GAIN 0.75F
#define MOST_REWEIGHTING 2.0F

/* `steps` gets those of ln θ and of the slopes. The node has the lanes from `first` to `end`. */
static void step_node(const run *self, const member *members, unsigned first, unsigned end,
                      unsigned side, const lane_sums *sums, float *steps)
{
    const unsigned terms = self->pairs.terms.count, index = members[first].index;
    const uint32_t turn = self->visit->settings.turn;
    memset(steps, 0, (1 + terms) * sizeof *steps);
    const float degree = (float)degrees_of(self, index)[side];
    if (!self->effects->figures.degree_corrected || degree == 0 || turn == 0)
        return;
    sbm_effect_node *node = node_of(self, index);
    float expected = 0, variance = 0, left[SBM_MAX_TERMS] = {0};
    for (unsigned lane = first; lane < end; lane++) {
        const float share = (float)node->slots[members[lane].slot].weight / SBM_ONE;
        expected += share * sums->expected[lane];
        variance += share * sums->variance[lane];
        for (unsigned t = 0; t < terms; t++)
            left[t] += share * sums->terms[t][lane];
    }
    if (!(variance > 0))
        return;
    const float damping = turn == 1 ? MOST_NODE_GAIN : 1;
    const float whole = sbm_odds_step(degree, expected, variance, turn);
    float *fitted = sbm_node_side(self->effects, node, side);
    const float step = fitted[0] < SBM_MOST_PULL || whole < 0 ? whole : 0;
    fitted[0] *= expf(damping * step);
    /* The cells weigh it by the controls' own count, whose noise errs against the step. */
    steps[0] = damping * step * (turn > 1 ? SBM_MIN(degree / expected, MOST_REWEIGHTING) : 1);
    for (unsigned t = 0; t < terms && !self->visit->settings.hold_slopes; t++)
        fitted[1 + t] += steps[1 + t] = damping / (float)turn * left[t] / variance;
    self->totals->stepped++;
    self->totals->unsettled += to_units(step * step * variance / 2 * (float)self->visit->unit);
}

/* Turns the cells' vectors into what each lane adds to the pass's sums. `steps` is as from
 * step_node, with a vector for each. */
static void scale_cells(const run *self, sbm_floats unit, const sbm_floats *steps)
{
    const unsigned terms = self->pairs.terms.count;
    const sbm_floats turn_unit = unit / (float)SBM_MAX(self->visit->settings.turn, 1);
    sbm_floats *cell = self->cells;
    for (size_t v = self->effects->figures.blocks.all; v > 0; v--, cell += SBM_CELL_TERMS + terms) {
        const sbm_floats variance = unit * cell[SBM_CELL_VARIANCE];
        cell[SBM_CELL_EXPOSURE] = lanes_cut_short(unit * cell[SBM_CELL_EXPOSURE]);
        cell[SBM_CELL_VARIANCE] = lanes_cut_short(variance);
        cell[SBM_CELL_STEPS] = lanes_cut_short(variance * steps[0]);
        for (unsigned t = 0; t < terms; t++)
            cell[SBM_CELL_TERMS + t] =
                lanes_cut_short(turn_unit * cell[SBM_CELL_TERMS + t] - 2 * variance * steps[1 + t]);
    }
}

SBM_INLINE void add_cells(const run *self, const lanes *own, unsigned lane, int64_t weight,
                          const int64_t *tally, size_t width)
{
    const float *from = (const float *)self->cells + lane;
    int64_t *to = self->chunk->sums + own->cells[lane] * width;
    const size_t step = own->cell_step * width;
    for (const int64_t *end = tally + self->effects->figures.blocks.all; tally < end;
         tally++, to += step, from += width * SBM_LANES) {
        to[SBM_CELL_EDGES] += weight * *tally;
        for (size_t sum = SBM_CELL_EXPOSURE; sum < width; sum++)
            to[sum] += (int64_t)from[sum * SBM_LANES];
    }
}

static void add_lane(const run *self, const lanes *own, member who, unsigned lane, unsigned side,
                     const lane_sums *sums, float unit)
{
    const unsigned terms = self->pairs.terms.count;
    const int64_t weight = node_of(self, who.index)->slots[who.slot].weight;
    const int64_t *tally = tally_of(self, who.index, side);
#define ADD(terms, sums) add_cells(self, own, lane, weight, tally, (sums) + (terms))
    BY_COUNT(terms, (size_t)SBM_CELL_TERMS, ADD);
    self->totals->cost += to_units(unit * sums->cost[lane]);
    for (unsigned t = 0; t < terms; t++) {
        self->totals->expected[t] += to_units(unit * sums->expected_terms[t][lane]);
        for (unsigned s = 0; s <= t; s++)
            self->totals->information[t][s] +=
                to_units(unit * sums->information[t * (t + 1) / 2 + s][lane]);
    }
}

static void measure_members(run *self, const member *members, unsigned count)
{
    sbm_floats unit = {0};
    for (unsigned lane = 0; lane < count; lane++)
        unit[lane] = (float)self->visit->unit / SBM_ONE *
                     (float)node_of(self, members[lane].index)->slots[members[lane].slot].weight;
    for (unsigned side = 0; side < self->sides; side++) {
        lanes own;
        lane_sums sums;
        load_lanes(self, members, count, side, &own);
        lanes_measure(&self->pairs, &own, self->visit->settings.with_bound, &sums, self->cells);
        sbm_floats steps[1 + SBM_MAX_TERMS] = {0};
        for (unsigned first = 0, end = 0; first < count; first = end) {
            while (end < count && members[end].index == members[first].index)
                end++;
            float taken[1 + SBM_MAX_TERMS];
            step_node(self, members, first, end, side, &sums, taken);
            for (unsigned lane = first; lane < end; lane++)
                for (unsigned t = 0; t <= self->pairs.terms.count; t++)
                    steps[t][lane] = taken[t];
        }
        scale_cells(self, unit, steps);
        for (unsigned lane = 0; lane < count; lane++)
            add_lane(self, &own, members[lane], lane, side, &sums, unit[lane]);
    }
}

/* A node's step needs all its blocks, so they go in one vector. */
static void measure_nodes(run *self)
{
    member members[SBM_LANES];
    unsigned count = 0;
    choose_panel(self, 0);
    for (unsigned index = 0; index < self->count; index++) {
        unsigned used = 1;
        while (used < SBM_EFFECT_SLOTS && node_of(self, index)->slots[used].weight)
            used++;
        if (count + used > SBM_LANES) {
            measure_members(self, members, count);
            count = 0;
        }
        for (unsigned s = 0; s < used; s++)
            members[count++] =
                (member){(uint8_t)index, (uint8_t)s, node_of(self, index)->slots[s].block};
    }
    measure_members(self, members, count);
}

static void tally_links(const sbm_chunk *chunk, const uint32_t *index, uint32_t count,
                        int64_t *tally)
{
    enum { AHEAD = 24 };
    const sbm_slot(*near)[SBM_EFFECT_SLOTS] =
        (const sbm_slot(*)[SBM_EFFECT_SLOTS])chunk->near[SBM_VISIT_SLOTS];
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(near + index[i + AHEAD]);
        const sbm_slot *slots = near[index[i]];
        tally[slots[0].block] += slots[0].weight;
        for (unsigned s = 1; slots[0].weight < SBM_ONE && s < SBM_EFFECT_SLOTS; s++)
            tally[slots[s].block] += slots[s].weight;
    }
}

static run run_of(const sbm_visit *visit, const sbm_chunk *chunk)
{
    const sbm_effects *effects = visit->effects;
    const sbm_terms *terms = &effects->covariates->terms;
    const size_t k = effects->figures.blocks.all;
    run self = {.visit = visit,
                .effects = effects,
                .chunk = chunk,
                .stride = sbm_stride(k),
                .sides = effects->graph->sides,
                .tallies = (int64_t *)((char *)chunk->scratch + SBM_VISIT_HEAD_BYTES),
                .totals =
                    (sbm_visit_totals *)(chunk->sums + k * k * sbm_cell_sums(effects->covariates)),
                .pairs = {.effects = effects,
                          .terms = *terms,
                          .starts = visit->controls.starts,
                          .width = visit->controls.width,
                          .values_at = effects->graph->sides * (1 + (size_t)terms->count)}};
    self.scores = (float *)tally_of(&self, SBM_PANEL_NODES, 0);
    self.cells = (sbm_floats *)(self.scores + self.stride);
    for (unsigned t = 0; t < terms->count; t++) {
        const double effect = effects->figures.effect[t];
        self.pairs.effect[t] = (float)(terms->term[t].distance ? effect : exp(effect));
        self.pairs.has_distance |= terms->term[t].distance;
    }
    return self;
}

/* A run ends with its piece too, since the worker's next may lie anywhere. */
static bool ends_run(const run *self, uint32_t node)
{
    const sbm_chunk *chunk = self->chunk;
    return (node + 1) % SBM_PANEL_NODES == 0 || node + 1 == chunk->end ||
           (node + 1 - chunk->first) % self->effects->graph->piece_nodes == 0;
}

void SBM_KERNEL(sbm_visit_with_effects)(void *context, const sbm_chunk *chunk)
{
    run self = run_of(context, chunk);
    uint32_t *finished = chunk->scratch; /* nodes of the run */
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        for (unsigned side = 0; side < self.sides; index += row->length[side++])
            tally_links(chunk, index, row->length[side], tally_of(&self, *finished, side));
        if (row->flags & SBM_ROW_CONTINUES)
            continue;
        ++*finished;
        if (!ends_run(&self, row->node))
            continue;
        self.count = *finished;
        self.first = row->node + 1 - self.count;
        if (self.visit->settings.moves != SBM_STAY && self.effects->figures.blocks.all > 1)
            move_nodes(&self);
        measure_nodes(&self);
        memset(self.tallies, 0, self.count * (self.sides * self.stride) * sizeof *self.tallies);
        *finished = 0;
    }
}
