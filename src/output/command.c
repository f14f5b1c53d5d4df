/* The command that repeats a fit. It has only the options that change the results. */
#include <inttypes.h>

#include "base/folder.h"
#include "base/phrase.h"
#include "output/writers.h"
#include "sbm/text.h"

#define APPEND(command, ...) sbm_append(command, SBM_COMMAND_BYTES, __VA_ARGS__)

/* A word that cannot be shown as it is goes in $'...', where a shell reads \xNN as a byte. */
static void append_word(char *command, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "+,-./:@_";
    if (!word[strspn(word, plain)]) {
        APPEND(command, "%s", word);
        return;
    }
    char shown[2 * PATH_MAX];
    const bool escaped = strcmp(sbm_printable(shown, sizeof shown, word, strlen(word)), word) != 0;
    APPEND(command, "%s'", escaped ? "$" : "");
    for (const char *next = word; *next; next++) {
        if (escaped && !strchr(plain, *next))
            APPEND(command, "\\x%02x", (unsigned char)*next);
        else if (*next == '\'')
            APPEND(command, "'\\''");
        else
            APPEND(command, "%c", *next);
    }
    APPEND(command, "'");
}

static void append_path(char *command, const char *path)
{
    APPEND(command, " %s", *path == '-' ? "./" : "");
    append_word(command, path);
}

static void append_choice(char *command, const char *name, sbm_choice choice)
{
    if (choice != SBM_CHOICE_AUTO)
        APPEND(command, " --%s%s", choice == SBM_CHOICE_NO ? "no-" : "", name);
}

static void append_reading(char *command, const sbm_input_options *reading)
{
    if (reading->columns) {
        APPEND(command, " --columns=");
        append_word(command, reading->columns);
    }
    if (reading->separator) {
        APPEND(command, " --separator=");
        append_word(command, (char[]){reading->separator, '\0'});
    }
    append_choice(command, "header", reading->header);
    append_choice(command, "comments", reading->comments);
    APPEND(command, "%s%s", reading->skip_missing ? " --skip-missing" : "",
           reading->literal_ids ? " --literal-ids" : "");
}

static void append_reservoir(char *command, const char *name, uint32_t size)
{
    if (size == SBM_RESERVOIR_ALL)
        APPEND(command, " %s all", name);
    else if (size != SBM_RESERVOIR_GROWING)
        APPEND(command, " %s %u", name, size);
}

const char *sbm_repeat_command(const sbm_finished_fit *fit, char *command)
{
    const sbm_fit_options *options = fit->options;
    const char *inputs[] = {fit->store_path, options->init, options->attributes};
    for (size_t i = 0; i < SBM_COUNT(inputs); i++)
        if (sbm_lasting_path(fit->job, inputs[i]) != inputs[i])
            return NULL;
    *command = '\0';
    APPEND(command, "sbm-fit");
    if (!options->nested)
        APPEND(command, " --flat");
    if (options->max_blocks)
        APPEND(command, " -k %u", options->min_blocks);
    if (options->max_blocks > options->min_blocks)
        APPEND(command, ":%u", options->max_blocks);
    if (options->model != SBM_MODEL_AUTO)
        APPEND(command, " --model %s", sbm_model_names()[options->model]);
    if (options->weight_law != SBM_WEIGHT_LAW_AUTO)
        APPEND(command, " --weight-law %s", sbm_weight_law_names()[options->weight_law]);
    append_reservoir(command, "--cases", options->cases);
    append_reservoir(command, "--controls", options->controls);
    if (options->init) {
        APPEND(command, " --init");
        append_path(command, options->init);
    }
    if (options->attributes) {
        APPEND(command, " --attributes");
        append_path(command, options->attributes);
    }
    if (options->attributes && options->id_column) {
        APPEND(command, " --id-column=");
        append_word(command, options->id_column);
    }
    if (options->covariates) {
        APPEND(command, " --covariates=");
        append_word(command, options->covariates);
    }
    if (options->init || options->attributes)
        append_reading(command, &options->reading);
    if (options->holdout > 0) {
        char share[SBM_DECIMAL_BYTES + 1];
        *sbm_decimal(share, options->holdout, SBM_MAX_DIGITS) = '\0';
        APPEND(command, " --holdout %s", share);
    }
    if (options->runs > 1)
        APPEND(command, " --runs %u", options->runs);
    if (options->effort != sbm_fit_defaults().effort)
        APPEND(command, " --effort %u", options->effort);
    APPEND(command, "%s%s%s --seed %" PRIu64 " -o refit", options->hard ? " --hard" : "",
           options->posterior ? " --posterior" : "", options->enumerate ? " --enumerate" : "",
           options->seed);
    append_path(command, fit->store_path);
    return command;
}
