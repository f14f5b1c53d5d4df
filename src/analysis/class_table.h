/* A `node block` table of any length, read in the order in which a store numbers its nodes. */
#ifndef SBM_ANALYSIS_CLASS_TABLE_H
#define SBM_ANALYSIS_CLASS_TABLE_H

#include "analysis/dictionary.h"
#include "analysis/ids.h"

typedef struct sbm_class_table {
    sbm_job *job;
    char name[PATH_MAX]; /* for messages */
    char columns[256];   /* likewise */
    bool of_fit;         /* it is the memberships of a fit */
    sbm_dictionary classes;
    sbm_sorter *sorter;
    uint64_t rows;

    /* The current row. */
    bool ended;
    sbm_sort_record node;
    uint32_t class_index;
    uint64_t line;
    char *text; /* holds the node's bytes */
} sbm_class_table;

/* Reads the table at `path`, or that of `level` of the fit there, and stands at its first node.
 * Fails if it has no rows, or more than `most_classes`. Keeps 1/`share` of what is left of the
 * budget. `options` may be NULL. A zeroed table, or one that failed to open, may be closed. */
sbm_status sbm_class_table_open(sbm_job *job, const char *path, uint32_t level,
                                const sbm_input_options *options, uint32_t most_classes,
                                unsigned share, sbm_class_table *table);
void sbm_class_table_close(sbm_class_table *table);

/* Fails at a node that has two rows. */
sbm_status sbm_class_table_next(sbm_class_table *table);

#endif
