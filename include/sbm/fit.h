/* Fitting a stochastic block model to a store. */
#ifndef SBM_FIT_H
#define SBM_FIT_H

#include "covariates.h"
#include "input.h"
#include "runtime.h"

#define SBM_MAX_BLOCKS 4096
#define SBM_DEFAULT_MAX_BLOCKS 1024
#define SBM_MAX_EFFORT 100
#define SBM_MAX_RUNS 100

/* Reservoir sizes, beside the numbers from 1 to SBM_MAX_RESERVOIR. */
#define SBM_RESERVOIR_GROWING 0
#define SBM_RESERVOIR_ALL UINT32_MAX
#define SBM_MAX_RESERVOIR 65536

typedef enum sbm_model_kind {
    SBM_MODEL_AUTO,
    SBM_MODEL_BERNOULLI,
    SBM_MODEL_DEGREE_CORRECTED
} sbm_model_kind;

/* How the weights of a store that has them are modelled. */
typedef enum sbm_weight_law_kind {
    SBM_WEIGHT_LAW_AUTO,
    SBM_WEIGHT_LAW_GEOMETRIC,  /* for whole numbers from 1 to 2^31 − 1 */
    SBM_WEIGHT_LAW_LOG_NORMAL, /* for positive ones */
    SBM_WEIGHT_LAW_NORMAL,
    SBM_WEIGHT_LAW_NONE /* they are left out */
} sbm_weight_law_kind;

/* The processes that share one fit. Each makes the same call, and these operations are
 * collective, as in MPI. They return only on success. A rank whose call fails joins no more of
 * them, so the caller must then end the others. */
typedef struct sbm_ranks {
    unsigned rank, count;
    /* Replaces each value by its sum over the ranks. */
    void (*sum)(void *user, int64_t *values, size_t count);
    /* `buffer` has one part per rank, in order, of `bytes[rank]` each. Fills in the others'. */
    void (*share)(void *user, void *buffer, const int64_t *bytes);
    void *user;
    uint64_t memory; /* what these keep resident, which then counts against the cap */
} sbm_ranks;

typedef struct sbm_fit_options {
    uint32_t min_blocks, max_blocks; /* both 0: from the data, up to SBM_DEFAULT_MAX_BLOCKS */
    sbm_model_kind model;
    uint32_t cases, controls; /* reservoirs of 1s and 0s; if only one is set, the other is ALL */
    const char *init; /* a `node block` table in place of the search, or a fit to go on from */
    sbm_input_options reading; /* of that table */
    double holdout;            /* the share of the pairs to hide, and to score the fit on */
    unsigned effort;           /* 1 by default; the search takes about this many times as long */
    uint64_t seed;
    bool hard;      /* the best single partition */
    bool posterior; /* also write posterior.tsv */
    bool enumerate; /* for a tiny graph, the exact likelihood and posterior too */

    bool force, resume, dry_run;
    /* A hierarchy of any number of blocks. False by default. A range of blocks, a reservoir,
     * `enumerate`, and for `init` a table or a flat fit, all mean a flat fit, whatever this says.
     */
    bool nested;
    double checkpoint_seconds; /* between checkpoints */
    const sbm_ranks *ranks;    /* NULL on one machine */

    /* A table of the nodes' attributes, read as `reading` says, but for its `columns`. It describes
     * the blocks, and alone never changes them. */
    const char *attributes;
    const char *id_column; /* its ids' column, by name or counting from 1; NULL to find it */
    /* Terms over its columns, such as "same:dorm,distance:x+y", which multiply the odds of an edge.
     * The fit is then flat, and uses every edge and `controls` other nodes for each. */
    const char *covariates;

    sbm_weight_law_kind weight_law;

    unsigned runs; /* fit this many times, and keep the shortest; 0 is the same as 1 */
} sbm_fit_options;

SBM_API sbm_fit_options sbm_fit_defaults(void);

/* "auto", "bernoulli" and "degree-corrected", by sbm_model_kind, and then NULL. */
SBM_API const char *const *sbm_model_names(void);

/* A fit's model as a sentence names it, such as "Bernoulli". */
SBM_API const char *sbm_model_title(sbm_model_kind kind);

/* "auto", "geometric", "log-normal", "normal" and "none", by sbm_weight_law_kind, and then NULL. */
SBM_API const char *const *sbm_weight_law_names(void);

/* A finished fit. It keeps its store open, and is for one thread at a time. */
typedef struct sbm_fit sbm_fit;

