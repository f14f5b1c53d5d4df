/* Arrays that the caller owns: ids, weights and attributes. */
#ifndef SBM_VALUES_H
#define SBM_VALUES_H

#include <stddef.h>

/* An id is text, so the integer 7, the real 7.0 and the string "7" are one node. Strings are taken
 * as they are. A real that is no whole number below 2^53 is refused as an id. NaN, a NULL string
 * and an empty one are missing values. */
typedef enum sbm_value_type {
    SBM_VALUE_INT32,
    SBM_VALUE_INT64,
    SBM_VALUE_REAL,    /* double */
    SBM_VALUE_STRINGS, /* const char * */
    SBM_VALUE_PACKED   /* strings one after another, each with its NUL */
} sbm_value_type;

typedef struct sbm_values {
    sbm_value_type type;
    const void *data;
    size_t stride; /* in bytes, or 0 if there is no gap; not for packed strings */
} sbm_values;

#endif
