/* A flat block model with covariates:
 *
 *     the odds of an edge = θ_i θ_j ω_uv exp(β · x_ij)
 *
 * where θ is one constant under the Bernoulli model. The log-likelihood is a sum over the edges,
 * which is exact, less Σ ln(1 + odds) over the pairs, which each pass estimates from controls.
 *
 * β is tied to θ and ω, so each node and each pair of blocks also has *slopes*: the part of each
 * term that it explains, by weighted least squares. What is left of a term,
 *
 *     x̃_ij = x_ij − a_i − a_j − b_uv,
 *
 * gives β a Newton step and an information matrix with θ and ω profiled out. To first order, their
 * errors then do not reach β. */
#ifndef SBM_ESTIMATE_EFFECTS_EFFECTS_H
#define SBM_ESTIMATE_EFFECTS_EFFECTS_H

#include "base/two_mode.h"
#include "model/counting.h"
#include "model/membership.h"
#include "model/terms.h"
#include "pass/pass.h"

enum { SBM_EFFECT_SLOTS = 4 };

/* So that no odds overflow a float. */
#define SBM_MOST_PULL 1e6F
#define SBM_MOST_ODDS 1e8F

/* Gives terms.values for each of the nodes from `first` on, which are at most this many. */
enum { SBM_TERM_READ_NODES = 512 };
typedef sbm_status sbm_term_reader(void *user, uint32_t first, uint32_t count,
                                   sbm_term_value *values);

typedef struct sbm_covariates {
    sbm_terms terms;
    const char *name[SBM_MAX_TERMS];
    double unit[SBM_MAX_TERMS];      /* of a term's values, in the user's own */
    uint32_t classes[SBM_MAX_TERMS]; /* the codes of a `same`; 0 for a distance */
    uint32_t sharers[SBM_MAX_TERMS]; /* the nodes that have one: a code of one node is missing */
    double longest[SBM_MAX_TERMS];   /* no distance is longer, in that unit */
    double usual[SBM_MAX_TERMS];     /* about the geometric mean of those that are not 0; or 0 */
    bool constant[SBM_MAX_TERMS];
    uint64_t hash; /* of the terms and all the values */
    sbm_term_reader *read;
    void *user;
} sbm_covariates;

typedef struct sbm_effect_node {
    sbm_slot slots[SBM_EFFECT_SLOTS];
    float sides[]; /* for each, θ and then the slopes */
} sbm_effect_node;

typedef struct sbm_effect_block {
    double size;               /* Σ τ */
    double mass[2];            /* Σ τ θ, out and in */
    double ends;               /* Σ τ d, of both directions */
    uint32_t members, holders; /* the nodes whose likeliest block it is, and those with any share */
} sbm_effect_block;

/* All that is neither per node nor per block. It holds no pointer, so a checkpoint copies it. */
typedef struct sbm_effect_figures {
    sbm_sided blocks;
    bool degree_corrected;
    double effect[SBM_MAX_TERMS];
    uint8_t status[SBM_MAX_TERMS];  /* sbm_effect_status */
    uint8_t pushes[SBM_MAX_TERMS];  /* steps in a row that took the effect far from 0 */
    uint8_t strikes[SBM_MAX_TERMS]; /* starts after which the term ended as skewed */

    double edge_terms[SBM_MAX_TERMS];  /* Σ_edges x */
    double edge_slopes[SBM_MAX_TERMS]; /* Σ_edges (a_i + a_j) */
    double edge_pulls;                 /* Σ_edges ln θ_i θ_j */
    double entropy;
    uint32_t capped;   /* nodes whose θ is near SBM_MOST_PULL */
    double saturation; /* the mean probability of an edge's own pair */
    /* One control per node would add this many times the variance that chance gives its degree. It
     * is infinite where nothing measures it. */
    double noise;

    /* Over the passes since the last with a whole step. */
    uint32_t averaged;
    double variance[SBM_MAX_TERMS]; /* the mean of the inverse information's diagonal */
    double spread[SBM_MAX_TERMS];   /* the sum of squares of the passes' own estimates */
    double bound;
} sbm_effect_figures;

typedef struct sbm_effects {
    sbm_graph *graph; /* NULL when closed */
    const sbm_covariates *covariates;
    double visible;
    sbm_effect_figures figures;
    sbm_column nodes, values;
    sbm_column slots; /* the nodes' slots as a pass found them, for their neighbours to read */

    /* One allocation. Matrices are k×k, source by row, over ordered pairs. */
    sbm_effect_block *blocks;
    float *odds;
    float *edges, *exposure; /* E, and Σ θ θ exp(β·x) / (1 + odds), at which ω = E / exposure */
    float *slopes;           /* for each cell, one per term */
} sbm_effects;

