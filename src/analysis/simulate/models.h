/* The models that graphs are drawn from. Each takes a drawing that has only its job and options,
 * and leaves it to be finished. */
#ifndef SBM_ANALYSIS_SIMULATE_MODELS_H
#define SBM_ANALYSIS_SIMULATE_MODELS_H

#include "analysis/simulate/drawing.h"

sbm_status sbm_draw_planted(sbm_drawing *drawing, const sbm_planted_model *model);
sbm_status sbm_draw_fitted(sbm_drawing *drawing, const char *directory);

#endif
