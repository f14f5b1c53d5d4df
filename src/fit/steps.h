/* The steps that a fit is made of. Each takes a pass or so, and leaves the block state whole. */
#ifndef SBM_FIT_STEPS_H
#define SBM_FIT_STEPS_H

#include "estimate/update.h"
#include "fit/block_state.h"
#include "search/move.h"
#include "search/regroup.h"
#include "search/split.h"

enum { SBM_SKETCH = 16 };

/* All that the code between steps may know of the block state. */
typedef struct sbm_finding {
    uint32_t blocks;
    uint32_t focus; /* the block whose vectors grow fastest */
    double score;   /* the description length, or the estimator's bound */
    union {         /* see each action */
        double credit, saving, growth, penalty;
        bool undone;
    };
    uint64_t changed;
    double seconds;
    float sketch[SBM_SKETCH]; /* random projections of the estimator's parameters */
} sbm_finding;

typedef struct sbm_fit_step sbm_fit_step;
typedef sbm_status sbm_action(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding);

struct sbm_fit_step {
    sbm_action *action;
    uint64_t key; /* for random draws; if 0, it follows from the seed and the step's number */
    union {
        sbm_model_kind model;
        struct {
            uint32_t fewest, most;
        };
        sbm_embed_mode mode;
        sbm_split_settings split;
        sbm_move_settings move;
        sbm_regroup_settings regroup;
        unsigned slot_count;
        sbm_update_settings update;
        const sbm_fit_options *options;
    };
};

/* These score the partition that they leave. */
sbm_action sbm_do_count;
sbm_action sbm_do_switch_model; /* to `model`; `credit` is what ruling out repeats saves */
sbm_action sbm_do_move;
sbm_action sbm_do_merge;          /* to between `fewest` and `most` */
sbm_action sbm_do_merge_by_links; /* likewise, but the degrees have no say */
sbm_action sbm_do_fill;           /* up to `fewest` */
sbm_action sbm_do_revert;         /* to the kept partition */

sbm_action sbm_do_keep;
sbm_action sbm_do_regroup;
/* `saving` is what they would save the Bernoulli model, given the `model` that was asked for. */
sbm_action sbm_do_weigh_degree_cuts;
sbm_action sbm_do_start_embedding; /* in `mode` */
sbm_action sbm_do_embed;           /* `growth` is 1 for noise; `changed` counts the outliers */
sbm_action sbm_do_drop_embedding;
sbm_action sbm_do_split;

sbm_action sbm_do_start_estimator; /* with `slot_count` at most; `penalty` is for the parameters */
sbm_action sbm_do_update;          /* `undone` if it lowered the bound */
sbm_action sbm_do_recount;
sbm_action sbm_do_count_unused;   /* `changed` counts the blocks that are no node's likeliest */
sbm_action sbm_do_stop_estimator; /* each node stays in its likeliest block */

#endif
