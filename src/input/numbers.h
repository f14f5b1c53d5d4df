/* The fast path: short rows whose ids are both small integers. It stops at any
 * other line, and leaves that to the general rules. */
#ifndef SBM_INPUT_NUMBERS_H
#define SBM_INPUT_NUMBERS_H

#include "base/cpu.h"
#include "input/bytes/text.h"

#define SBM_NO_COLUMN UINT32_MAX

typedef struct sbm_row_shape {
    char separator;
    uint32_t width;      /* the fields of every row */
    uint32_t columns[2]; /* source and target */
    uint32_t weight;     /* a column that must be seen not to be zero, or SBM_NO_COLUMN */
    uint32_t least;      /* bounds on the ids */
    uint32_t most[2];
    bool dictionaries; /* that column starts one, as in {'weight': 1} */
    double *weights;   /* if set, it gets that column's values, which must not have a comma */
} sbm_row_shape;

/* Reads up to `room` rows into `ends`, moves the text past them, and returns their number. */
typedef size_t sbm_numbers_kernel(sbm_text *text, const sbm_row_shape *shape, uint32_t *ends,
                                  size_t room);
SBM_DECLARE_KERNEL(sbm_numbers_kernel, sbm_read_numbers);

#endif
