/* The diagnostics in words, once for fit.json, the report and the summary. */
#include <math.h>

#include "analysis/finished_fit.h"
#include "base/phrase.h"
#include "base/wording.h"

enum { NAMED_BLOCKS = 8 };

typedef struct block_list {
    uint32_t count;
    uint32_t first[NAMED_BLOCKS];
} block_list;

#define APPEND(check, ...) sbm_append((check)->statement, sizeof(check)->statement, __VA_ARGS__)

static void add_block(block_list *list, uint32_t block)
{
    if (list->count < NAMED_BLOCKS)
        list->first[list->count] = block;
    list->count++;
}

/* "Block 3", "Blocks 0, 1 and 4", or the first few "and 12 more". */
static void name_blocks(sbm_check *check, const block_list *list)
{
    APPEND(check, "Block%s %u", list->count > 1 ? "s" : "", list->first[0]);
    for (uint32_t i = 1; i < SBM_MIN(list->count, NAMED_BLOCKS); i++)
        APPEND(check, "%s%u", i + 1 == list->count ? " and " : ", ", list->first[i]);
    if (list->count > NAMED_BLOCKS)
        APPEND(check, " and %u more", list->count - NAMED_BLOCKS);
}

/* Holds if every block is alone in its group. Otherwise names the first group. */
static void check_groups(sbm_check *check, const sbm_block_groups *groups, uint32_t blocks,
                         const char *if_alone, const char *if_grouped)
{
    check->holds = groups->repeats == 0;
    if (check->holds) {
        APPEND(check, "%s", if_alone);
        return;
    }
    uint32_t repeat = 0;
    while (groups->first[repeat] == repeat)
        repeat++;
    block_list list = {0};
    for (uint32_t block = 0; block < blocks; block++)
        if (groups->first[block] == groups->first[repeat])
            add_block(&list, block);
    name_blocks(check, &list);
    APPEND(check, " %s.%s", if_grouped,
           groups->repeats >= list.count ? " The same goes for other groups of blocks." : "");
}

static void check_converged(sbm_check *check, const sbm_finished_fit *fit)
{
    check->holds = fit->result->ending.converged;
    if (check->holds && fit->result->links)
        APPEND(check, "The nested search ran to its end. A better fit may still lie elsewhere.");
    else if (check->holds)
        APPEND(check, "The estimator settled. A better fit may still lie elsewhere.");
    else if (fit->result->ending.loss > 0)
        APPEND(check,
               "The fit ended worse than it began: sampling noise lowered the bound by %.0f nats. "
               "Raise --cases and --controls, or leave them out.",
               ceil(fit->result->ending.loss));
    else
        APPEND(check, "The estimator was still moving at its last pass.%s",
               fit->options->nested ? "" : " Give this fit to --init to go on from its blocks.");
}

static void check_block_limit(sbm_check *check, const sbm_finished_fit *fit)
{
    const sbm_fit_options *options = fit->options;
    const uint32_t blocks = fit->result->blocks;
    check->applies = !options->nested && !options->init &&
                     (options->min_blocks < options->max_blocks || !options->max_blocks);
    check->notable = check->applies && fit->result->at_block_limit;
    /* The top of a range that the user chose is an answer like any other. */
    check->applies &= !(check->notable && options->max_blocks);
    check->holds = !check->applies || !check->notable;
    if (options->nested)
        APPEND(check, "A nested fit has no limit on its blocks.");
    else if (!check->applies && check->notable)
        APPEND(check, "The search chose %u blocks, the upper limit that -k gave.", blocks);
    else if (!check->applies)
        APPEND(check, "The number of blocks was given.");
    else if (check->holds)
        APPEND(check, "The search ended below the most blocks that it was allowed.");
    else
        APPEND(check, "The search ended at its limit of %u blocks, and more may fit better.%s",
               blocks,
               blocks < SBM_MAX_BLOCKS ? " Raise the limit with -k MIN:MAX, or leave out -k and "
                                         "--flat for a nested fit, which has none."
                                       : "");
}

