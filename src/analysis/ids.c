#include "analysis/ids.h"

#include <inttypes.h>

#include "base/folder.h"

sbm_status sbm_refuse_repeated_id(sbm_job *job, const char *name, sbm_sort_record id,
                                  const uint64_t lines[2], const char *remedy, const char *columns)
{
    if (sbm_in_folder(job, name))
        return sbm_fail(
            job, SBM_ERROR_INPUT,
            "%s: node %s is repeated; give each node one row, or check which column has the ids",
            name, sbm_show_id(id).text);
    return sbm_fail(job, SBM_ERROR_INPUT,
                    "%s:%" PRIu64 ": node %s is repeated from line %" PRIu64
                    "; give each node one row, or %s %s",
                    name, SBM_MAX(lines[0], lines[1]), sbm_show_id(id).text,
                    SBM_MIN(lines[0], lines[1]), remedy, columns);
}
