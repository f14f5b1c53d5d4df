#include "analysis/simulate/new_node.h"

sbm_status sbm_read_new_node(const sbm_drawing *drawing, const sbm_pair_law *law, uint32_t index,
                             sbm_new_node *node)
{
    sbm_saved_node old;
    SBM_TRY(sbm_saved_read_node(law->saved, &old));
    const sbm_share *share = old.shares;
    if (old.share_count > 1 && !drawing->options->keep_ids) {
        sbm_random random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_BLOCKS), index);
        for (uint64_t draw = sbm_random_below(&random, SBM_ONE); draw >= share->weight; share++)
            draw -= share->weight;
    }
    const sbm_fitted_node fitted = {old.degrees, old.pulls, old.shares};
    *node = (sbm_new_node){old.id, share->block, sbm_node_pull(law, fitted, 0),
                           sbm_node_pull(law, fitted, 1),
                           law->saved->sides.left_nodes && index >= law->saved->sides.left_nodes};
    return SBM_OK;
}
