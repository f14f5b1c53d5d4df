#include "pass/sampler.h"

#include <string.h>

#include "pass/reservoir.h"

/* A hub's list arrives in several rows, so the draws turn into ids as the rows go by. Cases are
 * drawn as places in the list. Controls are drawn among the first z of the other nodes, where z is
 * the number of 0s. As many 1s lie among those as 0s lie after them, so the j-th 1 stands for the
 * j-th of those later 0s. */
typedef struct stand_in {
    uint32_t control, rank; /* its place in the reservoir, and j */
} stand_in;

typedef struct side {
    uint32_t seen; /* entries of the list so far */
    bool whole;    /* the reservoir of 1s holds the list */
    uint32_t *cases, case_count, next_case;
    sbm_reservoir controls;
    uint32_t zeros, later_ones; /* z, and the 1s so far that lie after the first z nodes */
    stand_in *stand_ins;
    uint32_t stand_in_count, next_stand_in;
} side;

struct sbm_sampler {
    const sbm_graph *graph;
    sbm_sampling sampling;
    const sbm_chunk *batch;
    sbm_row_sink next;
    sbm_graph_rows out;
    bool within_node;
    uint32_t first_facing; /* of the nodes that this one may link to */
    uint32_t itself;       /* its own place among those, or else past them */
    side sides[2];
    uint64_t scratch[];
};

sbm_sampler *sbm_sampler_create(const sbm_graph *graph, sbm_sampling sampling,
                                const sbm_chunk *batch)
{
    const size_t words = sbm_reservoir_words(sampling.cases);
    const uint32_t slots = sbm_reservoir_slots(sampling.controls);
    const size_t per_side = sampling.cases + 3 * (size_t)sampling.controls + slots;
    sbm_sampler *sampler = sbm_alloc(graph->job, 1,
                                     sizeof *sampler + words * sizeof(uint64_t) +
                                         graph->sides * per_side * sizeof(uint32_t),
                                     "the reservoirs");
    if (!sampler)
        return NULL;
    *sampler = (sbm_sampler){.graph = graph, .sampling = sampling, .batch = batch};
    for (unsigned s = 0; s < graph->sides; s++) {
        side *list = &sampler->sides[s];
        list->cases = (uint32_t *)(sampler->scratch + words) + s * per_side;
        list->controls.drawn = list->cases + sampling.cases;
        list->controls.table = list->controls.drawn + sampling.controls;
        list->controls.slots = slots;
        list->stand_ins = (stand_in *)(list->controls.table + slots);
    }
    if (sbm_graph_rows_alloc(graph->job, SBM_ROWS_ROWS, sbm_sampler_ids(sampling), graph->weighting,
                             &sampler->out) == SBM_OK)
        return sampler;
    sbm_sampler_destroy(sampler);
    return NULL;
}

void sbm_sampler_destroy(sbm_sampler *sampler)
{
    if (!sampler)
        return;
    sbm_free(sampler->graph->job, sampler->out.rows);
    sbm_free(sampler->graph->job, sampler);
}

static void draw(sbm_sampler *sampler, uint32_t node)
{
    const sbm_sampling sampling = sampler->sampling;
    const uint32_t *lengths = sampler->batch->lengths[node - sampler->batch->first];
    sbm_random random = sbm_random_stream(sampling.key, node);
    const sbm_sided nodes = sbm_shape_nodes(&sampler->graph->shape);
    sampler->first_facing = sbm_facing_side(nodes, node).first;
    sampler->itself = nodes.left ? UINT32_MAX : node;
    for (unsigned s = 0; s < sampler->graph->sides; s++) {
        side *list = &sampler->sides[s];
        list->seen = list->next_case = 0;
        list->later_ones = list->stand_in_count = list->next_stand_in = 0;
        list->zeros = sbm_possible_partners(nodes, node) - lengths[s];
        list->whole = !sampling.cases || lengths[s] <= sampling.cases;
        if (!list->whole)
            list->case_count = sbm_reservoir_draw(&random, lengths[s], sampling.cases, list->cases,
                                                  sampler->scratch);
        if (sampling.controls)
            sbm_reservoir_fill(&list->controls, &random, list->zeros, sampling.controls);
    }
}