/* Fits the store at `store`, and writes the directory `output`, which appears whole or not at all:
 * see sbm-fit(5). The checkpoint is the file `output`.checkpoint. If `output` is NULL, nothing is
 * written or saved. Of several ranks, only rank 0 writes.
 *
 * `options` and `runtime` may be NULL for the defaults, and `fit` may be NULL. Otherwise *fit must
 * be closed, and is NULL after a failure; the runtime's strings and callbacks must outlive it. */
SBM_API sbm_status sbm_fit_store(const char *store, const char *output,
                                 const sbm_fit_options *options, const sbm_runtime *runtime,
                                 sbm_fit **fit, sbm_error *error);
/* Takes NULL. */
SBM_API void sbm_fit_close(sbm_fit *fit);

enum { SBM_PARTNERS = 3 };

typedef struct sbm_partner {
    uint32_t block;
    double share; /* of the links in this direction; 0 where there are no more partners */
} sbm_partner;

/* A block of a two-mode graph has only nodes whose ids start with left:, or only with right:. */
typedef enum sbm_block_side { SBM_SIDE_NONE, SBM_SIDE_LEFT, SBM_SIDE_RIGHT } sbm_block_side;

/* Arrays of two are outward and inward. An undirected graph uses only the first. */
typedef struct sbm_block_summary {
    uint32_t members;      /* the nodes whose likeliest block this is, or lies in it */
    uint32_t parent;       /* its block in the next level; 0 in the top one */
    double mean_degree[2]; /* of its members; NaN without any */
    double certainty;      /* their mean probability; NaN without any */
    double inside;         /* the share of its edge ends whose edge stays in it; NaN without any */
    sbm_partner partners[2][SBM_PARTNERS]; /* the other blocks that it has most links with */
    sbm_block_side side;
    double mean_weight, mean_weight_inside; /* of its edge ends, and of the edges in it; or NaN */
} sbm_block_summary;

typedef struct sbm_level_summary {
    uint32_t blocks;
    uint32_t largest, median, smallest; /* in members, of the blocks that have any */
    double inside;                      /* the share of the edges that stay in a block */
    double inside_by_chance; /* the same, if the nodes were linked at random with their degrees */
    uint32_t left_blocks;    /* 0 unless the graph has two modes */
} sbm_level_summary;

typedef enum sbm_column_use {
    SBM_COLUMN_CLASSES,      /* words, or whole numbers */
    SBM_COLUMN_MEASUREMENTS, /* numbers with fractions, or those of a distance */
    SBM_COLUMN_NAMES         /* it names the nodes */
} sbm_column_use;

/* A column of the attributes. */
typedef struct sbm_column_summary {
    const char *name; /* need not be UTF-8 */
    sbm_column_use use;
    uint32_t missing;  /* the nodes without a value, which `ami` leaves out */
    const double *ami; /* its adjusted mutual information with each level, the finest first */
} sbm_column_summary;

typedef struct sbm_check {
    const char *name, *title;
    bool applies, holds; /* a check that does not apply holds */
    bool theory;         /* a condition of Celisse, Daudin and Pierre's theorems */
    char statement[256];
    bool notable; /* its statement belongs in a summary */
    bool warns;   /* and as a failure, which a condition of theorems that miss the fit is not */
} sbm_check;

/* A rule that overruled the description length in the choice of the blocks or the levels. */
typedef struct sbm_applied_rule {
    const char *name;
    uint32_t blocks_before, blocks_after;
    double cost; /* what it added to the description, in nats */
    char statement[256];
} sbm_applied_rule;

/* One level's blocks, beside those of the fit that `init` names. */
typedef struct sbm_level_change {
    uint32_t kept, appeared, vanished;
    uint32_t renumbered;    /* of those kept: they had the last numbers, and took vanished ones' */
    uint32_t staying_nodes; /* of the nodes that both fits have, those in the same block */
} sbm_level_change;

typedef struct sbm_changes {
    bool changed; /* the graph has; otherwise the search was skipped */
    uint32_t new_nodes, lost_nodes;
    uint64_t earlier_edges;
    unsigned levels; /* that both fits have */
    const sbm_level_change *level;
} sbm_changes;

typedef struct sbm_run_summary {
    uint64_t seed;
    sbm_model_kind model;
    uint32_t blocks;
    unsigned levels;
    double description_length;
} sbm_run_summary;

