#include "fit/weights/nested.h"

#include "fit/weights/cells.h"

static void find_blocks(void *context, const sbm_chunk *chunk)
{
    const uint32_t *places = chunk->own[0];
    uint32_t *blocks = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        blocks[i] = sbm_tree_parent(context, 0, places[i]);
}

static sbm_status price_weights(sbm_block_state *state, const sbm_fit_step *step,
                                sbm_finding *finding)
{
    sbm_graph *graph = state->graph;
    sbm_nesting *nesting = sbm_current_nesting(&state->nested);
    sbm_column blocks;
    sbm_weight_cells cells = {0};
    sbm_pass sweep = {.visit = find_blocks,
                      .context = &nesting->tree,
                      .columns = {{&nesting->places, SBM_READ}, {&blocks, SBM_WRITE}}};
    sbm_nested_drop_deal(&state->nested);
    if (sbm_column_open(graph, sizeof(uint32_t), &blocks) == SBM_OK &&
        sbm_sweep_run(graph, &sweep) == SBM_OK &&
        sbm_weight_cells_count(&blocks, nesting->tree.count[1], false, &cells) == SBM_OK &&
        step->options->hard)
        (void)sbm_weight_cells_fold(&cells, &nesting->tree);
    finding->score = cells.length + cells.sharing;
    sbm_weight_cells_close(&cells);
    sbm_column_close(&blocks);
    return sbm_job_status(graph->job);
}

static const sbm_action do_price_weights = {"price the weights", price_weights, NULL};

double sbm_price_nested_weights(sbm_journal *journal)
{
    if (!journal->state->graph->weighting)
        return 0;
    const sbm_fit_step step = {&do_price_weights, .options = journal->options};
    const double length = sbm_journal_step(journal, step).score;
    for (size_t i = 0; i < journal->candidates.count; i++)
        ((sbm_candidate *)journal->candidates.items)[i].score += length;
    return length;
}

/* `growth` is the share of the pairs of blocks that have edges. */
static sbm_status count_cells(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding)
{
    const sbm_partition *totals = &state->labelling.totals;
    SBM_TRY(sbm_do_count.take(state, step, finding));
    finding->growth =
        (double)totals->cells /
        sbm_block_pairs((sbm_sided){totals->blocks, totals->left_blocks}, totals->sides == 2);
    return SBM_OK;
}

static const sbm_action do_count_cells = {"count the cells", count_cells, NULL};

bool sbm_most_cells_are_empty(sbm_journal *journal)
{
    return sbm_journal_step(journal, (sbm_fit_step){.action = &do_count_cells}).growth < 1 / 3.;
}
