/* Rows are compared through sums of 64-bit hashes, one term per entry, so that a term can be
 * taken out again in constant time. */
#include "analysis/symmetry.h"

#include "base/budget.h"
#include "base/random.h"

#define NONE UINT32_MAX

/* Finding every symmetry is as hard as graph isomorphism, so the search may look at only this many
 * entries, and this many more per entry of the matrix. Estimates that all differ need no search. */
enum { BASE_WORK = 1 << 20, WORK_PER_ENTRY = 16 };

/* A permutation under construction maps blocks of the source side to blocks of the image side. */
enum { SOURCE, IMAGE };

typedef struct block_state {
    uint64_t placed_links;   /* a hash of its row and column, entry by entry */
    uint64_t unplaced_links; /* the same, in any order: no symmetry changes it */
    uint64_t colour[2];      /* `unplaced_links`, and its links to the blocks mapped so far */
    double pull;             /* its connectivity with the blocks mapped so far */
    bool mapped[2];
} block_state;

typedef struct search {
    const sbm_estimates *estimates;
    uint32_t blocks;
    block_state *state;
    uint32_t (*steps)[2]; /* the mapping so far */
    int64_t work_left;
} search;

static double entry(const search *s, uint32_t from, uint32_t to)
{
    return s->estimates->connectivity[(size_t)from * s->blocks + to];
}

/* Both directions between two blocks. */
static uint64_t link_key(const search *s, uint32_t near, uint32_t far)
{
    const uint64_t out = sbm_estimate_key(entry(s, near, far));
    return out << 32 | (s->estimates->directed ? sbm_estimate_key(entry(s, far, near)) : 0);
}

static uint64_t term(uint64_t place, uint64_t link)
{
    return link ? sbm_hash(place, link) : 0;
}

static void hash_links(search *s)
{
    for (uint32_t block = 0; block < s->blocks; block++) {
        block_state *state = &s->state[block];
        state->unplaced_links = s->estimates->left[block];
        for (uint32_t other = 0; other < s->blocks; other++) {
            const uint64_t key = link_key(s, block, other);
            state->placed_links += term(other, key);
            state->unplaced_links += term(NONE + (uint64_t)(other == block), key);
        }
    }
}

static bool agree_on_others(const search *s, uint32_t a, uint32_t b)
{
    return s->state[a].placed_links - term(a, link_key(s, a, a)) - term(b, link_key(s, a, b)) ==
           s->state[b].placed_links - term(a, link_key(s, b, a)) - term(b, link_key(s, b, b));
}

/* An entry that no pair informs is no evidence of a difference. */
static bool may_be_equal(double a, double b)
{
    return sbm_estimate_key(a) == sbm_estimate_key(b) || isnan(a) || isnan(b);
}

static bool are_twins(const search *s, uint32_t a, uint32_t b)
{
    const double between = entry(s, a, b);
    return may_be_equal(entry(s, a, a), between) && may_be_equal(entry(s, b, b), between) &&
           may_be_equal(entry(s, b, a), between) && agree_on_others(s, a, b);
}

static bool can_swap(const search *s, uint32_t a, uint32_t b)
{
    return link_key(s, a, a) == link_key(s, b, b) && link_key(s, a, b) == link_key(s, b, a) &&
           agree_on_others(s, a, b);
}

static void join(sbm_block_groups *groups, uint32_t blocks, uint32_t a, uint32_t b)
{
    const uint32_t kept = SBM_MIN(groups->first[a], groups->first[b]);
    const uint32_t dropped = SBM_MAX(groups->first[a], groups->first[b]);
    if (kept == dropped)
        return;
    groups->repeats++;
    for (uint32_t block = dropped; block < blocks; block++)
        if (groups->first[block] == dropped)
            groups->first[block] = kept;
}

