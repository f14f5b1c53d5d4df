/* Brings records that lie in the order of the places into the order of the nodes. */
#ifndef SBM_SEARCH_NESTED_BY_PLACE_H
#define SBM_SEARCH_NESTED_BY_PLACE_H

#include "base/spool.h"
#include "search/nested/nesting.h"

/* A column that gets the bytes of each record from `offset` on. Its width is a multiple of 4. */
typedef struct sbm_record_field {
    sbm_column *column; /* may be NULL */
    size_t offset;
} sbm_record_field;

enum { SBM_RECORD_FIELDS = 2 };

/* `records` has one of `width` bytes for each of the nesting's places, and is left in disorder. */
sbm_status sbm_records_to_columns(const sbm_nesting *nesting, sbm_spool *records, size_t width,
                                  const sbm_record_field fields[SBM_RECORD_FIELDS]);

#endif
