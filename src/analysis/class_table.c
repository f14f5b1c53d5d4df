#include "analysis/class_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/ancestors.h"
#include "base/budget.h"
#include "fit/saved/format.h"
#include "input/rows.h"
#include "sbm/fit.h"

enum { TEXT_PER_CLASS = 8, ROOMY_CLASS_BYTES = 64 };

/* Few tables need more for their classes, so more is taken only when this is full. */
#define FIRST_CLASS_BYTES (64 * SBM_MIB)

static sbm_status open_rows(sbm_class_table *table, const char *path,
                            const sbm_input_options *options, sbm_rows **rows)
{
    sbm_job *job = table->job;
    char file[PATH_MAX];
    struct stat facts;
    if (strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)) {
        SBM_TRY(sbm_path_join(job, file, path, SBM_MEMBERSHIPS_NAME));
        if (access(file, F_OK) != 0)
            return sbm_fail(job, SBM_ERROR_INPUT,
                            "%s is no fit, since it has no " SBM_MEMBERSHIPS_NAME
                            "; name a `node block` table, or the directory that sbm-fit -o wrote",
                            path);
        table->of_fit = true;
        options = NULL; /* they describe the user's own tables */
    } else {
        (void)snprintf(file, sizeof file, "%s", path);
    }
    memcpy(table->name, file, strlen(file) + 1);
    SBM_TRY(sbm_rows_open(job, table->name, SBM_TABLE_CLASSES, options, rows));
    if (strcmp(path, "-") == 0)
        (void)snprintf(table->name, sizeof table->name, "%s", sbm_rows_name(*rows));
    return SBM_OK;
}

static sbm_status create_classes(sbm_job *job, size_t bytes, uint32_t most, sbm_dictionary *classes)
{
    const size_t count = SBM_MIN(bytes / (SBM_ENTRY_BYTES + TEXT_PER_CLASS), most);
    const size_t text = SBM_MIN(bytes - count * SBM_ENTRY_BYTES, SBM_MAX_ENTRY_TEXT);
    return sbm_dictionary_create(job, count, text, "the names of the classes", classes);
}

/* Doubles the classes' memory, or takes 1/`share` of what is left if that is less. False if they
 * would gain nothing. */
static bool enlarge_classes(sbm_class_table *table, uint32_t most, unsigned share)
{
    sbm_dictionary *classes = &table->classes, larger;
    const size_t held = classes->capacity * SBM_ENTRY_BYTES + classes->text_capacity;
    const size_t bytes = SBM_MIN(2 * held, (sbm_budget_left(table->job) + held) / share);
    if (classes->capacity == most || classes->text_capacity == SBM_MAX_ENTRY_TEXT ||
        bytes < held + SBM_MIB || bytes + SBM_MIB > sbm_budget_left(table->job) ||
        create_classes(table->job, bytes, most, &larger) != SBM_OK)
        return false;
    sbm_dictionary_copy(&larger, classes);
    sbm_free(table->job, classes->entries);
    *classes = larger;
    return true;
}

static sbm_status refuse_class(const sbm_class_table *table, const sbm_rows *rows, uint64_t line,
                               uint32_t most)
{
    const uint32_t count = table->classes.count;
    if (table->of_fit && count == most)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s has more than the %u blocks that can be taken here; give a `node "
                        "block` table of one of its upper levels, from hierarchy.tsv%s",
                        table->name, most,
                        most == SBM_MAX_BLOCKS ? ", or leave out --init, which makes a flat fit"
                                               : "");
    if (table->of_fit)
        return sbm_fail(table->job, SBM_ERROR_MEMORY,
                        "%s has more blocks than the %u that the memory cap can hold; raise "
                        "--memory, or take coarser blocks with --level",
                        table->name, count);
    if (count == most)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s:%" PRIu64
                        ": more than the limit of %u classes, in %s; choose others with --columns",
                        table->name, line, most, sbm_rows_columns(rows));
    return sbm_fail(table->job, SBM_ERROR_MEMORY,
                    "%s:%" PRIu64 ": the memory cap cannot hold the names of more than %u "
                    "classes, in %s; check --columns, or raise --memory",
                    table->name, line, count, sbm_rows_columns(rows));
}

