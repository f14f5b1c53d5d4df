#include "summary.h"

#include <math.h>
#include <string.h>

#include "sbm/text.h"

enum { LISTED_BLOCKS = 8 };

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

cli_text percent(double share)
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

static void say_block(cli_session *cli, const sbm_block_summary *block, uint32_t number,
                      bool weighted)
{
    cli_text partners = {""};
    for (int place = 0; place < SBM_PARTNERS && block->partners[0][place].share > 0; place++)
        cli_append(&partners, "%s%u (%s)", place ? ", " : "", block->partners[0][place].block,
                   percent(block->partners[0][place].share).text);
    cli_text inside = {""};
    if (weighted && isnan(block->mean_weight))
        cli_append(&inside, "%11s  ", "-");
    else if (weighted)
        cli_append(&inside, "%11.5g  ", block->mean_weight);
    if (!block->side)
        cli_append(&inside, "%6s  ", percent(block->inside).text);
    cli_say(cli, "  %5u  %13s  %11.1f  %s%s", number, cli_count(block->members).text,
            block->mean_degree[0] + block->mean_degree[1], inside.text,
            *partners.text ? partners.text : "no other block");
}

static void say_levels(cli_session *cli, const sbm_fit_summary *fit)
{
    cli_say(cli, "  %5s  %13s  %13s  %13s  %6s%s", "Level", "Blocks", "Most nodes", "Median",
            fit->level->left_blocks ? "Left + right" : "Inside",
            fit->column_count ? "  Follows" : "");
    for (unsigned number = fit->levels; number-- > 0;) {
        const sbm_level_summary *level = &fit->level[number];
        cli_text last = {""};
        if (fit->level->left_blocks)
            cli_append(&last, "%4u + %u", level->left_blocks, level->blocks - level->left_blocks);
        else
            cli_append(&last, "%6s", percent(level->inside).text);
        cli_say(cli, "  %5u  %13s  %13s  %13s  %-*s%s%s", number, cli_count(level->blocks).text,
                cli_count(level->largest).text, cli_count(level->median).text,
                fit->column_count && fit->level->left_blocks ? 12 : 0, last.text,
                fit->column_count ? "  " : "",
                fit->column_count ? followed_columns(fit, number).text : "");
    }
    cli_say(cli, "The blocks of level %u:", fit->overview);
}

/* The first blocks of the overview's level, or of one side of it. */
typedef struct listing {
    uint32_t nodes, blocks; /* in all */
    uint32_t listed, numbers[LISTED_BLOCKS];
    sbm_block_summary rows[LISTED_BLOCKS];
    sbm_block_description words[LISTED_BLOCKS];
} listing;

/* By sbm_block_side. */
typedef listing listings[3];

static sbm_status list_blocks(sbm_fit *fit, listings lists, sbm_error *error)
{
    const sbm_fit_summary *summary = sbm_fit_summarise(fit);
    for (uint32_t number = 0; number < summary->level[summary->overview].blocks; number++) {
        sbm_block_summary block;
        if (sbm_fit_blocks(fit, summary->overview, number, 1, &block, error) != SBM_OK)
            return error->status;
        listing *list = &lists[block.side];
        list->nodes += block.members;
        list->blocks++;
        if (list->listed < LISTED_BLOCKS && block.members) {
            if (sbm_fit_describe(fit, summary->overview, number, &list->words[list->listed],
                                 error) != SBM_OK)
                return error->status;
            list->numbers[list->listed] = number;
            list->rows[list->listed++] = block;
        }
    }
    return SBM_OK;
}

static void say_blocks(cli_session *cli, const sbm_fit_summary *fit, const listing *list)
{
    const bool weighted = fit->weight_law != SBM_WEIGHT_LAW_NONE;
    cli_say(cli, "  %5s  %13s  %11s  %s%s%s", "Block", "Nodes", "Mean degree",
            weighted ? "Mean weight  " : "", fit->level->left_blocks ? "" : "Inside  ",
            fit->directed ? "Sends most to" : "Links most to");
    uint32_t rest = list->nodes;
    for (uint32_t i = 0; i < list->listed; i++) {
        say_block(cli, &list->rows[i], list->numbers[i], weighted);
        say_description(cli, &list->words[i]);
        rest -= list->rows[i].members;
    }
    if (rest > 0)
        cli_say(cli, "  and %s more block%s with %s node%s",
                cli_count(list->blocks - list->listed).text, plural(list->blocks - list->listed),
                cli_count(rest).text, plural(rest));
}

