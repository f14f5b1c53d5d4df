/* The steps that a fit is made of. Each takes a pass or so, and leaves the block state whole. */
#ifndef SBM_FIT_STEPS_H
#define SBM_FIT_STEPS_H

#include "base/random.h"
#include "estimate/update.h"
#include "fit/block_state.h"
#include "search/move.h"
#include "search/regroup.h"
#include "search/split.h"
#include "search/window/improve.h"

enum { SBM_SKETCH = 16 };

/* All that the code between steps may know of the block state. */
typedef struct sbm_finding {
    uint32_t blocks;
    sbm_block_id focus; /* the block whose vectors grow fastest */
    double score;       /* the description length, or the estimator's bound */
    union {             /* see each action */
        double credit, saving, growth, penalty, gain, entropy;
        bool undone;
    };
    union {
        uint64_t changed; /* nodes */
        uint64_t sets, label;
    };
    double seconds;
    union {
        float sketch[SBM_SKETCH]; /* random projections of the estimator's parameters */
        struct {
            double weights, cell_price; /* a nesting's: their length, and that of one more cell */
        };
    };
} sbm_finding;

typedef struct sbm_nested_settings {
    sbm_model_kind model;
    sbm_rounds rounds;  /* for the step that takes some */
    unsigned restraint; /* only one work set in 2^restraint may change */
    uint32_t label;     /* where a trial goes on from: a flat label to join, or a tier to thin */
    uint32_t isolated;  /* the nodes without edges, if they are to keep a block of their own */
    bool hard;
    bool nodes_wait;   /* as in sbm_subtree */
    double bar;        /* a result this long or longer is undone */
    double cell_price; /* as in sbm_subtree */
    uint64_t deal;     /* the key that cuts the work sets */
    sbm_stage_part progress;
} sbm_nested_settings;

typedef struct sbm_fit_step sbm_fit_step;

typedef struct sbm_action {
    const char *name;
    sbm_status (*take)(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding);
    /* Of the step's fields that `take` reads, but for the key. NULL if there are none. */
    uint64_t (*hash_settings)(const sbm_fit_step *step);
} sbm_action;

/* Of the values, so that no struct's padding counts. */
#define SBM_HASH_SETTINGS(...)                                                                     \
    XXH3_64bits((const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))

struct sbm_fit_step {
    const sbm_action *action;
    uint64_t key; /* for random draws; if 0, it follows from the seed and the step's number */
    union {
        sbm_model_kind model;
        sbm_weight_law_kind law;
        struct {
            uint32_t fewest, most;
        };
        sbm_embed_mode mode;
        sbm_split_settings split;
        sbm_move_settings move;
        sbm_regroup_settings regroup;
        unsigned slot_count;
        float relaxation;
        sbm_update_settings update;
        sbm_effect_settings effects;
        const sbm_fit_options *options;
        const struct sbm_fit_request *request;
        const struct sbm_earlier *earlier;
    };
    /* If set, the action counts its own blocks, and leaves the state as it was if it fails. */
    const sbm_nested_settings *nested;
};

/* These score the partition that they leave. */
extern const sbm_action sbm_do_count;
extern const sbm_action
    sbm_do_switch_model;              /* to `model`; `credit` is what ruling out repeats saves */
extern const sbm_action sbm_do_begin; /* likewise; `changed` is as from sbm_count_isolated */
extern const sbm_action sbm_do_move;
extern const sbm_action sbm_do_merge;     /* to between `fewest` and `most` */
extern const sbm_action sbm_do_fill;      /* up to `fewest` */
extern const sbm_action sbm_do_set_apart; /* the isolated nodes */
extern const sbm_action sbm_do_revert;    /* to the kept partition */

extern const sbm_action sbm_do_keep; /* `saving` is the weights', over a single cell */
extern const sbm_action sbm_do_regroup;
/* `saving` is what they would save the Bernoulli model, given the `model` that was asked for. */
extern const sbm_action sbm_do_weigh_degree_cuts;
extern const sbm_action sbm_do_start_embedding; /* in `mode` */
extern const sbm_action sbm_do_embed; /* `growth` is 1 for noise; `changed` counts the outliers */
extern const sbm_action sbm_do_drop_embedding;
extern const sbm_action sbm_do_split;

extern const sbm_action
    sbm_do_start_estimator; /* with `slot_count` at most; `penalty` is for the parameters */
extern const sbm_action sbm_do_update; /* `undone` if it lowered the bound */
extern const sbm_action sbm_do_recount;
/* `score` is what the bound gains over a single block's, and `entropy` is the memberships'. */
extern const sbm_action sbm_do_weigh_doubt;
/* With steps `relaxation` times Newton's. `gain` is about what the likelihood gained. */
extern const sbm_action sbm_do_propagate;
extern const sbm_action sbm_do_measure_beliefs; /* `score` is the marginal log-likelihood */
extern const sbm_action
    sbm_do_count_unused; /* `changed` counts the blocks that are no node's likeliest */
extern const sbm_action sbm_do_stop_estimator; /* each node stays in its likeliest block */

#endif
