#include "input/tokens.h"

#include <stdio.h>

void sbm_set_separators(sbm_separators *separators, const char *list)
{
    *separators = (sbm_separators){
        .skips = {[' '] = true, ['\t'] = true},
        .stops = {['\0'] = true, ['\n'] = true, ['\r'] = true},
    };
    (void)snprintf(separators->list, sizeof separators->list, "%s", list);
    for (; *list; list++)
        separators->skips[(uint8_t)*list] = separators->stops[(uint8_t)*list] = true;
}

sbm_status sbm_start_line(sbm_text *text, bool *more)
{
    if (text->end - text->at < SBM_TEXT_SLACK && !text->ended)
        SBM_TRY(sbm_text_more(text));
    text->at = sbm_skip_order_mark(text->at);
    *more = text->at < text->end;
    return SBM_OK;
}

/* Returns what follows the field. */
static const char *scan_token(const sbm_text *text, const sbm_separators *separators,
                              sbm_field *field, uint32_t *lines)
{
    const char *at = text->at;
    if (*at == '"') {
        const char *after = sbm_scan_quoted(at, text->end, separators->list, field, lines);
        if (after != at)
            return after;
    }
    *field = (sbm_field){.text = at};
    for (;; at++) {
        while (!separators->stops[(uint8_t)*at])
            at++;
        if (*at)
            break;
        field->control = true;
    }
    sbm_trim_field(field, at);
    return at;
}

sbm_status sbm_next_token(sbm_text *text, const sbm_separators *separators, sbm_field *field)
{
    for (;;) {
        while (separators->skips[(uint8_t)*text->at])
            text->at++;
        field->text = NULL;
        if (sbm_is_line_end(*text->at) && text->at < text->end) {
            sbm_text_pass_line(text, text->at);
            return SBM_OK;
        }
        uint32_t lines = 0;
        const char *after =
            text->at < text->end ? scan_token(text, separators, field, &lines) : text->end;
        if (after < text->end) {
            text->at = after;
            text->line += lines;
            return SBM_OK;
        }
        if (text->ended || text->end - text->at > (ptrdiff_t)SBM_FIELD_BYTES(SBM_MAX_ID_BYTES))
            return sbm_text_fail(text,
                                 "a quote is not closed, or an id is longer than the limit of %d "
                                 "bytes; check the separator and the quotes",
                                 SBM_MAX_ID_BYTES);
        SBM_TRY(sbm_text_more(text));
    }
}
