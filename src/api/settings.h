#ifndef SBM_API_SETTINGS_H
#define SBM_API_SETTINGS_H

#include <stdatomic.h>

#include "sbm/fit.h"
#include "sbm/settings.h"

enum { SBM_MOST_SETTINGS = 64 };

struct sbm_settings {
    sbm_runtime runtime;
    sbm_input_options input;
    sbm_fit_options fit;
    const char *output, *store;
    bool flat, keep_ids, allow_unknown;
    bool unless_symmetric; /* arrays are directed, unless they return every edge */
    atomic_bool stopped;
    char *texts[SBM_MOST_SETTINGS]; /* the values, by their rows in the table */
};

#endif
