#include "input/formats/xml.h"

#include <expat.h>
#include <malloc.h>
#include <stdlib.h>

#include "base/budget.h"

/* Expat holds the longest tag a few times over, and every distinct name. */
#define PARSER_BYTES (4 * SBM_MIB)
enum { PIECE_BYTES = 64 * 1024 };

typedef struct parsing {
    sbm_xml xml;
    sbm_text *text;
    XML_Parser parser;
    uint64_t first_line;
    uint32_t depth;
    size_t allocated;
    bool past_limit;
} parsing;

/* Expat's allocator has no argument for its owner. */
static _Thread_local parsing *running;

static void *resize(void *memory, size_t bytes)
{
    const size_t others = running->allocated - malloc_usable_size(memory);
    if (bytes > PARSER_BYTES || others + bytes > PARSER_BYTES) {
        running->past_limit = true;
        return NULL;
    }
    void *resized = realloc(memory, SBM_MAX(bytes, 1));
    if (resized)
        running->allocated = others + malloc_usable_size(resized);
    return resized;
}

static void *allocate(size_t bytes)
{
    return resize(NULL, bytes);
}

static void release(void *memory)
{
    running->allocated -= malloc_usable_size(memory);
    free(memory);
}

/* Brings the text's line up to the parser's, for messages. False if the job has failed, after
 * which expat may still make a few calls. */
static bool catch_up(parsing *self)
{
    self->text->line = self->first_line + XML_GetCurrentLineNumber(self->parser) - 1;
    return sbm_job_status(self->text->job) == SBM_OK;
}

static void stop_unless_ok(parsing *self, sbm_status status)
{
    if (status != SBM_OK)
        (void)XML_StopParser(self->parser, XML_FALSE);
}

static sbm_status open_element(parsing *self, const sbm_xml_element *element)
{
    sbm_xml *xml = &self->xml;
    SBM_TRY(sbm_document_check_depth(xml->document, element->depth));
    if (element->depth > 1)
        return xml->passed_depth ? SBM_OK : xml->open(xml, element);
    if (strcmp(element->name, xml->root) == 0)
        return SBM_OK;
    return sbm_text_fail(self->text, "the root element is <%s>, not <%s>; check --format",
                         SBM_SHOW(element->name, strlen(element->name)), xml->root);
}

static void on_start(void *user, const char *name, const char **attributes)
{
    parsing *self = user;
    const char *colon = strchr(name, ':');
    const sbm_xml_element element = {colon ? colon + 1 : name, attributes, ++self->depth};
    if (catch_up(self))
        stop_unless_ok(self, open_element(self, &element));
}

static void on_end(void *user, const char *name)
{
    (void)name;
    parsing *self = user;
    sbm_xml *xml = &self->xml;
    if (self->depth == xml->passed_depth) {
        xml->passed_depth = 0;
        xml->captured = NULL;
    }
    if (self->depth-- == xml->item_depth && catch_up(self))
        stop_unless_ok(self, sbm_item_end(&xml->item, xml->document));
}

static void on_text(void *user, const char *text, int length)
{
    sbm_value_append(((parsing *)user)->xml.captured, text, (size_t)length);
}

/* Without a subset there are no entities to expand, and expat reads no other file by itself. */
static void on_doctype(void *user, const char *name, const char *system_id, const char *public_id,
                       int has_subset)
{
    (void)name, (void)system_id, (void)public_id;
    parsing *self = user;
    if (has_subset && catch_up(self))
        stop_unless_ok(self, sbm_text_fail(self->text, "the DOCTYPE has declarations of its own, "
                                                       "which are not read; expand them with "
                                                       "xmllint --noent --dropdtd"));
}

static sbm_status refuse(parsing *self, bool at_end)
{
    sbm_text *text = self->text;
    const enum XML_Error error = XML_GetErrorCode(self->parser);
    if (!catch_up(self))
        return sbm_job_status(text->job);
    if (self->past_limit)
        return sbm_text_fail(text,
                             "a tag or a comment is too long, or the names too many, for the XML "
                             "parser's limit of %zuM; check that the file is not damaged",
                             PARSER_BYTES / SBM_MIB);
    if (error == XML_ERROR_NO_MEMORY)
        return sbm_fail(text->job, SBM_ERROR_MEMORY, "%s: the system has no memory to parse XML",
                        text->name);
    if (at_end)
        return sbm_text_fail(text, "the XML is truncated; get a fresh copy");
    return sbm_text_fail(text, "the XML is malformed: %s; mend it, or export it again as UTF-8",
                         XML_ErrorString(error));
}

static sbm_status feed(parsing *self)
{
    sbm_text *text = self->text;
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_start, on_end);
    XML_SetCharacterDataHandler(self->parser, on_text);
    XML_SetStartDoctypeDeclHandler(self->parser, on_doctype);
    while (text->at < text->end || !text->ended) {
        /* A line end that the text added would make a cut inside a tag look like a mistake. */
        const ptrdiff_t left = text->end - text->at;
        const int length = (int)SBM_MIN(left, PIECE_BYTES);
        const int added = text->open_end && length == left && length > 0;
        if (XML_Parse(self->parser, text->at, length - added, XML_FALSE) != XML_STATUS_OK)
            return refuse(self, false);
        text->at += length;
        if (text->at == text->end && !text->ended)
            SBM_TRY(sbm_text_more(text));
    }
    if (XML_Parse(self->parser, "", 0, XML_TRUE) != XML_STATUS_OK)
        return refuse(self, true);
    (void)catch_up(self);
    text->line += text->open_end;
    text->open_end = false; /* the root's end tag rules out a cut */
    return SBM_OK;
}

sbm_status sbm_xml_parse(sbm_document *document, const char *root,
                         sbm_status (*open)(sbm_xml *xml, const sbm_xml_element *element),
                         void *user)
{
    sbm_text *text = &document->reader->text;
    sbm_job *job = text->job;
    SBM_TRY(sbm_text_skip_space(text));
    SBM_TRY(sbm_charge(job, PARSER_BYTES, "the XML parser"));
    parsing *self = running = sbm_alloc(job, 1, sizeof *self, "the XML parser");
    if (self) {
        self->xml.document = document;
        self->xml.open = open;
        self->xml.root = root;
        self->xml.user = user;
        self->text = text;
        self->first_line = text->line;
        /* What came as UTF-16 still says so, and is UTF-8 by now. */
        const char *encoding = sbm_source_about(text->source)->transcoded ? "UTF-8" : NULL;
        self->parser = XML_ParserCreate_MM(
            encoding, &(XML_Memory_Handling_Suite){allocate, resize, release}, NULL);
        if (self->parser)
            (void)feed(self);
        else
            sbm_record_failure(job, SBM_ERROR_MEMORY, "the system has no memory to parse XML");
        XML_ParserFree(self->parser);
    }
    running = NULL;
    sbm_free(job, self);
    sbm_refund(job, PARSER_BYTES);
    return sbm_job_status(job);
}
