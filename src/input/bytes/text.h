/* A moving window on an input's text, with the number of the line that it has reached. */
#ifndef SBM_INPUT_BYTES_TEXT_H
#define SBM_INPUT_BYTES_TEXT_H

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "input/bytes/source.h"
#include "sbm/input.h"

/* A scan may load this many bytes past `end`. */
enum { SBM_TEXT_SLACK = 64 };

enum { SBM_COLUMNS_BYTES = 200, SBM_CAVEAT_BYTES = 256 };

/* A line ends in LF, CRLF or CR, and the last line has been given an end. `*end` is always LF, so a
 * scan needs no bound: a line is whole if the scan stopped before `end`. No CRLF is ever cut. */
typedef struct sbm_text {
    sbm_job *job;
    sbm_source *source;
    const char *name;
    const char *at, *end;
    bool ended;    /* nothing follows `end` */
    bool open_end; /* the last line had no end of its own, so it may have been cut */
    uint64_t line; /* the one at `at`, from 1 */
    char columns[SBM_COLUMNS_BYTES]; /* "columns 1 (from) and 2 (to)", once they are chosen */
    char *buffer;
    bool held_return;
    void (*moved)(void *user, const struct sbm_text *text); /* told of each read, if set */
    void *user;
} sbm_text;

/* Reads the first part. A text that failed to open must still be closed. */
sbm_status sbm_text_open(sbm_job *job, const char *path, bool late, sbm_text *text);
void sbm_text_close(sbm_text *text);

/* Reads on, and keeps what follows `at`, which moves. Fails if that exceeds the line limit. */
sbm_status sbm_text_more(sbm_text *text);
sbm_status sbm_text_refuse_length(sbm_text *text);

/* Makes the line at `at` whole, and steps over a byte-order mark, which `cat` can leave before any
 * line. `*stop` is the line's end, or NULL when there are no more lines. */
sbm_status sbm_text_line(sbm_text *text, const char **stop);

/* Passes blanks and line ends. Afterwards `at` is `end` only if the text has ended. */
sbm_status sbm_text_skip_space(sbm_text *text);

/* Why damage to what was read cannot be ruled out, in clauses that each start with a semicolon. */
void sbm_text_caveats(const sbm_text *text, char caveats[SBM_CAVEAT_BYTES]);

/* Fails with "NAME:LINE: " before the message, and the columns after it. Damaged compressed data
 * turns into bad lines before its checksum is reached, so this first reads on some way, and blames
 * the damage if it can. */
void sbm_text_record_failure(sbm_text *text, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define sbm_text_fail_at(text, line, ...)                                                          \
    (sbm_text_record_failure(text, line, __VA_ARGS__), SBM_ERROR_INPUT)
#define sbm_text_fail(text, ...) sbm_text_fail_at(text, (text)->line, __VA_ARGS__)

static inline bool sbm_is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool sbm_is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline bool sbm_is_space(char byte)
{
    return sbm_is_blank(byte) || sbm_is_line_end(byte);
}

static inline const char *sbm_skip_blanks(const char *at)
{
    while (sbm_is_blank(*at))
        at++;
    return at;
}

static inline const char *sbm_skip_order_mark(const char *at)
{
    return at + (memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

typedef uint8_t sbm_bytes __attribute__((vector_size(16)));
typedef int8_t sbm_truths __attribute__((vector_size(16)));

/* A bit for each byte of a comparison's result. */
SBM_INLINE unsigned sbm_byte_mask(sbm_truths truths)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)truths);
#else
    /* Each byte keeps a bit of its own, and the product adds them up in the top byte. */
    typedef uint64_t words __attribute__((vector_size(16)));
    const words sums = ((words)truths & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return (unsigned)(sums[0] | sums[1] << 8);
#endif
}

/* The first byte that is `mark`, or a control character up to CR. */
SBM_INLINE const char *sbm_scan_to(const char *at, char mark)
{
    for (;; at += sizeof(sbm_bytes)) {
        sbm_bytes window;
        memcpy(&window, at, sizeof window);
        const unsigned found = sbm_byte_mask((window == (uint8_t)mark) | (window <= '\r'));
        if (found)
            return at + __builtin_ctz(found);
    }
}

static inline const char *sbm_find_line_end(const char *at)
{
    while (at = sbm_scan_to(at, '\n'), !sbm_is_line_end(*at))
        at++;
    return at;
}

/* The start of the line after the one that ends at `stop`. */
static inline const char *sbm_after_line(const char *stop, const char *end)
{
    return stop + 1 + (stop[0] == '\r' && stop[1] == '\n' && stop + 1 < end);
}

static inline void sbm_text_pass_line(sbm_text *text, const char *stop)
{
    text->at = sbm_after_line(stop, text->end);
    text->line++;
}

#endif
