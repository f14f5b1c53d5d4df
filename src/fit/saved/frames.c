#include "fit/saved/frames.h"

#include "base/budget.h"
#include "base/random.h"

void sbm_frame_end(sbm_frame_writer *frames)
{
    const uint32_t size = (uint32_t)(frames->at - frames->frame);
    const uint64_t checksum =
        XXH3_64bits_withSeed(frames->frame, size, sbm_writer_position(frames->writer));
    sbm_write(frames->writer, &size, sizeof size);
    sbm_write(frames->writer, frames->frame, size);
    sbm_write(frames->writer, &checksum, sizeof checksum);
    frames->at = frames->frame;
}

void sbm_section_begin(sbm_frame_writer *frames, sbm_saved_section tag)
{
    sbm_frame_put(frames, &(uint32_t){tag}, sizeof(uint32_t));
    sbm_frame_end(frames);
}

void sbm_section_end(sbm_frame_writer *frames)
{
    if (frames->at > frames->frame)
        sbm_frame_end(frames);
    sbm_frame_end(frames);
}

sbm_status sbm_frame_reader_open(const sbm_file *file, size_t capacity, sbm_frame_reader *frames)
{
    *frames = (sbm_frame_reader){.file = file, .capacity = capacity};
    SBM_TRY(sbm_file_size(file, &frames->file_bytes));
    frames->frame = sbm_alloc(file->job, 1, capacity + sizeof(uint64_t), "a read buffer");
    frames->at = frames->end = frames->frame;
    return frames->frame ? SBM_OK : SBM_ERROR_MEMORY;
}

void sbm_frame_reader_close(sbm_frame_reader *frames)
{
    if (frames->file)
        sbm_free(frames->file->job, frames->frame);
    *frames = (sbm_frame_reader){0};
}

void sbm_record_frame_damage(const sbm_frame_reader *frames)
{
    sbm_record_failure(frames->file->job, SBM_ERROR_DAMAGED,
                       "%s is damaged or cut short; restore it, or run sbm-fit again",
                       frames->file->name);
}

sbm_status sbm_frame_skip(sbm_frame_reader *frames, uint32_t *size)
{
    SBM_TRY(sbm_job_poll(frames->file->job));
    if (frames->next + sizeof *size > frames->file_bytes)
        return sbm_frame_damaged(frames);
    SBM_TRY(sbm_file_read(frames->file, frames->next, size, sizeof *size));
    frames->next += sizeof *size + *size + sizeof(uint64_t);
    return *size <= frames->capacity && frames->next <= frames->file_bytes
               ? SBM_OK
               : sbm_frame_damaged(frames);
}

sbm_status sbm_frame_next(sbm_frame_reader *frames)
{
    const uint64_t offset = frames->next;
    uint32_t size = 0;
    uint64_t checksum = 0;
    SBM_TRY(sbm_frame_skip(frames, &size));
    SBM_TRY(
        sbm_file_read(frames->file, offset + sizeof size, frames->frame, size + sizeof checksum));
    memcpy(&checksum, frames->frame + size, sizeof checksum);
    frames->at = frames->frame;
    frames->end = frames->frame + size;
    return checksum == XXH3_64bits_withSeed(frames->frame, size, offset)
               ? SBM_OK
               : sbm_frame_damaged(frames);
}

sbm_status sbm_section_skip(sbm_frame_reader *frames)
{
    uint64_t last = 0;
    for (uint32_t size = 1; size > 0;) {
        last = frames->next;
        SBM_TRY(sbm_frame_skip(frames, &size));
    }
    frames->next = last;
    return sbm_frame_next(frames);
}
