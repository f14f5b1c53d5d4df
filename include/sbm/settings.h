/* The options of sbm-ingest and sbm-fit, set by name, for sbm/builder.h and sbm/result.h. */
#ifndef SBM_SETTINGS_H
#define SBM_SETTINGS_H

#include "runtime.h"

typedef struct sbm_settings sbm_settings;

/* The programs' defaults, so a fit is nested. NULL if the system has no memory. */
SBM_API sbm_settings *sbm_settings_new(void);
/* Takes NULL. */
SBM_API void sbm_settings_free(sbm_settings *settings);

/* A name is a program's long option with _ for -, or `k`. A value is written as for the program,
 * and is copied; a switch takes "true" or "false". docs/api.md lists those that differ. */
SBM_API sbm_status sbm_settings_set(sbm_settings *settings, const char *name, const char *value,
                                    sbm_error *error);

/* For the callbacks and the wording, which have no names. Valid until the settings are freed. */
SBM_API sbm_runtime *sbm_settings_runtime(sbm_settings *settings);

/* Interrupts the call that is using these settings, and any later one. Another thread or a signal
 * handler may call it. It has no effect once the runtime's `should_stop` or `user` is replaced. */
SBM_API void sbm_settings_stop(sbm_settings *settings);

#endif
