/* The search for a hierarchy of many blocks, which follows a nested fit's flat search. */
#ifndef SBM_FIT_NESTED_SEARCH_H
#define SBM_FIT_NESTED_SEARCH_H

#include "fit/flat/search.h"

/* Returns the model of the hierarchy that it leaves in the block state, with its memberships unless
 * the fit is hard. Returns SBM_MODEL_AUTO, and leaves none, if the flat blocks are to stand. */
sbm_model_kind sbm_search_nested(sbm_journal *journal, sbm_flat_verdict flat);

/* The same from the hierarchy of the request's earlier fit, with no flat search before it. */
sbm_model_kind sbm_continue_nested(sbm_journal *journal);

#endif
