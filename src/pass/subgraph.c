#include "pass/subgraph.h"

#include <string.h>

static const char what[] = "a subgraph";

static size_t id_words(const sbm_subgraph *self)
{
    return self->entries / 4 + 1;
}

/* First counts the lists, and once they have their places, copies them. Four neighbours share each
 * of the pass's sums then, and since no two are written to one place, adding never carries. Any
 * marks follow them, two to a sum. */
static void copy_lists(void *context, const sbm_chunk *chunk)
{
    const sbm_subgraph *self = context;
    const uint16_t *numbers = chunk->near[0];
    const uint32_t *index = chunk->index;
    uint32_t *copied = chunk->scratch;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const size_t number = ((const uint16_t *)chunk->own[0])[row->node - chunk->first];
        for (unsigned side = 0; side < 2; index += row->length[side++]) {
            for (uint32_t i = 0; number != SBM_OUTSIDE && i < row->length[side]; i++) {
                const uint64_t other = numbers[index[i]];
                if (other == SBM_OUTSIDE)
                    continue;
                if (self->rows.rows) {
                    const uint64_t place = self->places[2 * number + side] + copied[side]++;
                    chunk->sums[place / 4] += (int64_t)(other << place % 4 * 16);
                    if (chunk->marks)
                        chunk->sums[id_words(self) + place / 2] +=
                            (int64_t)((uint64_t)(uint32_t)chunk->marks[index - chunk->index + i]
                                      << place % 2 * 32);
                } else {
                    chunk->sums[2 * number + side]++;
                }
            }
        }
        if (!(row->flags & SBM_ROW_CONTINUES))
            copied[0] = copied[1] = 0;
    }
}

static sbm_status run_copy(sbm_subgraph *self, int64_t *sums, size_t count)
{
    sbm_pass pass = {.visit = copy_lists,
                     .context = self,
                     .columns = {{self->numbers, SBM_NEAR}},
                     .scratch_bytes = 2 * sizeof(uint32_t),
                     .sums = sums,
                     .sum_count = count};
    return sbm_pass_run(self->numbers->graph, &pass);
}

sbm_status sbm_subgraph_measure(sbm_subgraph *self)
{
    sbm_job *job = self->numbers->graph->job;
    const size_t lists = 2 * (size_t)self->nodes;
    sbm_free(job, self->places);
    self->places = sbm_alloc(job, lists, sizeof *self->places, what);
    if (!self->places)
        return SBM_ERROR_MEMORY;
    SBM_TRY(run_copy(self, self->places, lists));
    self->entries = 0;
    for (size_t i = 0; i < lists; i++)
        self->entries += (uint64_t)self->places[i];
    return SBM_OK;
}

sbm_status sbm_subgraph_extract(sbm_subgraph *self)
{
    const uint32_t entries = (uint32_t)self->entries;
    sbm_job *job = self->numbers->graph->job;
    const bool marked = self->numbers->graph->weighting;
    SBM_TRY(sbm_graph_rows_alloc(job, self->nodes, entries, marked, &self->rows));
    for (uint32_t node = 0; node < self->nodes; node++) {
        int64_t *place = self->places + 2 * (size_t)node;
        const sbm_graph_row row = {node, {(uint32_t)place[0], (uint32_t)place[1]}, 0};
        self->rows.rows[self->rows.row_count++] = row;
        place[0] = self->rows.id_count;
        place[1] = place[0] + row.length[0];
        self->rows.id_count += row.length[0] + row.length[1];
    }
    const size_t words = id_words(self) + (marked ? entries / 2 + 1 : 0);
    int64_t *packed = sbm_alloc(job, words, sizeof *packed, what);
    if (packed && run_copy(self, packed, words) == SBM_OK) {
        for (uint32_t i = 0; i < entries; i++)
            self->rows.ids[i] = (uint16_t)((uint64_t)packed[i / 4] >> i % 4 * 16);
        if (marked)
            memcpy(self->rows.marks, packed + id_words(self), entries * sizeof(sbm_edge_mark));
    }
    sbm_free(job, packed);
    return sbm_job_status(job);
}

void sbm_subgraph_close(sbm_subgraph *self)
{
    sbm_free(self->numbers->graph->job, self->rows.rows);
    sbm_free(self->numbers->graph->job, self->places);
}
