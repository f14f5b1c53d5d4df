#include "fit/flat/improve.h"

/* A gain is negligible below both of these: in nats, and as a share of the saving so far. */
#define NEGLIGIBLE_PER_EDGE 3e-3
#define NEGLIGIBLE_SHARE 0.01

double sbm_search_negligible(const sbm_searcher *self)
{
    const double share = SBM_MAX(NEGLIGIBLE_SHARE * sbm_search_saving(self, self->best.score), 1);
    return SBM_MIN(NEGLIGIBLE_PER_EDGE * (double)sbm_graph_work(self->graph), share) /
           sbm_search_effort(self);
}

bool sbm_search_try_fewer(sbm_searcher *self, uint32_t blocks)
{
    if (blocks < self->fewest)
        return false;
    sbm_search_merge(self, blocks, blocks);
    sbm_search_move(self, 2, 0, 0);
    sbm_search_merge(self, 1, self->most);
    const bool better = sbm_search_keep_if_better(self) > 0;
    sbm_search_revert(self);
    return better && sbm_journal_ok(self->journal);
}

void sbm_search_repeat(sbm_searcher *self, sbm_operator first, unsigned count, unsigned turns)
{
    /* Blocks that were forced on the graph can go on gaining a little for ever, by wasting away. */
    const unsigned most_rounds =
        self->fewest > sbm_search_least(self) ? 2 * turns * count : UINT32_MAX;
    for (unsigned round = 0, idle = 0;
         round < most_rounds && idle < turns * count && !sbm_search_is_outgrown(self) &&
         sbm_journal_ok(self->journal);
         round++) {
        const sbm_operator kind = (sbm_operator)(first + round % count);
        const uint32_t before = self->best.blocks;
        const double gain = sbm_search_round(self, kind);
        const bool found = self->best.blocks > before && sbm_blocks_are_large(self);
        idle = found || gain > sbm_search_negligible(self) ? 0 : idle + 1;
        if (gain < -sbm_search_negligible(self))
            sbm_search_revert(self);
    }
    sbm_search_revert(self);
}

void sbm_search_improve(sbm_searcher *self, unsigned turns)
{
    sbm_search_repeat(self, SBM_CUT_ACROSS, SBM_OPERATORS, turns);
    while (turns > 0 && sbm_blocks_are_large(self) &&
           sbm_search_try_fewer(self, self->best.blocks - 1))
        continue;
}
