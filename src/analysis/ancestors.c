#include "analysis/ancestors.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/budget.h"
#include "fit/saved/format.h"
#include "input/rows.h"

/* The header of the tallest tree is shorter. A row has at least two digits, a tab and its end. */
enum { HEADER_BYTES = 512, LEAST_ROW_BYTES = 4 };

sbm_status sbm_require_level(sbm_job *job, const char *directory, uint32_t level, uint32_t levels)
{
    if (level < levels)
        return SBM_OK;
    if (levels == 1)
        return sbm_fail(job, SBM_ERROR_INPUT, "%s has no level %u, only level 0; leave out --level",
                        directory, level);
    return sbm_fail(job, SBM_ERROR_INPUT, "%s has no level %u; give a --level from 0 to %u",
                    directory, level, levels - 1);
}

/* Also sets the path. */
static sbm_status measure_table(sbm_ancestors *ancestors, const char *directory, uint32_t *levels,
                                uint64_t *bytes)
{
    *levels = 1;
    SBM_TRY(sbm_path_join(ancestors->job, ancestors->path, directory, SBM_HIERARCHY_NAME));
    if (access(ancestors->path, F_OK) != 0)
        return SBM_OK;
    char header[HEADER_BYTES] = "";
    sbm_file file;
    SBM_TRY(sbm_file_open(ancestors->job, ancestors->path, O_RDONLY, &file));
    if (sbm_file_size(&file, bytes) == SBM_OK)
        (void)sbm_file_read(&file, 0, header, SBM_MIN(*bytes, sizeof header - 1));
    (void)sbm_file_close(&file);
    for (const char *at = header; *at && *at != '\n'; at++)
        *levels += *at == '\t';
    return sbm_job_status(ancestors->job);
}

sbm_status sbm_count_levels(sbm_job *job, const char *directory, uint32_t *levels)
{
    return measure_table(&(sbm_ancestors){.job = job}, directory, levels, &(uint64_t){0});
}

static sbm_status refuse_table(const sbm_ancestors *ancestors)
{
    return sbm_fail(ancestors->job, SBM_ERROR_DAMAGED,
                    "%s does not list the fit's blocks in order; restore it, or run sbm-fit again",
                    ancestors->path);
}

static sbm_status read_numbers(sbm_ancestors *ancestors, sbm_rows *rows, uint64_t most_rows)
{
    for (sbm_row row;; ancestors->blocks++) {
        SBM_TRY(sbm_rows_next(rows, &row));
        if (!row.line)
            return sbm_job_status(ancestors->job);
        if (row.ids[0].text || row.ids[1].text || row.ids[0].value != ancestors->blocks ||
            ancestors->blocks >= most_rows)
            return refuse_table(ancestors);
        *(uint32_t *)sbm_paged_edit(&ancestors->numbers, ancestors->blocks) = row.ids[1].value;
    }
}

sbm_status sbm_ancestors_open(sbm_job *job, const char *directory, uint32_t level,
                              sbm_ancestors *ancestors)
{
    *ancestors = (sbm_ancestors){.job = job, .level = level};
    if (level == 0)
        return SBM_OK;
    uint32_t levels = 1;
    uint64_t bytes = 0;
    SBM_TRY(measure_table(ancestors, directory, &levels, &bytes));
    SBM_TRY(sbm_require_level(job, directory, level, levels));

    const uint64_t most_rows = bytes / LEAST_ROW_BYTES + 1;
    SBM_TRY(sbm_paged_open(job, most_rows, sizeof(uint32_t), sbm_budget_left(job) / 16,
                           "the table of blocks", &ancestors->numbers));
    char columns[32];
    (void)snprintf(columns, sizeof columns, "1,%u", level + 1);
    const sbm_input_options options = {
        .columns = columns, .separator = '\t', .header = SBM_CHOICE_YES};
    sbm_rows *rows = NULL;
    SBM_TRY(sbm_rows_open(job, ancestors->path, SBM_TABLE_CLASSES, &options, &rows));
    const sbm_status status = read_numbers(ancestors, rows, most_rows);
    sbm_rows_close(rows);
    return status;
}

sbm_status sbm_ancestors_lift(sbm_ancestors *ancestors, uint32_t *block)
{
    if (ancestors->level == 0)
        return SBM_OK;
    if (*block >= ancestors->blocks)
        return refuse_table(ancestors);
    *block = *(const uint32_t *)sbm_paged_get(&ancestors->numbers, *block);
    return *block < ancestors->blocks ? SBM_OK : refuse_table(ancestors);
}
