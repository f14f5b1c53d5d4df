#include "search/side_labels.h"

#include "pass/pass.h"

typedef struct parter {
    uint32_t left_nodes;
    /* By side and label: first whether it is used, and then its new number. */
    sbm_label numbers[2][SBM_MAX_SEARCH_BLOCKS];
} parter;

static void mark_used(void *context, const sbm_chunk *chunk)
{
    parter *self = context;
    const sbm_label *labels = chunk->own[0];
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        self->numbers[node >= self->left_nodes][labels[node - chunk->first]] = 1;
}

static void renumber(void *context, const sbm_chunk *chunk)
{
    const parter *self = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t node = chunk->begin; node < chunk->end; node++) {
        sbm_label *label = &labels[node - chunk->first];
        *label = self->numbers[node >= self->left_nodes][*label];
    }
}

sbm_status sbm_part_labels(sbm_labelling *labelling)
{
    parter self = {.left_nodes = labelling->graph->shape.left_nodes};
    sbm_pass sweep = {.visit = mark_used,
                      .context = &self,
                      .columns = {{&labelling->labels, SBM_READ}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(labelling->graph, &sweep));
    uint32_t blocks = 0;
    bool changed = false;
    for (unsigned side = 0; side < 2; side++) {
        labelling->totals.left_blocks = blocks;
        for (uint32_t label = 0; label < labelling->blocks; label++) {
            if (self.numbers[side][label]) {
                changed |= label != blocks;
                self.numbers[side][label] = (sbm_label)blocks++;
            }
        }
    }
    labelling->blocks = blocks;
    sweep = (sbm_pass){
        .visit = renumber, .context = &self, .columns = {{&labelling->labels, SBM_WRITE}}};
    return changed ? sbm_sweep_run(labelling->graph, &sweep) : SBM_OK;
}
