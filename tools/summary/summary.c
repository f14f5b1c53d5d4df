#include "summary.h"

#include <math.h>
#include <string.h>

enum { LISTED_BLOCKS = 8 };

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Never 0% or 100% for a share that is not. */
static cli_text percent(double share)
{
    cli_text shown = {""};
    if (isnan(share))
        cli_append(&shown, "-");
    else if (share > 0 && share < 0.005)
        cli_append(&shown, "<1%%");
    else if (share < 1 && share >= 0.995)
        cli_append(&shown, ">99%%");
    else
        cli_append(&shown, "%.0f%%", 100 * share);
    return shown;
}

static void say_block(cli_session *cli, const sbm_block_summary *block, uint32_t number)
{
    cli_text partners = {""};
    for (int place = 0; place < SBM_PARTNERS && block->partners[0][place].share > 0; place++)
        cli_append(&partners, "%s%u (%s)", place ? ", " : "", block->partners[0][place].block,
                   percent(block->partners[0][place].share).text);
    cli_say(cli, "  %5u  %13s  %11.1f  %6s  %s", number, cli_count(block->members).text,
            block->mean_degree[0] + block->mean_degree[1], percent(block->inside).text,
            *partners.text ? partners.text : "no other block");
}

static void say_levels(cli_session *cli, const sbm_fit_summary *fit)
{
    cli_say(cli, "  %5s  %13s  %13s  %13s  %6s", "Level", "Blocks", "Most nodes", "Median",
            "Inside");
    for (unsigned number = fit->levels; number-- > 0;) {
        const sbm_level_summary *level = &fit->level[number];
        cli_say(cli, "  %5u  %13s  %13s  %13s  %6s", number, cli_count(level->blocks).text,
                cli_count(level->largest).text, cli_count(level->median).text,
                percent(level->inside).text);
    }
    cli_say(cli, "The blocks of level %u:", fit->overview);
}

/* `largest` has the first LISTED_BLOCKS of the overview's level, or all that it has. */
static void say_blocks(cli_session *cli, const sbm_fit_summary *fit,
                       const sbm_block_summary *largest)
{
    const uint32_t blocks = fit->level[fit->overview].blocks;
    cli_say(cli, "  %5s  %13s  %11s  %6s  %s", "Block", "Nodes", "Mean degree", "Inside",
            fit->directed ? "Sends most to" : "Links most to");
    uint32_t listed = 0, rest = fit->nodes;
    for (; listed < blocks && listed < LISTED_BLOCKS && rest > 0; listed++) {
        say_block(cli, &largest[listed], listed);
        rest -= largest[listed].members;
    }
    if (rest > 0)
        cli_say(cli, "  and %s more block%s with %s node%s", cli_count(blocks - listed).text,
                plural(blocks - listed), cli_count(rest).text, plural(rest));
}

static void say_checks(cli_session *cli, const sbm_fit_summary *fit)
{
    bool theory = false;
    for (const sbm_check *check = fit->checks; check < fit->checks + fit->check_count; check++)
        if (check->warns) {
            cli_say(cli, "Not met: %s. %s", check->title, check->statement);
            theory |= check->theory;
        } else if (check->notable) {
            cli_say(cli, "%s", check->statement);
        }
    if (theory)
        cli_say(cli, "%s", fit->scope);
}

static void say_summary(cli_session *cli, const sbm_fit_summary *fit,
                        const sbm_block_summary *largest, const char *output)
{
    cli_text levels = {""};
    if (fit->levels > 1)
        cli_append(&levels, " in %u levels", fit->levels);
    cli_say(cli, "Fitted %s block%s%s to %s node%s and %s %sdirected edge%s, with the %s model.",
            cli_count(fit->blocks).text, plural(fit->blocks), levels.text,
            cli_count(fit->nodes).text, plural(fit->nodes), cli_count(fit->edges).text,
            fit->directed ? "" : "un", plural(fit->edges),
            fit->model == SBM_MODEL_BERNOULLI ? "Bernoulli" : "degree-corrected");
    if (fit->levels > 1)
        say_levels(cli, fit);
    if (fit->blocks > 1)
        say_blocks(cli, fit, largest);
    if (fit->certainty < 1)
        cli_say(cli,
                "A node's likeliest block has a mean probability of %s, taking the other nodes' "
                "blocks as given.",
                percent(fit->certainty).text);
    /* The ICL charges for all k² rates, which swamps it in a fit too large to list them. */
    cli_text icl = {""};
    if (fit->connectivity)
        cli_append(&icl, ", ICL %.1f", fit->icl);
    cli_say(cli, "In nats: description length %.1f, lower bound %.1f%s.", fit->description_length,
            fit->lower_bound, icl.text);
    if (!isnan(fit->holdout_auc))
        cli_say(cli, "On the hidden pairs: AUC %.4f, log loss %.4g.", fit->holdout_auc,
                fit->holdout_log_loss);
    if (!isnan(fit->log_likelihood))
        cli_say(cli, "Exact log-likelihood: %.4f here, and %.4f at the best maximum found.",
                fit->log_likelihood, fit->max_log_likelihood);
    say_checks(cli, fit);
    const char *slash = output[strlen(output) - 1] == '/' ? "" : "/";
    cli_say(cli, "The blocks are in %s%smemberships.tsv%s; open %s%sreport.html to see them.",
            output, slash, fit->levels > 1 ? " and hierarchy.tsv" : "", output, slash);
}

sbm_status summarise_fit(cli_session *cli, sbm_fit *fit, const char *output, sbm_error *error)
{
    const sbm_fit_summary *summary = sbm_fit_summarise(fit);
    const uint32_t blocks = summary->level[summary->overview].blocks;
    sbm_block_summary largest[LISTED_BLOCKS];
    const sbm_status status = sbm_fit_blocks(
        fit, summary->overview, 0, blocks < LISTED_BLOCKS ? blocks : LISTED_BLOCKS, largest, error);
    if (status == SBM_OK)
        say_summary(cli, summary, largest, output);
    return status;
}
