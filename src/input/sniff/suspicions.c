/* What the sample leaves open about an edge list, for the watch to settle. */
#include "input/sniff/doubts.h"

/* Many programs start a file with NODES EDGES. */
static bool may_give_sizes(const sbm_body *rows, uint64_t sizes[2])
{
    enum { LEAST_EDGES = 8 };
    const sbm_split *row = sbm_sample_row(rows->sample, rows->first);
    if (row->width != 2 || !sbm_field_count(&row->fields[0], &sizes[0]) ||
        !sbm_field_count(&row->fields[1], &sizes[1]) || sizes[1] < LEAST_EDGES)
        return false;
    for (uint32_t below = rows->first + 1; below < rows->sample->count; below++) {
        row = sbm_sample_row(rows->sample, below);
        for (uint32_t column = 0; column < 2; column++) {
            uint64_t id = 0;
            if (!sbm_field_count(sbm_field_at(row, column), &id) || id > sizes[0])
                return false;
        }
    }
    return true;
}

/* Whether each row starts, in `column`, where the row before it ended, in the next column. */
static bool walks(const sbm_body *rows, uint32_t column)
{
    sbm_field reached = {0};
    for (uint32_t i = rows->first; i < rows->end; i++) {
        const sbm_split *row = sbm_sample_row(rows->sample, i);
        if (i > rows->first && !sbm_fields_match(sbm_field_at(row, column), &reached))
            return false;
        reached = *sbm_field_at(row, column + 1);
    }
    return true;
}

/* A path's sources count its rows too, and a weight is no end of an edge. */
static bool may_have_index(const sbm_body *rows, const sbm_naming *naming)
{
    const sbm_census third = sbm_sample_census(rows->sample, rows->first, rows->end, 2);
    return naming->columns[0] == 0 && naming->weight != 2 && third.fractions + third.grouped == 0 &&
           (!walks(rows, 0) || walks(rows, 1));
}

sbm_suspicions sbm_find_suspicions(const sbm_body *rows, const sbm_naming *naming,
                                   bool may_be_header)
{
    const sbm_input_options *options = rows->sample->options;
    sbm_suspicions found = {0};
    if (!naming->placed && !options->columns) {
        const sbm_split *row = sbm_sample_row(rows->sample, rows->first);
        const bool more_columns = SBM_MAX(row->width, rows->header ? rows->header->width : 0) > 2 &&
                                  !sbm_dictionary_column(row) &&
                                  !sbm_is_comment_mark(sbm_field_at(row, 2)->text[0]);
        found.node_table = naming->node_table;
        found.ends = more_columns || naming->node_table;
        found.index = more_columns && may_have_index(rows, naming);
    }
    uint64_t sizes[2] = {0};
    if (rows->header || options->header)
        return found;
    if (may_give_sizes(rows, sizes)) {
        found.edge_count = sizes[1];
        found.lonely_sides = sizes[1] > sizes[0] ? SBM_TARGET_SIDE : 0;
    } else if (may_be_header) {
        found.lonely_sides = SBM_BOTH_SIDES;
    }
    return found;
}
