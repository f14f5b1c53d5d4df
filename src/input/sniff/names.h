/* What the names in a header say about its columns. */
#ifndef SBM_INPUT_SNIFF_NAMES_H
#define SBM_INPUT_SNIFF_NAMES_H

#include "input/fields.h"
#include "input/numbers.h"
#include "input/rows.h"

typedef enum sbm_evidence {
    SBM_EVIDENCE_NONE,
    SBM_EVIDENCE_LIKELY, /* u v, or user friend: they could be ids too */
    SBM_EVIDENCE_SURE    /* source target, from to, node block */
} sbm_evidence;

/* Columns that the names do not settle are the first ones that have no other use. */
typedef struct sbm_naming {
    sbm_evidence evidence;
    bool placed; /* the names chose the columns */
    uint32_t columns[2];
    uint32_t weight, direction; /* or SBM_NO_COLUMN */
    bool two_id_spaces;         /* Neo4j's :START_ID(Person) and :END_ID(Film) */
    uint64_t id_groups;         /* a hash of those two groups, or 0 */
    bool node_table;            /* the two are named as a node and its attribute, as in Id,Label */
    bool may_have_key; /* the first column may name the edges, as in id,user_id,friend_id */
} sbm_naming;

sbm_naming sbm_read_names(const sbm_split *header, sbm_table_kind kind);

/* A quick test, which at least one id field of a usual header passes. */
static inline bool sbm_is_usual_name(const sbm_field *field)
{
    return sbm_field_is(field, "source") || sbm_field_is(field, "target") ||
           sbm_field_is(field, "src") || sbm_field_is(field, "from") || sbm_field_is(field, "node");
}

/* Such as `community` or `block`, but not `label` or `target`, which have other uses. */
bool sbm_names_a_class(const sbm_field *field);

/* 0 unless the name is one for weights. The likeliest, `weight`, has the most. */
uint32_t sbm_weight_merit(const sbm_field *field);

bool sbm_names_a_time(const sbm_field *field);

/* Such as `id` or `edge`: over a count of the rows, it names no node. */
bool sbm_may_name_rows(const sbm_field *field);

#endif
