/* The table of further nodes. */
#include "input/formats/reader.h"

sbm_status sbm_read_node_list(sbm_reader *reader)
{
    /* The options that describe the edges' columns do not describe this table. */
    const sbm_input_options options = {
        .comments = reader->options->comments,
        .skip_missing = reader->options->skip_missing,
        .literal_ids = reader->options->literal_ids,
    };
    sbm_input_report uncounted = {0};
    sbm_delimited *table = &reader->table;
    SBM_TRY(sbm_delimited_start(table, &reader->text, SBM_TABLE_NODES, &options, reader->separator,
                                &uncounted));
    sbm_describe(reader, "a list of nodes, with %s header; ids in %s",
                 table->layout.header ? "a" : "no",
                 *reader->text.columns ? reader->text.columns : "no column");
    SBM_TRY(sbm_batch_flush(&reader->batch));
    SBM_TRY(reader->batch.sink->start_list(reader->batch.sink->user));
    for (;;) {
        sbm_row row;
        SBM_TRY(sbm_delimited_next(table, &row));
        if (!row.line)
            return SBM_OK;
        if (reader->batch.outlook.bipartite &&
            !sbm_has_side_prefix(row.ids[0].text, row.ids[0].value))
            return sbm_text_fail_at(
                &reader->text, row.line,
                "the graph is bipartite, so put left: or right: before each id");
        SBM_TRY(sbm_batch_node(&reader->batch, row.ids[0], SBM_AS_WRITTEN));
    }
}
