/* One pass: draws the controls, visits the nodes, and steps ω and β. */
#include <string.h>

#include "estimate/effects/newton.h"
#include "estimate/effects/visit.h"

/* In the search, a cell without edges counts as having this many, so that a node may enter it. */
#define PRIOR_EDGES 0.25F
#define LEAST_ODDS 1e-12F
/* M uniform controls give a node's cost the variance n s / M for each edge, where s is the
 * saturation. The panels' design leaves up to about this share of that. */
#define NOISE_LEFT 0.5
enum { SCALING_ROUNDS = 3 };

typedef struct updater {
    sbm_visit visit;
    sbm_effects *effects;
    int64_t *sums;
    float *scales[2];
    sbm_effect_score score;
    double expected, edge_rates; /* Σ p over the pairs, and Σ ln ω over the edges */
} updater;

static double side_nodes(const sbm_effects *effects, uint32_t block)
{
    const sbm_shape *shape = &effects->graph->shape;
    return block < effects->figures.blocks.left ? shape->left_nodes
                                                : shape->nodes - shape->left_nodes;
}

static void fill_move_tables(updater *self)
{
    const sbm_effects *effects = self->effects;
    sbm_visit *visit = &self->visit;
    const size_t k = effects->figures.blocks.all, stride = sbm_stride(k);
    if (visit->settings.controls != SBM_RESERVOIR_ALL)
        visit->noise =
            (float)(fmin(NOISE_LEFT * effects->graph->shape.nodes * effects->figures.saturation,
                         effects->figures.noise) /
                    visit->settings.controls);
    for (size_t u = 0; u < k; u++) {
        const sbm_effect_block *block = &effects->blocks[u];
        visit->prior[u] =
            block->size > 0 ? (float)log(block->size / side_nodes(effects, u)) : -INFINITY;
        for (unsigned side = 0; side < effects->graph->sides; side++) {
            double edges = 0;
            for (size_t v = 0; v < k; v++) {
                const size_t cell = sbm_effect_cell(effects, side, u, v);
                const float least = visit->settings.searching && effects->edges[cell] == 0
                                        ? PRIOR_EDGES / (effects->exposure[cell] + PRIOR_EDGES)
                                        : LEAST_ODDS;
                visit->link[side][v * stride + u] = logf(SBM_MAX(effects->odds[cell], least));
                edges += effects->edges[cell];
            }
            visit->load[side][u] = block->mass[side] > 0 ? (float)(edges / block->mass[side]) : 0;
        }
    }
}

static sbm_status visit_nodes(updater *self, size_t sum_count)
{
    sbm_effects *effects = self->effects;
    sbm_graph *graph = effects->graph;
    if (self->visit.settings.moves != SBM_STAY)
        fill_move_tables(self);
    SBM_TRY(sbm_controls_draw(effects, self->visit.settings.controls, ~self->visit.key,
                              &self->visit.controls));
    sbm_pass pass = {.visit = SBM_PICK(graph->job, sbm_visit_with_effects),
                     .context = &self->visit,
                     .columns = {[SBM_VISIT_SLOTS] = {&effects->slots, SBM_NEAR},
                                 [SBM_VISIT_NODES] = {&effects->nodes, SBM_WRITE},
                                 [SBM_VISIT_VALUES] = {&effects->values, SBM_READ}},
                     .scratch_bytes = sbm_visit_scratch_bytes(effects->covariates, graph->sides,
                                                              effects->figures.blocks.all),
                     .sums = self->sums,
                     .sum_count = sum_count};
    return sbm_pass_run(graph, &pass);
}

