/* Records of a few short texts, written to a spill file and read back in order. */
#ifndef SBM_INPUT_FORMATS_RECORDS_H
#define SBM_INPUT_FORMATS_RECORDS_H

#include "base/range.h"
#include "base/writer.h"
#include "input/fields.h"

enum { SBM_RECORD_PARTS = 3 };

typedef struct sbm_text_record {
    sbm_field parts[SBM_RECORD_PARTS]; /* each of at most SBM_MAX_ID_BYTES */
    uint16_t tag;
} sbm_text_record;

typedef struct sbm_records {
    sbm_writer writer;
    sbm_range_reader reader;
    uint64_t count;
} sbm_records;

/* Zeroed records, or those that failed to open, may be closed. */
sbm_status sbm_records_open(sbm_job *job, sbm_records *records);
void sbm_records_close(sbm_records *records);

sbm_status sbm_records_add(sbm_records *records, const sbm_text_record *record);

/* Ends the adding, and goes to the first record. */
sbm_status sbm_records_rewind(sbm_records *records);

/* For each of the `count` records. The texts last until the next call. Polls the job. */
sbm_status sbm_records_next(sbm_records *records, sbm_text_record *record);

#endif
