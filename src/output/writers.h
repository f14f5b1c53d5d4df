/* The files of a fit's directory. */
#ifndef SBM_OUTPUT_WRITERS_H
#define SBM_OUTPUT_WRITERS_H

#include "analysis/finished_fit.h"
#include "fit/saved/format.h"
#include "output/json.h"

#define SBM_FIT_JSON_NAME "fit.json"
#define SBM_POSTERIOR_NAME "posterior.tsv"
#define SBM_REPORT_NAME "report.html"

/* The value of "format" in fit.json, by which --force knows a fit. */
#define SBM_FIT_FORMAT "sbm-fit"

/* command.c: the command that repeats the fit, quoted for a shell. Returns `command`, or NULL if an
 * input came from memory, so that no command can name it. */
enum { SBM_COMMAND_BYTES = 12 * 1024 };
const char *sbm_repeat_command(const sbm_finished_fit *fit, char *command);

/* facts.c: the part of fit.json that the report holds too. */
void sbm_write_facts(sbm_json *json, const sbm_finished_fit *fit);
/* Of those, `changes` and `runs`. */
void sbm_write_succession(sbm_json *json, const sbm_finished_fit *fit);

/* descriptions.c, for a fit with attributes: the key `attributes`, and a block's keys. */
void sbm_write_attributes(sbm_json *json, const sbm_finished_fit *fit);
void sbm_write_description(sbm_json *json, sbm_descriptions *descriptions, unsigned level,
                           uint32_t number);

/* tables.c, descriptions.c, model_bin.c, report.c and fit_json.c. A failure is recorded in the job.
 */
typedef void sbm_fit_writer(sbm_writer *writer, sbm_finished_fit *fit);
sbm_fit_writer sbm_write_memberships, sbm_write_posterior, sbm_write_hierarchy,
    sbm_write_descriptions, sbm_write_saved_fit, sbm_write_saved_links, sbm_write_report,
    sbm_write_fit_json;

#endif
