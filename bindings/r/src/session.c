#include "session.h"

#include <setjmp.h>
#include <stdio.h>
#include <time.h>

#include "vectors.h"

enum { SECONDS_BETWEEN_PROGRESS = 2 };

typedef struct run {
    session session;
    session_job *job;
    SEXP request, notify;
    SEXP jump; /* where R was going, if `jumping` */
    bool jumping;
    time_t last_progress;
    const char *line; /* for `notify` */
} run;

static void catch_jump(void *landing, Rboolean jumped)
{
    if (jumped)
        longjmp(*(jmp_buf *)landing, 1);
}

static void enter_r(run *self, SEXP (*action)(void *))
{
    jmp_buf landing;
    if (self->jumping)
        return;
    if (setjmp(landing))
        self->jumping = true;
    else
        R_UnwindProtect(action, self, catch_jump, &landing, self->jump);
}

static SEXP check_interrupt(void *user)
{
    (void)user;
    R_CheckUserInterrupt();
    return R_NilValue;
}

static SEXP say_line(void *user)
{
    const run *self = user;
    SEXP line = PROTECT(Rf_mkString(self->line));
    Rf_eval(PROTECT(Rf_lang2(self->notify, line)), R_BaseEnv);
    UNPROTECT(2);
    return R_NilValue;
}

static bool should_stop(void *user)
{
    run *self = user;
    enter_r(self, check_interrupt);
    return self->jumping;
}

static void note(void *user, const char *line)
{
    run *self = user;
    self->line = line;
    enter_r(self, say_line);
    self->line = NULL;
}

static void progress(void *user, const char *stage, uint64_t done, uint64_t total)
{
    run *self = user;
    if (time(NULL) - self->last_progress < SECONDS_BETWEEN_PROGRESS)
        return;
    self->last_progress = time(NULL);
    char line[256];
    snprintf(line, sizeof line, "%s: %.0f%s", stage,
             total ? 100.0 * (double)done / (double)total : (double)done, total ? "%" : "");
    note(self, line);
}

static sbm_status prepare(run *self)
{
    session *call = &self->session;
    call->settings = sbm_settings_new();
    if (!call->settings)
        Rf_error("out of memory");
    sbm_runtime *runtime = sbm_settings_runtime(call->settings);
    runtime->wording = SBM_WORDING_R;
    runtime->calling_thread_only = true;
    runtime->should_stop = should_stop;
    runtime->user = self;
    runtime->terse = Rf_asLogical(list_item(self->request, "verbose")) != TRUE;
    runtime->note = note;
    runtime->progress = runtime->terse ? NULL : progress;

    SEXP options = list_item(self->request, "options");
    SEXP names = Rf_getAttrib(options, R_NamesSymbol);
    sbm_status status = SBM_OK;
    for (R_xlen_t i = 0; status == SBM_OK && i < Rf_xlength(options); i++)
        status =
            sbm_settings_set(call->settings, text_at(names, i), text_at(options, i), &call->error);

    SEXP pack = list_item(self->request, "pack");
    if (status != SBM_OK || Rf_isNull(pack))
        return status;
    return sbm_result_from_bytes(RAW(pack), (size_t)XLENGTH(pack), call->settings, &call->result,
                                 &call->error);
}

static SEXP describe_failure(const sbm_error *error)
{
    SEXP failure = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"status", "message", ""}));
    SET_VECTOR_ELT(failure, 0, Rf_ScalarInteger((int)error->status));
    SET_VECTOR_ELT(failure, 1, Rf_mkString(error->message));
    Rf_classgets(failure, PROTECT(Rf_mkString("sbm_failure")));
    UNPROTECT(2);
    return failure;
}

static SEXP work(void *user)
{
    run *self = user;
    SEXP value = prepare(self) == SBM_OK ? self->job(&self->session, self->request) : NULL;
    return value ? value : describe_failure(&self->session.error);
}

static void release(void *user, Rboolean jumped)
{
    (void)jumped;
    session *self = user;
    sbm_result_table_close(self->tables[0]);
    sbm_result_table_close(self->tables[1]);
    sbm_result_close(self->result);
    sbm_graph_builder_close(self->builder);
    sbm_settings_free(self->settings);
}

SEXP session_run(session_job *job, SEXP request)
{
    run self = {
        .job = job,
        .request = request,
        .notify = list_item(request, "notify"),
        .jump = PROTECT(R_MakeUnwindCont()),
        .last_progress = time(NULL),
    };
    SEXP value = R_UnwindProtect(work, &self, release, &self.session, NULL);
    if (self.jumping)
        R_ContinueUnwind(self.jump);
    UNPROTECT(1);
    return value;
}
