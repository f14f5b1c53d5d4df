#include "fit/flat/faint.h"

#include <math.h>

#include "base/random.h"
#include "fit/converge.h"

enum { PROBE_PASSES = 16, FIRST_PROBE_PASSES = 40, FIRST_ATTEMPTS = 3, FEW_BLOCKS = 7 };

/* A pattern this strong would have repaid its labels, if it were made of blocks. */
#define LOUD_GROWTH 5

/* Less is better, and what is well above `bar` is not exact. */
static double score(sbm_searcher *self, double bar)
{
    const double found = sbm_soft_score(self->journal, bar);
    self->at_best = false;
    sbm_search_note(self, true, found);
    return found;
}

static void keep(sbm_searcher *self)
{
    self->now = sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_count});
    sbm_search_keep(self);
}

/* The same key gives the same cut, so the best one need not be stored. */
static double score_cut(sbm_searcher *self, uint32_t block, unsigned ways, double bar)
{
    sbm_search_revert(self);
    const uint64_t key = sbm_hash(self->journal->options->seed, self->best.blocks) | 1;
    const sbm_split_settings cut = {
        .scope = SBM_SPLIT_ONE, .block = block, .ways = ways, .max_blocks = self->most};
    sbm_journal_step(self->journal, (sbm_fit_step){&sbm_do_split, key, .split = cut});
    self->now = sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_count});
    return score(self, bar);
}

/* Too few pieces can score worse than none, so an early failure does not end the trials. */
static bool cut_block(sbm_searcher *self, uint32_t block, unsigned most_ways, double *least)
{
    const double bar = *least;
    const uint32_t before = self->best.blocks;
    unsigned best_ways = 1;
    double last = INFINITY;
    for (unsigned ways = 2; ways <= SBM_MIN(self->most - before + 1, most_ways); ways++) {
        const double found = score_cut(self, block, ways, bar);
        if (found < *least) {
            *least = found;
            best_ways = ways;
        } else if (best_ways > 1 ||
                   (found >= last && ways > (before == sbm_search_least(self) ? 5 : 2))) {
            break;
        }
        last = found;
    }
    if (best_ways == 1)
        return false;
    score_cut(self, block, best_ways, bar);
    keep(self);
    return self->best.blocks > before;
}

static bool has_few_blocks(const sbm_searcher *self)
{
    return self->graph->small && self->best.blocks <= SBM_MIN(FEW_BLOCKS, self->most / 2) &&
           self->graph->shape.nodes / self->best.blocks >= SBM_LARGE_BLOCK;
}

/* Cuts by profile can be real together, and each too weak alone. */
static void cut_all_blocks(sbm_searcher *self, double *least)
{
    sbm_search_revert(self);
    if (*least == INFINITY)
        *least = score(self, INFINITY);
    sbm_search_revert(self);
    sbm_search_cut_profiles(self);
    const double found = score(self, *least);
    if (found < *least) {
        *least = found;
        keep(self);
    }
}

/* A spare block can help the others along without being real, so each new one must be missed when
 * it goes.
 */
static void prune(sbm_searcher *self, uint32_t fewest, double *least)
{
    while (self->best.blocks > fewest && sbm_journal_ok(self->journal)) {
        sbm_search_revert(self);
        sbm_search_merge(self, self->best.blocks - 1, self->best.blocks - 1);
        const double found = score(self, *least);
        if (found > *least)
            break;
        *least = found;
        keep(self);
    }
}

/* Blocks that are neither large nor weak leave little doubt about their members. */
static bool may_hide_blocks(const sbm_searcher *self)
{
    return sbm_blocks_are_large(self) ||
           (self->best.blocks <= SBM_FEW_FLAT_BLOCKS && sbm_pattern_is_weak(self));
}

/* Belief propagation can find any pattern that grows faster than noise does. */
static bool is_promising(const sbm_searcher *self, sbm_finding probe)
{
    return (probe.growth > 1 || sbm_search_hint(self, probe) == SBM_HINT_OUTLIERS) &&
           probe.growth <= LOUD_GROWTH;
}

bool sbm_find_faint_blocks(sbm_searcher *self)
{
    const uint32_t before = self->best.blocks;
    double least = INFINITY;
    unsigned failures = 0;
    while (self->best.blocks < self->most && may_hide_blocks(self) &&
           sbm_journal_ok(self->journal)) {
        const sbm_finding found = sbm_search_probe(
            self, self->best.blocks == sbm_search_least(self) ? FIRST_PROBE_PASSES : PROBE_PASSES);
        if (!is_promising(self, found))
            break;
        if (least == INFINITY)
            least = score(self, INFINITY);
        /* Outliers alone suggest one block more. */
        const bool growing = found.growth > 1;
        if (cut_block(self, found.focus, growing ? SBM_MAX_WAYS : 2, &least))
            continue;
        /* An embedding can miss one direction, and without it no cut of the whole graph may pay. */
        if (!growing || self->best.blocks > sbm_search_least(self) || ++failures == FIRST_ATTEMPTS)
            break;
        sbm_search_revert(self);
    }
    const uint32_t fewest = SBM_MAX(before, self->journal->options->min_blocks);
    const bool found_none = self->best.blocks == before;
    prune(self, fewest, &least);
    for (uint32_t last = sbm_search_least(self);
         found_none && self->best.blocks > last && has_few_blocks(self);) {
        last = self->best.blocks;
        cut_all_blocks(self, &least);
        prune(self, SBM_MAX(last, fewest), &least);
    }
    sbm_search_revert(self);
    return self->best.blocks > before;
}
