/* XML as a stream of elements, parsed by libexpat in bounded memory. */
#ifndef SBM_INPUT_FORMATS_XML_H
#define SBM_INPUT_FORMATS_XML_H

#include "input/formats/item.h"

typedef struct sbm_xml_element {
    const char *name;        /* without its namespace's prefix */
    const char **attributes; /* name, value, name, value, NULL */
    uint32_t depth;          /* 1 for the root */
} sbm_xml_element;

typedef struct sbm_xml sbm_xml;

/* What a format's `open` works with. The item ends with its element, or when the next begins. */
struct sbm_xml {
    sbm_document *document;
    sbm_status (*open)(sbm_xml *xml, const sbm_xml_element *element);
    const char *root;
    void *user;

    sbm_item item;
    uint32_t item_depth;
    uint32_t passed_depth; /* of the element whose content is being passed over, or 0 */
    sbm_value *captured;   /* gets the text of that content */
    bool has_graph;
};

/* Calls `open` for each element inside the root, which must have that name. */
sbm_status sbm_xml_parse(sbm_document *document, const char *root,
                         sbm_status (*open)(sbm_xml *xml, const sbm_xml_element *element),
                         void *user);

/* Empty if the element has none of that name. */
const char *sbm_xml_attribute(const sbm_xml_element *element, const char *name);

/* No element inside this one is opened. Its text goes to `value`, unless that is NULL. */
void sbm_xml_pass_over(sbm_xml *xml, const sbm_xml_element *element, sbm_value *value);

/* Begins a node from its `id`, or an edge from its `source` and `target`. */
sbm_status sbm_xml_begin_item(sbm_xml *xml, const sbm_xml_element *element, sbm_item_kind kind);

/* Sets the value from an attribute, if the element has it. */
void sbm_xml_take(const sbm_xml_element *element, const char *name, sbm_value *value);

/* The words that an attribute may hold, up to one that is NULL. */
typedef struct sbm_xml_word {
    const char *word;
    sbm_direction direction;
} sbm_xml_word;

/* Leaves `*direction` alone if the attribute is absent, and fails at an unknown word. */
sbm_status sbm_xml_direction(sbm_xml *xml, const sbm_xml_element *element, const char *name,
                             const sbm_xml_word *words, sbm_direction *direction);

/* For a `graph` element. Fails at a second one under the root. */
sbm_status sbm_xml_count_graph(sbm_xml *xml, const sbm_xml_element *element);

#endif
