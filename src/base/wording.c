#include "base/wording.h"

#include "base/folder.h"
#include "base/phrase.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

enum { MESSAGE_BYTES = sizeof((sbm_error *)0)->message };

static const struct dialect {
    const char *equals, *quote, *truth[2];
} dialects[] = {
    [SBM_WORDING_PLAIN] = {"=", "", {"false", "true"}},
    [SBM_WORDING_PYTHON] = {"=", "\"", {"False", "True"}},
    [SBM_WORDING_R] = {" = ", "\"", {"FALSE", "TRUE"}},
};

/* Tried first, in this order. One that stands for itself has another program's flags. */
static const char *const phrases[][2] = {
    {"xmllint --noent --dropdtd", "xmllint --noent --dropdtd"},
    {"| sbm-ingest -o STORE -", "> FILE"},
    {"the directory that sbm-fit -o wrote", "the directory of a saved fit"},
    {"run sbm-fit again", "fit again"},
    {"run sbm-ingest again", "make it again"},
    {"sbm-ingest --", "the option --"},
    {"sbm-ingest", "the option --store"},
    {"repeat the command", "repeat the call"},
    {"--undirected", "--no-directed"},
    {"the output (-o)", "the option --output"},
    {"-o", "--output"},
    {"-k", "--k"},
};

/* Any other flag is a name, with the value that follows it, if one does. */
static const char switches[] = " allow-unknown bipartite comments directed enumerate flat force "
                               "hard header keep-ids literal-ids posterior resume skip-missing ";

/* The values that are words, which only a list can tell from the rest of the sentence. */
static const char choices[] =
    " adjacency all auto bernoulli count degree-corrected edges geometric "
    "log-normal matrix metis none normal weight ";

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1)
        if (strncmp(at, word, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static bool ends_word(const char *at)
{
    return strchr(" ,;:)", *at) || (*at == '.' && (!at[1] || at[1] == ' '));
}

/* The length of the value that starts the text, or 0. */
static size_t value_length(const char *text)
{
    if (text[0] == '\'' && text[1] && text[2] == '\'')
        return 3;
    size_t length = strspn(text, LOWER "-");
    if (length)
        return is_listed(choices, text, length) && ends_word(text + length) ? length : 0;
    length = strspn(text, DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ.,:");
    while (length && strchr(".,:", text[length - 1]))
        length--;
    return ends_word(text + length) ? length : 0;
}

/* `flag` follows the dashes. Returns the end of what was reworded. */
static const char *put_option(const struct dialect *dialect, const char *flag, char *out)
{
    const bool negated = strncmp(flag, "no-", 3) == 0;
    flag += negated ? 3 : 0;
    const size_t length = strspn(flag, LOWER "-");
    for (size_t i = 0; i < length; i++)
        sbm_append(out, MESSAGE_BYTES, "%c", flag[i] == '-' ? '_' : flag[i]);
    const char *end = flag + length;
    if (is_listed(switches, flag, length)) {
        sbm_append(out, MESSAGE_BYTES, "%s%s", dialect->equals, dialect->truth[!negated]);
        return end;
    }
    const size_t value = *end == ' ' ? value_length(end + 1) : 0;
    if (!value)
        return end;
    const bool bare = end[1] == '\'' || strspn(end + 1, DIGITS ".") >= value;
    const char *quote = bare ? "" : dialect->quote;
    sbm_append(out, MESSAGE_BYTES, "%s%s%.*s%s", dialect->equals, quote, (int)value, end + 1,
               quote);
    return end + 1 + value;
}

/* Each rewords what starts at `at`, the start of a word, and returns its end; or `at` itself. */
typedef const char *rewording(const sbm_runtime *runtime, const char *at, char *out);

static const char *put_phrase(const sbm_runtime *runtime, const char *at, char *out)
{
    const char *file = NULL;
    size_t length = 0;
    if ((file = sbm_folder_name_at(runtime->folder, at, &length))) {
        sbm_append(out, MESSAGE_BYTES, "%s", file);
        /* The caller never saw that file, so its lines would mislead. */
        const size_t line = at[length] == ':' ? strspn(at + length + 1, DIGITS) : 0;
        return at + length + (line ? 1 + line : 0);
    }
    for (size_t i = 0; i < SBM_COUNT(phrases); i++) {
        length = strlen(phrases[i][0]);
        if (strncmp(at, phrases[i][0], length) == 0 &&
            (ends_word(at + length) || strchr(" -", at[length - 1]))) {
            sbm_append(out, MESSAGE_BYTES, "%s", phrases[i][1]);
            return at + length;
        }
    }
    return at;
}

static const char *put_flag(const sbm_runtime *runtime, const char *at, char *out)
{
    const size_t kept = strlen(phrases[0][0]);
    if (strncmp(at, phrases[0][0], kept) == 0)
        return put_phrase(runtime, at, out);
    const size_t length = strncmp(at, "--", 2) == 0 ? strspn(at + 2, LOWER "-") : 0;
    if (!length || at[2] == '-' || !ends_word(at + 2 + length))
        return at;
    return put_option(&dialects[runtime->wording], at + 2, out);
}

static void apply(const sbm_runtime *runtime, rewording *reword, char *text, size_t capacity)
{
    char out[MESSAGE_BYTES] = "";
    for (const char *at = text; *at;) {
        const char *end = reword(runtime, at, out);
        if (end == at) {
            const char *closing = *at == '\'' ? strchr(at + 1, '\'') : NULL;
            end = closing ? closing : at;
            end += strcspn(end, " (");
            end += *end != '\0';
            sbm_append(out, sizeof out, "%.*s", (int)(end - at), at);
        }
        at = end;
    }
    (void)snprintf(text, capacity, "%s", out);
}

void sbm_reword(const sbm_runtime *runtime, char *text, size_t capacity)
{
    if ((size_t)runtime->wording >= SBM_COUNT(dialects))
        return;
    apply(runtime, put_phrase, text, capacity);
    apply(runtime, put_flag, text, capacity);
}