static void check_a1(sbm_check *check, const sbm_finished_fit *fit)
{
    check_groups(check, &fit->diagnostics.twins, fit->result->blocks,
                 "No two blocks link to every block alike.",
                 "link to every block alike, so the graph cannot separate them");
}

static void check_a2(sbm_check *check, const sbm_finished_fit *fit)
{
    const double zeta = fit->diagnostics.zeta;
    check->applies = !fit->estimates.degree_corrected;
    check->holds = !check->applies || zeta >= SBM_LEAST_ZETA;
    if (!check->applies)
        APPEND(check, "The degree-corrected model has rates, not probabilities.");
    else if (check->holds)
        APPEND(check, "Every edge probability is 0, 1, or at least %.2g from both.", zeta);
    else
        APPEND(check,
               "An edge probability is only %.2g from 0 or 1. That is usual in a sparse graph, "
               "which the theorems do not cover.",
               zeta);
}

static void check_a3(sbm_check *check, const sbm_finished_fit *fit)
{
    const double gamma = fit->diagnostics.gamma;
    check->holds = gamma * fit->estimates.nodes >= 0.5;
    APPEND(check, "The smallest block has %.3g%% of the nodes%s.", 100 * gamma,
           check->holds ? "" : ", which is less than half a node");
}

static void check_few_blocks(sbm_check *check, const sbm_finished_fit *fit)
{
    const sbm_estimates *estimates = &fit->estimates;
    check->holds = estimates->blocks <= estimates->nodes / 2;
    APPEND(check, "k = %u is %s half of n = %u.", estimates->blocks,
           check->holds ? "at most" : "more than", estimates->nodes);
}

static void check_no_empty_block(sbm_check *check, const sbm_finished_fit *fit)
{
    block_list list = {0};
    const uint32_t used = sbm_used_blocks(fit->result->hierarchy, 1);
    for (uint32_t block = used; block < fit->result->blocks; block++)
        add_block(&list, block);
    check->holds = list.count == 0;
    if (check->holds) {
        APPEND(check, "Every block is some node's likeliest.");
        return;
    }
    check->notable = true;
    name_blocks(check, &list);
    APPEND(check, " %s no node's likeliest, so fewer blocks may do.",
           list.count > 1 ? "are" : "is");
}

static void check_distinct_degrees(sbm_check *check, const sbm_finished_fit *fit)
{
    check_groups(check, &fit->diagnostics.equal_degrees, fit->result->blocks,
                 "The estimates of the blocks' expected degrees all differ, though the true ones "
                 "need not.",
                 "have the same expected degree");
}

static void check_no_symmetry(sbm_check *check, const sbm_finished_fit *fit)
{
    const bool complete = fit->diagnostics.symmetry_complete;
    check_groups(check, &fit->diagnostics.symmetric, fit->result->blocks,
                 complete ? "No permutation of the blocks leaves the connectivity as it is."
                          : "No permutation was found that leaves the connectivity as it is.",
                 "can be permuted without changing the connectivity, so it does not tell which "
                 "is which");
    if (!complete)
        APPEND(check, " The search for such permutations was cut short.");
}

static const struct {
    const char *name, *title;
    void (*run)(sbm_check *check, const sbm_finished_fit *fit);
    bool dense; /* it needs the k×k connectivity */
} checks[SBM_CHECKS] = {
    [SBM_CHECK_CONVERGED] = {"converged", "Convergence", check_converged, false},
    [SBM_CHECK_BLOCK_LIMIT] = {"below_block_limit", "Room for more blocks", check_block_limit,
                               false},
    [SBM_CHECK_A1] = {"a1", "A1, distinct blocks", check_a1, true},
    [SBM_CHECK_A2] = {"a2", "A2, probabilities away from 0 and 1", check_a2, true},
    [SBM_CHECK_A3] = {"a3", "A3, no vanishing block", check_a3, false},
    [SBM_CHECK_FEW_BLOCKS] = {"few_blocks", "Identifiability, k at most n/2", check_few_blocks,
                              false},
    [SBM_CHECK_NO_EMPTY_BLOCK] = {"no_empty_block", "Identifiability, no empty block",
                                  check_no_empty_block, false},
    [SBM_CHECK_DISTINCT_DEGREES] = {"distinct_degrees", "Identifiability, distinct degrees",
                                    check_distinct_degrees, true},
    [SBM_CHECK_NO_SYMMETRY] = {"no_symmetry", "No indistinguishable blocks", check_no_symmetry,
                               true},
};

