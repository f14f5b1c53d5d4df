/* A saved fit with a matrix of rates, as a population to draw from. */
#include "analysis/simulate/models.h"
#include "analysis/simulate/new_node.h"
#include "base/budget.h"
#include "sbm/fit.h"

/* Nodes are drawn as targets by the mean pull of their class: those that share their leading bits.
 */
enum { KEPT_BITS = 5 };

typedef struct drawer {
    sbm_drawing *drawing;
    sbm_pair_law law;
    sbm_population population;
    uint32_t least_bits; /* of the least pull above 0 */
    uint32_t *placed;    /* by cohort */
} drawer;

static uint32_t leading_bits(double pull)
{
    const union {
        double value;
        uint64_t bits;
    } given = {pull};
    return (uint32_t)(given.bits >> (53 - KEPT_BITS));
}

/* Class 0 has no pull. */
static uint32_t cohort_of(const drawer *draw, const sbm_new_node *node)
{
    return node->block * draw->population.classes +
           (node->target_pull > 0 ? leading_bits(node->target_pull) - draw->least_bits + 1 : 0);
}

typedef sbm_status node_step(drawer *draw, const sbm_new_node *node);

static sbm_status walk_nodes(drawer *draw, node_step *step)
{
    sbm_saved_rewind(draw->law.saved);
    for (uint32_t index = 0; index < draw->law.saved->header.nodes; index++) {
        sbm_new_node node;
        SBM_TRY(sbm_read_new_node(draw->drawing, &draw->law, index, &node));
        SBM_TRY(step(draw, &node));
    }
    return SBM_OK;
}

/* Leaves the largest pull's bits in the classes. */
static sbm_status bound_pulls(drawer *draw, const sbm_new_node *node)
{
    if (node->target_pull > 0) {
        const uint32_t bits = leading_bits(node->target_pull);
        draw->least_bits = SBM_MIN(draw->least_bits, bits);
        draw->population.classes = SBM_MAX(draw->population.classes, bits);
    }
    return SBM_OK;
}

static sbm_status count_node(drawer *draw, const sbm_new_node *node)
{
    sbm_cohort *cohort = &draw->population.cohorts[cohort_of(draw, node)];
    cohort->start += node->target_pull; /* a running sum, until the cohorts are arranged */
    cohort->pull = (float)(cohort->start / ++cohort->first);
    return SBM_OK;
}

static uint32_t next_position(drawer *draw, uint32_t cohort)
{
    return draw->population.cohorts[cohort].first + draw->placed[cohort]++;
}

static sbm_status name_node(drawer *draw, const sbm_new_node *node)
{
    sbm_kept_ids_set(&draw->drawing->kept, next_position(draw, cohort_of(draw, node)), node->id);
    return SBM_OK;
}

static sbm_status link_node(drawer *draw, const sbm_new_node *node)
{
    const uint32_t cohort = cohort_of(draw, node);
    draw->drawing->turned = node->right;
    return sbm_drawing_link(draw->drawing, &draw->population, next_position(draw, cohort), cohort,
                            node->source_pull);
}

static sbm_status read_rates(drawer *draw)
{
    sbm_population *population = &draw->population;
    double rates[SBM_MAX_BLOCKS];
    sbm_saved_rewind_rates(draw->law.saved);
    for (uint32_t source = 0; source < population->blocks; source++) {
        SBM_TRY(sbm_saved_read_row(draw->law.saved, rates));
        sbm_span *row = sbm_population_row(population, source);
        for (uint32_t target = 0; target < population->blocks; target++) {
            row[target].first_block = target;
            row[target].rate = (float)sbm_hit_rate(draw->law.form, rates[target]);
        }
    }
    return SBM_OK;
}

static sbm_status draw_all(drawer *draw)
{
    sbm_job *job = draw->drawing->job;
    const sbm_saved_header *header = &draw->law.saved->header;
    sbm_population *population = &draw->population;
    *population = (sbm_population){.nodes = header->nodes,
                                   .blocks = header->blocks,
                                   .spans = header->blocks,
                                   .directed = header->directed,
                                   .odds = draw->law.form == SBM_LAW_ODDS};
    if (draw->drawing->options->keep_ids && population->odds)
        SBM_TRY(sbm_find_yields(draw->drawing, &draw->law));
    SBM_TRY(walk_nodes(draw, bound_pulls));
    population->classes = population->classes ? population->classes - draw->least_bits + 2 : 1;
    const size_t cohorts = (size_t)population->blocks * population->classes;
    draw->placed = sbm_alloc(job, cohorts, sizeof *draw->placed, "the blocks' degrees");
    if (!draw->placed)
        return SBM_ERROR_MEMORY;
    SBM_TRY(sbm_population_allocate(job, population));
    SBM_TRY(read_rates(draw));
    SBM_TRY(walk_nodes(draw, count_node));
    sbm_population_arrange(population);
    if (draw->drawing->options->keep_ids) {
        SBM_TRY(
            sbm_kept_ids_open(draw->law.saved, sbm_budget_left(job) / 4 * 3, &draw->drawing->kept));
        SBM_TRY(walk_nodes(draw, name_node));
        memset(draw->placed, 0, cohorts * sizeof *draw->placed);
    }
    SBM_TRY(sbm_drawing_begin_population(draw->drawing, population));
    return walk_nodes(draw, link_node);
}

sbm_status sbm_draw_dense(sbm_drawing *drawing, sbm_saved_reader *saved)
{
    drawer draw = {.drawing = drawing, .law = sbm_pair_law_of(saved), .least_bits = UINT32_MAX};
    const sbm_status status = draw_all(&draw);
    sbm_population_free(drawing->job, &draw.population);
    sbm_free(drawing->job, draw.placed);
    sbm_free(drawing->job, drawing->yields);
    return status;
}
