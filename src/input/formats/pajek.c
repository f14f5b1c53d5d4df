/* Pajek's networks: sections that each start with a *Keyword, over vertices numbered from 1. A
 * project file's partitions and vectors are passed over, and all relations make one graph. */
#include <inttypes.h>

#include "input/formats/document.h"
#include "input/tokens.h"

typedef enum section { NETWORK, VERTICES, PAIRS, LISTS, MATRIX, OTHER_DATA } section;

typedef struct pajek {
    sbm_document *document;
    sbm_text *text;
    sbm_separators blanks;
    section section;
    sbm_direction direction;
    bool has_vertices;
    uint64_t cells; /* of the matrix, so far */
    uint64_t line;  /* the one being read; the text leaves it with its last token */
} pajek;

static const sbm_field none = {.text = ""};

/* Like sbm_next_token, but it stays at the end of the line. */
static sbm_status advance(pajek *self, sbm_field *token)
{
    return token->text ? sbm_next_token(self->text, &self->blanks, token) : SBM_OK;
}

static sbm_status read_vertex(pajek *self, const sbm_field *token, uint64_t *vertex)
{
    const uint64_t count = self->document->numbered;
    if (token->text && sbm_field_count(token, vertex) && *vertex >= 1 && *vertex <= count)
        return SBM_OK;
    return sbm_text_fail_at(self->text, self->line,
                            "expected a vertex from 1 to %" PRIu64 ", not '%s'; mend the line, or "
                            "the count after *Vertices",
                            count, token->text ? SBM_SHOW_FIELD(token) : "");
}

static sbm_field spell(uint64_t vertex, char *digits)
{
    return (sbm_field){digits, .length = (uint32_t)(sbm_table_number(digits, vertex) - digits)};
}

static sbm_status add_link(pajek *self, uint64_t source, uint64_t target, const sbm_field *weight)
{
    sbm_document *document = self->document;
    const bool two_mode = document->two_mode;
    if (two_mode && (source <= document->left_nodes) == (target <= document->left_nodes))
        return sbm_text_fail_at(self->text, self->line,
                                "%" PRIu64 " and %" PRIu64 " are of one mode; mend the line, or "
                                "drop the second count after *Vertices",
                                source, target);
    const bool turned = two_mode && source > target;
    char digits[2][SBM_TEXT_SLACK];
    const sbm_field ends[2] = {spell(turned ? target : source, digits[0]),
                               spell(turned ? source : target, digits[1])};
    return sbm_document_edge(document, ends, weight,
                             two_mode ? SBM_DIRECTION_UNDIRECTED : self->direction);
}

static sbm_status read_vertex_line(pajek *self, sbm_field *token)
{
    uint64_t vertex = 0;
    SBM_TRY(read_vertex(self, token, &vertex));
    SBM_TRY(advance(self, token));
    char digits[SBM_TEXT_SLACK];
    const sbm_field id = spell(vertex, digits);
    return sbm_document_node(self->document, &id, token->text ? token : &none,
                             vertex <= self->document->left_nodes ? SBM_LEFT : SBM_RIGHT);
}

static bool is_parameter(const sbm_field *token)
{
    static const char *const names[] = {"w",  "c",   "p",  "s",  "a",  "ap",   "l",
                                        "lp", "lr",  "lc", "la", "h1", "lphi", "h2",
                                        "a1", "fos", "k1", "a2", "k2", "font"};
    for (size_t i = 0; i < SBM_COUNT(names); i++)
        if (sbm_field_is(token, names[i]))
            return true;
    return !token->quoted && sbm_is_comment_mark(*token->text);
}

/* [RELATION:] SOURCE TARGET [WEIGHT], or in a list SOURCE TARGET TARGET and so on. */
static sbm_status read_link_line(pajek *self, sbm_field *token)
{
    uint64_t source = 0, target = 0;
    if (token->length && token->text[token->length - 1] == ':')
        SBM_TRY(advance(self, token));
    SBM_TRY(read_vertex(self, token, &source));
    SBM_TRY(advance(self, token));
    while (self->section == LISTS && token->text) {
        SBM_TRY(read_vertex(self, token, &target));
        SBM_TRY(add_link(self, source, target, &none));
        SBM_TRY(advance(self, token));
    }
    if (self->section == LISTS)
        return SBM_OK;
    SBM_TRY(read_vertex(self, token, &target));
    SBM_TRY(advance(self, token));
    /* Drawing parameters have short names, and anything else is a weight, if only a bad one. */
    const bool weighed =
        token->text &&
        (sbm_field_is_amount(token) ||
         (sbm_reads_weights(self->document->reader->options) && !is_parameter(token)));
    return add_link(self, source, target, weighed ? token : &none);
}

/* A two-mode matrix has a row for each vertex of the first mode, and a column for each other. */
static uint64_t matrix_columns(const sbm_document *document)
{
    return document->numbered - document->left_nodes;
}

static uint64_t matrix_cells(const sbm_document *document)
{
    return (document->two_mode ? document->left_nodes : document->numbered) *
           matrix_columns(document);
}

