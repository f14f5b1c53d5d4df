/* Merging blocks. Near the current odds, a cell's edges E are Poisson with mean ω D, for its
 * exposure D. Both add under a merge, and ω integrates out:
 *
 *     the description length = flat prior − Σ_blocks ln n_r! − Σ_cells [ln E! − E ln D] + constant
 *
 * Where an edge's pair has the mean probability s, counts say only 1 − s as much about the odds as
 * Poisson's law has it. So the part of a cell's term that is its likelihood, E ln(E / D), is scaled
 * by that.
 *
 * The old blocks are the *pieces* of the new ones. The first merges go by few edges, and some are
 * wrong, so after each round every piece may move to another block, or stand alone again. */
#include <stdlib.h>
#include <string.h>

#include "estimate/effects/effects.h"
#include "model/flat_prior.h"

/* An edge whose end has just moved counts half in each of two cells. */
enum { TABLED_HALVES = 1024, MOST_SWEEPS = 4 };

/* A piece stays unless a move saves this many nats, which is above any rounding. */
#define LEAST_SAVING 1e-3

typedef struct cell {
    double edges, exposure;
    double term;
} cell;

typedef struct pairing {
    double saving;
    uint32_t block, partner;
} pairing;

typedef struct merger {
    sbm_effects *effects;
    const sbm_counting *counting;
    size_t k;
    uint32_t fewest, most;
    cell *cells;
    sbm_sided count;        /* of the blocks that are alive */
    double prior_saving[2]; /* of one block fewer on the left, and on the right */
    double count_terms[TABLED_HALVES];
    uint16_t alive[SBM_MAX_BLOCKS]; /* in no order */
    uint16_t home[SBM_MAX_BLOCKS];  /* of each piece */
    uint16_t pieces[SBM_MAX_BLOCKS];
    uint32_t members[SBM_MAX_BLOCKS];
    pairing best[SBM_MAX_BLOCKS];
} merger;

static cell *cell_at(const merger *self, unsigned side, size_t own, size_t other)
{
    return &self->cells[sbm_effect_cell(self->effects, side, own, other)];
}

/* ln E! − s E ln E. */
static double count_term(const merger *self, double edges)
{
    const int64_t whole = (int64_t)edges;
    const double below = sbm_log_factorial(self->counting, whole);
    return below +
           (edges - (double)whole) * (sbm_log_factorial(self->counting, whole + 1) - below) -
           self->effects->figures.saturation * edges * log(edges);
}

static double term_of(const merger *self, double edges, double exposure)
{
    if (edges <= 0)
        return 0;
    const double halves = 2 * edges;
    const bool tabled = halves < TABLED_HALVES && halves == (int)halves;
    return (tabled ? self->count_terms[(int)halves] : count_term(self, edges)) -
           (1 - self->effects->figures.saturation) * edges * log(SBM_MAX(exposure, 1e-30));
}

/* An undirected block's cell with itself counts everything twice. */
static double diagonal_share(const merger *self)
{
    return self->effects->graph->shape.directed ? 1 : 0.5;
}

static void price_block(const merger *self, size_t block)
{
    for (const uint16_t *other = self->alive; other < self->alive + self->count.all; other++) {
        const double share = *other == block ? diagonal_share(self) : 1;
        cell *out = cell_at(self, 0, block, *other), *in = cell_at(self, 1, block, *other);
        out->term = term_of(self, share * out->edges, share * out->exposure);
        in->term = self->effects->graph->shape.directed ? term_of(self, in->edges, in->exposure)
                                                        : out->term;
    }
}

static void price_prior(merger *self)
{
    const sbm_graph *graph = self->effects->graph;
    const sbm_sided nodes = {graph->shape.nodes, graph->shape.left_nodes}, now = self->count;
    const double cost =
        sbm_flat_prior(self->counting, graph->sides, nodes, graph->shape.edges, now);
    for (unsigned right = 0; right < 2; right++)
        if ((right ? sbm_right_of(now) : now.left) > 1)
            self->prior_saving[right] =
                cost - sbm_flat_prior(self->counting, graph->sides, nodes, graph->shape.edges,
                                      (sbm_sided){now.all - 1, now.left - !right});
}

static bool is_left(const merger *self, size_t block)
{
    return block < self->effects->figures.blocks.left;
}

