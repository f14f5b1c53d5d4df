#include "blocks/partition.h"

#include <string.h>

#include "base/budget.h"

enum { VECTORS = 4 }; /* size, ends and cost */

size_t sbm_partition_bytes(uint32_t blocks, uint32_t tabled_classes, unsigned powers)
{
    const size_t stride = sbm_stride(blocks);
    return (VECTORS * stride +
            (1 + powers) * sbm_matrix_words(sbm_matrix_in(NULL, stride, false))) *
               sizeof(int64_t) +
           tabled_classes * stride * sizeof(uint32_t);
}

sbm_status sbm_partition_reset(sbm_partition *partition, uint32_t blocks)
{
    const uint32_t stride = sbm_stride(blocks);
    const size_t bytes = sbm_partition_bytes(blocks, partition->classes->tabled, partition->powers);
    if (stride > partition->room) {
        sbm_partition_release(partition);
        partition->size = sbm_alloc(partition->job, 1, bytes, "the k×k tables");
        if (!partition->size)
            return SBM_ERROR_MEMORY;
        partition->room = stride;
    } else {
        memset(partition->size, 0, bytes);
    }
    partition->blocks = blocks;
    partition->stride = stride;
    partition->occupied = 0;
    partition->ends[0] = partition->size + stride;
    partition->ends[1] = partition->ends[0] + stride;
    partition->cost = (double *)(partition->ends[1] + stride);
    int64_t *links = partition->size + (size_t)VECTORS * stride;
    partition->links = sbm_matrix_in(links, blocks, false);
    partition->by_degree = (uint32_t *)(links + sbm_partition_words(partition));
    for (unsigned power = 0; power < partition->powers; power++)
        partition->marks[power] = sbm_marks_in(partition->links, links, power);
    return SBM_OK;
}

void sbm_partition_release(sbm_partition *partition)
{
    sbm_free(partition->job, partition->size);
    partition->size = NULL;
    partition->room = 0;
}

sbm_sided sbm_partition_occupied(const sbm_partition *partition)
{
    sbm_sided blocks = {partition->occupied, 0};
    for (uint32_t r = 0; r < partition->left_blocks; r++)
        blocks.left += partition->size[r] > 0;
    return blocks;
}

static void pour(int64_t *to, int64_t *from)
{
    *to += *from;
    *from = 0;
}

void sbm_partition_join(sbm_partition *partition, sbm_block_id to, sbm_block_id from)
{
    const size_t stride = partition->stride;
    sbm_matrix_join(partition->links, to, from);
    for (unsigned power = 0; power < partition->powers; power++)
        sbm_matrix_join(partition->marks[power], to, from);
    for (size_t c = 0; c < partition->classes->tabled; c++) {
        partition->by_degree[c * stride + to] += partition->by_degree[c * stride + from];
        partition->by_degree[c * stride + from] = 0;
    }
    pour(&partition->size[to], &partition->size[from]);
    pour(&partition->ends[0][to], &partition->ends[0][from]);
    pour(&partition->ends[1][to], &partition->ends[1][from]);
    partition->occupied--;
}

/* Every entry moves towards the start, so this works in place. */
void sbm_partition_compact(sbm_partition *partition, sbm_label *renumbered)
{
    sbm_label kept[SBM_MAX_SEARCH_BLOCKS];
    uint32_t blocks = 0;
    for (uint32_t r = 0; r < partition->blocks; r++) {
        renumbered[r] = (sbm_label)blocks;
        if (partition->size[r])
            kept[blocks++] = (sbm_label)r;
    }
    partition->left_blocks = renumbered[partition->left_blocks];
    const size_t old = partition->stride;
    const size_t stride = sbm_stride(blocks);
    for (size_t r = 0; r < blocks; r++) {
        partition->size[r] = partition->size[kept[r]];
        partition->ends[0][r] = partition->ends[0][kept[r]];
        partition->ends[1][r] = partition->ends[1][kept[r]];
        partition->cost[r] = partition->cost[kept[r]];
    }
    sbm_matrix_keep(&partition->links, kept, blocks);
    for (unsigned power = 0; power < partition->powers; power++) {
        sbm_matrix *marks = &partition->marks[power];
        sbm_matrix_keep(marks, kept, blocks);
        const int64_t *words = sbm_matrix_data(*marks);
        *marks = sbm_marks_in(partition->links, sbm_matrix_data(partition->links), power);
        memmove(sbm_matrix_data(*marks), words, sbm_matrix_words(*marks) * sizeof *words);
    }
    for (size_t r = blocks; r < partition->blocks; r++)
        partition->size[r] = partition->ends[0][r] = partition->ends[1][r] = 0;
    for (size_t c = 0; c < partition->classes->tabled; c++)
        for (size_t t = 0; t < stride; t++)
            partition->by_degree[c * stride + t] =
                t < blocks ? partition->by_degree[c * old + kept[t]] : 0;
    partition->blocks = blocks;
    partition->stride = (uint32_t)stride;
}
