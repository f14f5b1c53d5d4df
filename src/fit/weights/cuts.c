#include "fit/weights/cuts.h"

static bool shows_pattern(const sbm_searcher *self, sbm_embed_mode mode)
{
    if (mode == SBM_EMBED_WEIGHTS)
        return sbm_search_hint(self, sbm_search_probe_along(self, mode, SBM_EMBEDDING_PASSES)) ==
               SBM_HINT_PATTERN;
    sbm_search_embed(self, mode, 0);
    const sbm_finding found =
        sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_embed});
    return sbm_search_hint(self, found) == SBM_HINT_PATTERN;
}

/* Large blocks are cut only if a probe gives a hint, as they are by their edges. */
static bool cut(sbm_searcher *self, sbm_embed_mode mode, unsigned passes)
{
    if (!self->graph->weighting)
        return false;
    if (!sbm_blocks_are_large(self))
        sbm_search_embed(self, mode, passes);
    else if (!shows_pattern(self, mode))
        return false;
    sbm_search_cut(self, SBM_SPLIT_ALL,
                   mode == SBM_EMBED_WEIGHTS ? sbm_ways_for(self->now.blocks) : 2);
    return true;
}

bool sbm_cut_by_weights(sbm_searcher *self)
{
    const bool first = self->now.blocks == sbm_search_least(self);
    return cut(self, SBM_EMBED_WEIGHTS, (first ? 2 : 1) * SBM_EMBEDDING_PASSES);
}

bool sbm_cut_by_weight_profile(sbm_searcher *self)
{
    return cut(self, SBM_EMBED_WEIGHT_PROFILE, 1);
}

bool sbm_weights_are_explained(const sbm_searcher *self)
{
    return !self->graph->weighting || (!shows_pattern(self, SBM_EMBED_WEIGHT_PROFILE) &&
                                       !shows_pattern(self, SBM_EMBED_WEIGHTS));
}
