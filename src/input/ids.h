/* From a field to the id that it means. */
#ifndef SBM_INPUT_IDS_H
#define SBM_INPUT_IDS_H

#include "input/digits.h"
#include "input/fields.h"

/* What a sample of a column held. */
typedef struct sbm_census {
    uint32_t numbers, words; /* missing values are neither */
    uint32_t fractions;      /* numbers such as 704.0001 */
    uint32_t grouped;        /* or 1.234 */
    uint32_t integers, quoted_integers;
} sbm_census;

typedef struct sbm_id_rules {
    bool literal;         /* every field is an id as it stands */
    bool numeric;         /* most of the column is numbers */
    bool integral;        /* and none has a fraction, so 2.0 is 2 */
    bool idle_quotes;     /* integers are in quotes too, so quotes do not mark text */
    bool groups_possible; /* integers are written plainly too, so 1.200 may be 1200 */
    bool commas_separate; /* so the quotes around "1,200" do not mark text either */
} sbm_id_rules;

typedef enum sbm_verdict {
    SBM_ID_GOOD,
    SBM_ID_RESPELT, /* good too */
    SBM_ID_MISSING,
    SBM_ID_ROUNDED,
    SBM_ID_GROUPED,
    SBM_ID_TOO_LONG,
    SBM_ID_BINARY
} sbm_verdict;

/* Room for an id that differs from its field. */
typedef struct sbm_id_space {
    char bytes[SBM_MAX_ID_BYTES + SBM_TEXT_SLACK];
} sbm_id_space;

/* 1,200 or 1.200. */
bool sbm_may_be_grouped(const sbm_field *field);

void sbm_census_add(sbm_census *census, const sbm_field *field);
sbm_id_rules sbm_id_rules_from(const sbm_census *census, const sbm_input_options *options);

sbm_verdict sbm_id_from_text(const sbm_id_rules *rules, const sbm_field *field, sbm_id_space *space,
                             sbm_id *id);

/* The field must lie in a text's window. */
SBM_INLINE sbm_verdict sbm_id_from(const sbm_id_rules *rules, const sbm_field *field,
                                   sbm_id_space *space, sbm_id *id)
{
    /* Short cuts for most ids that travel as text: words, and long integers. */
    const bool plain =
        field->text[0] >= 'A'
            ? field->length > SBM_LONGEST_MISSING_WORD && !field->escape && !field->control
            : field->length > SBM_NUMBER_DIGITS && sbm_all_digits(field->text, field->length);
    if (plain && field->length <= SBM_MAX_ID_BYTES) {
        *id = (sbm_id){field->text, field->length};
        return SBM_ID_GOOD;
    }
    const uint64_t number = sbm_id_number(field->text, field->length);
    if (number >= SBM_ID_NUMBER_LIMIT)
        return sbm_id_from_text(rules, field, space, id);
    *id = (sbm_id){.value = (uint32_t)number};
    return SBM_ID_GOOD;
}

/* For names that mean only themselves: checks the field and takes its escapes off. It may be empty.
 */
sbm_status sbm_literal_text(sbm_text *text, const sbm_field *field, sbm_id_space *space,
                            sbm_field *literal);

/* The id of such a name, which need not lie in a text's window. */
sbm_id sbm_id_of_text(const char *text, uint32_t length);

static inline bool sbm_same_id(sbm_id one, sbm_id other)
{
    if (!one.text || !other.text)
        return one.text == other.text && one.value == other.value;
    return one.value == other.value && memcmp(one.text, other.text, one.value) == 0;
}

/* Fails with the reason and the remedy for a verdict that is not good. */
sbm_status sbm_id_refuse(sbm_text *text, sbm_verdict verdict, const sbm_field *field);

#endif
