/* One call from R into libsbm.
 *
 * R leaves by longjmp, on an error or an interrupt, and no such jump may cross the library. Between
 * library calls a jump is safe, since the session owns every handle and frees it on the way out.
 * In a callback the jump is held: the library is asked to stop, and the jump goes on afterwards. */
#ifndef SBMSTREAM_SESSION_H
#define SBMSTREAM_SESSION_H

#define R_NO_REMAP
#include <Rinternals.h>

#include <sbm/builder.h>

typedef struct session {
    sbm_settings *settings;
    sbm_graph_builder *builder;
    sbm_result *result;
    sbm_result_table *tables[2];
    sbm_error error;
} session;

/* Returns the call's value, or C's NULL after a failure that `error` describes. */
typedef SEXP session_job(session *self, SEXP request);

/* Does the job under the request's `options`, with its `pack`, if it has one, as the result. Notes
 * go to its function `notify`: routine ones, and progress, only if it is `verbose`. A failure is
 * returned, with the class sbm_failure. */
SEXP session_run(session_job *job, SEXP request);

#endif
