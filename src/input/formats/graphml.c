/* GraphML. Nested graphs are part of the outer one, and ports are ignored. */
#include "base/budget.h"
#include "base/random.h"
#include "input/formats/xml.h"

/* networkx declares a key for each type that an attribute takes, so there may be a few. */
enum { MOST_KEYS = 64 };

/* An attribute that may give the nodes' labels or the edges' weights. */
typedef struct key {
    uint64_t id_hash;
    sbm_item_kind kind;
    uint32_t merit;
} key;

typedef struct graphml {
    key keys[MOST_KEYS];
    uint32_t key_count;
    uint32_t weight_merit; /* of the key that was declared last */
    uint32_t best_weight_merit;
    sbm_value default_weight;
    sbm_direction defaults[SBM_MAX_NESTING + 1]; /* for the edges inside each open element */
} graphml;

static uint64_t hash_of(const sbm_xml_element *element, const char *name)
{
    const char *id = sbm_xml_attribute(element, name);
    return XXH3_64bits(id, strlen(id));
}

static sbm_status declare_key(sbm_xml *xml, const sbm_xml_element *element)
{
    graphml *self = xml->user;
    const char *domain = sbm_xml_attribute(element, "for");
    const char *text = sbm_xml_attribute(element, "attr.name");
    if (!*text)
        text = sbm_xml_attribute(element, "id");
    const sbm_field name = {.text = text, .length = (uint32_t)strlen(text)};
    /* igraph keeps a node's identity in `name`, and Gephi in `label`. */
    uint32_t label_merit = sbm_field_is(&name, "name") ? 2 : sbm_field_is(&name, "label");
    if (strcmp(domain, "edge") == 0)
        label_merit = 0;
    const key declared = {hash_of(element, "id"), label_merit ? SBM_ITEM_NODE : SBM_ITEM_EDGE,
                          label_merit ? label_merit
                                      : sbm_document_weight_merit(xml->document, &name)};
    self->weight_merit = 0;
    if (!declared.merit || (*domain && strcmp(domain, "all") != 0 &&
                            strcmp(domain, label_merit ? "node" : "edge") != 0))
        return SBM_OK;
    if (self->key_count == MOST_KEYS)
        return sbm_text_fail(&xml->document->reader->text,
                             "more keys name labels or weights than the limit of %d", MOST_KEYS);
    self->keys[self->key_count++] = declared;
    self->weight_merit = label_merit ? 0 : declared.merit;
    self->best_weight_merit = SBM_MAX(self->best_weight_merit, self->weight_merit);
    return SBM_OK;
}

/* Where a `data` element's text belongs, or NULL. An edge's own weight outranks the default. */
static sbm_value *place_for_data(sbm_xml *xml, const sbm_xml_element *element)
{
    const graphml *self = xml->user;
    const uint64_t hash = hash_of(element, "key");
    for (const key *each = self->keys; each < self->keys + self->key_count; each++)
        if (each->id_hash == hash && each->kind == xml->item.kind &&
            element->depth == xml->item_depth + 1 &&
            (each->kind == SBM_ITEM_NODE || each->merit == self->best_weight_merit))
            return sbm_value_claim(&xml->item.extra, each->merit + 1);
    return NULL;
}

static sbm_status begin_edge(sbm_xml *xml, const sbm_xml_element *element)
{
    static const sbm_xml_word truths[] = {
        {"true", SBM_DIRECTION_DIRECTED},
        {"false", SBM_DIRECTION_UNDIRECTED},
        {"1", SBM_DIRECTION_DIRECTED},
        {"0", SBM_DIRECTION_UNDIRECTED},
        {0},
    };
    const graphml *self = xml->user;
    const sbm_value *weight = &self->default_weight;
    SBM_TRY(sbm_xml_begin_item(xml, element, SBM_ITEM_EDGE));
    if (weight->merit == self->best_weight_merit)
        sbm_value_append(sbm_value_claim(&xml->item.extra, 1), weight->bytes, weight->length);
    xml->item.direction = self->defaults[element->depth];
    return sbm_xml_direction(xml, element, "directed", truths, &xml->item.direction);
}

static sbm_status open_element(sbm_xml *xml, const sbm_xml_element *element)
{
    static const sbm_xml_word edge_defaults[] = {
        {"directed", SBM_DIRECTION_DIRECTED}, {"undirected", SBM_DIRECTION_UNDIRECTED}, {0}};
    graphml *self = xml->user;
    sbm_direction *direction = &self->defaults[element->depth];
    *direction = direction[-1];
    if (strcmp(element->name, "edge") == 0)
        return begin_edge(xml, element);
    if (strcmp(element->name, "node") == 0)
        return sbm_xml_begin_item(xml, element, SBM_ITEM_NODE);
    if (strcmp(element->name, "key") == 0)
        return declare_key(xml, element);
    if (strcmp(element->name, "graph") == 0) {
        SBM_TRY(sbm_xml_count_graph(xml, element));
        return sbm_xml_direction(xml, element, "edgedefault", edge_defaults, direction);
    }
    if (strcmp(element->name, "hyperedge") == 0)
        return sbm_text_fail(&xml->document->reader->text,
                             "hyperedges are not read; write each as a node, with an edge to each "
                             "of its members");
    sbm_value *value = NULL;
    if (strcmp(element->name, "data") == 0)
        value = place_for_data(xml, element);
    else if (strcmp(element->name, "default") == 0)
        value = sbm_value_claim(&self->default_weight, self->weight_merit);
    sbm_xml_pass_over(xml, element, value);
    return SBM_OK;
}

static sbm_status parse(sbm_document *document)
{
    sbm_job *job = document->reader->text.job;
    graphml *self = sbm_alloc(job, 1, sizeof *self, "the GraphML keys");
    if (!self)
        return SBM_ERROR_MEMORY;
    sbm_describe(document->reader, "GraphML");
    const sbm_status status = sbm_xml_parse(document, "graphml", open_element, self);
    sbm_free(job, self);
    return status;
}

sbm_status sbm_read_graphml(sbm_reader *reader)
{
    return sbm_read_document(reader, parse);
}
