/* Which law the weights get: of those that their values allow, the one with the shortest
 * description. */
#ifndef SBM_FIT_WEIGHTS_CHOICE_H
#define SBM_FIT_WEIGHTS_CHOICE_H

#include "fit/flat/searcher.h"
#include "model/weights/law.h"

static inline bool sbm_fits_weights(const sbm_shape *shape, const sbm_fit_options *options)
{
    return sbm_has_weights(shape->weights) && options->weight_law != SBM_WEIGHT_LAW_NONE;
}

/* The store's shape, without weights that the options leave out. */
static inline sbm_shape sbm_fitted_shape(const sbm_store *store, const sbm_fit_options *options)
{
    sbm_shape shape = *sbm_store_shape(store);
    if (sbm_has_weights(shape.weights) && !sbm_fits_weights(&shape, options))
        shape.weights = SBM_WEIGHTS_LEFT_OUT;
    return shape;
}

static inline sbm_weight_law_kind sbm_law_in_use(const sbm_graph *graph)
{
    return graph->weighting ? graph->weighting->law->kind : SBM_WEIGHT_LAW_NONE;
}

/* Refuses a law that the store's weights do not allow, and options that weights rule out. */
sbm_status sbm_check_weight_options(sbm_job *job, const sbm_shape *shape,
                                    const sbm_fit_options *options);

/* Opens the weighting, and gives the graph the law that is named, or else the best for one block.
 */
sbm_status sbm_start_weighting(sbm_graph *graph, sbm_weight_law_kind asked_for,
                               sbm_weighting *weighting);
void sbm_use_weight_law(sbm_graph *graph, sbm_weighting *weighting, sbm_weight_law_kind law);

/* For the actions that read a step's `law`, where SBM_WEIGHT_LAW_AUTO keeps the one in use. `focus`
 * becomes the law, and `credit` the constant that the lengths lack. */
void sbm_switch_weight_law(sbm_block_state *state, sbm_weight_law_kind law, sbm_finding *finding);
uint64_t sbm_hash_weight_law(const sbm_fit_step *step);

/* Such an action, for the flat labels. */
extern const sbm_action sbm_do_switch_weight_law;

/* Takes `step`, of such an action, under each law that may be chosen, and ends with the one whose
 * `score` and `credit` are least. `before` has the finding under the law in use, and `best` gets
 * that one's. True if they differ. */
bool sbm_try_weight_laws(sbm_journal *journal, sbm_fit_step step, sbm_finding before,
                         sbm_finding *best);

/* Changes to the law that is best for the present labels. True if that is another. */
bool sbm_choose_weight_law(sbm_journal *journal);

/* The same for a search's best partition, which then goes on under any new law. */
void sbm_search_weight_laws(sbm_searcher *self);

#endif
