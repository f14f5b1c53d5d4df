#include "input/formats/records.h"

typedef struct record_head {
    uint16_t lengths[SBM_RECORD_PARTS];
    uint16_t tag;
} record_head;

_Static_assert(SBM_MAX_ID_BYTES <= UINT16_MAX, "a length fits its field");
_Static_assert(SBM_RECORD_PARTS *SBM_MAX_ID_BYTES <= SBM_WRITER_BYTES, "a record fits the buffer");

sbm_status sbm_records_open(sbm_job *job, sbm_records *records)
{
    *records = (sbm_records){0};
    return sbm_writer_open_spill(job, &records->writer);
}

void sbm_records_close(sbm_records *records)
{
    (void)sbm_writer_close(&records->writer);
}

sbm_status sbm_records_add(sbm_records *records, const sbm_text_record *record)
{
    record_head head = {.tag = record->tag};
    for (int i = 0; i < SBM_RECORD_PARTS; i++)
        head.lengths[i] = (uint16_t)record->parts[i].length;
    sbm_write(&records->writer, &head, sizeof head);
    for (int i = 0; i < SBM_RECORD_PARTS; i++)
        if (head.lengths[i])
            sbm_write(&records->writer, record->parts[i].text, head.lengths[i]);
    records->count++;
    return sbm_job_status(records->writer.file.job);
}

sbm_status sbm_records_rewind(sbm_records *records)
{
    sbm_writer *writer = &records->writer;
    SBM_TRY(sbm_writer_flush(writer));
    /* The writer has no more use for its buffer. */
    records->reader = (sbm_range_reader){.file = &writer->file,
                                         .end = sbm_writer_position(writer),
                                         .buffer = writer->buffer,
                                         .capacity = SBM_WRITER_BYTES};
    return SBM_OK;
}

sbm_status sbm_records_next(sbm_records *records, sbm_text_record *record)
{
    const uint64_t offset = records->reader.offset;
    const char *bytes = NULL;
    record_head head;
    SBM_TRY(sbm_range_take(&records->reader, sizeof head, &bytes));
    memcpy(&head, bytes, sizeof head);
    size_t total = 0;
    for (int i = 0; i < SBM_RECORD_PARTS; i++)
        total += head.lengths[i];
    SBM_TRY(sbm_range_take(&records->reader, total, &bytes));
    for (int i = 0; i < SBM_RECORD_PARTS; i++) {
        record->parts[i] = (sbm_field){.text = bytes, .length = head.lengths[i]};
        bytes += head.lengths[i];
    }
    record->tag = head.tag;
    return records->reader.offset == offset ? SBM_OK : sbm_job_poll(records->writer.file.job);
}
