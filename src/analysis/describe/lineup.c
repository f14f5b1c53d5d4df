#include "analysis/describe/lineup.h"

#include "analysis/whole_counts.h"
#include "base/budget.h"
#include "base/sort.h"

/* Beyond this, more memory makes the sort no faster. */
#define MOST_SORT_BYTES (32 * SBM_MIB)

enum { STEP = 1024, SORT_RECORD_BYTES = 64 + SBM_LINEUP_COLUMNS * sizeof(sbm_lined_value) };

typedef struct liner {
    const sbm_attributes *table;
    sbm_lineup *lineup;
    sbm_member_reader members;
    sbm_sorter *sorter;
    union {
        double numbers[STEP];
        uint32_t codes[STEP];
    } read[SBM_LINEUP_COLUMNS];
} liner;

static bool has_numbers(const liner *line, uint32_t index)
{
    return line->table->columns[line->lineup->first + index].kind == SBM_ATTRIBUTE_NUMBERS;
}

static sbm_status read_step(liner *line, uint32_t first)
{
    const sbm_attributes *table = line->table;
    const uint32_t count = SBM_MIN(STEP, table->nodes - first);
    for (uint32_t i = 0; i < line->lineup->count; i++) {
        const uint32_t column = line->lineup->first + i;
        SBM_TRY(has_numbers(line, i)
                    ? sbm_attributes_numbers(table, column, first, count, line->read[i].numbers)
                    : sbm_attributes_codes(table, column, first, count, line->read[i].codes));
    }
    return sbm_job_poll(table->job);
}

/* A record's key is the block and the node, and its value the degree. Its bytes are the columns:
 * eight for a number, and four for a code. */
static sbm_status sort_nodes(liner *line)
{
    for (uint32_t node = 0; node < line->table->nodes; node++) {
        if (node % STEP == 0)
            SBM_TRY(read_step(line, node));
        sbm_member member;
        SBM_TRY(sbm_member_next(&line->members, &member));
        char bytes[SBM_LINEUP_COLUMNS * sizeof(double)], *at = bytes;
        for (uint32_t i = 0; i < line->lineup->count; i++)
            at = has_numbers(line, i)
                     ? mempcpy(at, &line->read[i].numbers[node % STEP], sizeof(double))
                     : mempcpy(at, &line->read[i].codes[node % STEP], sizeof(uint32_t));
        SBM_TRY(sbm_sorter_add(line->sorter,
                               &(sbm_sort_record){(uint64_t)member.likeliest.block << 32 | node,
                                                  member.degree, bytes, (uint32_t)(at - bytes)}));
    }
    return SBM_OK;
}

static void store_nodes(liner *line)
{
    sbm_lineup *lineup = line->lineup;
    sbm_sort_record record;
    for (uint32_t place = 0; sbm_sorter_next(line->sorter, &record); place++) {
        for (uint32_t i = 0; i < lineup->count; i++) {
            sbm_lined_value *value = sbm_paged_edit(&lineup->values[i], place);
            if (has_numbers(line, i)) {
                memcpy(&value->number, record.bytes, sizeof value->number);
                record.bytes += sizeof value->number;
            } else {
                memcpy(&value->code, record.bytes, sizeof value->code);
                value->node = (uint32_t)record.key;
                record.bytes += sizeof value->code;
            }
        }
        if (lineup->degrees.job)
            *(uint32_t *)sbm_paged_edit(&lineup->degrees, place) = (uint32_t)record.value;
    }
}

sbm_status sbm_line_up(const sbm_descriptions *descriptions, const sbm_profile *profile,
                       sbm_store *store, sbm_lineup *lineup)
{
    const sbm_attributes *table = descriptions->table;
    sbm_job *job = table->job;
    const char *what = "the nodes' attributes";
    const size_t room = sbm_fit_room(profile->result);
    const size_t each = room / 4 / (lineup->count + 1);
    for (uint32_t i = 0; i < lineup->count; i++)
        SBM_TRY(sbm_paged_open(job, table->nodes, sizeof(sbm_lined_value), each, what,
                               &lineup->values[i]));
    if (descriptions->name_column - lineup->first < lineup->count)
        SBM_TRY(sbm_paged_open(job, table->nodes, sizeof(uint32_t), each, what, &lineup->degrees));
    liner *line = sbm_alloc(job, 1, sizeof *line, what);
    if (!line)
        return SBM_ERROR_MEMORY;
    line->table = table;
    line->lineup = lineup;
    line->sorter = sbm_sorter_create(
        job, SBM_MIN(SBM_MIN(room / 3, MOST_SORT_BYTES), (size_t)table->nodes * SORT_RECORD_BYTES));
    if (sbm_member_reader_open(profile, store, &line->members) == SBM_OK && line->sorter &&
        sort_nodes(line) == SBM_OK)
        store_nodes(line);
    sbm_member_reader_close(&line->members);
    sbm_sorter_destroy(line->sorter);
    sbm_free(job, line);
    return sbm_job_status(job);
}

void sbm_lineup_close(sbm_lineup *lineup)
{
    for (uint32_t i = 0; i < lineup->count; i++)
        sbm_paged_close(&lineup->values[i]);
    sbm_paged_close(&lineup->degrees);
}
