#include "model/simple_law.h"

#include <math.h>
#include <string.h>

#include "base/budget.h"

enum { MOST_BINS = 64, MOST_ROUNDS = 40, NO_BLOCK = SBM_MAX_SEARCH_BLOCKS + 1 };

/* A block has settled when a round gains less than this, in nats. */
#define SETTLED 0.25
/* Of ln θ or ln ω. Where every pair is an edge, the maximum is at infinity. */
#define LONGEST_STEP 1.5

/* Two bins to an octave. */
static uint32_t bin_of(uint32_t degree)
{
    const uint32_t octave = 31 - __builtin_clz(degree);
    return octave ? 2 * octave - 1 + (degree >> (octave - 1) & 1) : 0;
}

static uint32_t union_block(const sbm_simple_law *law)
{
    return law->totals->blocks;
}

static uint32_t room_of(const sbm_simple_law *law, uint32_t block)
{
    return block == union_block(law) ? 2 * law->bins : law->bins;
}

static sbm_kind *kinds_of(const sbm_simple_law *law, unsigned side, uint32_t block)
{
    return law->kinds + ((size_t)side * (union_block(law) + 2) + block) * law->bins;
}

static float *rate_of(const sbm_simple_law *law, unsigned side, uint32_t r, uint32_t t)
{
    const bool turned = law->totals->sides == 2 ? side : r > t;
    return law->rates + (size_t)(turned ? t : r) * (union_block(law) + 1) + (turned ? r : t);
}

sbm_status sbm_simple_law_open(const sbm_partition *totals, uint32_t max_degree,
                               sbm_simple_law *law)
{
    const size_t blocks = totals->blocks;
    *law = (sbm_simple_law){totals, bin_of(max_degree | 1) + 1, .joined = {NO_BLOCK, NO_BLOCK}};
    law->kinds = sbm_alloc(totals->job, totals->sides * (blocks + 2) * law->bins, sizeof(sbm_kind),
                           "the table of degrees");
    law->rates =
        sbm_alloc(totals->job, (blocks + 1) * (blocks + 1), sizeof(float), "the k×k tables");
    return sbm_job_status(totals->job);
}

void sbm_simple_law_close(sbm_simple_law *law)
{
    sbm_free(law->totals->job, law->kinds);
    sbm_free(law->totals->job, law->rates);
}

void sbm_simple_law_add(sbm_simple_law *law, sbm_block_id block, const uint32_t degree[2])
{
    for (unsigned side = 0; side < law->totals->sides; side++) {
        if (degree[side] == 0)
            continue;
        sbm_kind *kind = kinds_of(law, side, block) + bin_of(degree[side]);
        kind->nodes++;
        kind->ends += degree[side];
    }
}

/* A block's kinds that have nodes. */
typedef struct members {
    uint32_t count;
    sbm_kind *kinds[2 * MOST_BINS];
} members;

static void list_members(const sbm_simple_law *law, unsigned side, uint32_t block, members *list)
{
    sbm_kind *kinds = kinds_of(law, side, block);
    uint32_t count = 0;
    for (sbm_kind *kind = kinds; kind < kinds + room_of(law, block); kind++)
        if (kind->nodes > 0)
            list->kinds[count++] = kind;
    list->count = count;
}

/* The edges of r with t, where the union stands in for the blocks that it joins. */
static double edges_of(const sbm_simple_law *law, unsigned side, uint32_t r, uint32_t t)
{
    const sbm_partition *totals = law->totals;
    const sbm_block_id *pair = law->joined;
    if (r != union_block(law))
        return t == union_block(law) ? 0 : (double)sbm_side_links(totals, side, r, t);
    int64_t edges = 0;
    for (unsigned i = 0; i < 2 && t != pair[0] && t != pair[1]; i++)
        edges += t == r ? sbm_side_links(totals, side, pair[i], pair[0]) +
                              sbm_side_links(totals, side, pair[i], pair[1])
                        : sbm_side_links(totals, side, pair[i], t);
    return (double)edges;
}

/* The pairs of one block's nodes with another's. */
typedef struct cell {
    members own, other;
    double edges;
    float *rate;
} cell;

/* `own` must be listed already. False if the cell has no edges: its ω is then 0, and it is free. */
static bool enter_cell(const sbm_simple_law *law, unsigned side, uint32_t r, uint32_t t, cell *at)
{
    at->edges = edges_of(law, side, r, t);
    if (at->edges == 0)
        return false;
    at->rate = rate_of(law, side, r, t);
    list_members(law, law->totals->sides - 1 - side, t, &at->other);
    return true;
}

/* A directed node's pair with itself counts as one more 0, since its two kinds are not matched. */
static double pairs_of(const sbm_kind *a, const sbm_kind *b)
{
    return a->nodes * (b->nodes - (a == b));
}

typedef struct moments {
    double mean, variance;
} moments;

