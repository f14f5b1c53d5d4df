/* A saved fit with a matrix of rates, as a population to draw from. */
#include "analysis/edge_law.h"
#include "analysis/simulate/models.h"
#include "analysis/simulate/new_node.h"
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

static uint32_t cohort_of(const sbm_population *population, const sbm_new_node *node)
{
    return node->block * population->classes +
           (population->classes > 1 ? degree_class(node->target_pull) : 0);
}

static sbm_status read_rates(sbm_population *population, sbm_saved_reader *fit)
{
    const sbm_edge_law law = {fit->header.degree_corrected, fit->header.directed};
    double rates[SBM_MAX_BLOCKS];
    for (uint32_t source = 0; source < population->blocks; source++) {
        SBM_TRY(sbm_saved_read_row(fit, rates));
        sbm_span *row = sbm_population_row(population, source);
        for (uint32_t target = 0; target < population->blocks; target++) {
            row[target].first_block = target;
            row[target].rate = (float)sbm_hit_rate(law, rates[target]);
        }
    }
    return SBM_OK;
}

static sbm_status count_cohorts(sbm_drawing *drawing, sbm_population *population,
                                sbm_saved_reader *fit)
{
    sbm_saved_rewind(fit);
    for (uint32_t index = 0; index < population->nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(drawing, fit, index, &node));
        sbm_cohort *cohort = &population->cohorts[cohort_of(population, &node)];
        cohort->start += node.target_pull; /* a running sum, until the cohorts are arranged */
        cohort->pull = (float)(cohort->start / ++cohort->first);
    }
    sbm_population_arrange(population);
    return SBM_OK;
}

static sbm_status link_nodes(sbm_drawing *drawing, sbm_population *population,
                             sbm_saved_reader *fit, uint32_t *placed)
{
    sbm_saved_rewind(fit);
    for (uint32_t index = 0; index < population->nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(drawing, fit, index, &node));
        const uint32_t cohort = cohort_of(population, &node);
        const uint32_t position = population->cohorts[cohort].first + placed[cohort]++;
        SBM_TRY(sbm_drawing_link(drawing, population, position, cohort, node.source_pull));
    }
    return SBM_OK;
}

static sbm_status draw(sbm_drawing *drawing, sbm_population *population, sbm_saved_reader *fit)
{
    sbm_job *job = drawing->job;
    const sbm_saved_header *header = &fit->header;
    *population = (sbm_population){
        .nodes = header->nodes,
        .blocks = header->blocks,
        .classes = header->degree_corrected ? degree_class(header->max_degree) + 1 : 1,
        .spans = header->blocks,
        .directed = header->directed,
    };
    SBM_TRY(sbm_population_allocate(job, population));
    SBM_TRY(read_rates(population, fit));
    SBM_TRY(count_cohorts(drawing, population, fit));
    SBM_TRY(sbm_drawing_begin_population(drawing, population));
    uint32_t *placed = sbm_alloc(job, (size_t)population->blocks * population->classes,
                                 sizeof *placed, "the blocks' degrees");
    const sbm_status status =
        placed ? link_nodes(drawing, population, fit, placed) : SBM_ERROR_MEMORY;
    sbm_free(job, placed);
    return status;
}

sbm_status sbm_draw_dense(sbm_drawing *drawing, sbm_saved_reader *saved)
{
    sbm_population population = {0};
    const sbm_status status = draw(drawing, &population, saved);
    sbm_population_free(drawing->job, &population);
    return status;
}
