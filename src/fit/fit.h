/* One fit, from a store to its result. */
#ifndef SBM_FIT_FIT_H
#define SBM_FIT_FIT_H

#include "blocks/links.h"
#include "estimate/soft_figures.h"
#include "fit/earlier.h"
#include "fit/hierarchy.h"
#include "fit/saved/format.h"
#include "model/model.h"
#include "sbm/fit.h"
#include "store/store.h"

#define SBM_CHECKPOINT_MAGIC "sbm checkpoint\n"

/* Gives the starting blocks of the nodes from `first` on. The nodes are asked for in order. */
typedef sbm_status sbm_start_reader(void *user, uint32_t first, uint32_t count, uint16_t *blocks);

struct sbm_fit_result;

/* Changes the numbers of a result's hierarchy, before anything else goes by them. */
typedef sbm_status sbm_renumberer(void *user, const struct sbm_fit_result *result);

typedef struct sbm_fit_request {
    const sbm_fit_options *options; /* `holdout` scales the pair counts; `init` is not read */
    sbm_store *store;               /* without the hidden edges */
    const char *checkpoint;         /* the file to save to and resume from, or NULL */
    sbm_start_reader *start;        /* NULL to search */
    void *start_user;
    uint32_t start_blocks;
    const struct sbm_covariates *covariates; /* or NULL; a forecast reads only their `terms` */
    /* If it is set and its graph has changed, the search goes on from `start` or its hierarchy. */
    const sbm_earlier *earlier;
    sbm_renumberer *renumber; /* or NULL; it is given `start_user` */
    const sbm_shape *whole;   /* with the hidden edges; NULL if that is the store's */
    bool keep_checkpoint;     /* leave one of the finished fit */
} sbm_fit_request;

/* One estimator pass. The objective is the bound if the pass was exact, and otherwise only an
 * estimate of it. */
typedef struct sbm_trace_row {
    uint32_t cases, controls; /* or SBM_RESERVOIR_ALL */
    uint64_t changed;         /* nodes whose memberships changed */
    double objective;
    double seconds;
} sbm_trace_row;

/* The best score that the search saw for one model and k, in nats: less is better. */
typedef struct sbm_candidate {
    sbm_model_kind model;
    uint32_t blocks;
    bool soft; /* the score is minus the penalised likelihood, not the description length */
    double score;
} sbm_candidate;

/* What may overrule the description length: see rules.h. */
typedef enum sbm_rule {
    SBM_RULE_ISOLATED,
    SBM_RULE_DEGREES,
    SBM_RULE_UNCERTAINTY,
    SBM_RULE_FOLLOWERS,
    SBM_RULE_LEVELS,
    SBM_RULES
} sbm_rule;

typedef struct sbm_ruling {
    uint32_t blocks_before, blocks_after; /* 0 if the rule did not apply */
    double cost;                          /* what it added to the description, in nats */
} sbm_ruling;

typedef struct sbm_stage_cost {
    const char *name;
    uint32_t passes;
    double seconds;
    uint64_t peak_memory; /* of the process, by the end of the stage */
} sbm_stage_cost;

/* How the estimator ended. */
typedef struct sbm_ending {
    bool converged;
    double loss; /* the nats by which fixed reservoirs left the bound below its start, or 0 */
    uint32_t belief_passes; /* 0 if the memberships are those of variational EM */
} sbm_ending;

typedef struct sbm_fit_result {
    sbm_job *job;
    uint32_t nodes;
    /* In a two-mode graph, so many nodes come first, and so many blocks do in the tree. Else 0. */
    uint32_t left_nodes, left_blocks;
    bool directed;
    double visible; /* the share of the pairs that is not held out */

    sbm_saved_origin origin;

    const sbm_model *model;
    const struct sbm_weighting *weighting; /* NULL if no weights were fitted */
    struct sbm_weight_cells *weights;      /* likewise; of the visible edges between the members */
    uint32_t blocks;                       /* of the finest level */
    unsigned slots;                        /* per node */
    sbm_hierarchy *hierarchy;              /* a flat fit has one level */

    /* A fit has one of these two: the dense estimator's E, or the counts of the work sets. */
    double *edges;
    sbm_link_rows *links;
    sbm_link_rows *member_links; /* beside `edges`: the counts, which are only saved */

    /* These are NULL with `links` and over SBM_DENSE_FIGURE_BLOCKS. Like `edges`, they go by the
     * blocks' numbers. Matrices are k×k, source by row, over ordered pairs: an undirected edge
     * inside a block counts twice. */
    double *proportions;  /* π */
    double *pairs;        /* N or D, less the hidden share */
    double *connectivity; /* φ or ω: E / pairs, and NaN where there are no pairs */

    double lower_bound, entropy, icl;
    double description_length; /* of the likeliest blocks, with all their levels */
    sbm_effect effects[SBM_MAX_TERMS];
    unsigned effect_count;
    sbm_ending ending;
    bool at_block_limit; /* the search stopped at the most blocks that it was allowed */

    const sbm_trace_row *trace;
    size_t trace_rows;
    const sbm_candidate *candidates;
    size_t candidate_count;
    const sbm_ruling *rulings; /* by sbm_rule */
    const sbm_stage_cost *stages;
    size_t stage_count;
    uint32_t passes; /* over the whole graph, in all stages */
    unsigned threads;
    uint64_t bytes_exchanged; /* between ranks */

    struct sbm_fit_state *state;
} sbm_fit_result;

/* Checks the options and fits. Under `options->ranks`, every rank gets the whole result.
 * Afterwards caches and per-node state give way to whatever the caller allocates. */
sbm_status sbm_fit_run(sbm_job *job, const sbm_fit_request *request, sbm_fit_result **result);
void sbm_fit_free(sbm_fit_result *result);

/* Blocks go by their numbers, or by their order in the tree: see hierarchy.h. */
typedef enum sbm_numbering { SBM_BY_SIZE, SBM_BY_TREE } sbm_numbering;

/* Copies out `count` nodes from `first` on: result->slots shares each, and the out- and in-degree
 * of each (the degree and 0 if undirected). Reads of a few thousand nodes are cheap even when the
 * state has spilled. Fails if the job has. For one thread at a time. */
sbm_status sbm_fit_read(const sbm_fit_result *result, sbm_numbering numbering, uint32_t first,
                        uint32_t count, sbm_share *shares, uint32_t (*degrees)[2]);

/* The memory that can still be had, with what the per-node state would give up. */
size_t sbm_fit_room(const sbm_fit_result *result);

/* What a fit will need. */
typedef struct sbm_fit_forecast {
    uint64_t memory;      /* at the peak */
    uint32_t block_limit; /* the most that the cap is sure to hold, or 0 if it holds all that -k
                             allows */
    uint64_t spill_bytes; /* in the temporary directory */
    uint64_t checkpoint_bytes;
    double pass_seconds; /* measured on a part of the store; 0 unless `timed` */
} sbm_fit_forecast;

sbm_status sbm_fit_predict_cost(sbm_job *job, const sbm_fit_request *request, bool timed,
                                sbm_fit_forecast *forecast);

#endif
