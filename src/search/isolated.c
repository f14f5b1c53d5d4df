#include "search/isolated.h"

#include <math.h>

enum { LOW_DEGREES = 3 };

static void count_low_degrees(void *context, const sbm_chunk *chunk)
{
    (void)context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint64_t degree = (uint64_t)chunk->degrees[i][0] + chunk->degrees[i][1];
        if (degree < LOW_DEGREES)
            chunk->sums[degree]++;
    }
}

/* With f_d nodes of degree d, Poisson degrees give f_0 = f_1² / (2 f_2) (Chao 1984). Uneven blocks
 * give more, so this allows twice that, and a few standard deviations. */
sbm_status sbm_count_isolated(sbm_graph *graph, uint64_t *isolated)
{
    int64_t nodes[LOW_DEGREES] = {0};
    sbm_pass sweep = {.visit = count_low_degrees, .sums = nodes, .sum_count = LOW_DEGREES};
    SBM_TRY(sbm_sweep_run(graph, &sweep));
    const double chance = (double)(nodes[1] + 1) * (double)(nodes[1] + 1) / (double)(nodes[2] + 1);
    const bool apart = (double)nodes[0] > chance + 4 * sqrt(chance + 1) && graph->shape.edges > 0;
    *isolated = apart ? (uint64_t)nodes[0] : 0;
    return SBM_OK;
}

static void label_isolated(void *context, const sbm_chunk *chunk)
{
    const sbm_labelling *labelling = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        if (chunk->degrees[i][0] == 0 && chunk->degrees[i][1] == 0)
            labels[i] = (sbm_label)labelling->blocks;
}

sbm_status sbm_set_isolated_apart(sbm_labelling *labelling)
{
    sbm_pass sweep = {.visit = label_isolated,
                      .context = labelling,
                      .columns = {{&labelling->labels, SBM_WRITE}}};
    SBM_TRY(sbm_sweep_run(labelling->graph, &sweep));
    sbm_labelling_rewritten(labelling, labelling->blocks + 1);
    return SBM_OK;
}
