/* The memory and disk that a fit and its outputs are expected to need. */
#ifndef SBM_API_NEEDS_H
#define SBM_API_NEEDS_H

#include "fit/fit.h"

enum { SBM_FORECAST_BYTES = 400 };

typedef struct sbm_needs {
    uint64_t output_bytes, temporary_bytes; /* the first includes the checkpoint */
    char text[SBM_FORECAST_BYTES];
} sbm_needs;

/* `id_bytes` is the size of the store's ids. A dry run also times a pass. */
sbm_status sbm_forecast_needs(sbm_job *job, const sbm_fit_request *request, uint64_t id_bytes,
                              sbm_needs *needs);

/* Fails unless the disks have room. `directory` is where the outputs go, or NULL for none. */
sbm_status sbm_require_room(sbm_job *job, const sbm_needs *needs, const char *directory);

#endif