static sbm_status read_matrix_line(pajek *self, sbm_field *token)
{
    const sbm_document *document = self->document;
    const uint64_t columns = matrix_columns(document);
    for (; token->text; self->cells++) {
        if (!columns || self->cells == matrix_cells(document) || !sbm_field_is_amount(token))
            return sbm_text_fail(self->text,
                                 "'%s' is not among the matrix's %" PRIu64 " numbers; mend it, or "
                                 "the count after *Vertices",
                                 SBM_SHOW_FIELD(token), matrix_cells(document));
        if (!sbm_field_is_zero(token))
            SBM_TRY(add_link(self, self->cells / columns + 1,
                             document->left_nodes + self->cells % columns + 1, token));
        SBM_TRY(advance(self, token));
    }
    return SBM_OK;
}

static sbm_status end_section(pajek *self)
{
    if (self->section != MATRIX || self->cells == matrix_cells(self->document))
        return SBM_OK;
    return sbm_text_fail_at(self->text, self->line,
                            "the matrix is truncated: it has %" PRIu64 " of its %" PRIu64
                            " numbers; get a fresh copy",
                            self->cells, matrix_cells(self->document));
}

/* *Vertices COUNT [COUNT OF THE FIRST MODE] */
static sbm_status read_counts(pajek *self, sbm_field *token)
{
    sbm_document *document = self->document;
    SBM_TRY(advance(self, token));
    if (!token->text || !sbm_field_count(token, &document->numbered))
        return sbm_text_fail_at(self->text, self->line, "*Vertices needs a count after it");
    SBM_TRY(sbm_check_declared(self->text, document->numbered, 0));
    SBM_TRY(advance(self, token));
    uint64_t first_mode = 0;
    document->two_mode = token->text && sbm_field_count(token, &first_mode) && first_mode > 0 &&
                         first_mode < document->numbered;
    document->left_nodes = document->two_mode ? first_mode : 0;
    self->has_vertices = true;
    return SBM_OK;
}

static sbm_status begin_section(pajek *self, sbm_field *token)
{
    static const struct {
        const char *keyword;
        section section;
        bool directed;
    } sections[] = {
        {"*network", NETWORK, false},    {"*vertices", VERTICES, false},
        {"*arcs", PAIRS, true},          {"*edges", PAIRS, false},
        {"*arcslist", LISTS, true},      {"*edgeslist", LISTS, false},
        {"*matrix", MATRIX, true},       {"*partition", OTHER_DATA, false},
        {"*vector", OTHER_DATA, false},  {"*permutation", OTHER_DATA, false},
        {"*cluster", OTHER_DATA, false}, {"*hierarchy", OTHER_DATA, false},
    };
    SBM_TRY(end_section(self));
    size_t i = 0;
    while (i < SBM_COUNT(sections) && !sbm_field_is(token, sections[i].keyword))
        i++;
    if (i == SBM_COUNT(sections))
        return sbm_text_fail(self->text,
                             "the section %s is not read; save the network alone, as a .net file",
                             SBM_SHOW_FIELD(token));
    const section next = sections[i].section;
    if (next == VERTICES && self->section == OTHER_DATA)
        return SBM_OK; /* it gives the length of that data */
    if (next <= VERTICES && self->has_vertices)
        return sbm_document_refuse_second(self->document);
    self->section = next;
    self->direction = sections[i].directed ? SBM_DIRECTION_DIRECTED : SBM_DIRECTION_UNDIRECTED;
    self->cells = 0;
    return next == VERTICES ? read_counts(self, token) : SBM_OK;
}

static sbm_status read_line(pajek *self, sbm_field *token)
{
    if (!token->quoted && token->text[0] == '*')
        return begin_section(self, token);
    switch (self->section) {
    case NETWORK:
        return sbm_text_fail(self->text, "expected Pajek's *Vertices, not '%s'; check --format",
                             SBM_SHOW_FIELD(token));
    case VERTICES:
        return read_vertex_line(self, token);
    case MATRIX:
        return read_matrix_line(self, token);
    case OTHER_DATA:
        return SBM_OK;
    default:
        return read_link_line(self, token);
    }
}

/* Drawing parameters and comments may hold any quotes, so they are not cut into tokens. */
static sbm_status pass_rest(sbm_text *text)
{
    const char *stop = NULL;
    SBM_TRY(sbm_text_line(text, &stop));
    if (stop)
        sbm_text_pass_line(text, stop);
    return SBM_OK;
}

static sbm_status parse(sbm_document *document)
{
    sbm_text *text = &document->reader->text;
    pajek self = {.document = document, .text = text};
    sbm_set_separators(&self.blanks, " \t");
    sbm_describe(document->reader, "a Pajek network");
    document->one_by_default = true;
    const sbm_input_options *options = document->reader->options;
    if (sbm_reads_weights(options) && !sbm_wants_usual_weights(options) &&
        strcmp(options->weights, "3") != 0)
        return sbm_text_fail(text, "Pajek's weights have no name; use --weights weight");
    for (;;) {
        bool more = false;
        SBM_TRY(sbm_start_line(text, &more));
        if (!more)
            return end_section(&self);
        self.line = text->line;
        sbm_field token;
        SBM_TRY(sbm_next_token(text, &self.blanks, &token));
        if (token.text && (token.quoted || !sbm_is_comment_mark(*token.text)))
            SBM_TRY(read_line(&self, &token));
        else
            document->reader->report->skipped++;
        if (token.text)
            SBM_TRY(pass_rest(text));
    }
}

sbm_status sbm_read_pajek(sbm_reader *reader)
{
    return sbm_read_document(reader, parse);
}
