/* The law of a fit with a hierarchy of links. Its rates follow from the counts (shrunk_rates.h), so
 * only θ is fitted.
 *
 * Each linked cell adds its pairs at its own rest rate, and takes them away at its parent's. So one
 * reading of the links sums over all n² pairs. Where the groups do not fit in memory, the links are
 * read once for each stripe of columns. Every curve still takes its terms in one order. */
#include "base/budget.h"
#include "fit/law/refit.h"
#include "fit/law/relay.h"
#include "fit/saved/writer.h"
#include "fit/stages.h"

enum { OCTAVES_BELOW = 4, OCTAVES_ABOVE = 4, MOST_ROUNDS = 9, USUAL_ROUNDS = 3 };

#define FAINT_ODDS 0.15F
/* Of the edge ends. A last half step follows, which leaves next to nothing amiss in the total. */
#define SETTLED 0.01

typedef struct summer {
    sbm_refit *refit;
    sbm_saved_reader saved;
    sbm_shrunk_rates rates;
    sbm_rated_rows rated;
    sbm_relay *relay;
    sbm_rungs *source; /* a copy of the row's group */
} summer;

static void link_run(void *user, const sbm_cell_run *run, const sbm_rated_cell *cells)
{
    const summer *sum = user;
    sbm_refit *refit = sum->refit;
    const unsigned tier = run->tier, in = refit->sides - 1;
    const size_t bytes = sbm_rungs_bytes(&refit->ladder);
    sbm_rungs *from = memcpy(sum->source, sbm_rungs_of(refit, tier, run->from, 0), bytes);
    for (const sbm_rated_cell *cell = cells, *end = cells + run->count; cell < end; cell++) {
        if (end - cell > SBM_CELLS_AHEAD)
            sbm_paged_prefetch(&refit->tiers[tier], cell[SBM_CELLS_AHEAD].to);
        sbm_rungs_link(&refit->ladder, from, sbm_rungs_of(refit, tier, cell->to, in), cell->rest,
                       cell->outer, in || cell->to != run->from);
    }
    if (run->of_stripe)
        from->own_rate = run->own_rate;
    memcpy(sbm_rungs_of(refit, tier, run->from, 0), from, bytes);
}

static sbm_status open_summer(summer *sum)
{
    sbm_refit *refit = sum->refit;
    const sbm_fit_result *result = refit->result;
    const sbm_tree *tree = &result->hierarchy->tree;
    sbm_ladder_build(result->job, -OCTAVES_BELOW, sbm_top_octave(refit) + OCTAVES_ABOVE, false,
                     FAINT_ODDS, &refit->ladder);
    sum->source = sbm_alloc(result->job, 1, sbm_rungs_bytes(&refit->ladder), "a row of links");
    sum->relay = sbm_relay_create(result->job, result->threads, &sum->rated, link_run, sum);
    SBM_TRY(sbm_job_status(result->job));
    SBM_TRY(sbm_reopen_model(result, &sum->saved));

    /* The groups' sizes and their rungs get the same share of what they could use. */
    const size_t width = refit->sides * sbm_rungs_bytes(&refit->ladder);
    const size_t rates_width = SBM_RATES_GROUP_BYTES * 8 / 5, room = sbm_fit_room(result) / 8 * 5;
    const size_t held = room / (width + rates_width);
    SBM_TRY(sbm_shrunk_rates_open(&sum->saved, held * rates_width, &sum->rates));
    sum->rated.rates = &sum->rates;
    SBM_TRY(sbm_rated_rows_open(&sum->rated, room / 8));
    for (unsigned tier = 1; tier <= tree->height; tier++)
        SBM_TRY(sbm_paged_open_striped(result->job, tree->count[tier], width,
                                       sbm_tier_share(tree, tier, held * width),
                                       "the table of blocks", &refit->tiers[tier]));
    return SBM_OK;
}

static void tally_groups(sbm_refit *refit, const sbm_tree *tree)
{
    for (unsigned tier = 2; tier <= tree->height; tier++)
        for (sbm_block_id group = 0, child = 0; group < tree->count[tier]; group++) {
            void *record = sbm_paged_edit(&refit->tiers[tier], group);
            memset(record, 0, refit->tiers[tier].width);
            for (; child < tree->count[tier - 1] && sbm_tree_parent(tree, tier - 1, child) == group;
                 child++)
                for (unsigned side = 0; side < refit->sides; side++)
                    sbm_rungs_add_group(sbm_side_of(refit, record, side),
                                        sbm_rungs_of(refit, tier - 1, child, side));
            for (unsigned side = 0; side < refit->sides; side++)
                sbm_rungs_close_tally(&refit->ladder, sbm_side_of(refit, record, side));
        }
}

/* The end of the stripe of blocks from `first` on whose ancestors are all resident together. */
static sbm_block_id stripe_end(const sbm_refit *refit, const sbm_tree *tree, sbm_block_id first)
{
    sbm_block_id end = tree->count[1], group = first;
    for (unsigned tier = 1; tier < tree->height; group = sbm_tree_parent(tree, tier++, group))
        if (refit->tiers[tier].stripe < tree->count[tier] - group)
            end = SBM_MIN(
                end, sbm_tree_first_place(tree, tier, group + (uint32_t)refit->tiers[tier].stripe));
    return end;
}

static sbm_status draw_curves(summer *sum)
{
    sbm_refit *refit = sum->refit;
    const sbm_tree *tree = &sum->saved.tree;
    tally_groups(refit, tree);
    for (sbm_block_id first = 0, end = 0; first < tree->count[1]; first = end) {
        end = stripe_end(refit, tree, first);
        SBM_TRY(sbm_relay_stripe(sum->relay, first, end));
    }
    for (unsigned tier = tree->height - 1; tier > 0; tier--)
        for (sbm_block_id group = 0; group < tree->count[tier]; group++)
            for (unsigned side = 0; side < refit->sides; side++)
                sbm_rungs_inherit(
                    &refit->ladder, sbm_rungs_of(refit, tier, group, side),
                    sbm_rungs_of(refit, tier + 1, sbm_tree_parent(tree, tier, group), side));
    return sbm_job_status(tree->job);
}

/* Both ends of an edge move at once. So a half step mends what neighbours have amiss together, and
 * a whole one what a node has alone. The rounds take them in turn, and end with a half. */
static sbm_status make_rounds(summer *sum)
{
    SBM_TRY(open_summer(sum));
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        const bool half = round % 2 == 0;
        double amiss = 0;
        sbm_progress(sum->refit->result->job, SBM_STAGE_LAW, round,
                     round < USUAL_ROUNDS ? USUAL_ROUNDS : 0);
        SBM_TRY(sbm_tally_pulls(sum->refit));
        SBM_TRY(draw_curves(sum));
        SBM_TRY(sbm_step_pulls(sum->refit, half, &amiss));
        if (half && amiss < SETTLED)
            break;
    }
    return SBM_OK;
}

sbm_status sbm_refit_hierarchy(sbm_refit *refit)
{
    summer sum = {.refit = refit};
    const sbm_status status = make_rounds(&sum);
    sbm_relay_destroy(sum.relay);
    sbm_rated_rows_close(&sum.rated);
    sbm_shrunk_rates_close(&sum.rates);
    sbm_saved_close(&sum.saved);
    sbm_free(refit->result->job, sum.source);
    return status;
}
