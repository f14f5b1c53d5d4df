#include "analysis/succession/overlap.h"

#include "base/budget.h"

enum { RECENT_BITS = 12, SORT_RECORD_BYTES = 64 };

/* Nodes are added up here before they are sorted, so few blocks need next to no sorting. */
typedef struct sbm_recent_cell {
    uint64_t key, nodes;
} recent_cell;

typedef struct block_record {
    uint32_t nodes;
    sbm_block_id partner; /* plus 1 */
} block_record;

sbm_status sbm_overlap_open(sbm_job *job, const uint32_t counts[2], uint32_t nodes, size_t memory,
                            sbm_overlap *overlap)
{
    const size_t sorting = SBM_MIN(memory / 4, (size_t)nodes * SORT_RECORD_BYTES);
    *overlap = (sbm_overlap){.job = job, .counts = {counts[0], counts[1]}};
    for (unsigned side = 0; side < 2; side++)
        SBM_TRY(sbm_paged_open(job, counts[side], sizeof(block_record), memory / 4,
                               "the table of blocks", &overlap->blocks[side]));
    overlap->recent = sbm_alloc(job, 1U << RECENT_BITS, sizeof(recent_cell), "the table of blocks");
    overlap->by_blocks = sbm_sorter_create(job, SBM_MIN(sorting, SBM_SORT_MOST_MEMORY));
    overlap->by_size = sbm_sorter_create(job, SBM_MIN(sorting, SBM_SORT_MOST_MEMORY));
    return sbm_job_status(job);
}

static void end_sorting(sbm_overlap *overlap)
{
    sbm_sorter_destroy(overlap->by_blocks);
    sbm_sorter_destroy(overlap->by_size);
    overlap->by_blocks = overlap->by_size = NULL;
}

void sbm_overlap_close(sbm_overlap *overlap)
{
    if (!overlap->job)
        return;
    end_sorting(overlap);
    sbm_paged_close(&overlap->blocks[0]);
    sbm_paged_close(&overlap->blocks[1]);
    sbm_free(overlap->job, overlap->recent);
    *overlap = (sbm_overlap){0};
}

static void retire(sbm_overlap *overlap, recent_cell *cell)
{
    if (cell->nodes && sbm_job_status(overlap->job) == SBM_OK)
        (void)sbm_sorter_add(overlap->by_blocks, &(sbm_sort_record){cell->key, cell->nodes, "", 0});
    cell->nodes = 0;
}

void sbm_overlap_add(sbm_overlap *overlap, sbm_block_id first, sbm_block_id second)
{
    const uint64_t key = (uint64_t)first << 32 | second;
    recent_cell *cell = &overlap->recent[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS)];
    if (cell->key != key)
        retire(overlap, cell);
    *cell = (recent_cell){key, cell->nodes + 1};
}

static block_record *record_of(sbm_overlap *overlap, unsigned side, uint64_t cell)
{
    return sbm_paged_edit(&overlap->blocks[side], side ? (uint32_t)cell : cell >> 32);
}

/* The largest first, and equal ones in the order of their blocks. */
static sbm_status sort_cells(sbm_overlap *overlap, sbm_overlap_sizes *sizes)
{
    sbm_sort_record next;
    bool more = sbm_sorter_next(overlap->by_blocks, &next);
    for (uint32_t rank = 0; more; rank++) {
        const uint64_t cell = next.key;
        uint32_t nodes = 0;
        for (; more && next.key == cell; more = sbm_sorter_next(overlap->by_blocks, &next))
            nodes += (uint32_t)next.value;
        if (sizes) {
            sbm_count_size(&sizes->cells, nodes);
            record_of(overlap, 0, cell)->nodes += nodes;
            record_of(overlap, 1, cell)->nodes += nodes;
        }
        SBM_TRY(sbm_sorter_add(overlap->by_size,
                               &(sbm_sort_record){(uint64_t)~nodes << 32 | rank, cell, "", 0}));
    }
    return sbm_job_status(overlap->job);
}

sbm_status sbm_overlap_match(sbm_overlap *overlap, sbm_overlap_sizes *sizes)
{
    for (size_t i = 0; i < 1U << RECENT_BITS; i++)
        retire(overlap, &overlap->recent[i]);
    SBM_TRY(sbm_job_status(overlap->job));
    SBM_TRY(sort_cells(overlap, sizes));
    for (sbm_sort_record cell; sbm_sorter_next(overlap->by_size, &cell);) {
        block_record *first = record_of(overlap, 0, cell.value);
        block_record *second = record_of(overlap, 1, cell.value);
        if (first->partner || second->partner)
            continue;
        first->partner = (uint32_t)cell.value + 1;
        second->partner = (uint32_t)(cell.value >> 32) + 1;
        overlap->agreeing += (uint32_t) ~(cell.key >> 32);
        overlap->matches++;
    }
    end_sorting(overlap);
    for (unsigned side = 0; sizes && side < 2; side++)
        for (sbm_block_id block = 0; block < overlap->counts[side]; block++)
            sbm_count_size(
                &sizes->sides[side],
                ((const block_record *)sbm_paged_get(&overlap->blocks[side], block))->nodes);
    return sbm_job_status(overlap->job);
}

sbm_block_id sbm_overlap_partner(sbm_overlap *overlap, unsigned side, sbm_block_id block)
{
    return ((const block_record *)sbm_paged_get(&overlap->blocks[side], block))->partner - 1;
}
