#include "analysis/start.h"

#include <inttypes.h>

#include "analysis/class_table.h"
#include "base/budget.h"

struct sbm_start {
    sbm_job *job;
    sbm_writer blocks; /* 16 bits for each node, in order */
    uint32_t block_count;
};

/* The ids that only one side has. */
typedef struct strays {
    uint64_t count, line;
    sbm_shown_id first;
} strays;

static void add_stray(strays *found, sbm_sort_record node, uint64_t line)
{
    if (found->count++ == 0) {
        found->first = sbm_show_id(node);
        found->line = line;
    }
}

/* Moves the table up to `node`, or to its end if that is NULL. */
static sbm_status pass_unknown(sbm_class_table *table, const sbm_sort_record *node, strays *unknown)
{
    while (!table->ended && (!node || sbm_sort_compare(&table->node, node) < 0)) {
        add_stray(unknown, table->node, table->line);
        SBM_TRY(sbm_class_table_next(table));
    }
    return SBM_OK;
}

static sbm_status check_strays(const sbm_class_table *table, const strays *missing,
                               const strays *unknown)
{
    if (missing->count && unknown->count)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s:%" PRIu64 ": node %s is not in the store (%" PRIu64
                        " unknown in all), and the store's node %s is missing (%" PRIu64
                        " in all); check that the table belongs to this graph",
                        table->name, unknown->line, unknown->first.text, unknown->count,
                        missing->first.text, missing->count);
    if (unknown->count)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s:%" PRIu64 ": node %s is not in the store (%" PRIu64
                        " unknown in all); remove such rows, or keep nodes without edges by "
                        "giving the table to sbm-ingest --nodes",
                        table->name, unknown->line, unknown->first.text, unknown->count);
    if (missing->count)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s: node %s is missing (%" PRIu64
                        " in all); --init needs a block for every node of the store",
                        table->name, missing->first.text, missing->count);
    return SBM_OK;
}

/* Blocks are numbered as the nodes meet them, so the order of the rows does not matter. */
static sbm_status join(sbm_start *start, sbm_class_table *table, sbm_names *names, sbm_sided nodes)
{
    uint16_t numbers[2][SBM_MAX_BLOCKS] = {0}; /* each class's block on each side, plus 1 */
    strays missing = {0}, unknown = {0};
    for (uint32_t index = 0; index < nodes.all; index++) {
        if (index % 65536 == 0)
            SBM_TRY(sbm_job_poll(start->job));
        sbm_name name;
        SBM_TRY(sbm_names_next(names, &name));
        const sbm_sort_record node = sbm_id_record((sbm_id){name.text, name.length});
        SBM_TRY(pass_unknown(table, &node, &unknown));
        if (table->ended || sbm_sort_compare(&table->node, &node) > 0) {
            add_stray(&missing, node, 0);
            continue;
        }
        uint16_t *number = &numbers[index < nodes.left][table->class_index];
        if (*number == 0)
            *number = (uint16_t)++start->block_count;
        sbm_write(&start->blocks, &(uint16_t){*number - 1}, sizeof(uint16_t));
        SBM_TRY(sbm_class_table_next(table));
    }
    SBM_TRY(pass_unknown(table, NULL, &unknown));
    SBM_TRY(check_strays(table, &missing, &unknown));
    if (start->block_count > SBM_MAX_BLOCKS)
        return sbm_fail(start->job, SBM_ERROR_INPUT,
                        "%s: the two sides have %u blocks together, and --init takes at most %d",
                        table->name, start->block_count, SBM_MAX_BLOCKS);
    return sbm_writer_flush(&start->blocks);
}

sbm_status sbm_start_open(sbm_job *job, sbm_store *store, const char *path,
                          const sbm_input_options *options, sbm_start **start)
{
    *start = sbm_alloc(job, 1, sizeof **start, "the starting blocks");
    if (!*start)
        return SBM_ERROR_MEMORY;
    (*start)->job = job;
    sbm_class_table table = {0};
    sbm_names *names = NULL;
    if (sbm_writer_open_spill(job, &(*start)->blocks) == SBM_OK &&
        sbm_names_open(store, &names) == SBM_OK &&
        sbm_class_table_open(job, path, 0, options, SBM_MAX_BLOCKS, 2, &table) == SBM_OK)
        (void)join(*start, &table, names, sbm_shape_nodes(sbm_store_shape(store)));
    sbm_class_table_close(&table);
    sbm_names_close(names);
    if (sbm_job_status(job) != SBM_OK) {
        sbm_start_close(*start);
        *start = NULL;
    }
    return sbm_job_status(job);
}

static sbm_status read_blocks(void *user, uint32_t first, uint32_t count, uint16_t *blocks)
{
    const sbm_start *start = user;
    return sbm_file_read(&start->blocks.file, first * sizeof *blocks, blocks,
                         count * sizeof *blocks);
}

void sbm_start_attach(sbm_start *start, sbm_fit_request *request)
{
    request->start = read_blocks;
    request->start_user = start;
    request->start_blocks = start->block_count;
}

void sbm_start_close(sbm_start *start)
{
    if (!start)
        return;
    (void)sbm_writer_close(&start->blocks);
    sbm_free(start->job, start);
}