/* The mean of a cell's sums from its two ends. */
static void read_cell(const updater *self, size_t u, size_t v, double *found)
{
    const sbm_effects *effects = self->effects;
    const size_t width = sbm_cell_sums(effects->covariates);
    const int64_t *one = self->sums + sbm_effect_cell(effects, 0, u, v) * width;
    const int64_t *other = self->sums + sbm_effect_cell(effects, 1, u, v) * width;
    for (size_t i = 0; i < width; i++) {
        const double both =
            (double)one[i] + (effects->graph->shape.directed ? 0 : (double)other[i]);
        found[i] = both / 2 / (i == SBM_CELL_EDGES ? (double)SBM_ONE * SBM_ONE : self->visit.unit);
    }
}

/* The nodes have stepped already, so a cell takes only what they have left. `share` is 1/2 for the
 * diagonal of an undirected graph, which counts its pairs twice. */
static void step_cell(updater *self, size_t cell, const double *found, double share,
                      sbm_effect_result *result)
{
    sbm_effects *effects = self->effects;
    const unsigned terms = sbm_term_count(effects);
    const uint32_t turn = self->visit.settings.turn;
    float *slopes = effects->slopes + cell * terms;
    const double edges = found[SBM_CELL_EDGES], rate = effects->odds[cell];
    const double exposure = found[SBM_CELL_EXPOSURE], variance = found[SBM_CELL_VARIANCE];
    self->expected += share * rate * exposure;
    self->score.variance += share * rate * variance;
    self->edge_rates += edges > 0 ? share * edges * log(SBM_MAX(rate, LEAST_ODDS)) : 0;
    for (unsigned t = 0; t < terms; t++)
        self->score.gradient[t] -= share * edges * slopes[t];
    effects->edges[cell] = (float)edges;
    if (turn == 0)
        return;
    double next = edges > 0 && rate == 0 ? (exposure > 0 ? edges / exposure : 1) : rate;
    if (variance > 0) {
        for (unsigned t = 0; t < terms; t++)
            slopes[t] += (float)(found[SBM_CELL_TERMS + t] / variance);
        const double step = edges > 0 && rate > 0
                                ? sbm_odds_step((float)edges, (float)(rate * exposure),
                                                (float)(rate * variance), turn)
                                : 0;
        next *= exp(step - 2 * found[SBM_CELL_STEPS] / variance);
        if (rate < SBM_MOST_ODDS)
            result->unsettled += share * step * step * rate * variance / 2;
    }
    effects->odds[cell] = edges > 0 ? (float)SBM_MIN(SBM_MAX(next, LEAST_ODDS), SBM_MOST_ODDS) : 0;
    effects->exposure[cell] = (float)(edges > 0 ? edges / effects->odds[cell] : exposure);
}

static void mirror_cell(sbm_effects *effects, size_t from, size_t to)
{
    const size_t terms = sbm_term_count(effects);
    effects->odds[to] = effects->odds[from];
    effects->edges[to] = effects->edges[from];
    effects->exposure[to] = effects->exposure[from];
    memcpy(effects->slopes + to * terms, effects->slopes + from * terms, terms * sizeof(float));
}

static void step_cells(updater *self, sbm_effect_result *result)
{
    sbm_effects *effects = self->effects;
    const sbm_sided blocks = effects->figures.blocks;
    const bool directed = effects->graph->shape.directed;
    for (uint32_t u = 0; u < blocks.all; u++)
        for (uint32_t v = directed ? 0 : u; v < blocks.all; v++) {
            if (!sbm_may_link(blocks.left, u, v))
                continue;
            double found[SBM_CELL_TERMS + SBM_MAX_TERMS] = {0};
            read_cell(self, u, v, found);
            const size_t cell = sbm_effect_cell(effects, 0, u, v);
            step_cell(self, cell, found, !directed && u == v ? 0.5 : 1, result);
            if (!directed && u != v)
                mirror_cell(effects, cell, sbm_effect_cell(effects, 1, u, v));
        }
}

