/* Buffered, sequential reading of a range of a file. */
#ifndef SBM_BASE_RANGE_H
#define SBM_BASE_RANGE_H

#include "base/file.h"

/* Set the first five fields and zero the rest. The file and the buffer stay the caller's. */
typedef struct sbm_range_reader {
    const sbm_file *file;
    uint64_t offset, end; /* the part of the range that is not yet in the buffer */
    char *buffer;
    size_t capacity;
    size_t taken, filled;
} sbm_range_reader;

sbm_status sbm_range_refill(sbm_range_reader *reader, size_t bytes);

/* Points at the next `bytes`, at most the capacity, which stay valid until the next call. */
static inline sbm_status sbm_range_take(sbm_range_reader *reader, size_t bytes, const char **data)
{
    if (reader->filled - reader->taken < bytes)
        SBM_TRY(sbm_range_refill(reader, bytes));
    *data = reader->buffer + reader->taken;
    reader->taken += bytes;
    return SBM_OK;
}

static inline sbm_status sbm_range_copy(sbm_range_reader *reader, void *to, size_t bytes)
{
    const char *data = NULL;
    SBM_TRY(sbm_range_take(reader, bytes, &data));
    __builtin_memcpy(to, data, bytes);
    return SBM_OK;
}

static inline bool sbm_range_ended(const sbm_range_reader *reader)
{
    return reader->taken == reader->filled && reader->offset == reader->end;
}

#endif
