/* Choosing between the models. No other file of the search knows one from another by name. */
#ifndef SBM_FIT_FLAT_MODEL_CHOICE_H
#define SBM_FIT_FLAT_MODEL_CHOICE_H

#include "fit/flat/searcher.h"

/* The model of a fit that has made no choice. */
static inline sbm_model_kind sbm_first_model(const sbm_fit_options *options)
{
    return options->model == SBM_MODEL_AUTO ? SBM_MODEL_DEGREE_CORRECTED : options->model;
}

/* Every search starts with one block, under degree correction, where hubs hide no blocks. */
void sbm_search_begin(sbm_searcher *self);

void sbm_search_correct_degrees(sbm_searcher *self);

/* Follows the search under the first model, with what the options leave open. `explained` says that
 * the core's blocks needed no rounds. Returns the model that won, even if the other is named. */
sbm_model_kind sbm_search_models(sbm_searcher *self, bool explained);

/* For a partition that is given: the model that describes it best, if the options leave it open. */
void sbm_choose_model(sbm_journal *journal);

#endif