static const char *beyond_theory(const sbm_finished_fit *fit)
{
    const sbm_fit_result *result = fit->result;
    const sbm_trace_row *last = result->trace_rows ? &result->trace[result->trace_rows - 1] : NULL;
    if (fit->estimates.degree_corrected)
        return "; this fit is degree-corrected";
    if (result->left_nodes)
        return "; this graph has two sides";
    if (!result->connectivity)
        return "; this fit has too many blocks to check";
    if (result->links)
        return "; this fit is from the nested search";
    if (last && (last->cases != SBM_RESERVOIR_ALL || last->controls != SBM_RESERVOIR_ALL))
        return "; this fit is sampled";
    return fit->checks[SBM_CHECK_A2].holds ? "" : "; this fit is sparse";
}

static void skip_check(sbm_check *check)
{
    check->applies = false;
    check->holds = true;
    APPEND(check,
           "This check needs the k×k connectivity, so it does not apply above 1,024 blocks.");
}

static double least_proportion(const sbm_fit_result *result)
{
    uint64_t least = UINT64_MAX;
    for (sbm_block_id block = 0; block < result->blocks; block++) {
        const uint64_t size = sbm_totals_of(result->hierarchy, 1, block).size;
        least = SBM_MIN(least, size);
    }
    return (double)least / SBM_ONE / result->nodes;
}

sbm_status sbm_run_checks(sbm_finished_fit *fit)
{
    const sbm_shape *shape = sbm_store_shape(fit->store);
    const sbm_fit_result *result = fit->result;
    fit->estimates = (sbm_estimates){
        .nodes = shape->nodes,
        .blocks = result->blocks,
        .directed = shape->directed,
        .degree_corrected = result->model->degree_corrected,
        .proportions = result->proportions,
        .pairs = result->pairs,
        .connectivity = result->connectivity,
    };
    for (uint32_t number = 0; result->connectivity && number < result->blocks; number++)
        fit->estimates.left[number] = sbm_number_is_left(result->hierarchy, 1, number);
    if (result->connectivity)
        SBM_TRY(sbm_diagnose(fit->job, &fit->estimates, &fit->diagnostics));
    else
        fit->diagnostics = (sbm_diagnostics){.zeta = NAN, .gamma = least_proportion(result)};
    for (int kind = 0; kind < SBM_CHECKS; kind++) {
        fit->checks[kind] = (sbm_check){.name = checks[kind].name,
                                        .title = checks[kind].title,
                                        .applies = true,
                                        .theory = kind >= SBM_CHECK_A1};
        if (checks[kind].dense && !result->connectivity)
            skip_check(&fit->checks[kind]);
        else
            checks[kind].run(&fit->checks[kind], fit);
    }
    const bool within_theory = *beyond_theory(fit) == '\0';
    for (sbm_check *check = fit->checks; check < fit->checks + SBM_CHECKS; check++) {
        check->warns = !check->holds && (!check->theory || within_theory);
        check->notable |= check->warns;
        sbm_reword(&fit->job->runtime, check->statement, sizeof check->statement);
    }
    (void)snprintf(fit->scope, sizeof fit->scope,
                   "The conditions of Celisse, Daudin and Pierre are sufficient, not necessary: a "
                   "fit that misses one may still be right. Their theorems cover dense Bernoulli "
                   "graphs fitted without sampling, not sparse, degree-corrected or sampled "
                   "fits%s.",
                   beyond_theory(fit));
    return SBM_OK;
}
