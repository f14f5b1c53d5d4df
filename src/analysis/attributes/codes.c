/* Numbers each column's distinct values: with a dictionary as the nodes meet them, or if they are
 * too many for the lowest cap, by sorting. */
#include "analysis/attributes/columns.h"
#include "analysis/dictionary.h"
#include "base/budget.h"
#include "base/paged.h"
#include "base/random.h"
#include "base/sort.h"

enum { BATCH = 16384, DICTIONARY_ENTRIES = 65536 };

typedef struct numbering {
    sbm_attributes *table;
    uint32_t column;
    sbm_attribute *attribute;
    uint64_t keys[BATCH];
    uint32_t codes[BATCH];
    uint32_t holders[DICTIONARY_ENTRIES];
} numbering;

static uint32_t batch_at(const numbering *work, uint64_t first)
{
    return (uint32_t)SBM_MIN(BATCH, work->table->nodes - first);
}

static sbm_status read_keys(numbering *work, uint64_t first)
{
    const sbm_attributes *table = work->table;
    SBM_TRY(sbm_job_poll(table->job));
    return sbm_file_read(&table->keys,
                         sbm_cell_offset(table, work->column, (uint32_t)first, sizeof *work->keys),
                         work->keys, batch_at(work, first) * sizeof *work->keys);
}

static sbm_status write_run(const numbering *work, const sbm_file *file, uint64_t first,
                            const uint32_t *values, uint32_t count)
{
    return sbm_file_write(
        file, sbm_cell_offset(work->table, work->column, (uint32_t)first, sizeof *values), values,
        count * sizeof *values);
}

static sbm_status number_in_memory(numbering *work, sbm_dictionary *seen, bool *fits)
{
    *fits = false;
    for (uint64_t first = 0; first < work->table->nodes; first += BATCH) {
        SBM_TRY(read_keys(work, first));
        const uint32_t count = batch_at(work, first);
        for (uint32_t i = 0; i < count; i++) {
            work->codes[i] = SBM_NO_CODE;
            if (sbm_key_is_missing(work->attribute, work->keys[i]))
                continue;
            const uint32_t known = seen->count;
            work->codes[i] = sbm_dictionary_add_number(seen, work->keys[i]);
            if (work->codes[i] == SBM_NO_ENTRY)
                return SBM_OK;
            if (work->codes[i] == known)
                work->holders[known] = (uint32_t)first + i;
        }
        SBM_TRY(write_run(work, &work->table->codes, first, work->codes, count));
    }
    *fits = true;
    work->attribute->values = seen->count;
    return write_run(work, &work->table->holders, 0, work->holders, seen->count);
}

/* The keys are mixed, one to one, since the sort is fastest on evenly spread ones. */
static sbm_status sort_by_value(numbering *work, sbm_sorter *by_value)
{
    for (uint64_t first = 0; first < work->table->nodes; first += BATCH) {
        SBM_TRY(read_keys(work, first));
        for (uint32_t i = 0; i < batch_at(work, first); i++)
            if (!sbm_key_is_missing(work->attribute, work->keys[i]))
                SBM_TRY(sbm_sorter_add(
                    by_value, &(sbm_sort_record){XXH3_64bits(&work->keys[i], sizeof *work->keys),
                                                 first + i, "", 0}));
    }
    return SBM_OK;
}

static sbm_status sort_by_node(numbering *work, sbm_sorter *by_value, sbm_sorter *by_node)
{
    uint32_t values = 0, written = 0;
    sbm_sort_record record;
    for (uint64_t last = 0; sbm_sorter_next(by_value, &record); last = record.key) {
        if (!values || record.key != last) {
            if (values - written == DICTIONARY_ENTRIES) {
                SBM_TRY(write_run(work, &work->table->holders, written, work->holders,
                                  DICTIONARY_ENTRIES));
                written = values;
            }
            work->holders[values++ - written] = UINT32_MAX;
        }
        uint32_t *holder = &work->holders[values - 1 - written];
        *holder = SBM_MIN(*holder, (uint32_t)record.value);
        SBM_TRY(sbm_sorter_add(by_node, &(sbm_sort_record){record.value, values - 1, "", 0}));
    }
    work->attribute->values = values;
    return write_run(work, &work->table->holders, written, work->holders, values - written);
}

