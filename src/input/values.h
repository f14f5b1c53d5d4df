/* From a caller's arrays to ids, numbers and the fields of a table. */
#ifndef SBM_INPUT_VALUES_H
#define SBM_INPUT_VALUES_H

#include "base/writer.h"
#include "input/batch.h"
#include "sbm/values.h"

/* Goes through an array once. */
typedef struct sbm_value_reader {
    sbm_value_type type;
    const char *next;
    size_t stride;
    char digits[32];
} sbm_value_reader;

/* `what` is for the message if it is no array: "the sources". */
sbm_status sbm_value_reader_start(sbm_job *job, const sbm_values *values, size_t count,
                                  const char *what, sbm_value_reader *reader);

/* Takes an id that is valid until the next one is taken. A failure names it as that of `item`
 * ("edge") number `index`, which counts from 0. */
sbm_status sbm_next_id(sbm_job *job, sbm_value_reader *reader, const char *item, uint64_t index,
                       sbm_id *id);

/* Writes the next value as a field of a tab-separated table. */
void sbm_write_next_value(sbm_writer *writer, sbm_value_reader *reader);

/* For a batch that has been declared. */
sbm_status sbm_batch_edge_values(sbm_batch *batch, const sbm_values *sources,
                                 const sbm_values *targets, const sbm_values *weights,
                                 size_t count);
sbm_status sbm_batch_node_values(sbm_batch *batch, const sbm_values *ids, int side, size_t count);

#endif
