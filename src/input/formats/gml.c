/* GML: pairs of a key and a value, which is a number, a string or a list of pairs in brackets. */
#include <ctype.h>
#include <stdlib.h>

#include "base/budget.h"
#include "input/formats/item.h"

enum { GRAPH_DEPTH = 1, ITEM_DEPTH = 2 };

/* The keys that matter. Any other is read only for its merit as a weight. */
typedef enum key { GRAPH, NODE, EDGE, DIRECTED, ID, SOURCE, TARGET, LABEL, NAME, OTHER } key;

typedef struct gml {
    sbm_document *document;
    sbm_text *text;
    uint32_t depth;
    bool in_graph, has_graph;
    sbm_item item;
} gml;

static bool is_mark(const sbm_field *token, char mark)
{
    return token->text && !token->quoted && token->text[0] == mark;
}

/* Returns what follows the token at text->at, or text->end if it may go on. */
static const char *scan_token(const sbm_text *text, sbm_field *token)
{
    const char *at = text->at;
    const char *after = at + 1;
    *token = (sbm_field){.text = at + (*at == '"'), .quoted = *at == '"'};
    if (*at == '"') {
        const char *closing = memchr(after, '"', (size_t)(text->end - after));
        after = closing ? closing + 1 : text->end;
    } else if (*at == '#') {
        after = sbm_find_line_end(at);
    } else if (*at != '[' && *at != ']') {
        while (!sbm_is_space(*after) && *after != '[' && *after != ']' && *after != '"')
            after++;
    }
    token->length = (uint32_t)(after - token->text - token->quoted);
    return after;
}

static sbm_status refuse_cut(sbm_text *text)
{
    return sbm_text_fail(text, "the GML is truncated, or a quote or a bracket is not closed; get "
                               "a fresh copy");
}

/* Passes comments. token->text is NULL at the end, and otherwise lasts until the next call. */
static sbm_status next_token(sbm_text *text, sbm_field *token)
{
    for (;;) {
        SBM_TRY(sbm_text_skip_space(text));
        *token = (sbm_field){0};
        if (text->at == text->end)
            return SBM_OK;
        const char *after = scan_token(text, token);
        if (after - text->at > SBM_MAX_LINE_BYTES)
            return sbm_text_fail(text,
                                 "a value is longer than the limit of %d bytes; check the quotes",
                                 SBM_MAX_LINE_BYTES);
        if (after == text->end) {
            SBM_TRY(text->ended ? refuse_cut(text) : sbm_text_more(text));
            continue;
        }
        for (const char *at = text->at; token->quoted && (at = sbm_find_line_end(at)) < after;
             at = sbm_after_line(at, text->end))
            text->line++;
        text->at = after;
        if (!is_mark(token, '#'))
            return SBM_OK;
    }
}

