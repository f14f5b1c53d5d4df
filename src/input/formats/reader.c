#include "input/formats/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void sbm_describe(sbm_reader *reader, const char *format, ...)
{
    const size_t used = strlen(reader->description);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reader->description + used, sizeof reader->description - used, format,
                    arguments);
    va_end(arguments);
}

sbm_status sbm_check_declared(sbm_text *text, uint64_t nodes, uint64_t edges)
{
    const bool by_nodes = nodes > SBM_MAX_DECLARED_NODES;
    if (!by_nodes && edges <= SBM_MAX_DECLARED_EDGES)
        return SBM_OK;
    return sbm_text_fail(text,
                         "the header declares %" PRIu64 " %s, past the limit of %" PRIu64
                         "; check that the file is in this format, and not damaged",
                         by_nodes ? nodes : edges, by_nodes ? "nodes" : "edges",
                         by_nodes ? SBM_MAX_DECLARED_NODES : SBM_MAX_DECLARED_EDGES);
}

void sbm_describe_weights(sbm_reader *reader, const char *place)
{
    if (sbm_reads_weights(reader->options))
        sbm_describe(reader, "; weights in %s", place);
    else if (reader->options->weights)
        sbm_describe(reader, "; each edge's weight is how often it is listed%s%s",
                     place ? ", and not what is in " : "", place ? place : "");
    else if (place)
        sbm_describe(reader, "; weights ignored, except that 0 is no edge");
}

sbm_status sbm_take_own_weights(sbm_reader *reader, uint64_t line, const char *place,
                                const char *column)
{
    const sbm_input_options *options = reader->options;
    if (sbm_reads_weights(options) && !place)
        return sbm_text_fail_at(&reader->text, line,
                                "this was read as %s, and has no weights; leave out --weights, or "
                                "use --weights count",
                                reader->description);
    if (sbm_reads_weights(options) && !sbm_wants_usual_weights(options) &&
        !(column && strcmp(options->weights, column) == 0))
        return sbm_text_fail_at(&reader->text, line,
                                "this was read as %s, and has no column '%s'; use --weights weight "
                                "for %s, or --columns if it is an edge list",
                                reader->description,
                                SBM_SHOW(options->weights, strlen(options->weights)), place);
    sbm_describe_weights(reader, place);
    return SBM_OK;
}
