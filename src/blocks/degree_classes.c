#include "blocks/degree_classes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/budget.h"

/* c different degrees add up to at least c(c − 1)/2, and each side's add up to m or 2m. */
uint32_t sbm_most_degree_classes(uint64_t edges, uint32_t max_degree)
{
    const uint64_t per_side = (uint64_t)sqrt(2 * (double)edges) + 2;
    return 2 * SBM_MIN(per_side, (uint64_t)max_degree + 1);
}

static uint32_t slots_for(uint32_t most)
{
    uint32_t slots = 4;
    while (slots < most + most / 4)
        slots *= 2;
    return slots;
}

size_t sbm_degree_classes_bytes(uint32_t most)
{
    return most * sizeof(sbm_degree_class) + slots_for(most) * sizeof(uint32_t);
}

sbm_status sbm_degree_classes_open(sbm_job *job, uint64_t edges, uint32_t max_degree,
                                   sbm_degree_classes *classes)
{
    const uint32_t most = sbm_most_degree_classes(edges, max_degree);
    const uint32_t slots = slots_for(most);
    *classes = (sbm_degree_classes){.job = job, .mask = slots - 1};
    classes->list = sbm_alloc(job, most, sizeof *classes->list, "the table of degrees");
    classes->slots = sbm_alloc(job, slots, sizeof *classes->slots, "the table of degrees");
    return sbm_job_status(job);
}

static int commoner_first(const void *left, const void *right)
{
    const sbm_degree_class *a = left;
    const sbm_degree_class *b = right;
    if (a->nodes != b->nodes)
        return a->nodes > b->nodes ? -1 : 1;
    if (a->degree != b->degree)
        return a->degree < b->degree ? -1 : 1;
    return (int)a->side - (int)b->side;
}

void sbm_degree_classes_finish(sbm_degree_classes *classes, uint32_t most_tabled)
{
    classes->tabled = SBM_MIN(classes->count, most_tabled);
    if (classes->tabled == classes->count)
        return;
    qsort(classes->list, classes->count, sizeof *classes->list, commoner_first);
    memset(classes->slots, 0, (classes->mask + (size_t)1) * sizeof *classes->slots);
    for (uint32_t c = 0; c < classes->count; c++)
        *sbm_degree_slot(classes, classes->list[c].side, classes->list[c].degree) = c + 1;
}

void sbm_degree_classes_close(sbm_degree_classes *classes)
{
    sbm_free(classes->job, classes->list);
    sbm_free(classes->job, classes->slots);
    *classes = (sbm_degree_classes){0};
}
