/* The parameters of a saved fit's law, odds = θ_i θ_j ω, as tables. */
#ifndef SBM_ANALYSIS_EXPORT_PARAMETERS_H
#define SBM_ANALYSIS_EXPORT_PARAMETERS_H

#include "base/job.h"
#include "sbm/export.h"

/* For SBM_EXPORT_THETAS and SBM_EXPORT_OMEGAS. */
sbm_status sbm_export_parameters(sbm_job *job, const char *directory, int descriptor,
                                 sbm_export_format format);

#endif
