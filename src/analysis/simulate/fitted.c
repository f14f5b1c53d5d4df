/* A saved fit, as a population to draw from. */
#include "analysis/saved_reader.h"
#include "analysis/simulate/models.h"
#include "base/budget.h"
#include "sbm/fit.h"

/* Nodes are drawn as targets by the mean degree of their class. A class is one degree up to 31,
 * and from there those that share their leading 5 bits. */
enum { KEPT_BITS = 5 };

static uint32_t degree_class(uint32_t degree)
{
    const int dropped = SBM_MAX(32 - __builtin_clz(degree | 1) - KEPT_BITS, 0);
    return ((uint32_t)dropped << (KEPT_BITS - 1)) + (degree >> dropped);
}

typedef struct new_node {
    uint32_t cohort;
    uint32_t source_pull, target_pull;
} new_node;

/* The same index gives the same new node in both readings of the fit. */
static sbm_status read_new_node(const sbm_drawing *drawing, sbm_saved_reader *fit, uint32_t index,
                                new_node *node)
{
    sbm_saved_node old;
    SBM_TRY(sbm_saved_read_node(fit, &old));
    const sbm_slot *slot = old.slots;
    if (old.slot_count > 1) {
        sbm_random random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_BLOCKS), index);
        for (uint64_t draw = sbm_random_below(&random, SBM_ONE); draw >= slot->weight; slot++)
            draw -= slot->weight;
    }
    *node = (new_node){slot->block * drawing->population.classes, 1, 1};
    if (fit->header.degree_corrected) {
        node->source_pull = old.degrees[0];
        node->target_pull = old.degrees[fit->header.directed];
        node->cohort += degree_class(node->target_pull);
    }
    return SBM_OK;
}

static sbm_status read_rates(sbm_population *population, sbm_saved_reader *fit)
{
    double rates[SBM_MAX_BLOCKS];
    for (uint32_t source = 0; source < population->blocks; source++) {
        SBM_TRY(sbm_saved_read_row(fit, rates));
        sbm_span *row = sbm_population_row(population, source);
        for (uint32_t target = 0; target < population->blocks; target++) {
            row[target].first_block = target;
            row[target].rate =
                (float)(fit->header.degree_corrected ? rates[target]
                                                     : sbm_rate_of_probability(rates[target]));
        }
    }
    return SBM_OK;
}

static sbm_status count_cohorts(sbm_drawing *drawing, sbm_saved_reader *fit)
{
    sbm_population *population = &drawing->population;
    sbm_saved_rewind(fit);
    for (uint32_t index = 0; index < population->nodes; index++) {
        new_node node;
        SBM_TRY(read_new_node(drawing, fit, index, &node));
        sbm_cohort *cohort = &population->cohorts[node.cohort];
        cohort->start += node.target_pull; /* a running sum, until the cohorts are arranged */
        cohort->pull = (float)(cohort->start / ++cohort->first);
    }
    sbm_population_arrange(population);
    return SBM_OK;
}

static sbm_status link_nodes(sbm_drawing *drawing, sbm_saved_reader *fit, uint32_t *placed)
{
    const sbm_population *population = &drawing->population;
    sbm_saved_rewind(fit);
    for (uint32_t index = 0; index < population->nodes; index++) {
        new_node node;
        SBM_TRY(read_new_node(drawing, fit, index, &node));
        const uint32_t position = population->cohorts[node.cohort].first + placed[node.cohort]++;
        SBM_TRY(sbm_drawing_link(drawing, position, node.cohort, node.source_pull));
    }
    return SBM_OK;
}

static sbm_status draw(sbm_drawing *drawing, sbm_saved_reader *fit)
{
    sbm_job *job = drawing->job;
    const sbm_saved_header *header = &fit->header;
    sbm_population *population = &drawing->population;
    *population = (sbm_population){
        .nodes = header->nodes,
        .blocks = header->blocks,
        .classes = header->degree_corrected ? degree_class(header->max_degree) + 1 : 1,
        .spans = header->blocks,
        .directed = header->directed,
    };
    SBM_TRY(sbm_population_allocate(job, population));
    SBM_TRY(read_rates(population, fit));
    SBM_TRY(count_cohorts(drawing, fit));
    SBM_TRY(sbm_drawing_begin(drawing));
    uint32_t *placed = sbm_alloc(job, (size_t)population->blocks * population->classes,
                                 sizeof *placed, "the blocks' degrees");
    const sbm_status status = placed ? link_nodes(drawing, fit, placed) : SBM_ERROR_MEMORY;
    sbm_free(job, placed);
    return status;
}

sbm_status sbm_draw_fitted(sbm_drawing *drawing, const char *directory)
{
    sbm_saved_reader fit;
    if (sbm_saved_open(drawing->job, directory, &fit) == SBM_OK)
        (void)draw(drawing, &fit);
    sbm_saved_close(&fit);
    return sbm_job_status(drawing->job);
}
