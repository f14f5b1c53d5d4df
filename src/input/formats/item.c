#include "input/formats/item.h"

sbm_value *sbm_value_claim(sbm_value *value, uint32_t merit)
{
    if (merit <= value->merit)
        return NULL;
    value->merit = merit;
    value->length = 0;
    return value;
}

void sbm_value_append(sbm_value *value, const char *text, size_t length)
{
    if (!value)
        return;
    length = SBM_MIN(length, SBM_MAX_ID_BYTES + 1 - value->length);
    memcpy(value->bytes + value->length, text, length);
    value->length += (uint32_t)length;
}

void sbm_item_begin(sbm_item *item, sbm_item_kind kind)
{
    item->kind = kind;
    item->direction = SBM_DIRECTION_AUTO;
    item->ids[0].merit = item->ids[1].merit = item->extra.merit = 0;
    item->ids[0].length = item->ids[1].length = item->extra.length = 0;
}

static sbm_field field_of(const sbm_value *value)
{
    return (sbm_field){.text = value->bytes, .length = value->length, .control = true};
}

/* Without the white space that lays a file out. A text that was cut stays too long. */
static sbm_field trimmed(sbm_field field)
{
    while (field.length && field.length <= SBM_MAX_ID_BYTES &&
           sbm_is_space(field.text[field.length - 1]))
        field.length--;
    for (; field.length && field.length <= SBM_MAX_ID_BYTES && sbm_is_space(*field.text);
         field.length--)
        field.text++;
    return field;
}

sbm_status sbm_item_end(sbm_item *item, sbm_document *document)
{
    const sbm_item_kind kind = item->kind;
    if (kind == SBM_ITEM_NONE)
        return SBM_OK;
    item->kind = SBM_ITEM_NONE;
    const sbm_field ids[2] = {field_of(&item->ids[0]), field_of(&item->ids[1])};
    const sbm_field extra = trimmed(field_of(&item->extra));
    return kind == SBM_ITEM_NODE ? sbm_document_node(document, ids, &extra, SBM_LEFT)
                                 : sbm_document_edge(document, ids, &extra, item->direction);
}
