/* The rules that overruled the description length in words, once for fit.json, the report and the
 * summary. */
#include "analysis/finished_fit.h"
#include "base/phrase.h"
#include "base/wording.h"

static const struct {
    const char *name, *deed;
} rules[SBM_RULES] = {
    [SBM_RULE_ISOLATED] = {"isolated", "The nodes without edges were given a block of their own"},
    [SBM_RULE_DEGREES] = {"degrees", "Blocks that differed only in their degrees were merged"},
    [SBM_RULE_UNCERTAINTY] = {"uncertainty",
                              "Memberships are uncertain, so the marginal likelihood added blocks"},
    [SBM_RULE_FOLLOWERS] = {"followers", "Nodes with one edge were given a block for each block of "
                                         "their neighbours"},
    [SBM_RULE_LEVELS] = {"levels", "Upper levels that add little were left out"},
};

void sbm_word_rulings(sbm_finished_fit *fit)
{
    fit->rule_count = 0;
    for (sbm_rule rule = 0; rule < SBM_RULES; rule++) {
        const sbm_ruling *ruling = &fit->result->rulings[rule];
        if (!ruling->blocks_before)
            continue;
        sbm_applied_rule *applied = &fit->rules[fit->rule_count++];
        *applied = (sbm_applied_rule){rules[rule].name, ruling->blocks_before, ruling->blocks_after,
                                      ruling->cost, ""};
        char *text = applied->statement;
        const size_t capacity = sizeof applied->statement;
        sbm_append(text, capacity, "%s", rules[rule].deed);
        if (ruling->blocks_after != ruling->blocks_before)
            sbm_append(text, capacity, ", which took k from %u to %u", ruling->blocks_before,
                       ruling->blocks_after);
        sbm_append(text, capacity,
                   ". That rule changed the description length by %+.1f nats; --hard turns it off.",
                   ruling->cost);
        sbm_reword(&fit->job->runtime, text, capacity);
    }
}