static uint32_t take_cases(side *list, const uint32_t *ids, uint32_t length, uint32_t *taken)
{
    if (list->whole) {
        memcpy(taken, ids, length * sizeof *ids);
        return length;
    }
    uint32_t count = 0;
    while (list->next_case < list->case_count && list->cases[list->next_case] < list->seen + length)
        taken[count++] = ids[list->cases[list->next_case++] - list->seen];
    return count;
}

/* Replaces the 1s that stand for 0s below `bound`, which is the next 1 among the other nodes. */
static void replace_stand_ins(side *list, uint32_t bound)
{
    for (; list->next_stand_in < list->stand_in_count; list->next_stand_in++) {
        const stand_in next = list->stand_ins[list->next_stand_in];
        const uint32_t other = list->zeros + next.rank + list->later_ones;
        if (other >= bound)
            break;
        list->controls.drawn[next.control] = other;
    }
}

static void pass_ones(const sbm_sampler *sampler, side *list, const uint32_t *ids, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++) {
        const uint32_t other = ids[i] - sampler->first_facing - (ids[i] > sampler->itself);
        if (other >= list->zeros) {
            replace_stand_ins(list, other);
            list->later_ones++;
            continue;
        }
        const uint32_t found = *sbm_reservoir_find(&list->controls, other);
        if (found)
            list->stand_ins[list->stand_in_count++] = (stand_in){found - 1, list->seen + i};
    }
}

static void add_cases(sbm_sampler *sampler, const sbm_graph_row *row, const uint32_t *ids,
                      const sbm_edge_mark *marks)
{
    sbm_graph_rows *out = &sampler->out;
    sbm_graph_row *added = &out->rows[out->row_count++];
    *added = (sbm_graph_row){.node = row->node,
                             .flags = sampler->sampling.controls ? SBM_ROW_CONTINUES : row->flags};
    for (unsigned s = 0; s < sampler->graph->sides; ids += row->length[s++]) {
        side *list = &sampler->sides[s];
        if (marks) {
            side copy = *list;
            (void)take_cases(&copy, (const uint32_t *)marks, row->length[s],
                             (uint32_t *)out->marks + out->id_count);
            marks += row->length[s];
        }
        added->length[s] = take_cases(list, ids, row->length[s], out->ids + out->id_count);
        out->id_count += added->length[s];
        if (sampler->sampling.controls)
            pass_ones(sampler, list, ids, row->length[s]);
        list->seen += row->length[s];
    }
}

static void add_controls(sbm_sampler *sampler, uint32_t node)
{
    sbm_graph_rows *out = &sampler->out;
    sbm_graph_row *added = &out->rows[out->row_count++];
    *added = (sbm_graph_row){.node = node, .flags = SBM_ROW_CONTROLS};
    for (unsigned s = 0; s < sampler->graph->sides; s++) {
        side *list = &sampler->sides[s];
        replace_stand_ins(list, UINT32_MAX);
        const uint32_t first = sampler->first_facing, itself = sampler->itself;
        const uint32_t *others = list->controls.drawn, count = list->controls.count;
        uint32_t *ids = out->ids + out->id_count;
        for (uint32_t i = 0; i < count; i++)
            ids[i] = first + others[i] + (others[i] >= itself);
        added->length[s] = count;
        out->id_count += count;
    }
}

static sbm_status sample(void *stage, const sbm_graph_rows *rows)
{
    sbm_sampler *sampler = stage;
    const uint32_t *ids = rows->ids;
    for (const sbm_graph_row *row = rows->rows; row < rows->rows + rows->row_count; row++) {
        const uint32_t length = row->length[0] + row->length[1];
        if (!sbm_graph_rows_fit(&sampler->out, 2, length + 2 * sampler->sampling.controls))
            SBM_TRY(sbm_graph_rows_flush(&sampler->out, sampler->next));
        if (!sampler->within_node)
            draw(sampler, row->node);
        add_cases(sampler, row, ids, rows->marks ? rows->marks + (ids - rows->ids) : NULL);
        sampler->within_node = row->flags & SBM_ROW_CONTINUES;
        if (!sampler->within_node && sampler->sampling.controls)
            add_controls(sampler, row->node);
        ids += length;
    }
    return sbm_graph_rows_flush(&sampler->out, sampler->next);
}

sbm_row_sink sbm_sampler_before(sbm_sampler *sampler, sbm_row_sink next)
{
    sampler->next = next;
    return (sbm_row_sink){sample, sampler};
}
