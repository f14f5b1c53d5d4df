#include "input/bytes/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/budget.h"

/* Reads are small enough to be parsed while they are still in the cache. */
enum { READ_BYTES = 256 * 1024, READS_TO_FIND_DAMAGE = 256 };

sbm_status sbm_text_open(sbm_job *job, const char *path, bool late, sbm_text *text)
{
    *text = (sbm_text){.job = job, .line = 1};
    SBM_TRY(sbm_source_open(job, path, late, &text->source));
    text->name = sbm_source_about(text->source)->name;
    text->buffer = sbm_alloc(job, 1, SBM_MAX_LINE_BYTES + READ_BYTES + 2 * SBM_TEXT_SLACK,
                             "the input buffers");
    if (!text->buffer)
        return SBM_ERROR_MEMORY;
    text->at = text->end = text->buffer;
    SBM_TRY(sbm_text_more(text));
    text->at = sbm_skip_order_mark(text->at);
    return SBM_OK;
}

void sbm_text_close(sbm_text *text)
{
    sbm_source_close(text->source);
    sbm_free(text->job, text->buffer);
    text->source = NULL;
    text->buffer = NULL;
}

sbm_status sbm_text_refuse_length(sbm_text *text)
{
    return sbm_text_fail(text,
                         "the line is longer than the limit of %d bytes; if it is a list of "
                         "neighbours, use --format adjacency",
                         SBM_MAX_LINE_BYTES);
}

sbm_status sbm_text_more(sbm_text *text)
{
    const size_t kept = (size_t)(text->end - text->at);
    if (kept > SBM_MAX_LINE_BYTES)
        return sbm_text_refuse_length(text);
    /* A list may be read up to the end of the window in the middle of a line. */
    const bool line_open = text->end > text->buffer && !sbm_is_line_end(text->end[-1]);
    char *end = (char *)memmove(text->buffer, text->at, kept) + kept;
    text->at = text->buffer;
    if (text->held_return)
        *end++ = '\r';
    size_t length = 0;
    SBM_TRY(sbm_source_read(text->source, end, READ_BYTES, &length, &text->ended));
    end += length;
    text->held_return = !text->ended && end[-1] == '\r';
    end -= text->held_return;
    if (text->ended && (end > text->buffer ? !sbm_is_line_end(end[-1]) : line_open)) {
        text->open_end = true;
        *end++ = '\n';
    }
    memset(end, '\n', SBM_TEXT_SLACK);
    text->end = end;
    if (text->moved)
        text->moved(text->user, text);
    return SBM_OK;
}

sbm_status sbm_text_line(sbm_text *text, const char **stop)
{
    while ((*stop = sbm_find_line_end(text->at)) == text->end) {
        if (text->ended) {
            *stop = NULL;
            return SBM_OK;
        }
        SBM_TRY(sbm_text_more(text));
    }
    text->at = sbm_skip_order_mark(text->at);
    return SBM_OK;
}

sbm_status sbm_text_skip_space(sbm_text *text)
{
    for (;;) {
        text->at = sbm_skip_blanks(text->at);
        if (text->at == text->end && !text->ended)
            SBM_TRY(sbm_text_more(text));
        else if (text->at < text->end && sbm_is_line_end(*text->at))
            sbm_text_pass_line(text, text->at);
        else
            return SBM_OK;
    }
}

void sbm_text_caveats(const sbm_text *text, char caveats[SBM_CAVEAT_BYTES])
{
    const sbm_source_facts *facts = sbm_source_about(text->source);
    (void)snprintf(
        caveats, SBM_CAVEAT_BYTES, "%s%s%s",
        text->open_end ? "; the last line has no line end, so it may have been cut" : "",
        facts->unchecked ? "; it has no checksum, so damage cannot be ruled out" : "",
        facts->padded ? "; zeros follow its compressed data, so a part may have been lost" : "");
}

static void look_for_damage(sbm_text *text)
{
    size_t length = 0;
    for (int reads = 0; reads < READS_TO_FIND_DAMAGE && !text->ended; reads++)
        if (sbm_source_read(text->source, text->buffer, READ_BYTES, &length, &text->ended) !=
            SBM_OK)
            return;
}

void sbm_text_record_failure(sbm_text *text, uint64_t line, const char *format, ...)
{
    char message[sizeof text->job->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (sbm_source_about(text->source)->compressed)
        look_for_damage(text);
    sbm_record_failure(text->job, SBM_ERROR_INPUT, "%s:%" PRIu64 ": %s%s%s%s", text->name, line,
                       message, *text->columns ? " (reading " : "", text->columns,
                       *text->columns ? ")" : "");
}
