/* GEXF 1.1 to 1.3, which Gephi writes. Times are ignored, and nested nodes are nodes like any. */
#include "input/formats/xml.h"

/* Gephi 0.8 wrote a default of `mixed`, and a type on each edge. */
static const sbm_xml_word edge_types[] = {
    {"directed", SBM_DIRECTION_DIRECTED},
    {"undirected", SBM_DIRECTION_UNDIRECTED},
    {"mutual", SBM_DIRECTION_UNDIRECTED},
    {"mixed", SBM_DIRECTION_AUTO},
    {0},
};

static sbm_status open_element(sbm_xml *xml, const sbm_xml_element *element)
{
    if (strcmp(element->name, "edge") == 0) {
        SBM_TRY(sbm_xml_begin_item(xml, element, SBM_ITEM_EDGE));
        sbm_xml_take(element, "weight", &xml->item.extra);
        return sbm_xml_direction(xml, element, "type", edge_types, &xml->item.direction);
    }
    if (strcmp(element->name, "node") == 0) {
        SBM_TRY(sbm_xml_begin_item(xml, element, SBM_ITEM_NODE));
        sbm_xml_take(element, "label", &xml->item.extra);
    } else if (strcmp(element->name, "graph") == 0) {
        SBM_TRY(sbm_xml_count_graph(xml, element));
        return sbm_xml_direction(xml, element, "defaultedgetype", edge_types,
                                 &xml->document->direction);
    }
    return SBM_OK;
}

static sbm_status parse(sbm_document *document)
{
    sbm_describe(document->reader, "GEXF");
    return sbm_xml_parse(document, "gexf", open_element, NULL);
}

sbm_status sbm_read_gexf(sbm_reader *reader)
{
    return sbm_read_document(reader, parse);
}
