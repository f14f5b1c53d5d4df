/* Reading a saved fit. Whatever is returned has been verified. */
#ifndef SBM_FIT_SAVED_READER_H
#define SBM_FIT_SAVED_READER_H

#include "fit/fit.h"
#include "fit/law/edge_law.h"
#include "fit/saved/frames.h"
#include "input/input.h"
#include "model/terms.h"

typedef struct sbm_saved_node {
    sbm_id id; /* its text is valid until the next node is read */
    uint32_t degrees[2];
    float pulls[2]; /* only under SBM_LAW_ODDS */
    sbm_term_value values[SBM_MAX_TERM_COLUMNS];
    unsigned share_count;
    sbm_share shares[SBM_MAX_SLOTS];
} sbm_saved_node;

/* It must not move in memory. */
typedef struct sbm_saved_reader {
    sbm_saved_header header;
    sbm_file file;
    sbm_frame_reader frames;
    sbm_edge_law law;
    sbm_saved_origin origin; /* zeros from release 0.1 */
    sbm_term_law covariates;
    sbm_saved_sides sides; /* zeros in one mode */
    uint64_t model_at, sections_at[SBM_SAVED_SECTIONS], nodes_at;

    /* Only in version 2. */
    sbm_saved_shrinkage shrinkage;
    sbm_tree tree; /* with one place for each block */
    uint64_t depths_at, groups_at, links_at[SBM_MAX_HEIGHT + 1];
} sbm_saved_reader;

/* A zeroed reader, or one that failed to open, may be closed. */
sbm_status sbm_saved_open(sbm_job *job, const char *directory, sbm_saved_reader *reader);
/* On a copy of the file's descriptor. */
sbm_status sbm_saved_open_file(const sbm_file *file, sbm_saved_reader *reader);
void sbm_saved_close(sbm_saved_reader *reader);

static inline bool sbm_saved_is_nested(const sbm_saved_reader *reader)
{
    return reader->header.version == SBM_SAVED_NESTED;
}

/* Makes a tagged section's first frame the next of reader->frames. False if there is none such. */
bool sbm_saved_seek_section(sbm_saved_reader *reader, sbm_saved_section tag);

/* Without a hierarchy: go through the k rows of the law's rates, or straight after opening, those
 * of the connectivity. A rate that no pair informs is 0. */
void sbm_saved_rewind_rates(sbm_saved_reader *reader);
sbm_status sbm_saved_read_row(sbm_saved_reader *reader, double *row);

/* Version 2: go through the groups, tier by tier from 1 to the root, as often as needed. Of the
 * totals, only the members, degrees and degree products are set. */
void sbm_saved_rewind_groups(sbm_saved_reader *reader);
sbm_status sbm_saved_read_group(sbm_saved_reader *reader, uint32_t *number,
                                sbm_group_totals *totals);

/* Go through the n nodes, as often as needed. */
void sbm_saved_rewind(sbm_saved_reader *reader);
sbm_status sbm_saved_read_node(sbm_saved_reader *reader, sbm_saved_node *node);

/* Version 2: the rows of one tier's links. Each edge counts once, as in format.h. */
typedef struct sbm_saved_rows {
    sbm_frame_reader frames; /* close this */
    uint64_t start;
    uint32_t groups;
    sbm_block_id next_row; /* the first that can be had without starting again */
    bool ended;
} sbm_saved_rows;

sbm_status sbm_saved_rows_open(const sbm_saved_reader *reader, unsigned tier, sbm_saved_rows *rows);

/* Puts a row's cells into an array of sbm_link with room for every column. Rows in rising order
 * take one reading of the tier in all. */
sbm_status sbm_saved_rows_read(sbm_saved_rows *rows, sbm_block_id row, sbm_paged *cells,
                               uint32_t *count);

#endif
