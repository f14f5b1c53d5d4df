/* Let p[r][t] be the share of block r's edge ends that lead to (or, apart, come from) block t. Two
 * blocks are as alike as their Bhattacharyya coefficient Σ_t √(p[r][t] p[s][t]). That brings
 * together both communities that touch and roles that share their partners. Branches are as alike
 * as their blocks on average, and are joined by the nearest-neighbour chain. */
#include "output/merge_tree.h"

#include <math.h>

#include "analysis/ranking.h"
#include "base/budget.h"

/* The whole sum would take k³ steps. Each t counts only for the pairs that include one of its
 * LEADERS largest p[·][t], and by half unless both are. */
enum { LEADERS = 16 };

/* A branch is known by its first block, and holds a list of leaves. */
typedef struct branch {
    uint32_t leaves; /* 0 once it is part of another */
    uint32_t last;
    sbm_leaf after;       /* the leaf after this block's own, and the likeness between them */
    double ends, per_end; /* of this block's edges, and the inverse or 0 */
} branch;

typedef struct tree {
    uint32_t blocks;
    float *likeness; /* k×k, and −1 for a branch with itself or with one that is gone */
    float *roots;    /* √p[·][t], for one t */
    branch *branches;
    uint32_t *chain;
} tree;

static float *row_of(const tree *t, uint32_t block)
{
    return t->likeness + (size_t)block * t->blocks;
}

/* `edges[r × stride]` joins block r with one partner t. */
static void add_partner(tree *t, const double *edges, size_t stride)
{
    sbm_ranked leaders[LEADERS] = {0};
    float *restrict roots = t->roots;
    for (size_t block = 0; block < t->blocks; block++)
        roots[block] = sqrtf((float)(edges[block * stride] * t->branches[block].per_end));
    for (uint32_t block = 0; block < t->blocks; block++)
        sbm_rank(leaders, LEADERS, roots[block], block);
    for (unsigned place = 0; place < LEADERS && leaders[place].weight > 0; place++) {
        float *restrict row = row_of(t, leaders[place].item);
        const float half = (float)leaders[place].weight / 2;
        for (uint32_t block = 0; block < t->blocks; block++)
            row[block] += half * roots[block];
    }
}

static void compare_blocks(tree *t, const sbm_estimates *estimates)
{
    const size_t blocks = t->blocks;
    for (uint32_t block = 0; block < blocks; block++)
        t->branches[block] = (branch){.leaves = 1, .last = block};
    for (size_t from = 0; from < blocks; from++)
        for (size_t to = 0; to < blocks; to++) {
            t->branches[to].ends += estimates->edges[from * blocks + to];
            if (estimates->directed)
                t->branches[from].ends += estimates->edges[from * blocks + to];
        }
    for (branch *each = t->branches; each < t->branches + blocks; each++)
        each->per_end = each->ends > 0 ? 1 / each->ends : 0;
    for (size_t partner = 0; partner < blocks; partner++) {
        add_partner(t, estimates->edges + partner * blocks, 1);
        if (estimates->directed)
            add_partner(t, estimates->edges + partner, blocks);
    }
    for (uint32_t a = 0; a < blocks; a++) {
        row_of(t, a)[a] = -1;
        for (uint32_t b = 0; b < a; b++)
            row_of(t, a)[b] = row_of(t, b)[a] = row_of(t, a)[b] + row_of(t, b)[a];
    }
}

/* `favourite` wins a tie, so that the chain cannot go round in a circle. */
static uint32_t nearest(const tree *t, uint32_t from, uint32_t favourite)
{
    const float *row = row_of(t, from);
    uint32_t best = favourite;
    float most = row[best];
    for (uint32_t other = 0; other < t->blocks; other++)
        if (row[other] > most) {
            best = other;
            most = row[other];
        }
    return best;
}

static void join(tree *t, uint32_t left, uint32_t right)
{
    branch *kept = &t->branches[left];
    branch *gone = &t->branches[right];
    float *row = row_of(t, left);
    const float *other_row = row_of(t, right);
    t->branches[kept->last].after = (sbm_leaf){right, row[right]};

    const double share = (double)gone->leaves / (kept->leaves + gone->leaves);
    kept->leaves += gone->leaves;
    kept->last = gone->last;
    gone->leaves = 0;
    row[right] = -1;
    for (uint32_t other = 0; other < t->blocks; other++)
        if (row[other] >= 0) {
            row[other] = (float)((1 - share) * row[other] + share * other_row[other]);
            row_of(t, other)[left] = row[other];
            row_of(t, other)[right] = -1;
        }
}

/* The lower number goes left, so block 0 always leads a branch, and ends up leading the tree. */
static void join_all(tree *t)
{
    uint32_t length = 0;
    while (t->branches[0].leaves < t->blocks) {
        if (length == 0)
            t->chain[length++] = 0;
        const uint32_t tip = t->chain[length - 1];
        const uint32_t previous = t->chain[length > 1 ? length - 2 : 0];
        const uint32_t next = nearest(t, tip, previous);
        if (next == previous) {
            join(t, SBM_MIN(tip, next), SBM_MAX(tip, next));
            length -= 2;
        } else {
            t->chain[length++] = next;
        }
    }
}

sbm_status sbm_merge_tree(sbm_job *job, const sbm_estimates *estimates, sbm_leaf *leaves)
{
    const char *what = "the report's merge tree";
    const uint32_t blocks = estimates->blocks;
    tree t = {.blocks = blocks,
              .likeness = sbm_alloc(job, (size_t)blocks * blocks, sizeof *t.likeness, what),
              .roots = sbm_alloc(job, blocks, sizeof *t.roots, what),
              .branches = sbm_alloc(job, blocks, sizeof *t.branches, what),
              .chain = sbm_alloc(job, blocks, sizeof *t.chain, what)};
    if (t.likeness && t.roots && t.branches && t.chain) {
        compare_blocks(&t, estimates);
        join_all(&t);
        for (uint32_t place = 0, block = 0; place < blocks; place++) {
            const sbm_leaf after = t.branches[block].after;
            leaves[place] = (sbm_leaf){block, after.likeness};
            block = after.block;
        }
    }
    sbm_free(job, t.likeness);
    sbm_free(job, t.roots);
    sbm_free(job, t.branches);
    sbm_free(job, t.chain);
    return sbm_job_status(job);
}
