#include "analysis/simulate/new_node.h"

#include "analysis/edge_law.h"

sbm_status sbm_read_new_node(const sbm_drawing *drawing, sbm_saved_reader *saved, uint32_t index,
                             sbm_new_node *node)
{
    sbm_saved_node old;
    SBM_TRY(sbm_saved_read_node(saved, &old));
    const sbm_share *share = old.shares;
    if (old.share_count > 1) {
        sbm_random random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_BLOCKS), index);
        for (uint64_t draw = sbm_random_below(&random, SBM_ONE); draw >= share->weight; share++)
            draw -= share->weight;
    }
    const sbm_edge_law law = {saved->header.degree_corrected, saved->header.directed};
    *node = (sbm_new_node){share->block, sbm_source_pull(law, old.degrees),
                           sbm_target_pull(law, old.degrees)};
    return SBM_OK;
}