static void say_side(cli_session *cli, const sbm_fit_summary *fit, const char *name,
                     const listing *list)
{
    cli_say(cli, "The %s side has %s node%s in %s block%s:", name, cli_count(list->nodes).text,
            plural(list->nodes), cli_count(list->blocks).text, plural(list->blocks));
    say_blocks(cli, fit, list);
}

/* Most hierarchies lose a level or two at the top, which is news only if none is left. */
static void say_rules(cli_session *cli, const sbm_fit_summary *fit)
{
    for (const sbm_applied_rule *rule = fit->rules; rule < fit->rules + fit->rule_count; rule++)
        if (rule->blocks_after != rule->blocks_before || fit->levels == 1)
            cli_say(cli, "%s", rule->statement);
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

static void say_effect(cli_session *cli, const sbm_effect *term)
{
    static const char *const reasons[] = {
        [SBM_EFFECT_CONSTANT] = "constant: it is the same for every pair, so it is left out",
        [SBM_EFFECT_COLLINEAR] =
            "collinear with earlier terms, the blocks or the degrees, so it is left out",
        [SBM_EFFECT_SEPARATING] = "perfectly separating: it tells edges from other pairs without "
                                  "fail, so its effect has no finite estimate",
        [SBM_EFFECT_SKEWED] = "skewed: a few extreme values dominate it, so it is left out. Use "
                              "their logarithms, or write NA for codes such as 9999"};
    char name[128];
    sbm_printable(name, sizeof name, term->term, strlen(term->term));
    if (term->status != SBM_EFFECT_ESTIMATED) {
        cli_say(cli, "  %s is %s.", name, reasons[term->status]);
        return;
    }
    /* Enough digits to tell the ends apart, since a small unit leaves them all near 1. */
    const int digits = (int)fmin(fmax(2 - floor(log10(term->standard_error)), 3), 12);
    const char *each = strncmp(name, "same:", strlen("same:")) ? " for each unit" : "";
    if (isnormal(term->interval[0]) && isnormal(term->interval[1]))
        cli_say(cli, "  %s: odds ratio %.*g%s (%.*g to %.*g); effect %.4g, standard error %.2g",
                name, digits, term->odds_ratio, each, digits, term->interval[0], digits,
                term->interval[1], term->effect, term->standard_error);
    else
        cli_say(cli, "  %s: effect %.4g%s, standard error %.2g; the odds ratio is out of range",
                name, term->effect, each, term->standard_error);
}

static void say_summary(cli_session *cli, const sbm_fit_summary *fit, const listing *lists,
                        const char *output)
{
    cli_text levels = {""};
    if (fit->levels > 1)
        cli_append(&levels, " in %u levels", fit->levels);
    cli_say(cli, "Fitted %s block%s%s to %s node%s and %s %sdirected edge%s, with the %s model.",
            cli_count(fit->blocks).text, plural(fit->blocks), levels.text,
            cli_count(fit->nodes).text, plural(fit->nodes), cli_count(fit->edges).text,
            fit->directed ? "" : "un", plural(fit->edges), sbm_model_title(fit->model));
    say_rules(cli, fit);
    if (fit->weight_law != SBM_WEIGHT_LAW_NONE)
        cli_say(cli, "The weights shape the blocks too, under the %s law.",
                sbm_weight_law_names()[fit->weight_law]);
    if (fit->weights_left_out)
        cli_say(cli, "The input's weights were left out, so the blocks go by who is linked alone. "
                     "A store from sbm-ingest --weights has them.");
    if (fit->levels > 1)
        say_levels(cli, fit);
    if (fit->level->left_blocks) {
        say_side(cli, fit, "left", &lists[SBM_SIDE_LEFT]);
        say_side(cli, fit, "right", &lists[SBM_SIDE_RIGHT]);
    } else if (fit->blocks > 1) {
        say_blocks(cli, fit, &lists[SBM_SIDE_NONE]);
    }
    say_attributes(cli, fit);
    if (fit->certainty < 1)
        cli_say(cli,
                "A node's likeliest block has a mean probability of %s, taking the other nodes' "
                "blocks as given.",
                percent(fit->certainty).text);
    if (fit->effect_count)
        cli_say(cli, "The covariates multiply the odds of an edge, with 95%% intervals:");
    for (size_t term = 0; term < fit->effect_count; term++)
        say_effect(cli, &fit->effects[term]);
    say_runs(cli, fit);
    say_changes(cli, fit);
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
    listings lists = {{0}};
    const sbm_status status = list_blocks(fit, lists, error);
    if (status == SBM_OK)
        say_summary(cli, sbm_fit_summarise(fit), lists, output);
    return status;
}
