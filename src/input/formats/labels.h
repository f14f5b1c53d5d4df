/* Putting the nodes' labels in the place of their ids, by two external sorts. */
#ifndef SBM_INPUT_FORMATS_LABELS_H
#define SBM_INPUT_FORMATS_LABELS_H

#include "base/sort.h"
#include "input/formats/records.h"

/* The records are a document's, and every node has a label. `*labels` then gives, as its bytes, the
 * label of each edge's source and then its target, in the edges' order. Destroy it even after a
 * failure. If the labels do not match the ids one to one, `*obstacle` says why, and is otherwise
 * left alone. */
sbm_status sbm_label_ends(sbm_job *job, sbm_records *nodes, sbm_records *edges, sbm_sorter **labels,
                          const char **obstacle);

#endif
