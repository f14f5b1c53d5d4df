/* The closing summary of sbm-fit. */
#ifndef SBM_TOOLS_SUMMARY_H
#define SBM_TOOLS_SUMMARY_H

#include "../common/cli.h"
#include "sbm/fit.h"

sbm_status summarise_fit(cli_session *cli, sbm_fit *fit, const char *output, sbm_error *error);

/* attributes.c. The columns that a level follows most closely, each with its score; a `level` of
 * fit->levels stands for each column's best. */
cli_text followed_columns(const sbm_fit_summary *fit, unsigned level);
void say_attributes(cli_session *cli, const sbm_fit_summary *fit);
void say_description(cli_session *cli, const sbm_block_description *words);

const char *plural(uint64_t count);
/* Never 0% or 100% for a share that is not. */
cli_text percent(double share);

/* succession.c: each says nothing unless the fit has its figures. */
void say_changes(cli_session *cli, const sbm_fit_summary *fit);
void say_runs(cli_session *cli, const sbm_fit_summary *fit);

#endif
