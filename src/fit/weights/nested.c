#include "fit/weights/nested.h"

#include "fit/weights/cells.h"
#include "fit/weights/choice.h"

static void find_blocks(void *context, const sbm_chunk *chunk)
{
    const uint32_t *places = chunk->own[0];
    uint32_t *blocks = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        blocks[i] = sbm_tree_parent(context, 0, places[i]);
}

static sbm_status count_weights(sbm_nesting *nesting, sbm_weight_cells *cells)
{
    sbm_graph *graph = nesting->graph;
    sbm_column blocks;
    sbm_pass sweep = {.visit = find_blocks,
                      .context = &nesting->tree,
                      .columns = {{&nesting->places, SBM_READ}, {&blocks, SBM_WRITE}}};
    *cells = (sbm_weight_cells){0};
    if (sbm_column_open(graph, sizeof(uint32_t), &blocks) == SBM_OK &&
        sbm_sweep_run(graph, &sweep) == SBM_OK)
        (void)sbm_weight_cells_count(&blocks, nesting->tree.count[1], false, cells);
    sbm_column_close(&blocks);
    return sbm_job_status(graph->job);
}

/* `with_levels` also sets the score, to the weights' length with what the upper levels add. */
static sbm_status weigh(sbm_nesting *nesting, bool with_levels, sbm_finding *finding)
{
    const sbm_weighting *weighting = nesting->graph->weighting;
    sbm_weight_cells cells;
    if (count_weights(nesting, &cells) == SBM_OK) {
        finding->weights = cells.length;
        finding->cell_price = sbm_sharing_cost(weighting, cells.ends[1] + 1, cells.total) -
                              sbm_sharing_cost(weighting, cells.ends[1], cells.total);
        if (with_levels && weighting->law->sharing_cost)
            (void)sbm_weight_cells_fold(&cells, &nesting->tree);
        if (with_levels)
            finding->score = cells.length + cells.sharing;
    }
    sbm_weight_cells_close(&cells);
    return sbm_job_status(nesting->graph->job);
}

sbm_status sbm_weigh_nesting(sbm_nesting *nesting, sbm_finding *finding)
{
    return weigh(nesting, false, finding);
}

static sbm_status weigh_nesting(sbm_block_state *state, const sbm_fit_step *step,
                                sbm_finding *finding)
{
    sbm_switch_weight_law(state, step->law, finding);
    return weigh(sbm_current_nesting(&state->nested), true, finding);
}

const sbm_action sbm_do_weigh_nesting = {"weigh the nesting", weigh_nesting, sbm_hash_weight_law};

static sbm_status price_sharing(sbm_block_state *state, const sbm_fit_step *step,
                                sbm_finding *finding)
{
    (void)step;
    if (!state->graph->weighting->law->sharing_cost)
        return SBM_OK;
    SBM_TRY(weigh(sbm_current_nesting(&state->nested), true, finding));
    finding->score -= finding->weights;
    return SBM_OK;
}

static const sbm_action do_price_sharing = {"price the sharing", price_sharing, NULL};

double sbm_price_nested_sharing(sbm_journal *journal)
{
    if (!journal->state->graph->weighting)
        return 0;
    return sbm_journal_step(journal, (sbm_fit_step){.action = &do_price_sharing}).score;
}

/* `growth` is the share of the pairs of blocks that have edges, or 0 if levels cost nothing. */
static sbm_status count_cells(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding)
{
    const sbm_partition *totals = &state->labelling.totals;
    SBM_TRY(sbm_do_count.take(state, step, finding));
    if (totals->weighting->law->sharing_cost)
        finding->growth =
            (double)totals->cells /
            sbm_block_pairs((sbm_sided){totals->blocks, totals->left_blocks}, totals->sides == 2);
    return SBM_OK;
}

static const sbm_action do_count_cells = {"count the cells", count_cells, NULL};

bool sbm_counts_fill_the_cells(sbm_journal *journal)
{
    return sbm_journal_step(journal, (sbm_fit_step){.action = &do_count_cells}).growth >= 1 / 3.;
}
