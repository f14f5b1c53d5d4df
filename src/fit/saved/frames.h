/* The checksummed frames and the varints of a saved fit: see format.h. */
#ifndef SBM_FIT_SAVED_FRAMES_H
#define SBM_FIT_SAVED_FRAMES_H

#include "base/writer.h"
#include "fit/saved/format.h"

enum { SBM_VARINT_BYTES = 10 };

typedef struct sbm_frame_writer {
    sbm_writer *writer;
    char *at; /* the end of the frame so far */
    char frame[SBM_SAVED_FRAME_BYTES];
} sbm_frame_writer;

/* Writes the frame so far, even if it is empty. */
void sbm_frame_end(sbm_frame_writer *frames);
void sbm_section_begin(sbm_frame_writer *frames, sbm_saved_section tag);
void sbm_section_end(sbm_frame_writer *frames);

/* Starts a new frame unless `bytes` more fit within `limit`. */
static inline void sbm_frame_make_room(sbm_frame_writer *frames, size_t bytes, size_t limit)
{
    if ((size_t)(frames->at - frames->frame) + bytes > limit)
        sbm_frame_end(frames);
}

static inline void sbm_frame_put(sbm_frame_writer *frames, const void *data, size_t bytes)
{
    frames->at = mempcpy(frames->at, data, bytes);
}

static inline char *sbm_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

typedef struct sbm_frame_reader {
    const sbm_file *file; /* NULL in a zeroed reader, which may be closed */
    uint64_t file_bytes, next;
    size_t capacity;
    char *frame;
    const char *at, *end; /* what is left of the frame */
} sbm_frame_reader;

/* For frames of up to `capacity`. Close the reader even after a failure. */
sbm_status sbm_frame_reader_open(const sbm_file *file, size_t capacity, sbm_frame_reader *frames);
void sbm_frame_reader_close(sbm_frame_reader *frames);

static inline void sbm_frame_seek(sbm_frame_reader *frames, uint64_t offset)
{
    frames->next = offset;
    frames->at = frames->end;
}

/* Reads and verifies the next frame. */
sbm_status sbm_frame_next(sbm_frame_reader *frames);

/* The same, but only if nothing is left of this one. */
static inline sbm_status sbm_frame_refill(sbm_frame_reader *frames)
{
    return frames->at == frames->end ? sbm_frame_next(frames) : SBM_OK;
}

/* Moves past a frame without reading it, and gives its size. */
sbm_status sbm_frame_skip(sbm_frame_reader *frames, uint32_t *size);

/* Moves past the empty frame that ends a section, and reads no other. */
sbm_status sbm_section_skip(sbm_frame_reader *frames);

/* Fails the job, saying that the file is damaged. */
void sbm_record_frame_damage(const sbm_frame_reader *frames);
#define sbm_frame_damaged(frames) (sbm_record_frame_damage(frames), SBM_ERROR_DAMAGED)

/* Both are false if the frame ends too soon. */
static inline bool sbm_frame_take(sbm_frame_reader *frames, void *data, size_t bytes)
{
    if (bytes > (size_t)(frames->end - frames->at))
        return false;
    memcpy(data, frames->at, bytes);
    frames->at += bytes;
    return true;
}

static inline bool sbm_frame_take_varint(sbm_frame_reader *frames, uint64_t *value)
{
    uint64_t sum = 0;
    const char *at = frames->at;
    for (unsigned shift = 0; at < frames->end && shift < 64; shift += 7) {
        const uint8_t byte = (uint8_t)*at++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            frames->at = at;
            *value = sum;
            return true;
        }
    }
    return false;
}

#endif
