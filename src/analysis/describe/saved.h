/* The descriptions in a fit's directory, for a spreadsheet and for sbm-export.
 *
 * The table has a row for each block, by level and then by number. Its texts stand in quotes, hold
 * no control character, and may have an apostrophe put before them. */
#ifndef SBM_ANALYSIS_DESCRIBE_SAVED_H
#define SBM_ANALYSIS_DESCRIBE_SAVED_H

#include <string.h>

#include "base/range.h"
#include "sbm/fit.h"

#define SBM_DESCRIPTIONS_NAME "descriptions.tsv"
#define SBM_DESCRIPTIONS_HEADER "level\tblock\tnodes\tdescription"
#define SBM_NAMES_HEADER "\tbest_connected"

/* A spreadsheet would run text that starts like a formula. An apostrophe gets another, so that the
 * first can always be taken off again. */
static inline bool sbm_needs_apostrophe(const char *text)
{
    static const char *const wide[] = {"＝", "＋", "－", "＠"};
    text += strspn(text, " ");
    for (size_t i = 0; i < SBM_COUNT(wide); i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0)
            return true;
    return *text && strchr("=+-@'", *text);
}

/* It must not move in memory. */
typedef struct sbm_description_reader {
    sbm_file file; /* closed if the fit has no descriptions; close this */
    bool has_names;
    sbm_range_reader range;
    char buffer[16 * SBM_KIB];
    char line[2 * sizeof(sbm_block_description) + 64];
} sbm_description_reader;

sbm_status sbm_description_reader_open(sbm_job *job, const char *directory,
                                       sbm_description_reader *reader);

/* Blocks are asked for in the table's order. Fails unless the row is of this block and size. The
 * texts are as the file has them, so they may hold any bytes. */
sbm_status sbm_read_description(sbm_description_reader *reader, uint32_t level, uint32_t number,
                                uint32_t members, sbm_block_description *words);

#endif
