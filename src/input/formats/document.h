/* What GraphML, GEXF, GML and Pajek files share: they declare nodes, which may have labels, and
 * only their end settles the direction and whether the labels can serve as ids. So their nodes and
 * edges wait in spill files, and go to the batch when the whole file has been parsed. */
#ifndef SBM_INPUT_FORMATS_DOCUMENT_H
#define SBM_INPUT_FORMATS_DOCUMENT_H

#include "input/formats/reader.h"
#include "input/formats/records.h"

/* The least that reading a document needs of the budget, beside the text's own buffers. */
#define SBM_DOCUMENT_BYTES (6 * SBM_MIB)

typedef struct sbm_document {
    sbm_reader *reader;
    sbm_direction direction; /* of the edges that state none */
    uint64_t numbered;       /* if not 0, the nodes are 1 to this, whether listed or not */
    bool two_mode;           /* each edge goes from a left node to a right one */
    uint64_t left_nodes;     /* which are the first of the numbered ones */
    bool one_by_default;     /* the weight of an edge that states none */

    sbm_records nodes; /* id and label, and the side */
    sbm_records edges; /* source, target and weight, and the direction */
    uint64_t labelled, relabelled, weighted;
    uint64_t by_direction[SBM_DIRECTION_DIRECTED + 1];
} sbm_document;

/* A label or weight may be empty. A failure is at the text's line. */
sbm_status sbm_document_node(sbm_document *document, const sbm_field *id, const sbm_field *label,
                             int side);
sbm_status sbm_document_edge(sbm_document *document, const sbm_field ends[2],
                             const sbm_field *weight, sbm_direction direction);

/* 0 unless an attribute of this name may hold the weights that the options want. */
uint32_t sbm_document_weight_merit(const sbm_document *document, const sbm_field *name);

/* Fails if `depth` elements or lists are open, and that is past the limit. */
sbm_status sbm_document_check_depth(sbm_document *document, uint32_t depth);
sbm_status sbm_document_refuse_second(sbm_document *document);

/* `parse` starts the description, and reads the text to its end. */
sbm_status sbm_read_document(sbm_reader *reader, sbm_status (*parse)(sbm_document *document));

#endif