static void sum_bound(updater *self, const sbm_visit_totals *totals)
{
    sbm_effects *effects = self->effects;
    sbm_effect_figures *figures = &effects->figures;
    double bound = figures->edge_pulls + self->edge_rates + figures->entropy -
                   (double)totals->cost / self->visit.unit / 2;
    for (unsigned t = 0; t < sbm_term_count(effects); t++)
        bound += figures->effect[t] * figures->edge_terms[t];
    for (uint32_t u = 0; u < figures->blocks.all; u++) {
        const double size = effects->blocks[u].size;
        bound += size > 0 ? size * log(size / side_nodes(effects, u)) : 0;
    }
    figures->bound = bound;
}

static void step_effects(updater *self, const sbm_visit_totals *totals, double *step,
                         sbm_effect_result *result)
{
    sbm_effects *effects = self->effects;
    const sbm_effect_figures *figures = &effects->figures;
    const size_t terms = sbm_term_count(effects), k = figures->blocks.all;
    for (size_t t = 0; t < terms; t++) {
        self->score.gradient[t] += figures->edge_terms[t] - figures->edge_slopes[t] -
                                   (double)totals->expected[t] / self->visit.unit / 2;
        for (size_t s = 0; s <= t; s++)
            self->score.information[t][s] =
                (double)totals->information[t][s] / self->visit.unit / 2;
    }
    sbm_step_effects(effects, self->visit.settings, &self->score, step, result);
    for (size_t cell = 0; cell < k * k; cell++) {
        double shift = 0;
        for (size_t t = 0; t < terms; t++)
            shift -= effects->slopes[cell * terms + t] * step[t];
        if (shift == 0)
            continue;
        const float factor =
            expf((float)SBM_MAX(SBM_MIN(shift, SBM_MOST_LOG_FACTOR), -SBM_MOST_LOG_FACTOR));
        effects->odds[cell] = SBM_MIN(effects->odds[cell] * factor, SBM_MOST_ODDS);
        effects->exposure[cell] /= factor;
    }
}

/* Σ E over Σ exposure, in a block's row on one side, or in several. */
static double excess_of(const updater *self, unsigned side, size_t first, size_t end)
{
    const sbm_effects *effects = self->effects;
    const float *facing = self->scales[effects->graph->sides - 1 - side];
    double edges = 0, exposure = 0;
    for (size_t u = first; u < end; u++)
        for (size_t v = 0; v < effects->figures.blocks.all; v++) {
            const size_t cell = sbm_effect_cell(effects, side, u, v);
            edges += effects->edges[cell];
            exposure += (double)effects->exposure[cell] * self->scales[side][u] * facing[v];
        }
    return edges > 0 && exposure > 0 ? SBM_MIN(SBM_MAX(edges / exposure, 1e-3), 1e3) : 1;
}

/* A block's θ may grow as its ω shrink. Moves and merges keep θ, so it must mean the same in every
 * block: each row of ω is made to average 1. After the search, soft memberships settle that for
 * themselves, and all blocks are scaled together. */
static void scale_blocks(updater *self)
{
    sbm_effects *effects = self->effects;
    const size_t k = effects->figures.blocks.all;
    const unsigned sides = effects->graph->sides;
    const size_t together =
        effects->figures.degree_corrected && self->visit.settings.searching ? 1 : k;
    for (size_t u = 0; u < sides * k; u++)
        self->scales[0][u] = 1;
    for (unsigned round = 0; round < SCALING_ROUNDS * sides; round++)
        for (size_t first = 0; first < k; first += together) {
            const float scale =
                (float)sqrt(excess_of(self, round % sides, first, first + together));
            for (size_t u = first; u < first + together; u++)
                self->scales[round % sides][u] *= scale;
        }
    for (size_t u = 0; u < k; u++)
        for (size_t v = 0; v < k; v++) {
            const float scale = self->scales[0][u] * self->scales[sides - 1][v];
            effects->odds[u * k + v] = SBM_MIN(effects->odds[u * k + v] / scale, SBM_MOST_ODDS);
            effects->exposure[u * k + v] *= scale;
        }
}

/* Noise in the θ leaves the expected edges a little short of the real ones. One factor mends that,
 * and at the maximum it changes the bound only to second order. */