/* Makes (sign 1) or undoes (sign −1) a step. False if the two sides' colours no longer pair off. */
static bool apply_step(search *s, uint32_t depth, int sign)
{
    uint64_t totals[2] = {0, 0};
    for (int side = SOURCE; side <= IMAGE; side++) {
        const uint32_t mapped = s->steps[depth][side];
        s->state[mapped].mapped[side] = sign > 0;
        for (uint32_t block = 0; block < s->blocks; block++) {
            block_state *state = &s->state[block];
            state->colour[side] += (uint64_t)sign * term(depth, link_key(s, mapped, block));
            if (!state->mapped[side])
                totals[side] += sbm_hash(0, state->colour[side]);
            if (side == SOURCE)
                state->pull += sign * fmax(entry(s, mapped, block) + entry(s, block, mapped), 0);
        }
    }
    s->work_left -= s->blocks;
    return totals[SOURCE] == totals[IMAGE];
}

/* The block most tied to those already mapped has the fewest possible images. */
static uint32_t next_source(const search *s)
{
    uint32_t best = NONE;
    for (uint32_t block = 0; block < s->blocks; block++)
        if (!s->state[block].mapped[SOURCE] &&
            (best == NONE || s->state[block].pull > s->state[best].pull))
            best = block;
    return best;
}

static uint32_t next_image(const search *s, uint32_t source, uint32_t from)
{
    for (uint32_t block = from; block < s->blocks; block++)
        if (!s->state[block].mapped[IMAGE] &&
            s->state[block].colour[IMAGE] == s->state[source].colour[SOURCE])
            return block;
    return NONE;
}

/* Backtracks for a symmetry that takes `a` to `b`, and leaves it in `steps`. */
static bool find_symmetry(search *s, uint32_t a, uint32_t b)
{
    for (block_state *state = s->state; state < s->state + s->blocks; state++)
        *state = (block_state){.placed_links = state->placed_links,
                               .unplaced_links = state->unplaced_links,
                               .colour = {state->unplaced_links, state->unplaced_links}};
    s->steps[0][SOURCE] = a;
    s->steps[0][IMAGE] = b;
    for (uint32_t depth = 0; s->work_left > 0;) {
        if (apply_step(s, depth, 1)) {
            if (++depth == s->blocks)
                return true;
            s->steps[depth][SOURCE] = next_source(s);
            s->steps[depth][IMAGE] = next_image(s, s->steps[depth][SOURCE], 0);
            continue;
        }
        for (;; depth--) {
            if (depth == 0)
                return false;
            uint32_t *step = s->steps[depth];
            (void)apply_step(s, depth, -1);
            step[IMAGE] = next_image(s, step[SOURCE], step[IMAGE] + 1);
            if (step[IMAGE] != NONE)
                break;
        }
    }
    return false;
}

static void compare_blocks(search *s, uint32_t a, uint32_t b, sbm_diagnostics *found)
{
    if (s->estimates->left[a] != s->estimates->left[b])
        return;
    if (found->twins.first[a] != found->twins.first[b] && are_twins(s, a, b))
        join(&found->twins, s->blocks, a, b);

    sbm_block_groups *orbits = &found->symmetric;
    if (s->state[a].unplaced_links != s->state[b].unplaced_links ||
        orbits->first[a] == orbits->first[b])
        return;
    if (can_swap(s, a, b))
        join(orbits, s->blocks, a, b);
    else if (orbits->first[a] == a && s->work_left > 0 && find_symmetry(s, a, b))
        for (uint32_t depth = 0; depth < s->blocks; depth++)
            join(orbits, s->blocks, s->steps[depth][SOURCE], s->steps[depth][IMAGE]);
}

sbm_status sbm_find_symmetries(sbm_job *job, const sbm_estimates *estimates,
                               sbm_diagnostics *diagnostics)
{
    const uint32_t blocks = estimates->blocks;
    search s = {.estimates = estimates,
                .blocks = blocks,
                .state = sbm_alloc(job, blocks, sizeof *s.state, "the diagnostics"),
                .steps = sbm_alloc(job, blocks, sizeof *s.steps, "the diagnostics"),
                .work_left = BASE_WORK + (int64_t)WORK_PER_ENTRY * blocks * blocks};
    if (s.state && s.steps) {
        hash_links(&s);
        for (uint32_t a = 0; a < blocks; a++)
            for (uint32_t b = a + 1; b < blocks; b++)
                compare_blocks(&s, a, b, diagnostics);
        diagnostics->symmetry_complete = s.work_left > 0;
    }
    sbm_free(job, s.state);
    sbm_free(job, s.steps);
    return sbm_job_status(job);
}
