#include "fit/flat/faint.h"

#include <math.h>

#include "base/random.h"
#include "fit/converge.h"

enum {
    PROBE_PASSES = 16,
    FIRST_PROBE_PASSES = 40,
    FIRST_ATTEMPTS = 3,
    MOST_POLISHES = 4,
    FEW_BLOCKS = 7
};

/* How far two runs of EM on the same blocks may end apart, in nats per node. */
#define SLACK 0.002

/* A pattern this strong would have repaid its labels, if it were made of blocks. */
#define LOUD_GROWTH 5

/* Less is better. */
static double score(sbm_searcher *self)
{
    const double found = sbm_soft_score(self->journal);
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
static double score_cut(sbm_searcher *self, uint32_t block, unsigned ways)
{
    sbm_search_revert(self);
    const uint64_t key = sbm_hash(self->journal->options->seed, self->best.blocks) | 1;
    const sbm_split_settings cut = {
        .scope = SBM_SPLIT_ONE, .block = block, .ways = ways, .max_blocks = self->most};
    sbm_journal_step(self->journal, (sbm_fit_step){&sbm_do_split, key, .split = cut});
    self->now = sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_count});
    return score(self);
}

/* Too few pieces can score worse than none, so an early failure does not end the trials. */
static bool cut_block(sbm_searcher *self, uint32_t block, double *least)
{
    const uint32_t before = self->best.blocks;
    const double slack = SLACK * self->graph->shape.nodes;
    unsigned best_ways = 1;
    double last = INFINITY;
    for (unsigned ways = 2; ways <= SBM_MIN(self->most - before + 1, SBM_MAX_WAYS); ways++) {
        const double found = score_cut(self, block, ways);
        if (found < *least - (best_ways > 1 ? slack : 0)) {
            *least = found;
            best_ways = ways;
        } else if (best_ways > 1 || (found >= last && ways > (before == 1 ? 5 : 2))) {
            break;
        }
        last = found;
    }
    if (best_ways == 1)
        return false;
    score_cut(self, block, best_ways);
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
        *least = score(self);
    sbm_search_revert(self);
    sbm_search_cut_profiles(self);
    const double found = score(self);
    if (found < *least - SLACK * self->graph->shape.nodes) {
        *least = found;
        keep(self);
    }
}

/* A spare block can help EM along without being real, so each new one must be missed when it goes.
 */
static void prune(sbm_searcher *self, uint32_t fewest, double *least)
{
    while (self->best.blocks > fewest && sbm_journal_ok(self->journal)) {
        sbm_search_revert(self);
        sbm_search_merge(self, self->best.blocks - 1, self->best.blocks - 1);
        const double found = score(self);
        if (found > *least + SLACK * self->graph->shape.nodes)
            break;
        *least = found;
        keep(self);
    }
}

static void polish(sbm_searcher *self, double least)
{
    for (unsigned turn = 0; turn < MOST_POLISHES * self->journal->options->effort; turn++) {
        sbm_search_revert(self);
        const double gain = least - score(self);
        if (gain > 0)
            keep(self);
        if (gain < SLACK / 4 * self->graph->shape.nodes)
            break;
        least -= gain;
    }
}

bool sbm_find_faint_blocks(sbm_searcher *self)
{
    const uint32_t before = self->best.blocks;
    double least = INFINITY;
    unsigned failures = 0;
    while (self->best.blocks < self->most && sbm_blocks_are_large(self) &&
           sbm_journal_ok(self->journal)) {
        const sbm_finding found =
            sbm_search_probe(self, self->best.blocks == 1 ? FIRST_PROBE_PASSES : PROBE_PASSES);
        if (sbm_search_hint(self, found) == SBM_HINT_NONE || found.growth > LOUD_GROWTH)
            break;
        if (least == INFINITY)
            least = score(self);
        if (cut_block(self, found.focus, &least))
            continue;
        /* An embedding can miss one direction, and without it no cut of the whole graph may pay. */
        if (self->best.blocks > 1 || ++failures == FIRST_ATTEMPTS)
            break;
        sbm_search_revert(self);
    }
    const uint32_t fewest = SBM_MAX(before, self->journal->options->min_blocks);
    const bool found_none = self->best.blocks == before;
    prune(self, fewest, &least);
    for (uint32_t last = 1; found_none && self->best.blocks > last && has_few_blocks(self);) {
        last = self->best.blocks;
        cut_all_blocks(self, &least);
        prune(self, SBM_MAX(last, fewest), &least);
    }
    if (self->best.blocks > before)
        polish(self, least);
    sbm_search_revert(self);
    return self->best.blocks > before;
}
