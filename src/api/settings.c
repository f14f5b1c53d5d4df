#include "api/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "base/job.h"
#include "base/phrase.h"
#include "base/table.h"
#include "sbm/parse.h"

enum { EXPECTED_BYTES = 200 };

typedef struct setting setting;

/* If the text is no good, returns false with what was expected. */
typedef bool parser(const setting *row, const char *text, void *target, char *expected);

struct setting {
    const char *name;
    parser *parse;
    size_t offset;
    uint32_t most;
    const char *const *(*choices)(void);
};

#define EXPECT(...) sbm_append(expected, EXPECTED_BYTES, __VA_ARGS__)

static bool parse_text(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    EXPECT("some text");
    *(const char **)target = text;
    return *text != '\0';
}

static bool parse_switch(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    EXPECT("true or false");
    *(bool *)target = strcasecmp(text, "true") == 0;
    return *(bool *)target || strcasecmp(text, "false") == 0;
}

static bool parse_yes_or_no(const setting *row, const char *text, void *target, char *expected)
{
    bool yes = false;
    const bool good = parse_switch(row, text, &yes, expected);
    *(sbm_choice *)target = yes ? SBM_CHOICE_YES : SBM_CHOICE_NO;
    return good;
}

static bool parse_direction(const setting *row, const char *text, void *target, char *expected)
{
    sbm_settings *settings = target;
    bool yes = false;
    const bool given = parse_switch(row, text, &yes, expected);
    settings->input.direction = !given ? SBM_DIRECTION_AUTO
                                : yes  ? SBM_DIRECTION_DIRECTED
                                       : SBM_DIRECTION_UNDIRECTED;
    settings->unless_symmetric = strcmp(text, "unless-symmetric") == 0;
    return given || settings->unless_symmetric;
}

static bool parse_count(const setting *row, const char *text, void *target, char *expected)
{
    uint64_t number = 0;
    EXPECT("a whole number from 1 to %" PRIu32, row->most);
    const bool good = sbm_parse_whole(text, &number) && number >= 1 && number <= row->most;
    *(uint32_t *)target = (uint32_t)number;
    return good;
}

static bool parse_reservoir(const setting *row, const char *text, void *target, char *expected)
{
    EXPECT("all, or ");
    *(uint32_t *)target = SBM_RESERVOIR_ALL;
    return strcasecmp(text, "all") == 0 || parse_count(row, text, target, expected);
}

static bool parse_seed(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    EXPECT("a whole number from 0 to %" PRIu64, UINT64_MAX);
    return sbm_parse_whole(text, target);
}

static bool parse_real(const setting *row, const char *text, void *target, char *expected)
{
    EXPECT("a number from 0 to below %" PRIu32, row->most);
    return sbm_parse_real(text, target) && *(double *)target >= 0 && *(double *)target < row->most;
}

static bool parse_memory(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    EXPECT("a size such as 512M or 2G, and at least %" PRIu64 "M", SBM_MIN_MEMORY >> 20);
    return sbm_parse_size(text, target) && *(uint64_t *)target >= SBM_MIN_MEMORY;
}

static bool parse_blocks(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    sbm_fit_options *options = target;
    EXPECT("a number of blocks from 1 to %d, or a range such as 2:50", SBM_MAX_BLOCKS);
    return sbm_parse_blocks(text, &options->min_blocks, &options->max_blocks);
}

static bool parse_choice(const setting *row, const char *text, void *target, char *expected)
{
    const char *const *choices = row->choices();
    int index = 0;
    for (; choices[index] && strcasecmp(text, choices[index]) != 0; index++)
        EXPECT("%s%s", !index ? "" : choices[index + 1] ? ", " : " or ", choices[index]);
    memcpy(target, &index, sizeof index);
    return choices[index] != NULL;
}

static bool parse_format(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    EXPECT("auto, " SBM_FORMAT_CHOICES);
    return sbm_parse_format(text, target);
}

static bool parse_separator(const setting *row, const char *text, void *target, char *expected)
{
    (void)row;
    EXPECT(SBM_SEPARATOR_CHOICES);
    return sbm_parse_separator(text, target);
}

#define AT(field) .offset = offsetof(sbm_settings, field)

