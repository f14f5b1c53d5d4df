#include "analysis/describe/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static sbm_status refuse(const sbm_description_reader *reader)
{
    return sbm_fail(reader->file.job, SBM_ERROR_DAMAGED,
                    "%s does not list the fit's blocks in order; restore it, remove it, or run "
                    "sbm-fit again",
                    reader->file.name);
}

/* What does not fit in the line is dropped. */
static sbm_status read_line(sbm_description_reader *reader)
{
    if (sbm_range_ended(&reader->range))
        return refuse(reader);
    size_t used = 0;
    for (char byte = 0; byte != '\n' && !sbm_range_ended(&reader->range);) {
        SBM_TRY(sbm_range_copy(&reader->range, &byte, 1));
        if (byte != '\n' && byte != '\r' && used + 1 < sizeof reader->line)
            reader->line[used++] = byte;
    }
    reader->line[used] = '\0';
    return SBM_OK;
}

sbm_status sbm_description_reader_open(sbm_job *job, const char *directory,
                                       sbm_description_reader *reader)
{
    char path[PATH_MAX];
    *reader = (sbm_description_reader){.range = {.file = &reader->file,
                                                 .buffer = reader->buffer,
                                                 .capacity = sizeof reader->buffer}};
    SBM_TRY(sbm_path_join(job, path, directory, SBM_DESCRIPTIONS_NAME));
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return SBM_OK;
    SBM_TRY(sbm_file_open(job, path, O_RDONLY, &reader->file));
    SBM_TRY(sbm_file_size(&reader->file, &reader->range.end));
    SBM_TRY(read_line(reader));
    reader->has_names = strstr(reader->line, SBM_DESCRIPTIONS_HEADER SBM_NAMES_HEADER) != NULL;
    return strstr(reader->line, SBM_DESCRIPTIONS_HEADER) ? SBM_OK : refuse(reader);
}

/* Returns the next field. A spreadsheet that saved the table may have dropped the quotes. */
static const char *read_field(const char *field, char *text, size_t capacity)
{
    const char *end = field + strcspn(field, "\t"), *next = end + (*end == '\t');
    const bool quoted = end - field >= 2 && *field == '"' && end[-1] == '"';
    field += quoted;
    field += *field == '\'';
    size_t used = 0;
    for (; field < end - quoted && used + 1 < capacity; field += 1 + (quoted && *field == '"'))
        text[used++] = *field;
    text[used] = '\0';
    return next;
}

sbm_status sbm_read_description(sbm_description_reader *reader, uint32_t level, uint32_t number,
                                uint32_t members, sbm_block_description *words)
{
    char start[48];
    const size_t length =
        (size_t)snprintf(start, sizeof start, "%u\t%u\t%u\t", level, number, members);
    const size_t level_length = strcspn(start, "\t") + 1;
    do
        SBM_TRY(read_line(reader));
    while (number == 0 && strncmp(reader->line, start, level_length) != 0);
    if (strncmp(reader->line, start, length) != 0)
        return refuse(reader);
    read_field(read_field(reader->line + length, words->text, sizeof words->text), words->members,
               sizeof words->members);
    return SBM_OK;
}