/* Every cell can only lose, so the sum stops once it is below `floor`. */
static double saving_of(const merger *self, size_t r, size_t s, double floor)
{
    if (is_left(self, r) != is_left(self, s))
        return -INFINITY;
    if (!self->members[r] || !self->members[s])
        return INFINITY;
    double saving = self->prior_saving[!is_left(self, r)] +
                    sbm_log_choose(self->counting, (double)self->members[r] + self->members[s],
                                   self->members[r]);
    const cell *corner[4] = {cell_at(self, 0, r, r), cell_at(self, 0, s, s), cell_at(self, 0, r, s),
                             cell_at(self, 0, s, r)};
    cell inside = {0};
    for (unsigned i = 0; i < 4; i++) {
        inside.edges += diagonal_share(self) * corner[i]->edges;
        inside.exposure += diagonal_share(self) * corner[i]->exposure;
        saving -= i < 3 || self->effects->graph->shape.directed ? corner[i]->term : 0;
    }
    saving += term_of(self, inside.edges, inside.exposure);
    for (unsigned side = 0; side < self->effects->graph->sides; side++)
        for (const uint16_t *t = self->alive; t < self->alive + self->count.all && saving > floor;
             t++) {
            const cell *a = cell_at(self, side, r, *t), *b = cell_at(self, side, s, *t);
            if (a->edges + b->edges > 0 && *t != r && *t != s)
                saving += term_of(self, a->edges + b->edges, a->exposure + b->exposure) - a->term -
                          b->term;
        }
    return saving;
}

static void pour(cell *to, cell *from, double edges, double exposure)
{
    to->edges += edges;
    to->exposure += exposure;
    from->edges -= edges;
    from->exposure -= exposure;
}

static void join(merger *self, uint16_t to, uint16_t from)
{
    for (unsigned side = 0; side < 2; side++)
        for (const uint16_t *t = self->alive; t < self->alive + self->count.all; t++) {
            cell *old = cell_at(self, side, from, *t);
            pour(cell_at(self, side, to, *t), old, old->edges, old->exposure);
        }
    for (size_t i = 0; i < self->k; i++)
        self->home[i] = self->home[i] == from ? to : self->home[i];
    for (size_t i = 0; i < self->count.all; i++)
        if (self->alive[i] == from)
            self->alive[i] = self->alive[--self->count.all];
    self->count.left -= is_left(self, from);
    self->members[to] += self->members[from];
    self->pieces[to] += self->pieces[from];
    self->members[from] = self->pieces[from] = 0;
    price_block(self, to);
    price_prior(self);
}

/* Gives a piece that is not alone a block of its own, and returns that. */
static uint16_t set_apart(merger *self, size_t piece)
{
    const sbm_effects *effects = self->effects;
    const uint16_t from = self->home[piece];
    uint16_t to = (uint16_t)sbm_own_side(effects->figures.blocks, (uint32_t)piece).first;
    while (self->pieces[to])
        to++;
    /* The piece's row moves first, so its cell with itself is then found in the new row. */
    for (unsigned side = 0; side < 2; side++) {
        for (size_t other = 0; other < self->k; other++) {
            const size_t at = sbm_effect_cell(effects, side, piece, other);
            const size_t facing = side && other == piece ? to : self->home[other];
            pour(cell_at(self, side, to, facing), cell_at(self, side, from, facing),
                 effects->edges[at], effects->exposure[at]);
        }
    }
    self->home[piece] = to;
    self->alive[self->count.all++] = to;
    self->count.left += is_left(self, to);
    self->members[from] -= self->members[to] = effects->blocks[piece].members;
    self->pieces[from] -= self->pieces[to] = 1;
    price_block(self, from);
    price_block(self, to);
    price_prior(self);
    return to;
}

static bool move_piece(merger *self, size_t piece)
{
    const uint16_t home = self->home[piece];
    if (self->pieces[home] == 1 || !self->effects->blocks[piece].members)
        return false;
    const uint16_t own = set_apart(self, piece);
    pairing best = {saving_of(self, own, home, -INFINITY) + LEAST_SAVING, own, home};
    if (best.saving < 0 && self->count.all <= self->most)
        best = (pairing){0, own, own};
    for (const uint16_t *other = self->alive; other < self->alive + self->count.all; other++) {
        const double saving =
            *other == own || *other == home ? -INFINITY : saving_of(self, own, *other, best.saving);
        if (saving > best.saving)
            best = (pairing){saving, own, *other};
    }
    if (best.partner != own)
        join(self, (uint16_t)best.partner, own);
    return best.partner != home;
}

static void move_pieces(merger *self)
{
    bool moved = true;
    for (unsigned sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        moved = false;
        for (size_t piece = 0; piece < self->k; piece++)
            moved |= move_piece(self, piece);
    }
}

static int by_saving(const void *a, const void *b)
{
    const pairing *one = a, *other = b;
    if (one->saving != other->saving)
        return one->saving < other->saving ? 1 : -1;
    return one->block < other->block ? -1 : 1;
}