static const setting rows[] = {
    {"memory", parse_memory, AT(runtime.memory)},
    {"threads", parse_count, AT(runtime.threads), .most = SBM_MAX_THREADS},
    {"temp", parse_text, AT(runtime.temp_dir)},
    {"output", parse_text, AT(output)},
    {"store", parse_text, AT(store)},
    {"force", parse_switch, AT(fit.force)},

    {"directed", parse_direction, .offset = 0},
    {"bipartite", parse_switch, AT(input.bipartite)},
    {"weights", parse_text, AT(input.weights)},
    {"nodes", parse_text, AT(input.nodes)},
    {"format", parse_format, AT(input.format)},
    {"columns", parse_text, AT(input.columns)},
    {"separator", parse_separator, AT(input.separator)},
    {"header", parse_yes_or_no, AT(input.header)},
    {"comments", parse_yes_or_no, AT(input.comments)},
    {"skip_missing", parse_switch, AT(input.skip_missing)},
    {"literal_ids", parse_switch, AT(input.literal_ids)},

    {"posterior", parse_switch, AT(fit.posterior)},
    {"holdout", parse_real, AT(fit.holdout), .most = 1},
    {"enumerate", parse_switch, AT(fit.enumerate)},
    {"flat", parse_switch, AT(flat)},
    {"k", parse_blocks, AT(fit)},
    {"blocks", parse_blocks, AT(fit)},
    {"model", parse_choice, AT(fit.model), .choices = sbm_model_names},
    {"weight_law", parse_choice, AT(fit.weight_law), .choices = sbm_weight_law_names},
    {"hard", parse_switch, AT(fit.hard)},
    {"attributes", parse_text, AT(fit.attributes)},
    {"id_column", parse_text, AT(fit.id_column)},
    {"covariates", parse_text, AT(fit.covariates)},
    {"effort", parse_count, AT(fit.effort), .most = SBM_MAX_EFFORT},
    {"runs", parse_count, AT(fit.runs), .most = SBM_MAX_RUNS},
    {"init", parse_text, AT(fit.init)},
    {"cases", parse_reservoir, AT(fit.cases), .most = SBM_MAX_RESERVOIR},
    {"controls", parse_reservoir, AT(fit.controls), .most = SBM_MAX_RESERVOIR},
    {"seed", parse_seed, AT(fit.seed)},
    {"dry_run", parse_switch, AT(fit.dry_run)},
    {"resume", parse_switch, AT(fit.resume)},
    {"checkpoint_every", parse_real, AT(fit.checkpoint_seconds), .most = 1000000000},

    {"table_columns", parse_text, AT(fit.reading.columns)},
    {"table_separator", parse_separator, AT(fit.reading.separator)},
    {"table_header", parse_yes_or_no, AT(fit.reading.header)},
    {"table_comments", parse_yes_or_no, AT(fit.reading.comments)},
    {"table_skip_missing", parse_switch, AT(fit.reading.skip_missing)},
    {"table_literal_ids", parse_switch, AT(fit.reading.literal_ids)},

    {"keep_ids", parse_switch, AT(keep_ids)},
    {"allow_unknown", parse_switch, AT(allow_unknown)},
};
_Static_assert(SBM_COUNT(rows) <= SBM_MOST_SETTINGS, "each row may keep a text");

static bool is_stopped(void *user)
{
    return atomic_load(&((sbm_settings *)user)->stopped);
}

sbm_settings *sbm_settings_new(void)
{
    sbm_settings *settings = calloc(1, sizeof *settings);
    if (!settings)
        return NULL;
    settings->runtime = sbm_runtime_defaults();
    settings->runtime.should_stop = is_stopped;
    settings->runtime.user = settings;
    settings->fit = sbm_fit_defaults();
    return settings;
}

void sbm_settings_free(sbm_settings *settings)
{
    for (size_t i = 0; settings && i < SBM_COUNT(rows); i++)
        free(settings->texts[i]);
    free(settings);
}

sbm_status sbm_settings_set(sbm_settings *settings, const char *name, const char *value,
                            sbm_error *error)
{
    sbm_job job;
    SBM_TRY(sbm_job_start(&job, &settings->runtime, error));
    size_t place = 0;
    while (place < SBM_COUNT(rows) && strcmp(rows[place].name, name) != 0)
        place++;
    if (place == SBM_COUNT(rows))
        return sbm_fail(&job, SBM_ERROR_USAGE, "there is no option '%s'",
                        SBM_SHOW(name, strlen(name)));
    const setting *row = &rows[place];
    /* A trial, so that a failure changes nothing. */
    char expected[EXPECTED_BYTES] = "";
    if (!row->parse(row, value, (char *)&(sbm_settings){0} + row->offset, expected))
        return sbm_fail(&job, SBM_ERROR_USAGE, "%s must be %s, not '%s'", name, expected,
                        SBM_SHOW(value, strlen(value)));
    char *text = strdup(value);
    if (!text)
        return sbm_fail(&job, SBM_ERROR_MEMORY, "the system has no memory for an option");
    free(settings->texts[place]);
    settings->texts[place] = text;
    (void)row->parse(row, text, (char *)settings + row->offset, expected);
    return SBM_OK;
}

sbm_runtime *sbm_settings_runtime(sbm_settings *settings)
{
    return &settings->runtime;
}

void sbm_settings_stop(sbm_settings *settings)
{
    atomic_store(&settings->stopped, true);
}