/* Adds the edges that kind `a` expects in the cell. */
static void expect(const cell *at, const sbm_kind *a, moments *sum)
{
    const double pull = a->theta * *at->rate;
    moments local = *sum;
    for (uint32_t j = 0; j < at->other.count; j++) {
        const sbm_kind *b = at->other.kinds[j];
        const double odds = pull * b->theta;
        const double absent = 1 / (1 + odds);
        const double edges = pairs_of(a, b) * odds * absent;
        local.mean += edges;
        local.variance += edges * absent;
    }
    *sum = local;
}

/* Newton's step for ln(expected) = ln(observed), as a factor. It adds about what that gains. */
static double step_towards(double observed, moments expected, double *gain)
{
    const double step = log(observed / expected.mean) * expected.mean / (expected.variance + 1e-9);
    const double taken = SBM_MAX(SBM_MIN(step, LONGEST_STEP), -LONGEST_STEP);
    *gain += (observed - expected.mean) * taken / 2;
    return exp(taken);
}

/* One round of block r's rates and then its θ, with the other blocks' θ held. Returns the gain. */
static double refit(sbm_simple_law *law, uint32_t r)
{
    double gain = 0;
    for (unsigned side = 0; side < law->totals->sides; side++) {
        cell at;
        list_members(law, side, r, &at.own);
        moments degrees[2 * MOST_BINS];
        memset(degrees, 0, at.own.count * sizeof *degrees);
        for (uint32_t t = 0; t <= union_block(law); t++) {
            if (!enter_cell(law, side, r, t, &at))
                continue;
            moments edges = {0};
            for (uint32_t i = 0; i < at.own.count; i++)
                expect(&at, at.own.kinds[i], &edges);
            *at.rate *= (float)step_towards(at.edges, edges, &gain);
            for (uint32_t i = 0; i < at.own.count; i++)
                expect(&at, at.own.kinds[i], &degrees[i]);
        }
        for (uint32_t i = 0; i < at.own.count; i++)
            at.own.kinds[i]->theta *= step_towards(at.own.kinds[i]->ends, degrees[i], &gain);
    }
    return gain;
}

static void settle(sbm_simple_law *law, uint32_t first, uint32_t count)
{
    double gain = INFINITY;
    for (unsigned round = 0; round < MOST_ROUNDS && gain > SETTLED * count; round++) {
        gain = 0;
        for (uint32_t r = first; r < first + count; r++)
            gain += refit(law, r);
    }
}

static double total_theta(const members *list)
{
    double sum = 0;
    for (uint32_t i = 0; i < list->count; i++)
        sum += list->kinds[i]->nodes * list->kinds[i]->theta;
    return sum;
}

/* Poisson's estimates are the start: θ is the degree, and ω the edges over Σ θ θ. */
static void start_thetas(sbm_simple_law *law, uint32_t r)
{
    for (unsigned side = 0; side < law->totals->sides; side++) {
        sbm_kind *kinds = kinds_of(law, side, r);
        for (sbm_kind *kind = kinds; kind < kinds + room_of(law, r); kind++)
            kind->theta = kind->ends / SBM_MAX(kind->nodes, 1);
    }
}

static void start_rates(sbm_simple_law *law, uint32_t r)
{
    for (unsigned side = 0; side < law->totals->sides; side++) {
        cell at;
        list_members(law, side, r, &at.own);
        const double own = total_theta(&at.own);
        for (uint32_t t = 0; t <= union_block(law); t++)
            if (enter_cell(law, side, r, t, &at))
                *at.rate = (float)(at.edges / (own * total_theta(&at.other)));
    }
}

static void fit(sbm_simple_law *law, uint32_t first, uint32_t count)
{
    for (uint32_t r = first; r < first + count; r++)
        start_thetas(law, r);
    for (uint32_t r = first; r < first + count; r++)
        start_rates(law, r);
    settle(law, first, count);
}

/* e ln ω − Σ ln(1 + odds) */
static double cell_likelihood(const cell *at)
{
    double sum = at->edges * log((double)*at->rate);
    for (uint32_t i = 0; i < at->own.count; i++) {
        const sbm_kind *a = at->own.kinds[i];
        for (uint32_t j = 0; j < at->other.count; j++) {
            const sbm_kind *b = at->other.kinds[j];
            sum -= pairs_of(a, b) * log(1 + a->theta * b->theta * *at->rate);
        }
    }
    return sum;
}

/* The terms with block r's θ or ω, but for its cells with `skipped`. The diagonal comes up twice:
 * on both sides, or as ordered pairs. */