/* Reads &amp; or &#233; at `at`, which a quote follows somewhere. Returns its length, or 0. */
static size_t read_entity(const char *at, uint32_t *point)
{
    static const struct {
        const char *name;
        char meaning;
    } entities[] = {
        {"&amp;", '&'}, {"&quot;", '"'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&apos;", '\''}};
    for (size_t i = 0; i < SBM_COUNT(entities); i++) {
        *point = (uint32_t)entities[i].meaning;
        if (strncmp(at, entities[i].name, strlen(entities[i].name)) == 0)
            return strlen(entities[i].name);
    }
    const bool hexadecimal = at[1] == '#' && at[2] == 'x';
    const char *digits = at + 2 + hexadecimal;
    if (at[1] != '#' || !isxdigit((unsigned char)*digits))
        return 0;
    char *end = NULL;
    const unsigned long number = strtoul(digits, &end, hexadecimal ? 16 : 10);
    *point = (uint32_t)number;
    return *end == ';' && number > 0 && number <= 0x10FFFF ? (size_t)(end + 1 - at) : 0;
}

static void append_utf8(sbm_value *value, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    const unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    char bytes[4];
    for (unsigned i = more; i; i--, point >>= 6)
        bytes[i] = (char)(0x80 | (point & 0x3F));
    bytes[0] = (char)(leads[more] | point);
    sbm_value_append(value, bytes, more + 1);
}

static void set_value(sbm_value *value, const sbm_field *token)
{
    const char *at = token->text;
    const char *end = at + token->length;
    for (const char *mark; token->quoted && (mark = memchr(at, '&', (size_t)(end - at)));) {
        uint32_t point = 0;
        const size_t length = read_entity(mark, &point);
        sbm_value_append(value, at, (size_t)(mark - at));
        append_utf8(value, length ? point : '&');
        at = mark + SBM_MAX(length, 1);
    }
    sbm_value_append(value, at, (size_t)(end - at));
}

static key key_of(const sbm_field *token)
{
    static const char *const names[] = {"graph",  "node",   "edge",  "directed", "id",
                                        "source", "target", "label", "name"};
    key found = GRAPH;
    while (found < OTHER && !sbm_field_is(token, names[found]))
        found++;
    return found;
}

/* networkx keeps a node's identity in `label`, and igraph in `name`. */
static sbm_value *place_for(sbm_item *item, key name, uint32_t weight_merit)
{
    if (item->kind == SBM_ITEM_NODE && name == ID)
        return sbm_value_claim(&item->ids[0], 1);
    if (item->kind == SBM_ITEM_NODE)
        return sbm_value_claim(&item->extra, name == LABEL ? 2 : name == NAME);
    if (name == SOURCE || name == TARGET)
        return sbm_value_claim(&item->ids[name == TARGET], 1);
    return sbm_value_claim(&item->extra, weight_merit);
}

static sbm_status open_list(gml *self, key name)
{
    SBM_TRY(sbm_document_check_depth(self->document, ++self->depth));
    if (self->depth == GRAPH_DEPTH && name == GRAPH) {
        if (self->has_graph)
            return sbm_document_refuse_second(self->document);
        self->in_graph = self->has_graph = true;
    } else if (self->depth == ITEM_DEPTH && self->in_graph && (name == NODE || name == EDGE)) {
        sbm_item_begin(&self->item, name == NODE ? SBM_ITEM_NODE : SBM_ITEM_EDGE);
    }
    return SBM_OK;
}

static sbm_status close_list(gml *self)
{
    self->in_graph &= self->depth > GRAPH_DEPTH;
    return self->depth-- == ITEM_DEPTH ? sbm_item_end(&self->item, self->document) : SBM_OK;
}

/* Gephi also writes `directed` in each edge. */
static sbm_status read_direction(gml *self, const sbm_field *value, sbm_direction *direction)
{
    *direction = sbm_field_is(value, "1") ? SBM_DIRECTION_DIRECTED : SBM_DIRECTION_UNDIRECTED;
    if (sbm_field_is(value, "1") || sbm_field_is(value, "0"))
        return SBM_OK;
    return sbm_text_fail(self->text, "directed is '%s'; write 1 or 0", SBM_SHOW_FIELD(value));
}

static sbm_status read_pair(gml *self, sbm_field *token)
{
    if (token->quoted || !(isalpha((unsigned char)*token->text) || *token->text == '_'))
        return sbm_text_fail(self->text,
                             "expected a key of GML, not '%s'; check the quotes and "
                             "brackets before it, or --format",
                             SBM_SHOW_FIELD(token));
    const key name = key_of(token);
    const bool in_item = self->item.kind && self->depth == ITEM_DEPTH;
    const bool in_edge = in_item && self->item.kind == SBM_ITEM_EDGE;
    const uint32_t weight_merit =
        in_edge && name >= LABEL ? sbm_document_weight_merit(self->document, token) : 0;
    SBM_TRY(next_token(self->text, token));
    if (!token->text)
        return refuse_cut(self->text);
    if (is_mark(token, ']'))
        return sbm_text_fail(self->text, "a key has no value; mend it, or export the graph again");
    if (is_mark(token, '['))
        return open_list(self, name);
    if (name == DIRECTED && (in_edge || (self->in_graph && self->depth == GRAPH_DEPTH)))
        return read_direction(self, token,
                              in_edge ? &self->item.direction : &self->document->direction);
    if (in_item)
        set_value(place_for(&self->item, name, weight_merit), token);
    return SBM_OK;
}

static sbm_status read_pairs(gml *self)
{
    for (;;) {
        sbm_field token;
        SBM_TRY(next_token(self->text, &token));
        if (!token.text)
            break;
        SBM_TRY(is_mark(&token, ']') && self->depth ? close_list(self) : read_pair(self, &token));
    }
    if (self->depth)
        return refuse_cut(self->text);
    if (!self->has_graph)
        return sbm_text_fail_at(self->text, 1, "there is no graph [ ... ] of GML; check --format");
    self->text->open_end = false; /* the closing bracket rules out a cut */
    return SBM_OK;
}

static sbm_status parse(sbm_document *document)
{
    sbm_text *text = &document->reader->text;
    gml *self = sbm_alloc(text->job, 1, sizeof *self, "the GML parser");
    if (!self)
        return SBM_ERROR_MEMORY;
    self->document = document;
    self->text = text;
    sbm_describe(document->reader, "GML");
    const sbm_status status = read_pairs(self);
    sbm_free(text->job, self);
    return status;
}

sbm_status sbm_read_gml(sbm_reader *reader)
{
    return sbm_read_document(reader, parse);
}
