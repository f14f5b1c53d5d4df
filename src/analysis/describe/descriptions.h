/* What the nodes' attributes say of the blocks: how closely each level follows each column, and
 * what marks each block out. */
#ifndef SBM_ANALYSIS_DESCRIBE_DESCRIPTIONS_H
#define SBM_ANALYSIS_DESCRIBE_DESCRIPTIONS_H

#include "analysis/attributes/attributes.h"
#include "analysis/profile.h"

typedef enum sbm_mark_kind {
    SBM_MARK_VALUE,  /* a value that many members have, and more than elsewhere */
    SBM_MARK_MEAN,   /* of a column of measurements */
    SBM_MARK_MEMBER, /* a well-connected member that has a name */
    SBM_MARK_KINDS
} sbm_mark_kind;

enum { SBM_MOST_MARKS = 4 }; /* of each kind */

typedef struct sbm_mark {
    double mean;
    float strength; /* by which a block's marks of one kind are ranked */
    uint32_t column;
    uint32_t item;  /* the value's code, or the member's node */
    uint32_t nodes; /* that have the value, or any measurement; 0 marks a free place */
} sbm_mark;

typedef struct sbm_block_marks {
    unsigned count[SBM_MARK_KINDS];
    sbm_mark of[SBM_MARK_KINDS][SBM_MOST_MARKS]; /* the strongest first */
} sbm_block_marks;

typedef struct sbm_descriptions {
    const sbm_attributes *table;
    sbm_hierarchy *hierarchy;
    uint32_t name_column;               /* or SBM_NO_ATTRIBUTE */
    sbm_column_summary *columns;        /* as many as the table's */
    double *ami;                        /* behind those */
    unsigned first[SBM_MARK_KINDS + 1]; /* each kind's places in a record */
    sbm_group_table marks;
    struct sbm_text_cache *texts;
} sbm_descriptions;

/* `store` is the whole graph. A failure leaves *descriptions to be closed. */
sbm_status sbm_describe_blocks(const sbm_profile *profile, sbm_store *store,
                               const sbm_attributes *table, sbm_descriptions **descriptions);
/* Takes NULL. */
void sbm_descriptions_close(sbm_descriptions *descriptions);

/* In all of these, a failure to read is recorded in the job. */
sbm_block_marks sbm_marks_of(sbm_descriptions *descriptions, unsigned tier, sbm_block_id group);

/* words.c. Users' text is cut to this size, and shown as sbm_printable shows it. */
enum { SBM_SHOWN_BYTES = 64 };

typedef struct sbm_shown {
    char text[SBM_SHOWN_BYTES];
} sbm_shown;

sbm_shown sbm_show_column(const sbm_descriptions *descriptions, uint32_t column);
sbm_shown sbm_show_value(sbm_descriptions *descriptions, const sbm_mark *mark);
/* Empty if the node has none. */
sbm_shown sbm_show_name(const sbm_descriptions *descriptions, uint32_t node);

/* The significant digits that tell this mean from others of its column. */
int sbm_mean_digits(const sbm_descriptions *descriptions, const sbm_mark *mark);

void sbm_word_block(sbm_descriptions *descriptions, unsigned level, uint32_t number,
                    sbm_block_description *words);

#endif