static inline unsigned sbm_term_count(const sbm_effects *effects)
{
    return effects->covariates->terms.count;
}

static inline sbm_effect_node *sbm_effect_node_at(const sbm_effects *effects, void *records,
                                                  size_t index)
{
    return (sbm_effect_node *)((char *)records + index * effects->nodes.width);
}

static inline float *sbm_node_side(const sbm_effects *effects, sbm_effect_node *node, unsigned side)
{
    return node->sides + side * (1 + (size_t)sbm_term_count(effects));
}

/* The cell of a node in block `own` with block `other`: out of it on side 0, and into it on 1. */
static inline size_t sbm_effect_cell(const sbm_effects *effects, unsigned side, size_t own,
                                     size_t other)
{
    const size_t k = effects->figures.blocks.all;
    return side ? other * k + own : own * k + other;
}

/* effects.c. Opening reads the values, and leaves all else zero: to be filled from a checkpoint, or
 * by sbm_effects_begin. It must not move in memory, and may be closed even if it failed to open. */
sbm_status sbm_effects_open(sbm_graph *graph, const sbm_covariates *covariates, double visible,
                            uint32_t blocks, sbm_effects *effects);
void sbm_effects_close(sbm_effects *effects);
size_t sbm_effects_table_bytes(const sbm_covariates *covariates, size_t blocks);
size_t sbm_effects_node_bytes(const sbm_covariates *covariates, unsigned sides);
/* Replaces the tables by zeroed ones. The caller frees the old `blocks`, even after a failure. */
sbm_status sbm_effects_new_tables(sbm_effects *effects, uint32_t blocks);

/* Starts from no effects, and one block for each mode. */
sbm_status sbm_effects_begin(sbm_effects *effects, bool degree_corrected);
/* Starts the parameters afresh, and keeps the blocks. */
sbm_status sbm_effects_restart(sbm_effects *effects, bool degree_corrected);

/* sweep.c: what changes the nodes between passes. Each leaves the blocks' totals up to date. */
typedef struct sbm_node_change {
    const double *step;         /* of β, for which each θ makes up by its slopes */
    const float *scales[2];     /* of θ, by block */
    const uint16_t *renumbered; /* each block's new number, for nodes that are certain */
} sbm_node_change;

sbm_status sbm_effects_sweep(sbm_effects *effects, sbm_node_change change);

/* Cuts each block by `labels`, which are below `count`, into SBM_MAX_BLOCKS at most. */
sbm_status sbm_effects_cut(sbm_effects *effects, sbm_column *labels, uint32_t count);

/* dispersion.c. Pearson's statistic for the degrees, if all members of a block had one θ, over its
 * degrees of freedom. It takes edges to be rare. */
sbm_status sbm_effects_dispersion(sbm_effects *effects, double *ratio);

/* merge.c: after a hard pass with a whole step, drops empty blocks, and merges those that pay or
 * that are over `most`, while over `fewest`. */
sbm_status sbm_effects_merge(sbm_effects *effects, const sbm_counting *counting, uint32_t fewest,
                             uint32_t most);

/* update.c: one pass. */
typedef enum sbm_effect_moves { SBM_STAY, SBM_MOVE_HARD, SBM_MOVE_SOFT } sbm_effect_moves;

typedef struct sbm_effect_settings {
    uint32_t controls; /* per node, or SBM_RESERVOIR_ALL */
    sbm_effect_moves moves;
    /* The parameters go 1/`turn` of the way, so turns of 1, 2, 3... average the passes. A fit ends
     * with 0, at which they stay, and the bound is theirs. */
    uint32_t turn;
    bool searching; /* empty cells allow moves, and a collinear term keeps its effect */
    bool with_bound;
    bool hold_effects; /* while the slopes catch up with new blocks */
    /* A node's θ and slopes that come from the same controls err together, which biases β. */
    bool hold_slopes;
    bool keep_blocks; /* none may be emptied */
} sbm_effect_settings;

typedef struct sbm_effect_result {
    uint64_t changed; /* nodes whose memberships did */
    double moved;     /* about what that gained, in nats */
    double unsettled; /* about what the parameters had left to gain, over the square of the turn */
    double step;      /* the largest of β, in log odds of a typical pair */
} sbm_effect_result;

sbm_status sbm_effects_update(sbm_effects *effects, sbm_effect_settings settings, uint64_t key,
                              sbm_effect_result *result);

#endif
