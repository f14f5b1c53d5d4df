/* The models that graphs are drawn from. Each takes a drawing that has only its job and options,
 * and leaves it to be finished. */
#ifndef SBM_ANALYSIS_SIMULATE_MODELS_H
#define SBM_ANALYSIS_SIMULATE_MODELS_H

#include "analysis/simulate/drawing.h"
#include "fit/saved/reader.h"

sbm_status sbm_draw_planted(sbm_drawing *drawing, const sbm_planted_model *model);

/* From a saved fit with a matrix of rates, and with a hierarchy. */
sbm_status sbm_draw_dense(sbm_drawing *drawing, sbm_saved_reader *saved);
sbm_status sbm_draw_nested(sbm_drawing *drawing, sbm_saved_reader *saved);
/* From one with covariates. */
sbm_status sbm_draw_with_covariates(sbm_drawing *drawing, sbm_saved_reader *saved);

#endif
