/* What differs from one law of the weights to another. docs/weights.md has the formulas.
 *
 * Whether an edge exists is the model's to say. Its weight is drawn apart, from a law whose
 * parameters belong to its pair of blocks. A law is one file that fills in sbm_weight_law, and one
 * row of the table in law.c. It sees each weight as an integer *mark*, and each pair of blocks as
 * the sums of its marks' first one or two powers, which add under merges. Its length, in nats, is
 *
 *     Σ_rs cell_cost + sharing_cost + m × constant
 *
 * over the pairs of blocks that have edges. */
#ifndef SBM_MODEL_WEIGHTS_LAW_H
#define SBM_MODEL_WEIGHTS_LAW_H

#include "base/cpu.h"
#include "base/random.h"
#include "graph/feed.h"
#include "graph/weight_survey.h"
#include "model/counting.h"
#include "sbm/fit.h"

enum { SBM_MOST_POWERS = 2, SBM_TABLED_MARKS = 1024 };

/* Under the laws of reals, a mark is a standard score in units of 1 over this. */
enum { SBM_MARK_UNITS = 4096 };

/* Σ 1, Σ x and Σ x² over some edges with marks x, or the means of those. */
typedef struct sbm_mark_sums {
    double edges, first, second;
} sbm_mark_sums;

/* At a pair's fitted parameters, the log density of an edge's weight is the sum of these times 1, x
 * and x², and a constant. */
typedef struct sbm_mark_terms {
    double each, first, second;
} sbm_mark_terms;

/* A pair's weights, as a saved fit has them. */
typedef struct sbm_pair_weights {
    double mean;
    sbm_moments values; /* of what the marks stand for */
} sbm_pair_weights;

typedef struct sbm_weighting sbm_weighting;

typedef struct sbm_weight_law {
    sbm_weight_law_kind kind;
    sbm_weight_kind widest; /* that it takes */
    unsigned powers;

    /* Sets the weighting's centre, spread, usual and constant from its survey. */
    void (*prepare)(sbm_weighting *weighting);
    void (*mark)(const sbm_weighting *weighting, const double *weights, uint32_t count,
                 sbm_edge_mark *marks);

    /* For at least one edge, each counted once. */
    double (*cell_cost)(const sbm_weighting *weighting, sbm_mark_sums sums);
    /* Of sharing the marks' sum `first` among so many cells, be they all the graph's or those under
     * one cell of a higher level. NULL if cell_cost has said all. */
    double (*sharing_cost)(const sbm_weighting *weighting, uint64_t cells, double first);

    /* At the likeliest parameters for marks with these means. */
    sbm_mark_terms (*terms)(const sbm_weighting *weighting, sbm_mark_sums means);
    /* The variance of the marks under those parameters. */
    double (*variance)(const sbm_weighting *weighting, sbm_mark_sums means);

    /* A weight at the likeliest parameters for a pair's. It is finite, and not 0. */
    double (*draw)(sbm_pair_weights pair, sbm_random *random);
} sbm_weight_law;

/* A law, set up for one graph's weights. */
struct sbm_weighting {
    const sbm_weight_law *law;
    sbm_job *job;
    sbm_weight_survey survey;
    sbm_counting counting;

    double centre, spread; /* of the values that the marks stand for */
    sbm_mark_sums usual;   /* the means of all the marks */
    double grain;          /* the law's own measure of the survey's step */
    double constant;       /* in nats per edge: what turns a mark's density into its weight's */

    sbm_edge_mark small_marks[SBM_TABLED_MARKS]; /* of the counts, by the count less 1 */
    double small_costs[SBM_TABLED_MARKS];        /* the law's own, by a cell's edges */
};

extern const sbm_weight_law sbm_geometric_law, sbm_log_normal_law, sbm_normal_law;

/* NULL for a kind that is no law. */
const sbm_weight_law *sbm_weight_law_of(sbm_weight_law_kind kind);
bool sbm_weight_law_takes(const sbm_weight_law *law, const sbm_weight_survey *survey);

/* Surveys the store, and has no law yet. A zeroed weighting may be closed. */
sbm_status sbm_weighting_open(sbm_job *job, sbm_store *store, sbm_weighting *weighting);
void sbm_weighting_close(sbm_weighting *weighting);
void sbm_weighting_use(sbm_weighting *weighting, const sbm_weight_law *law);
sbm_marker sbm_weighting_marker(const sbm_weighting *weighting);

/* What the weights cost if all the edges are in one cell. The survey says that without a pass. */
double sbm_one_cell_cost(const sbm_weighting *weighting);

/* 0 for NULL. */
static inline double sbm_weights_constant(const sbm_weighting *weighting)
{
    return weighting ? weighting->constant * (double)weighting->survey.edges : 0;
}

static inline sbm_mark_sums sbm_add_sums(sbm_mark_sums to, sbm_mark_sums added, double times)
{
    return (sbm_mark_sums){to.edges + times * added.edges, to.first + times * added.first,
                           to.second + times * added.second};
}

static inline double sbm_mark_likelihood(sbm_mark_terms terms, sbm_mark_sums sums)
{
    return terms.each * sums.edges + terms.first * sums.first + terms.second * sums.second;
}

static inline double sbm_cell_weights_cost(const sbm_weighting *weighting, sbm_mark_sums sums)
{
    return sums.edges > 0 ? weighting->law->cell_cost(weighting, sums) : 0;
}

static inline double sbm_sharing_cost(const sbm_weighting *weighting, uint64_t cells, double first)
{
    const sbm_weight_law *law = weighting->law;
    return law->sharing_cost && cells ? law->sharing_cost(weighting, cells, first) : 0;
}

/* The means that a pair's parameters are fitted to: with one more edge, of the usual kind, so that
 * a pair with few edges or none rules nothing out. */
static inline sbm_mark_sums sbm_shrunk_means(const sbm_weighting *weighting, sbm_mark_sums sums)
{
    return sbm_add_sums((sbm_mark_sums){0}, sbm_add_sums(sums, weighting->usual, 1),
                        1 / (sums.edges + 1));
}

#endif
