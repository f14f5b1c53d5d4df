/* A table of the nodes' attributes, joined to a store by id. Its columns lie in spill files, in
 * node order, so that an open table holds no memory to speak of. Reading is thread-safe. */
#ifndef SBM_ANALYSIS_ATTRIBUTES_ATTRIBUTES_H
#define SBM_ANALYSIS_ATTRIBUTES_ATTRIBUTES_H

#include "base/file.h"
#include "input/node_table.h"
#include "store/store.h"

#define SBM_NO_CODE UINT32_MAX
#define SBM_NO_ATTRIBUTE UINT32_MAX

/* With its number, from 1, the name of a column that has none. */
#define SBM_UNNAMED_COLUMN "column "

typedef enum sbm_attribute_kind {
    SBM_ATTRIBUTE_WORDS,  /* some value is no number */
    SBM_ATTRIBUTE_CODES,  /* whole numbers, which name classes unless a distance is asked for; or
                             numbers in doubt */
    SBM_ATTRIBUTE_NUMBERS /* some value has a fraction */
} sbm_attribute_kind;

/* A value that shows something about its column. */
typedef struct sbm_witness {
    uint64_t line; /* the first that has such a value, or 0 */
    char shown[40];
} sbm_witness;

/* Only the rows of the store's nodes count. */
typedef struct sbm_attribute {
    char name[SBM_CELL_BYTES + 1]; /* unique */
    sbm_attribute_kind kind;
    uint32_t values;  /* distinct ones; 0 if they have no codes, as a rule SBM_ATTRIBUTE_NUMBERS */
    uint32_t missing; /* nodes without a value, those without a row included */
    double least, most; /* of its numbers, if it has any */
    sbm_witness word;
    sbm_witness doubt; /* a number whose mark may be a decimal one, or one for thousands */
    bool spoilt; /* mostly numbers, some with fractions, but one of those two makes them classes */
} sbm_attribute;

typedef struct sbm_attributes {
    sbm_job *job;
    char name[PATH_MAX]; /* for messages */
    uint32_t nodes;
    uint32_t absent_nodes; /* without a row */
    uint64_t unknown_rows; /* of ids that the store lacks */
    uint32_t count;        /* of columns, the id's aside; at least 1 */
    sbm_attribute *columns;

    sbm_file keys, codes, holders; /* a run of `nodes` records for each column */
    sbm_file rows, row_ends;       /* each node's cells as text */
} sbm_attributes;

/* `id_column` is a name, a number from 1, or NULL to find it. Fails if no id is shared, or one is
 * repeated. While it works, it takes half of what is left of the budget. */
sbm_status sbm_attributes_open(sbm_job *job, sbm_store *store, const char *path,
                               const char *id_column, const sbm_input_options *options,
                               sbm_attributes **table);
/* Takes NULL. */
void sbm_attributes_close(sbm_attributes *table);

/* By its exact name; or else in any letter case, or by its bare number if it had no name.
 * SBM_NO_ATTRIBUTE if there is none. */
uint32_t sbm_attributes_find(const sbm_attributes *table, const char *name, size_t length);

/* These two read one column for the nodes from `first` on, with one system call.
 *
 * Codes run from 0 to `values` − 1, or are SBM_NO_CODE. They do not depend on the order of the rows
 * or on the cap. Not for SBM_ATTRIBUTE_NUMBERS. */
sbm_status sbm_attributes_codes(const sbm_attributes *table, uint32_t column, uint32_t first,
                                uint32_t count, uint32_t *codes);
/* NaN where the value is missing. Not for SBM_ATTRIBUTE_WORDS. */
sbm_status sbm_attributes_numbers(const sbm_attributes *table, uint32_t column, uint32_t first,
                                  uint32_t count, double *numbers);

/* The cell as the user wrote it, cut to SBM_CELL_BYTES; empty if it is missing. Any bytes but NUL.
 * Each call is a few system calls. */
typedef struct sbm_cell_text {
    char text[SBM_CELL_BYTES + 1];
} sbm_cell_text;

sbm_status sbm_attributes_text(const sbm_attributes *table, uint32_t column, uint32_t node,
                               sbm_cell_text *cell);
/* The same, for the first node that has this code. */
sbm_status sbm_attributes_code_text(const sbm_attributes *table, uint32_t column, uint32_t code,
                                    sbm_cell_text *cell);

#endif
