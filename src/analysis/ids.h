/* Ids from tables, in a store's order and as text. */
#ifndef SBM_ANALYSIS_IDS_H
#define SBM_ANALYSIS_IDS_H

#include "base/sort.h"
#include "base/table.h"
#include "input/input.h"
#include "store/names.h"

/* A record that sorts as a store numbers its nodes. A number that its key holds needs no bytes. */
static inline sbm_sort_record sbm_id_record(sbm_id id)
{
    const uint64_t key = id.text ? sbm_name_key(id.text, id.value) : id.value;
    return key < SBM_NAME_NUMBER_LIMIT ? (sbm_sort_record){key, 0, "", 0}
                                       : (sbm_sort_record){key, 0, id.text, id.value};
}

typedef struct sbm_shown_id {
    char text[80];
} sbm_shown_id;

/* For messages. */
static inline sbm_shown_id sbm_show_id(sbm_sort_record record)
{
    sbm_shown_id shown = {""};
    if (record.length)
        sbm_printable(shown.text, sizeof shown.text, record.bytes, record.length);
    else
        sbm_table_number(shown.text, record.key);
    return shown;
}

/* The failure for an id on two `lines` of the table `name`. A file may have been misread, so its
 * message ends with the `remedy` for that, and the `columns`. */
sbm_status sbm_refuse_repeated_id(sbm_job *job, const char *name, sbm_sort_record id,
                                  const uint64_t lines[2], const char *remedy, const char *columns);

enum { SBM_PREFIXED_ID_BYTES = SBM_MAX_ID_BYTES + sizeof SBM_RIGHT_PREFIX };

/* The id with a side's prefix, spelt in SBM_PREFIXED_ID_BYTES of `space`. */
static inline sbm_id sbm_prefixed_id(const char *prefix, sbm_id id, char *space)
{
    char *end = stpcpy(space, prefix);
    end = id.text ? mempcpy(end, id.text, id.value) : sbm_table_number(end, id.value);
    return (sbm_id){space, (uint32_t)(end - space)};
}

/* Writes an id as a field of a table, and returns its end. */
static inline char *sbm_put_id(char *field, sbm_id id)
{
    return id.text ? sbm_table_field(field, id.text, id.value) : sbm_table_number(field, id.value);
}

#endif