static double block_likelihood(const sbm_simple_law *law, uint32_t r, uint32_t skipped)
{
    double sum = 0;
    for (unsigned side = 0; side < law->totals->sides; side++) {
        cell at;
        list_members(law, side, r, &at.own);
        for (uint32_t i = 0; i < at.own.count; i++)
            sum += at.own.kinds[i]->ends * log(at.own.kinds[i]->theta);
        for (uint32_t t = 0; t <= union_block(law); t++)
            if (t != skipped && enter_cell(law, side, r, t, &at))
                sum += cell_likelihood(&at) / (t == r ? 2 : 1);
    }
    return sum;
}

double sbm_simple_merge_loss(sbm_simple_law *law, sbm_block_id r, sbm_block_id s)
{
    if (!law->fitted)
        fit(law, 0, law->totals->blocks);
    law->fitted = true;
    law->joined[0] = r;
    law->joined[1] = s;
    for (unsigned side = 0; side < law->totals->sides; side++)
        for (size_t i = 0; i < 2; i++)
            memcpy(kinds_of(law, side, union_block(law)) + i * law->bins,
                   kinds_of(law, side, law->joined[i]), law->bins * sizeof(sbm_kind));
    fit(law, union_block(law), 1);
    return block_likelihood(law, r, NO_BLOCK) + block_likelihood(law, s, r) -
           block_likelihood(law, union_block(law), NO_BLOCK);
}

void sbm_simple_law_join(sbm_simple_law *law, sbm_block_id to, sbm_block_id from)
{
    for (unsigned side = 0; side < law->totals->sides; side++) {
        sbm_kind *kept = kinds_of(law, side, to);
        sbm_kind *gone = kinds_of(law, side, from);
        for (uint32_t bin = 0; bin < law->bins; bin++) {
            kept[bin].nodes += gone[bin].nodes;
            kept[bin].ends += gone[bin].ends;
            gone[bin] = (sbm_kind){0};
        }
    }
    if (law->fitted)
        fit(law, to, 1);
}

double sbm_degree_overlap(const sbm_simple_law *law, sbm_block_id r, sbm_block_id s)
{
    const sbm_partition *totals = law->totals;
    double least = 1;
    for (unsigned side = 0; side < totals->sides; side++) {
        double overlap = 0;
        for (uint32_t bin = 0; bin < law->bins; bin++)
            overlap +=
                SBM_MIN(kinds_of(law, side, r)[bin].ends / (double)(totals->ends[side][r] + 1),
                        kinds_of(law, side, s)[bin].ends / (double)(totals->ends[side][s] + 1));
        least = SBM_MIN(least, overlap);
    }
    return least;
}

/* Σ d² / (Σ d)²: the chance that two of a block's edge ends are at one node. */
static double concentration(const sbm_simple_law *law, unsigned side, uint32_t block)
{
    const sbm_kind *kinds = kinds_of(law, side, block);
    const double ends = (double)law->totals->ends[side][block];
    double squares = 0;
    for (const sbm_kind *kind = kinds; kind < kinds + law->bins; kind++)
        squares += kind->ends * kind->ends / SBM_MAX(kind->nodes, 1);
    return squares / (ends * ends);
}

double sbm_expected_repeats(const sbm_simple_law *law, sbm_block_id r)
{
    const unsigned sides = law->totals->sides;
    double repeats = 0;
    for (unsigned side = 0; side < sides; side++) {
        double others = 0;
        for (uint32_t t = 0; t < law->totals->blocks; t++) {
            const double edges = edges_of(law, side, r, t);
            if (edges > 1)
                others += edges * (edges - 1) / 2 * concentration(law, sides - 1 - side, t);
        }
        repeats += others > 0 ? others * concentration(law, side, r) : 0;
    }
    return repeats;
}

static double x_log_x(int64_t x)
{
    return x ? (double)x * log((double)x) : 0;
}

/* What is lost by knowing only the sum of two counts. */
static double mixing(int64_t a, int64_t b)
{
    return a && b ? x_log_x(a + b) - x_log_x(a) - x_log_x(b) : 0;
}

/* The likelihood is h (Σ e_rs ln e_rs − Σ e_r ln e_r on both sides), with h = 1/2 if undirected. */
double sbm_poisson_merge_loss(const sbm_partition *totals, sbm_block_id r, sbm_block_id s)
{
    const int64_t rr = sbm_partition_links(totals, r, r);
    const int64_t rs = sbm_partition_links(totals, r, s);
    const int64_t sr = sbm_partition_links(totals, s, r);
    const int64_t ss = sbm_partition_links(totals, s, s);
    double loss = -(mixing(rr, rs) + mixing(sr, ss) + mixing(rr + rs, sr + ss)) * totals->sides / 2;
    for (unsigned side = 0; side < totals->sides; side++) {
        loss += mixing(totals->ends[side][r], totals->ends[side][s]);
        for (uint32_t t = 0; t < totals->blocks; t++)
            if (t != r && t != s)
                loss -=
                    mixing(sbm_side_links(totals, side, r, t), sbm_side_links(totals, side, s, t));
    }
    return loss;
}
