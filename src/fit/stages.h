/* The stages that a nested search outlines for progress. The outline finds them by name, and other
 * files report them. */
#ifndef SBM_FIT_STAGES_H
#define SBM_FIT_STAGES_H

#define SBM_STAGE_LEVELS "levels"
#define SBM_STAGE_ESTIMATE "estimate"
#define SBM_STAGE_SCORE "score"
#define SBM_STAGE_LAW "fitting the probabilities"
#define SBM_STAGE_WRITING "writing"

#endif
