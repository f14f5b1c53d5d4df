#include "store/names.h"

#include "base/budget.h"
#include "base/range.h"
#include "base/sort.h"
#include "base/table.h"
#include "store/files.h"
#include <fcntl.h>

/* Each id follows its length: one byte, or LONG_LENGTH and then four. */
enum { LONG_LENGTH = 255, LENGTH_BYTES = 5, READ_SLACK = 32, KEY_DIGITS = 18 };

#define BUFFER_BYTES (2 * SBM_NAME_BYTES)

struct sbm_names {
    sbm_file file;
    sbm_range_reader reader;
    char buffer[BUFFER_BYTES + READ_SLACK];
};

uint64_t sbm_name_key(const char *text, size_t length)
{
    size_t digits = 0;
    uint64_t number = 0;
    for (; digits < length && text[digits] >= '0' && text[digits] <= '9'; digits++)
        if (digits < KEY_DIGITS)
            number = number * 10 + (uint64_t)(text[digits] - '0');
    if (length == 0 || digits < length || (length > 1 && text[0] == '0'))
        return UINT64_C(1) << 63 | sbm_sort_prefix(text, length) >> 1;
    if (length <= KEY_DIGITS)
        return number;
    /* Longer numbers go by their length, then their leading digits, which are below 2^60. */
    return UINT64_C(1) << 62 | (uint64_t)length << 40 | number >> 20;
}

int sbm_name_compare(const char *a, size_t a_length, const char *b, size_t b_length)
{
    const sbm_sort_record first = {sbm_name_key(a, a_length), 0, a, (uint32_t)a_length};
    const sbm_sort_record second = {sbm_name_key(b, b_length), 0, b, (uint32_t)b_length};
    return sbm_sort_compare(&first, &second);
}

sbm_status sbm_names_open(sbm_store *store, sbm_names **names)
{
    *names = NULL;
    sbm_store_file listed;
    sbm_file file;
    SBM_TRY(sbm_store_names_file(store, &listed));
    SBM_TRY(sbm_open_verified(store, &listed, &file));
    *names = sbm_alloc(store->job, 1, sizeof **names, "a buffer of ids");
    if (!*names) {
        (void)sbm_file_close(&file);
        return SBM_ERROR_MEMORY;
    }
    (*names)->file = file;
    (*names)->reader = (sbm_range_reader){.file = &(*names)->file,
                                          .end = store->manifest.names_bytes,
                                          .buffer = (*names)->buffer,
                                          .capacity = BUFFER_BYTES};
    return SBM_OK;
}

void sbm_names_close(sbm_names *names)
{
    if (!names)
        return;
    sbm_job *job = names->file.job;
    (void)sbm_file_close(&names->file);
    sbm_free(job, names);
}

sbm_status sbm_names_start_with(sbm_store *store, const char *prefix, bool *found)
{
    char start[READ_SLACK] = {0};
    sbm_store_file listed;
    sbm_file file;
    *found = false;
    if (!store->manifest.names_bytes)
        return SBM_OK;
    SBM_TRY(sbm_store_names_file(store, &listed));
    SBM_TRY(sbm_file_open(store->job, sbm_store_file_path(&listed), O_RDONLY, &file));
    const sbm_status status = sbm_file_read(&file, 0, start, SBM_MIN(sizeof start, listed.bytes));
    (void)sbm_file_close(&file);
    *found = !strncmp(start + ((uint8_t)*start == LONG_LENGTH ? LENGTH_BYTES : 1), prefix,
                      strlen(prefix));
    return status;
}

uint64_t sbm_names_bytes(const sbm_names *names)
{
    return names->reader.end;
}

sbm_status sbm_names_next(sbm_names *names, sbm_name *name)
{
    const char *field = NULL;
    SBM_TRY(sbm_range_take(&names->reader, 1, &field));
    uint32_t length = (uint8_t)*field;
    if (length == LONG_LENGTH) {
        SBM_TRY(sbm_range_take(&names->reader, sizeof length, &field));
        memcpy(&length, field, sizeof length);
    }
    name->length = length;
    return sbm_range_take(&names->reader, length, &name->text);
}

void sbm_names_rewind(sbm_names *names)
{
    names->reader.offset = names->reader.taken = names->reader.filled = 0;
}

sbm_status sbm_names_create(sbm_job *job, const char *directory, sbm_writer *writer)
{
    *writer = (sbm_writer){0};
    char path[PATH_MAX];
    SBM_TRY(sbm_path_join(job, path, directory, SBM_NAMES_FILE));
    return sbm_writer_open(job, path, writer);
}

void sbm_names_put(sbm_writer *writer, const char *text, size_t length)
{
    char *out = sbm_writer_reserve(writer, LENGTH_BYTES + length);
    *out++ = (char)SBM_MIN(length, LONG_LENGTH);
    if (length >= LONG_LENGTH)
        out = mempcpy(out, &(uint32_t){(uint32_t)length}, sizeof(uint32_t));
    sbm_writer_advance(writer, mempcpy(out, text, length));
}

void sbm_names_put_number(sbm_writer *writer, uint64_t number)
{
    char *length = sbm_writer_reserve(writer, 32);
    const char *end = sbm_table_number(length + 1, number);
    *length = (char)(end - length - 1);
    sbm_writer_advance(writer, end);
}