static void match_edges(const updater *self)
{
    sbm_effects *effects = self->effects;
    const size_t k = effects->figures.blocks.all;
    const float edges = (float)SBM_MAX(effects->graph->shape.edges, 1);
    const float factor =
        expf(sbm_odds_step(edges, (float)self->expected, (float)self->score.variance, 1));
    for (size_t cell = 0; cell < k * k; cell++)
        effects->odds[cell] = SBM_MIN(effects->odds[cell] * factor, SBM_MOST_ODDS);
}

/* Once the θ have settled, their steps are all noise. Until then, this errs on the high side. */
static double noise_of(const sbm_visit *visit, const sbm_visit_totals *totals)
{
    const double turn = visit->settings.turn;
    if (!totals->stepped)
        return INFINITY;
    return 2 * (double)totals->unsettled / visit->unit * turn * turn / (double)totals->stepped *
           visit->settings.controls;
}

static sbm_status update(updater *self, size_t cell_sums, sbm_effect_result *result)
{
    sbm_effects *effects = self->effects;
    const sbm_effect_settings settings = self->visit.settings;
    SBM_TRY(visit_nodes(self, cell_sums + sizeof(sbm_visit_totals) / sizeof(int64_t)));
    const sbm_visit_totals *totals = (const sbm_visit_totals *)(self->sums + cell_sums);
    *result = (sbm_effect_result){.changed = (uint64_t)totals->changed,
                                  .moved = (double)totals->moved / self->visit.unit,
                                  .unsettled = (double)totals->unsettled / self->visit.unit};
    effects->figures.noise = noise_of(&self->visit, totals);
    step_cells(self, result);
    effects->figures.saturation =
        self->expected > 0 ? 1 - self->score.variance / self->expected : 0;
    if (settings.with_bound)
        sum_bound(self, totals);
    if (settings.turn == 0 && settings.controls != SBM_RESERVOIR_ALL)
        match_edges(self);
    double step[SBM_MAX_TERMS];
    step_effects(self, totals, step, result);
    scale_blocks(self);
    return sbm_effects_sweep(effects,
                             (sbm_node_change){step, {self->scales[0], self->scales[1]}, NULL});
}

sbm_status sbm_effects_update(sbm_effects *effects, sbm_effect_settings settings, uint64_t key,
                              sbm_effect_result *result)
{
    sbm_job *job = effects->graph->job;
    const size_t k = effects->figures.blocks.all, stride = sbm_stride(k);
    const size_t cell_sums = k * k * sbm_cell_sums(effects->covariates);
    const size_t link_rows = settings.moves == SBM_STAY ? 0 : k;
    /* The sums are about as large as the edges, and have room for 4,096 times that. */
    const int bits = 50 - (int)sbm_bit_length(2 * effects->graph->shape.edges);
    updater self = {
        .visit = {.effects = effects, .settings = settings, .key = key, .unit = ldexp(1, bits)},
        .effects = effects,
        .sums = sbm_alloc(job, 1, cell_sums * sizeof(int64_t) + sizeof(sbm_visit_totals),
                          "the k×k tables")};
    float *rows = sbm_alloc(job, 5 + effects->graph->sides * link_rows, stride * sizeof(float),
                            "the k×k tables");
    if (self.sums && rows) {
        self.scales[0] = rows;
        self.scales[1] = rows + k;
        self.visit.prior = rows + 2 * stride;
        for (size_t side = 0; side < 2; side++)
            self.visit.load[side] = rows + (3 + side) * stride;
        for (size_t side = 0; side < effects->graph->sides; side++)
            self.visit.link[side] = rows + (5 + side * link_rows) * stride;
        (void)update(&self, cell_sums, result);
    }
    sbm_controls_close(job, &self.visit.controls);
    sbm_free(job, self.sums);
    sbm_free(job, rows);
    return sbm_job_status(job);
}
