/* No call renames several files at once, so the switch goes through one symbolic link, SHOWN.
 *
 *  1. Each earlier file gets a second name in EARLIER, to which SHOWN leads.
 *  2. Each name of either output becomes a stand-in: a link to the same name behind SHOWN.
 *  3. The new files' directory is renamed READY, and SHOWN is turned to it. That is the switch.
 *  4. The new files take their stand-ins' places.
 *
 * At every instant the names lead to all the earlier files or to all the new ones. Where links
 * cannot be made, files are moved instead: some are then missing for a moment, but never mixed. */
#include "base/site_refill.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"

#define EARLIER "earlier"
#define READY "ready"
#define SHOWN "shown"
#define NEXT_LINK "link"

typedef struct refill {
    const sbm_site *site;
    int work, target;
    bool linking;
} refill;

typedef struct short_path {
    char text[3 * NAME_MAX];
} short_path;

static short_path stand_in_text(const refill *state, const char *name)
{
    short_path path;
    (void)snprintf(path.text, sizeof path.text, "..%.*s/" SHOWN "/%s", NAME_MAX + 1,
                   strrchr(state->site->work, '/'), name);
    return path;
}

static bool leads_to(int directory, const char *name, const char *text)
{
    short_path found;
    const ssize_t length = readlinkat(directory, name, found.text, sizeof found.text);
    return length == (ssize_t)strlen(text) && memcmp(found.text, text, (size_t)length) == 0;
}

static bool is_stand_in(const refill *state, const char *name)
{
    return leads_to(state->target, name, stand_in_text(state, name).text);
}

/* Replaces whatever has the name, in one step. */
static bool put_link(int work, const char *text, int directory, const char *name)
{
    return sbm_remove_at(work, NEXT_LINK) && symlinkat(text, work, NEXT_LINK) == 0 &&
           renameat(work, NEXT_LINK, directory, name) == 0;
}

static bool keep_earlier(void *context, int target, const char *name)
{
    const refill *state = context;
    if (!sbm_site_owns(state->site, name))
        return true;
    short_path kept;
    (void)snprintf(kept.text, sizeof kept.text, EARLIER "/%s", name);
    return (state->linking && linkat(target, name, state->work, kept.text, 0) == 0) ||
           renameat(target, name, state->work, kept.text) == 0;
}

static bool put_stand_in(void *context, int directory, const char *name)
{
    (void)directory;
    const refill *state = context;
    return !state->linking || is_stand_in(state, name) ||
           put_link(state->work, stand_in_text(state, name).text, state->target, name);
}

static bool show_ready(int work)
{
    return !leads_to(work, SHOWN, EARLIER) || put_link(work, READY, work, SHOWN);
}

/* The flushes keep the steps in order if the machine itself stops. */
static bool prepare_switch(refill *state, const char *source)
{
    const int work = state->work;
    return sbm_each_entry(state->target, ".", keep_earlier, state) && sbm_flush(work, EARLIER) &&
           sbm_flush(work, ".") && sbm_each_entry(work, EARLIER, put_stand_in, state) &&
           sbm_each_entry(work, source, put_stand_in, state) && sbm_flush(state->target, ".");
}

static int open_target(const sbm_site *site)
{
    return open(site->target, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool sbm_refill(const sbm_site *site, int work, const char *source)
{
    if (!sbm_remove_at(work, READY) || mkdirat(work, EARLIER, S_IRWXU) != 0)
        return false;
    refill state = {.site = site, .work = work, .linking = put_link(work, EARLIER, work, SHOWN)};
    state.target = open_target(site);
    if (state.target < 0 || !sbm_close_after(state.target, prepare_switch(&state, source)) ||
        renameat(work, source, work, READY) != 0)
        return false;
    if (show_ready(work))
        return sbm_refill_settle(site, work) || state.linking;
    const int cause = errno;
    (void)renameat(work, READY, work, source);
    errno = cause;
    return false;
}

/* A real file of that name is the same one, or has come since a run was killed. */
static bool move_in(void *context, int directory, const char *name)
{
    const refill *state = context;
    return (sbm_entry_exists(state->target, name) && !is_stand_in(state, name)) ||
           renameat(directory, name, state->target, name) == 0;
}

static bool drop_stand_in(void *context, int target, const char *name)
{
    return !is_stand_in(context, name) || unlinkat(target, name, 0) == 0;
}

static bool fill_from(refill *state, const char *source)
{
    state->target = open_target(state->site);
    if (state->target < 0)
        return errno == ENOENT || errno == ENOTDIR; /* the user has removed it */
    return sbm_close_after(state->target,
                           sbm_each_entry(state->work, source, move_in, state) &&
                               sbm_each_entry(state->target, ".", drop_stand_in, state) &&
                               sbm_flush(state->target, "."));
}

bool sbm_refill_settle(const sbm_site *site, int work)
{
    if (!sbm_entry_exists(work, EARLIER))
        return true;
    const bool switched = sbm_entry_exists(work, READY);
    if (switched && !(show_ready(work) && sbm_flush(work, ".")))
        return false;
    refill state = {.site = site, .work = work};
    return fill_from(&state, switched ? READY : EARLIER) && sbm_remove_at(work, EARLIER);
}
