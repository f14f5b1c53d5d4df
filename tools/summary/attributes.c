/* What the summary says of --attributes. */
#include <stdio.h>
#include <string.h>

#include "sbm/text.h"
#include "summary.h"

/* Below this AMI, a level is not said to follow a column. The report has the same. */
#define LEAST_FOLLOWED 0.05

enum { FOLLOWED = 3, NAME_BYTES = 48 };

/* `level` may be fit->levels, for the one at which the column does best. */
static unsigned level_for(const sbm_fit_summary *fit, const sbm_column_summary *column,
                          unsigned level)
{
    unsigned best = 0;
    for (unsigned other = 1; other < fit->levels; other++)
        best = column->ami[other] > column->ami[best] ? other : best;
    return level < fit->levels ? level : best;
}

cli_text followed_columns(const sbm_fit_summary *fit, unsigned level)
{
    const sbm_column_summary *best[FOLLOWED + 1] = {NULL};
    double scores[FOLLOWED + 1] = {0};
    for (uint32_t i = 0; i < fit->column_count; i++) {
        const sbm_column_summary *column = &fit->columns[i];
        const double score = column->ami[level_for(fit, column, level)];
        if (column->use == SBM_COLUMN_NAMES || score < LEAST_FOLLOWED)
            continue;
        int place = FOLLOWED;
        for (; place > 0 && score > scores[place - 1]; place--) {
            best[place] = best[place - 1];
            scores[place] = scores[place - 1];
        }
        best[place] = column;
        scores[place] = score;
    }
    cli_text shown = {""};
    for (int place = 0; place < FOLLOWED && best[place]; place++) {
        char name[NAME_BYTES];
        sbm_printable(name, sizeof name, best[place]->name, strlen(best[place]->name));
        cli_append(&shown, "%s%s (%.2f", place ? ", " : "", name, scores[place]);
        if (level == fit->levels && fit->levels > 1)
            cli_append(&shown, " at level %u", level_for(fit, best[place], level));
        cli_append(&shown, ")");
    }
    if (!best[0])
        cli_append(&shown, "no attribute");
    return shown;
}

void say_attributes(cli_session *cli, const sbm_fit_summary *fit)
{
    if (fit->column_count == 0 || fit->blocks == 1)
        return;
    cli_say(cli, "The blocks follow %s.", followed_columns(fit, fit->levels).text);
    cli_say(cli,
            "That is by adjusted mutual information, where 0 is chance and 1 the same groups.");
}

void say_description(cli_session *cli, const sbm_block_description *words)
{
    if (*words->text)
        cli_say(cli, "%9s%s", "", words->text);
    if (*words->members)
        cli_say(cli, "%9sbest connected: %s", "", words->members);
}
