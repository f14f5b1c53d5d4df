#include "base/writer.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/budget.h"
#include "base/format.h"

static sbm_status add_buffer(sbm_writer *writer)
{
    writer->buffer = sbm_alloc(writer->file.job, SBM_WRITER_BYTES, 1, "an output buffer");
    if (writer->buffer)
        return SBM_OK;
    (void)sbm_file_close(&writer->file);
    return SBM_ERROR_MEMORY;
}

sbm_status sbm_writer_open(sbm_job *job, const char *path, sbm_writer *writer)
{
    *writer = (sbm_writer){0};
    SBM_TRY(sbm_file_open(job, path, O_WRONLY | O_CREAT | O_TRUNC, &writer->file));
    return add_buffer(writer);
}

sbm_status sbm_writer_open_descriptor(sbm_job *job, int descriptor, const char *name,
                                      sbm_writer *writer)
{
    *writer = (sbm_writer){0};
    SBM_TRY(sbm_file_duplicate(job, descriptor, name, &writer->file));
    return add_buffer(writer);
}

sbm_status sbm_writer_open_spill(sbm_job *job, sbm_writer *writer)
{
    *writer = (sbm_writer){0};
    SBM_TRY(sbm_file_open_spill(job, &writer->file));
    return add_buffer(writer);
}

sbm_status sbm_writer_flush(sbm_writer *writer)
{
    const size_t bytes = writer->used;
    writer->flushed += bytes;
    writer->used = 0;
    SBM_TRY(sbm_job_status(writer->file.job));
    return sbm_file_append(&writer->file, writer->buffer, bytes);
}

sbm_status sbm_writer_close(sbm_writer *writer)
{
    sbm_job *job = writer->file.job;
    if (!job)
        return SBM_OK;
    (void)sbm_writer_flush(writer);
    (void)sbm_file_close(&writer->file);
    sbm_free(job, writer->buffer);
    *writer = (sbm_writer){0};
    return sbm_job_status(job);
}

void sbm_write(sbm_writer *writer, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        char *room = sbm_writer_reserve(writer, 1);
        const size_t part = SBM_MIN(bytes - done, SBM_WRITER_BYTES - writer->used);
        memcpy(room, (const char *)data + done, part);
        writer->used += part;
        done += part;
    }
}

void sbm_write_format(sbm_writer *writer, const char *format, ...)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        const size_t room = SBM_WRITER_BYTES - writer->used;
        va_list arguments;
        va_start(arguments, format);
        const size_t length =
            (size_t)sbm_vformat(writer->buffer + writer->used, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            writer->used += length;
            return;
        }
        (void)sbm_writer_flush(writer);
    }
    sbm_record_failure(writer->file.job, SBM_ERROR_SYSTEM, "a line of %s is too long to write",
                       writer->file.name);
}
