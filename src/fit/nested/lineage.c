/* The levels of an earlier fit, over the flat blocks that have come from its own. */
#include <string.h>

#include "fit/nested/levels.h"

enum { STEP = 2048 };

/* Each block's origin is the earlier one that most of its old nodes were in, if there is a
 * majority: Boyer and Moore's vote. */
static sbm_status find_origins(const sbm_column *labels, const sbm_earlier *earlier,
                               uint32_t origins[SBM_FIRST_STAGE_BLOCKS])
{
    const uint32_t nodes = labels->graph->shape.nodes;
    uint32_t leads[SBM_FIRST_STAGE_BLOCKS] = {0};
    sbm_label blocks[STEP];
    sbm_former_block formers[STEP];
    memset(origins, 0xFF, SBM_FIRST_STAGE_BLOCKS * sizeof *origins);
    for (uint64_t first = 0; first < nodes; first += STEP) {
        const uint32_t count = SBM_MIN(STEP, nodes - first);
        SBM_TRY(sbm_column_read(labels, first, count, blocks));
        SBM_TRY(sbm_file_read(&earlier->formers, first * sizeof *formers, formers,
                              count * sizeof *formers));
        for (uint32_t i = 0; i < count; i++) {
            if (formers[i].number == SBM_NO_BLOCK)
                continue;
            if (leads[blocks[i]] == 0)
                origins[blocks[i]] = formers[i].number;
            leads[blocks[i]] += origins[blocks[i]] == formers[i].number ? 1 : -1;
        }
    }
    return SBM_OK;
}

/* From the top down, with the side above all. The blocks of new nodes alone share a group. */
typedef struct path {
    uint16_t groups[SBM_MAX_HEIGHT];
} path;

static unsigned first_difference(const path *one, const path *other)
{
    unsigned step = 0;
    while (step + 1 < SBM_MAX_HEIGHT && one->groups[step] == other->groups[step])
        step++;
    return step;
}

static bool comes_after(const path *one, const path *other)
{
    const unsigned step = first_difference(one, other);
    return one->groups[step] > other->groups[step];
}

sbm_status sbm_inherit_levels(const sbm_labelling *labelling, const sbm_earlier *earlier,
                              sbm_levels *levels)
{
    uint32_t origins[SBM_FIRST_STAGE_BLOCKS];
    path paths[SBM_FIRST_STAGE_BLOCKS] = {0};
    const unsigned above = earlier->levels - 1;
    *levels = (sbm_levels){
        .blocks = labelling->blocks, .inherited = above > 0, .fixed = !earlier->changed};
    SBM_TRY(find_origins(&labelling->labels, earlier, origins));
    for (uint32_t block = 0; block < levels->blocks; block++) {
        paths[block].groups[0] = block >= labelling->totals.left_blocks;
        for (unsigned step = 1; step <= above; step++)
            paths[block].groups[step] = origins[block] == SBM_NO_BLOCK
                                            ? UINT16_MAX
                                            : earlier->lineage[origins[block]][above + 1 - step];
        uint32_t at = block;
        for (; at > 0 && comes_after(&paths[levels->order[at - 1]], &paths[block]); at--)
            levels->order[at] = levels->order[at - 1];
        levels->order[at] = block;
    }
    for (uint32_t at = 1; at < levels->blocks; at++) {
        const unsigned step =
            first_difference(&paths[levels->order[at - 1]], &paths[levels->order[at]]);
        levels->depths[at] = (uint8_t)(step > above ? 0 : above + 1 - SBM_MAX(step, 1));
    }
    return SBM_OK;
}
