#include "fit/flat/operators.h"

#include "fit/weights/cuts.h"

static bool cut_along(sbm_searcher *self, sbm_embed_mode mode)
{
    const uint32_t blocks = self->now.blocks;
    sbm_search_embed(self, mode, (blocks == sbm_search_least(self) ? 2 : 1) * SBM_EMBEDDING_PASSES);
    sbm_search_cut(self, SBM_SPLIT_ALL, sbm_ways_for(blocks));
    return true;
}

/* Large blocks are cut only if a probe gives a hint, since that costs far more than the probe. */
static bool cut_across(sbm_searcher *self)
{
    if (!sbm_blocks_are_large(self))
        return cut_along(self, SBM_EMBED_ACROSS);
    const sbm_hint hint = sbm_search_hint(self, sbm_search_probe(self, 2 * SBM_EMBEDDING_PASSES));
    self->quiet = hint == SBM_HINT_NONE;
    if (!self->quiet)
        sbm_search_cut(self, hint == SBM_HINT_OUTLIERS ? SBM_SPLIT_OUTLIERS : SBM_SPLIT_ALL,
                       sbm_ways_for(self->now.blocks));
    return !self->quiet;
}

static bool cut_within(sbm_searcher *self)
{
    if (self->now.blocks == sbm_search_least(self) || (self->quiet && sbm_blocks_are_large(self)))
        return false;
    return cut_along(self, SBM_EMBED_WITHIN);
}

static bool cut_by_profile(sbm_searcher *self)
{
    if (self->now.blocks == sbm_search_least(self) || !sbm_blocks_are_large(self))
        return false;
    sbm_search_cut_profiles(self);
    return true;
}

static bool cut_by_degree(sbm_searcher *self)
{
    if (self->model->degree_corrected)
        return false;
    sbm_search_embed(self, SBM_EMBED_DEGREE, 0);
    sbm_search_cut(self, SBM_SPLIT_ALL, 2);
    return true;
}

/* Small cliques repay their blocks only under a model that knows that no edge repeats. */
static bool cut_into_cliques(sbm_searcher *self)
{
    if (self->model->degree_corrected || !self->dense || !sbm_search_has_groups(self) ||
        self->now.blocks >= self->most)
        return false;
    sbm_search_cut_groups(self, SBM_MAX_WAYS);
    return true;
}

/* Each returns false if it has left the blocks as they were. */
static bool (*const operators[SBM_OPERATORS])(sbm_searcher *) = {
    [SBM_CUT_ACROSS] = cut_across,
    [SBM_CUT_WITHIN] = cut_within,
    [SBM_CUT_BY_PROFILE] = cut_by_profile,
    [SBM_CUT_BY_DEGREE] = cut_by_degree,
    [SBM_CUT_INTO_CLIQUES] = cut_into_cliques,
    [SBM_CUT_BY_WEIGHTS] = sbm_cut_by_weights,
    [SBM_CUT_BY_WEIGHT_PROFILE] = sbm_cut_by_weight_profile,
};

double sbm_search_round(sbm_searcher *self, sbm_operator kind)
{
    const uint32_t before = self->now.blocks;
    return operators[kind](self) ? sbm_search_refine(self, before) : 0;
}
