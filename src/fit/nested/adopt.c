#include "fit/nested/adopt.h"

#include "fit/earlier.h"
#include "fit/nested/steps.h"
#include "fit/saved/reader.h"
#include "search/nested/newcomers.h"

/* A round can at most halve a block, so more strangers than this get a first hierarchy. */
enum { FEW_STRANGERS = 64, STEP = 4096 };

static sbm_status read_blocks(const sbm_earlier *earlier, sbm_column *blocks)
{
    const uint32_t nodes = blocks->graph->shape.nodes;
    sbm_former_block formers[STEP];
    sbm_block_id saved[STEP];
    for (uint64_t first = 0; first < nodes; first += STEP) {
        const uint32_t count = SBM_MIN(STEP, nodes - first);
        SBM_TRY(sbm_file_read(&earlier->formers, first * sizeof *formers, formers,
                              count * sizeof *formers));
        for (uint32_t i = 0; i < count; i++)
            saved[i] = formers[i].saved;
        SBM_TRY(sbm_column_write(blocks, first, count, saved));
    }
    return SBM_OK;
}

static sbm_status adopt(sbm_block_state *state, const sbm_fit_step *step, sbm_column *blocks)
{
    sbm_nested_state *nested = &state->nested;
    uint64_t strangers = 0;
    SBM_TRY(sbm_column_open(state->graph, sizeof(sbm_block_id), blocks));
    SBM_TRY(read_blocks(step->earlier, blocks));
    SBM_TRY(sbm_place_newcomers(state->graph, blocks, &strangers));
    const bool seeded = strangers > FEW_STRANGERS;
    if (seeded)
        SBM_TRY(sbm_do_nest.take(state, step, &(sbm_finding){0}));
    sbm_nested_drop_deal(nested);
    sbm_saved_reader saved;
    if (sbm_saved_open_file(&step->earlier->model, &saved) == SBM_OK)
        (void)sbm_nesting_from_tree(blocks, &saved.tree,
                                    seeded ? sbm_current_nesting(nested) : NULL,
                                    sbm_trial_nesting(nested));
    sbm_saved_close(&saved);
    return sbm_job_status(state->graph->job);
}

sbm_status sbm_adopt_hierarchy(sbm_block_state *state, const sbm_fit_step *step)
{
    sbm_column blocks = {0};
    const sbm_status status = adopt(state, step, &blocks);
    sbm_column_close(&blocks);
    return status;
}
