#include "fit/flat/adopt.h"

sbm_status sbm_adopt_labels(sbm_labelling *labelling, const sbm_fit_request *request,
                            uint64_t *hash)
{
    enum { STEP = 4096 };
    const uint32_t nodes = labelling->graph->shape.nodes;
    for (uint64_t first = 0; first < nodes; first += STEP) {
        uint16_t blocks[STEP];
        const uint32_t count = SBM_MIN(STEP, nodes - first);
        SBM_TRY(request->start(request->start_user, first, count, blocks));
        SBM_TRY(sbm_column_write(&labelling->labels, first, count, blocks));
        *hash = XXH3_64bits_withSeed(blocks, count * sizeof *blocks, *hash);
    }
    sbm_labelling_rewritten(labelling, request->start_blocks);
    return SBM_OK;
}

static sbm_status adopt(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    state->graph->writes++;
    SBM_TRY(sbm_adopt_labels(&state->labelling, step->request, &(uint64_t){0}));
    return sbm_do_count.take(state, step, finding);
}

const sbm_action sbm_do_take_start = {"take the start", adopt, NULL};
