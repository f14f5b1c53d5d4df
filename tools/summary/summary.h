/* The closing summary of sbm-fit. */
#ifndef SBM_TOOLS_SUMMARY_H
#define SBM_TOOLS_SUMMARY_H

#include "../common/cli.h"
#include "sbm/fit.h"

sbm_status summarise_fit(cli_session *cli, sbm_fit *fit, const char *output, sbm_error *error);

#endif