/* Each block's best partner, if one saves more than `floor`, and the best of those first. */
static void rank_pairs(merger *self, double floor)
{
    pairing *best = self->best;
    for (size_t i = 0; i < self->count.all; i++) {
        const uint16_t r = self->alive[i];
        best[i] = (pairing){floor, r, r};
        for (size_t j = 0; j < i; j++) {
            const double saving =
                saving_of(self, r, self->alive[j], SBM_MIN(best[i].saving, best[j].saving));
            if (saving > best[i].saving)
                best[i] = (pairing){saving, r, self->alive[j]};
            if (saving > best[j].saving)
                best[j] = (pairing){saving, self->alive[j], r};
        }
    }
    qsort(best, self->count.all, sizeof *best, by_saving);
}

/* A block merges once in a round, and only the better part of the pairs do, since each merge
 * changes what the others would save. */
static bool merge_round(merger *self)
{
    const uint32_t before = self->count.all;
    const bool forced = before > self->most;
    rank_pairs(self, forced ? -INFINITY : 0);
    bool touched[SBM_MAX_BLOCKS] = {false};
    for (const pairing *pair = self->best; pair <= self->best + 2 * before / 3; pair++) {
        if (self->count.all <= (forced ? self->most : self->fewest) || pair->block == pair->partner)
            break;
        if (touched[pair->block] || touched[pair->partner] ||
            (!forced && saving_of(self, pair->block, pair->partner, 0) <= 0))
            continue;
        touched[pair->block] = touched[pair->partner] = true;
        join(self, (uint16_t)pair->block, (uint16_t)pair->partner);
    }
    return self->count.all < before;
}

static void add_cell(sbm_effects *effects, size_t to, const sbm_effects *old, size_t from)
{
    const size_t terms = sbm_term_count(effects);
    effects->edges[to] += old->edges[from];
    const float exposure = effects->exposure[to] += old->exposure[from];
    for (size_t t = 0; t < terms && exposure > 0; t++)
        effects->slopes[to * terms + t] +=
            (old->slopes[from * terms + t] - effects->slopes[to * terms + t]) *
            (old->exposure[from] / exposure);
    if (effects->edges[to] > 0)
        effects->odds[to] = SBM_MIN(effects->edges[to] / exposure, SBM_MOST_ODDS);
}

static sbm_status renumber(merger *self)
{
    sbm_effects *effects = self->effects;
    const sbm_effects old = *effects;
    uint16_t numbers[SBM_MAX_BLOCKS];
    for (size_t block = 0, next = 0; block<self->k; next += self->pieces[block++]> 0)
        numbers[block] = (uint16_t)next;
    for (size_t piece = 0; piece < self->k; piece++)
        self->home[piece] = numbers[self->home[piece]];
    effects->graph->writes++; /* a failure may leave it without tables */
    const sbm_status status = sbm_effects_new_tables(effects, self->count.all);
    effects->figures.blocks = self->count;
    for (size_t at = 0; status == SBM_OK && at < self->k * self->k; at++)
        add_cell(effects,
                 sbm_effect_cell(effects, 0, self->home[at / self->k], self->home[at % self->k]),
                 &old, at);
    sbm_free(effects->graph->job, old.blocks);
    SBM_TRY(status);
    return sbm_effects_sweep(effects, (sbm_node_change){.renumbered = self->home});
}

static void merge(merger *self)
{
    const sbm_effects *effects = self->effects;
    for (unsigned halves = 1; halves < TABLED_HALVES; halves++)
        self->count_terms[halves] = count_term(self, halves / 2.0);
    for (size_t at = 0; at < self->k * self->k; at++)
        self->cells[at] = (cell){effects->edges[at], effects->exposure[at], 0};
    for (size_t block = 0; block < self->k; block++) {
        self->alive[block] = self->home[block] = (uint16_t)block;
        self->pieces[block] = 1;
        self->members[block] = effects->blocks[block].members;
    }
    for (size_t block = 0; block < self->k; block++)
        price_block(self, block);
    price_prior(self);
    /* Each round shortens the description, or comes nearer to `most`. */
    for (size_t round = 0;
         round < 2 * self->k && self->count.all > self->fewest && merge_round(self); round++)
        move_pieces(self);
}

sbm_status sbm_effects_merge(sbm_effects *effects, const sbm_counting *counting, uint32_t fewest,
                             uint32_t most)
{
    sbm_job *job = effects->graph->job;
    const size_t k = effects->figures.blocks.all;
    merger *self = sbm_alloc(job, 1, sizeof *self, "the k×k tables");
    cell *cells = sbm_alloc(job, k * k, sizeof *cells, "the k×k tables");
    const bool ready = self && cells;
    if (ready) {
        self->effects = effects;
        self->counting = counting;
        self->k = k;
        self->fewest = fewest;
        self->most = most;
        self->cells = cells;
        self->count = effects->figures.blocks;
        merge(self);
    }
    sbm_free(job, cells);
    if (ready && self->count.all < k)
        (void)renumber(self);
    sbm_free(job, self);
    return sbm_job_status(job);
}
