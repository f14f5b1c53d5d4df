/* A node or an edge whose parts come one by one, in any order, as in GML and XML. */
#ifndef SBM_INPUT_FORMATS_ITEM_H
#define SBM_INPUT_FORMATS_ITEM_H

#include "input/formats/document.h"

/* Of several attributes that could give a value, the one of the highest merit does. */
typedef struct sbm_value {
    uint32_t merit;  /* 0 while there is none */
    uint32_t length; /* one past the limit if the text is too long */
    char bytes[SBM_MAX_ID_BYTES + SBM_TEXT_SLACK];
} sbm_value;

typedef enum sbm_item_kind { SBM_ITEM_NONE, SBM_ITEM_NODE, SBM_ITEM_EDGE } sbm_item_kind;

typedef struct sbm_item {
    sbm_item_kind kind;
    sbm_direction direction;
    sbm_value ids[2];
    sbm_value extra; /* a node's label, or an edge's weight */
} sbm_item;

/* Empties the value and returns it, or returns NULL if it holds one of more merit. */
sbm_value *sbm_value_claim(sbm_value *value, uint32_t merit);

/* Takes NULL for the value. */
void sbm_value_append(sbm_value *value, const char *text, size_t length);

void sbm_item_begin(sbm_item *item, sbm_item_kind kind);

/* Adds the item to the document, if one has begun. */
sbm_status sbm_item_end(sbm_item *item, sbm_document *document);

#endif
