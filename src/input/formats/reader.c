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