/* Of the best run with another, on average. */
typedef struct sbm_level_agreement {
    double same_block; /* the share of the nodes whose two blocks are matched */
    double ami;
} sbm_level_agreement;

typedef struct sbm_runs_summary {
    unsigned count, best; /* which counts from 0 */
    const sbm_run_summary *run;
    unsigned levels;
    const sbm_level_agreement *level;
    double sure_nodes; /* the mean stability of those with a probability of 0.99 or more, or NaN */
    const uint32_t *histogram; /* the nodes by the other runs that agree, from 0 to count − 1 */
} sbm_runs_summary;

/* The figures are those of fit.json. After a dry run, only the graph's and `forecast` are set. */
typedef struct sbm_fit_summary {
    uint32_t nodes;
    uint64_t edges;
    bool directed;
    const char *forecast; /* the memory and disk that the fit was expected to need, in words */

    sbm_model_kind model;
    uint32_t blocks; /* of the finest level */
    /* These three are NULL in a nested fit of over SBM_DEFAULT_MAX_BLOCKS: see sbm_fit_blocks. */
    const sbm_block_summary *block; /* by number */
    const double *proportions;      /* k */
    const double *connectivity;     /* k×k, source by row; NaN where no pair informs it */
    double lower_bound, icl, description_length;
    double certainty; /* the mean probability of a node's likeliest block, given the others' */
    uint32_t passes;
    bool converged;
    double holdout_auc, holdout_log_loss;      /* NaN without `holdout` */
    double log_likelihood, max_log_likelihood; /* NaN without `enumerate` */

    const sbm_check *checks;
    size_t check_count;
    const char *scope; /* what the checks of theory do and do not show */

    unsigned levels;                /* 1 in a flat fit. The single group on top is no level */
    const sbm_level_summary *level; /* the finest first */
    unsigned overview;              /* the finest level of at most 60 blocks, or else the top one */

    const sbm_column_summary *columns; /* of `attributes`, the id's aside */
    uint32_t column_count;             /* 0 without them */

    sbm_weight_law_kind weight_law; /* SBM_WEIGHT_LAW_NONE if no weights were fitted */
    bool weights_left_out;          /* by sbm_ingest or by the fit */
    const sbm_effect *effects;      /* of the covariates, in their order */
    size_t effect_count;

    const sbm_changes *changes;   /* NULL unless `init` names a fit */
    const sbm_runs_summary *runs; /* NULL for a single run */

    const sbm_applied_rule *rules;
    size_t rule_count;
} sbm_fit_summary;

/* Valid until the fit is closed. */
SBM_API const sbm_fit_summary *sbm_fit_summarise(const sbm_fit *fit);

/* Copies `count` blocks of a level, from number `first` on. Level 0 is the finest, and each level
 * counts from 0, the largest first unless `init` names a fit. Their `parent`s are the hierarchy. */
SBM_API sbm_status sbm_fit_blocks(sbm_fit *fit, unsigned level, uint32_t first, uint32_t count,
                                  sbm_block_summary *blocks, sbm_error *error);

/* Either may be empty. Users' text in them is shortened, and shown as sbm_printable shows it. */
typedef struct sbm_block_description {
    char text[1024];   /* what marks the block out: "year 2008, 94%; dorm 169, 61%" */
    char members[256]; /* the names of its best-connected members: "Ada; Grace; Alan" */
} sbm_block_description;

/* Both texts are empty for a fit without `attributes`. */
SBM_API sbm_status sbm_fit_describe(sbm_fit *fit, unsigned level, uint32_t number,
                                    sbm_block_description *description, sbm_error *error);

typedef struct sbm_membership {
    uint32_t block;
    double probability;
} sbm_membership;

/* Valid during the visit. */
typedef struct sbm_visited_node {
    const char *id; /* any bytes, with no NUL after them */
    size_t id_length;
    const sbm_membership *memberships; /* those that are not 0, the likeliest first */
    unsigned membership_count;
    /* The share of the other runs that have it in the match of its block. NaN for a single run. */
    double stability;
} sbm_visited_node;

/* Returns false to end the visit early, which is no failure. */
typedef bool sbm_node_visitor(void *user, const sbm_visited_node *node);

/* Visits the nodes in the order of memberships.tsv, within the fit's memory cap. */
SBM_API sbm_status sbm_fit_visit(sbm_fit *fit, sbm_node_visitor *visitor, void *user,
                                 sbm_error *error);

#endif