static sbm_status sort_rows(sbm_class_table *table, sbm_rows *rows, sbm_ancestors *ancestors,
                            uint32_t most_classes, unsigned share)
{
    sbm_job *job = table->job;
    const size_t memory = sbm_budget_left(job) / share;
    /* The sort can do with little, and the classes cannot. */
    const size_t spare = memory - SBM_MIN(memory / 2, SBM_SORT_MIN_MEMORY);
    const size_t class_bytes =
        SBM_MIN(SBM_MAX(memory / 4, SBM_MIN(spare, most_classes * (size_t)ROOMY_CLASS_BYTES)),
                FIRST_CLASS_BYTES);
    SBM_TRY(create_classes(job, class_bytes, most_classes, &table->classes));
    table->text = sbm_alloc(job, SBM_MAX_ID_BYTES, 1, "an id");
    table->sorter = sbm_sorter_create(
        job, SBM_MIN(SBM_MAX(memory - class_bytes, SBM_SORT_MIN_MEMORY), SBM_SORT_MOST_MEMORY));
    SBM_TRY(sbm_job_status(job));

    for (sbm_row row;; table->rows++) {
        SBM_TRY(sbm_rows_next(rows, &row));
        if (!row.line)
            return SBM_OK;
        if (!row.ids[1].text)
            SBM_TRY(sbm_ancestors_lift(ancestors, &row.ids[1].value));
        uint32_t class_index = sbm_dictionary_add(&table->classes, row.ids[1]);
        if (class_index == SBM_NO_ENTRY && enlarge_classes(table, most_classes, share))
            class_index = sbm_dictionary_add(&table->classes, row.ids[1]);
        if (class_index == SBM_NO_ENTRY)
            return refuse_class(table, rows, row.line, most_classes);
        sbm_sort_record record = sbm_id_record(row.ids[0]);
        record.value = row.line << SBM_ENTRY_BITS | class_index;
        SBM_TRY(sbm_sorter_add(table->sorter, &record));
    }
}

sbm_status sbm_class_table_open(sbm_job *job, const char *path, uint32_t level,
                                const sbm_input_options *options, uint32_t most_classes,
                                unsigned share, sbm_class_table *table)
{
    *table = (sbm_class_table){.job = job};
    sbm_rows *rows = NULL;
    sbm_ancestors ancestors = {0};
    sbm_status status = open_rows(table, path, options, &rows);
    if (status == SBM_OK)
        status = sbm_ancestors_open(job, path, table->of_fit ? level : 0, &ancestors);
    if (status == SBM_OK)
        status = sort_rows(table, rows, &ancestors, most_classes, share);
    sbm_paged_close(&ancestors.numbers);
    if (status == SBM_OK && table->rows) {
        (void)snprintf(table->columns, sizeof table->columns, "%s", sbm_rows_columns(rows));
        if (!table->of_fit)
            sbm_rows_note(rows, "nodes and classes");
    }
    sbm_rows_close(rows);
    SBM_TRY(status);
    if (table->rows == 0)
        return sbm_fail(job, SBM_ERROR_INPUT, "%s has no rows; each needs a node and its block",
                        table->name);
    sbm_dictionary_note_cases(job, &table->classes, table->name, "the classes");
    return sbm_class_table_next(table);
}

void sbm_class_table_close(sbm_class_table *table)
{
    sbm_sorter_destroy(table->sorter);
    sbm_free(table->job, table->classes.entries);
    sbm_free(table->job, table->text);
}

sbm_status sbm_class_table_next(sbm_class_table *table)
{
    sbm_sort_record next;
    table->ended = !sbm_sorter_next(table->sorter, &next);
    if (table->ended)
        return sbm_job_status(table->job);
    const uint64_t line = next.value >> SBM_ENTRY_BITS;
    if (table->line && sbm_sort_compare(&next, &table->node) == 0)
        return sbm_refuse_repeated_id(table->job, table->name, next,
                                      (uint64_t[]){line, table->line},
                                      "use --columns to read others than", table->columns);
    table->line = line;
    table->class_index = next.value & (SBM_MAX_ENTRIES - 1);
    table->node = next;
    table->node.bytes = table->text;
    if (next.length)
        memcpy(table->text, next.bytes, next.length);
    return SBM_OK;
}