static sbm_status write_sorted_codes(numbering *work, sbm_sorter *by_node)
{
    sbm_sort_record record;
    bool more = sbm_sorter_next(by_node, &record);
    for (uint64_t first = 0; first < work->table->nodes; first += BATCH) {
        memset(work->codes, 0xFF, sizeof work->codes);
        for (; more && record.key < first + BATCH; more = sbm_sorter_next(by_node, &record))
            work->codes[record.key - first] = (uint32_t)record.value;
        SBM_TRY(write_run(work, &work->table->codes, first, work->codes, batch_at(work, first)));
    }
    return sbm_job_poll(work->table->job);
}

static sbm_status number_by_sorting(numbering *work)
{
    sbm_job *job = work->table->job;
    const size_t memory = SBM_MAX(sbm_attributes_sort_memory(job) / 2, SBM_SORT_MIN_MEMORY);
    sbm_sorter *by_value = sbm_sorter_create(job, memory);
    sbm_sorter *by_node = sbm_sorter_create(job, memory);
    if (by_value && by_node && sort_by_value(work, by_value) == SBM_OK &&
        sort_by_node(work, by_value, by_node) == SBM_OK)
        (void)write_sorted_codes(work, by_node);
    sbm_sorter_destroy(by_value);
    sbm_sorter_destroy(by_node);
    return sbm_job_status(job);
}

sbm_status sbm_attributes_number(sbm_attributes *table, uint32_t column)
{
    const char *what = "the values of an attribute";
    sbm_dictionary seen = {0};
    bool fits = false;
    numbering *work = sbm_alloc(table->job, 1, sizeof *work, what);
    if (work && sbm_dictionary_create(table->job, SBM_MIN(DICTIONARY_ENTRIES, table->nodes), 0,
                                      what, &seen) == SBM_OK) {
        work->table = table;
        work->column = column;
        work->attribute = &table->columns[column];
        if (number_in_memory(work, &seen, &fits) == SBM_OK && !fits)
            (void)number_by_sorting(work);
    }
    sbm_free(table->job, seen.entries);
    sbm_free(table->job, work);
    return sbm_job_status(table->job);
}

/* The first reading counts each code's nodes up to 2, and the second writes. */
static sbm_status share_codes(numbering *work, uint32_t column, sbm_paged *uses, uint32_t *sharers)
{
    const sbm_attributes *table = work->table;
    for (int writing = 0; writing < 2; writing++)
        for (uint64_t first = 0; first < table->nodes; first += BATCH) {
            const uint32_t count = batch_at(work, first);
            SBM_TRY(sbm_attributes_codes(table, column, first, count, work->codes));
            for (uint32_t *code = work->codes; code < work->codes + count; code++) {
                if (*code == SBM_NO_CODE)
                    continue;
                const uint8_t seen = *(const uint8_t *)sbm_paged_get(uses, *code);
                if (seen == 2)
                    *sharers += writing;
                else if (writing)
                    *code = SBM_NO_CODE;
                else
                    ++*(uint8_t *)sbm_paged_edit(uses, *code);
            }
            if (writing)
                SBM_TRY(write_run(work, &table->codes, first, work->codes, count));
            SBM_TRY(sbm_job_poll(table->job));
        }
    return SBM_OK;
}

sbm_status sbm_attributes_share(sbm_attributes *table, uint32_t column, uint32_t copy,
                                uint32_t *sharers)
{
    const char *what = "the values of an attribute";
    sbm_paged uses = {0};
    *sharers = 0;
    numbering *work = sbm_alloc(table->job, 1, sizeof *work, what);
    if (work && sbm_paged_open(table->job, SBM_MAX(table->columns[column].values, 1), 1,
                               sbm_budget_left(table->job) / 2, what, &uses) == SBM_OK) {
        work->table = table;
        work->column = copy;
        (void)share_codes(work, column, &uses, sharers);
    }
    sbm_paged_close(&uses);
    sbm_free(table->job, work);
    return sbm_job_status(table->job);
}
