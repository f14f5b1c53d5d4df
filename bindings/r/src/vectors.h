/* R's vectors as libsbm's arrays, and its tables as lists. Each of these may raise an R error. */
#ifndef SBMSTREAM_VECTORS_H
#define SBMSTREAM_VECTORS_H

#define R_NO_REMAP
#include <Rinternals.h>

#include <sbm/result.h>

/* R's NULL if there is none of that name. */
SEXP list_item(SEXP list, const char *name);

/* Latin-1 becomes UTF-8, and any other text keeps its bytes. NULL for NA. */
const char *text_at(SEXP strings, R_xlen_t index);

/* `count` values of a numeric vector, a factor or a character vector, from `first` on. Any copy is
 * from R_alloc. */
sbm_values values_of(SEXP vector, R_xlen_t first, R_xlen_t count);

/* A named list of columns. Whole numbers that R's integers cannot hold become text. */
SEXP list_of(const sbm_result_table *table);

#endif
