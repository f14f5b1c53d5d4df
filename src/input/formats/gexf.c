/* GEXF 1.1 to 1.3, which Gephi writes. Times are ignored, and nested nodes are nodes like any. */
#include "base/budget.h"
#include "base/random.h"
#include "input/formats/xml.h"

/* Gephi 0.8 wrote a default of `mixed`, and a type on each edge. */
static const sbm_xml_word edge_types[] = {
    {"directed", SBM_DIRECTION_DIRECTED},
    {"undirected", SBM_DIRECTION_UNDIRECTED},
    {"mutual", SBM_DIRECTION_UNDIRECTED},
    {"mixed", SBM_DIRECTION_AUTO},
    {0},
};

/* Where an edge's weight may come from, the least first. */
enum { BY_DEFAULT = 1, BY_LOOSE_ATTVALUE, BY_OWN_WEIGHT, BY_NAMED_ATTVALUE };

/* The declared attribute of edges that is likeliest to hold their weights. */
typedef struct gexf {
    bool of_edges, in_chosen; /* the attributes being declared, and the latest of them */
    uint32_t merit, source;
    uint64_t id_hash;
    sbm_value fallback;
} gexf;

static sbm_field attribute_of(const sbm_xml_element *element, const char *name)
{
    const char *text = sbm_xml_attribute(element, name);
    return (sbm_field){.text = text, .length = (uint32_t)strlen(text)};
}

static void declare_attribute(sbm_xml *xml, const sbm_xml_element *element)
{
    gexf *self = xml->user;
    const sbm_input_options *options = xml->document->reader->options;
    const sbm_field id = attribute_of(element, "id"), title = attribute_of(element, "title");
    const uint32_t merit = SBM_MAX(sbm_document_weight_merit(xml->document, &title),
                                   sbm_document_weight_merit(xml->document, &id));
    self->in_chosen = self->of_edges && merit > self->merit;
    if (!self->in_chosen)
        return;
    const bool named = !xml->document->one_by_default || sbm_field_is(&title, "weight");
    self->merit = merit;
    self->source = named && sbm_reads_weights(options) ? BY_NAMED_ATTVALUE : BY_LOOSE_ATTVALUE;
    self->id_hash = XXH3_64bits(id.text, id.length);
    self->fallback.merit = self->fallback.length = 0;
}

static void offer_weight(sbm_xml *xml, uint32_t source, sbm_field text)
{
    sbm_value_append(sbm_value_claim(&xml->item.extra, text.length ? source : 0), text.text,
                     text.length);
}

static sbm_status begin_edge(sbm_xml *xml, const sbm_xml_element *element)
{
    const gexf *self = xml->user;
    SBM_TRY(sbm_xml_begin_item(xml, element, SBM_ITEM_EDGE));
    if (sbm_reads_weights(xml->document->reader->options))
        offer_weight(xml, BY_DEFAULT,
                     (sbm_field){.text = self->fallback.bytes, .length = self->fallback.length});
    if (xml->document->one_by_default)
        offer_weight(xml, BY_OWN_WEIGHT, attribute_of(element, "weight"));
    return sbm_xml_direction(xml, element, "type", edge_types, &xml->item.direction);
}

/* Where weights are left out, only an edge's own can say that it is none. */
static sbm_status take_attvalue(sbm_xml *xml, const sbm_xml_element *element)
{
    const gexf *self = xml->user;
    sbm_reader *reader = xml->document->reader;
    sbm_field id = attribute_of(element, "for");
    if (!id.length) /* as in version 1.0 */
        id = attribute_of(element, "id");
    if (xml->item.kind != SBM_ITEM_EDGE || !self->merit ||
        XXH3_64bits(id.text, id.length) != self->id_hash)
        return SBM_OK;
    if (!sbm_reads_weights(reader->options)) {
        reader->report->weights_left_out = true;
        return SBM_OK;
    }
    if (xml->item.extra.merit == self->source)
        return sbm_text_fail(&reader->text,
                             "the edge has several weights, as for different times; export one "
                             "period, or a static graph");
    offer_weight(xml, self->source, attribute_of(element, "value"));
    return SBM_OK;
}

static sbm_status open_element(sbm_xml *xml, const sbm_xml_element *element)
{
    gexf *self = xml->user;
    if (strcmp(element->name, "edge") == 0)
        return begin_edge(xml, element);
    if (strcmp(element->name, "attvalue") == 0)
        return take_attvalue(xml, element);
    if (strcmp(element->name, "node") == 0) {
        SBM_TRY(sbm_xml_begin_item(xml, element, SBM_ITEM_NODE));
        sbm_xml_take(element, "label", &xml->item.extra);
    } else if (strcmp(element->name, "attributes") == 0) {
        self->of_edges = strcmp(sbm_xml_attribute(element, "class"), "edge") == 0;
    } else if (strcmp(element->name, "attribute") == 0) {
        declare_attribute(xml, element);
    } else if (strcmp(element->name, "default") == 0 && self->in_chosen) {
        sbm_xml_pass_over(xml, element, sbm_value_claim(&self->fallback, 1));
    } else if (strcmp(element->name, "graph") == 0) {
        SBM_TRY(sbm_xml_count_graph(xml, element));
        return sbm_xml_direction(xml, element, "defaultedgetype", edge_types,
                                 &xml->document->direction);
    }
    return SBM_OK;
}

static sbm_status parse(sbm_document *document)
{
    sbm_reader *reader = document->reader;
    gexf *self = sbm_alloc(reader->text.job, 1, sizeof *self, "the GEXF attributes");
    if (!self)
        return SBM_ERROR_MEMORY;
    sbm_describe(reader, "GEXF");
    document->one_by_default =
        !sbm_reads_weights(reader->options) || sbm_wants_usual_weights(reader->options);
    const sbm_status status = sbm_xml_parse(document, "gexf", open_element, self);
    sbm_free(reader->text.job, self);
    return status;
}

sbm_status sbm_read_gexf(sbm_reader *reader)
{
    return sbm_read_document(reader, parse);
}
