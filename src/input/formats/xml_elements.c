/* What GraphML and GEXF read alike from an element. */
#include <strings.h>

#include "input/formats/xml.h"

const char *sbm_xml_attribute(const sbm_xml_element *element, const char *name)
{
    for (const char **each = element->attributes; *each; each += 2)
        if (strcmp(each[0], name) == 0)
            return each[1];
    return "";
}

void sbm_xml_pass_over(sbm_xml *xml, const sbm_xml_element *element, sbm_value *value)
{
    xml->passed_depth = element->depth;
    xml->captured = value;
}

void sbm_xml_take(const sbm_xml_element *element, const char *name, sbm_value *value)
{
    const char *text = sbm_xml_attribute(element, name);
    sbm_value_append(sbm_value_claim(value, *text != '\0'), text, strlen(text));
}

sbm_status sbm_xml_begin_item(sbm_xml *xml, const sbm_xml_element *element, sbm_item_kind kind)
{
    SBM_TRY(sbm_item_end(&xml->item, xml->document));
    sbm_item_begin(&xml->item, kind);
    xml->item_depth = element->depth;
    sbm_xml_take(element, kind == SBM_ITEM_NODE ? "id" : "source", &xml->item.ids[0]);
    sbm_xml_take(element, "target", &xml->item.ids[1]);
    return SBM_OK;
}

sbm_status sbm_xml_direction(sbm_xml *xml, const sbm_xml_element *element, const char *name,
                             const sbm_xml_word *words, sbm_direction *direction)
{
    const char *given = sbm_xml_attribute(element, name);
    const sbm_xml_word *known = words;
    while (known->word && strcasecmp(known->word, given) != 0)
        known++;
    if (known->word)
        *direction = known->direction;
    if (known->word || !*given)
        return SBM_OK;
    return sbm_text_fail(&xml->document->reader->text, "%s=\"%s\" is not known; write %s or %s",
                         name, SBM_SHOW(given, strlen(given)), words[0].word, words[1].word);
}

sbm_status sbm_xml_count_graph(sbm_xml *xml, const sbm_xml_element *element)
{
    if (element->depth == 2 && xml->has_graph)
        return sbm_document_refuse_second(xml->document);
    xml->has_graph = true;
    return SBM_OK;
}
