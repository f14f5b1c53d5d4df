/* A finished fit as a value: the files of sbm-fit(5), packed together.
 *
 * It holds no store, path or descriptor, and never changes, so threads may share it. Wherever a
 * call takes settings, only their runtime and the options that it names count. */
#ifndef SBM_RESULT_H
#define SBM_RESULT_H

#include "settings.h"
#include "values.h"

typedef struct sbm_result sbm_result;

/* Copies a fit's directory, of this release or an earlier one. */
SBM_API sbm_status sbm_result_load(const char *directory, const sbm_settings *settings,
                                   sbm_result **result, sbm_error *error);
/* Writes the directory, whole or not at all. `force` replaces an earlier fit. */
SBM_API sbm_status sbm_result_save(const sbm_result *result, const char *directory,
                                   const sbm_settings *settings, sbm_error *error);
/* Takes NULL. */
SBM_API void sbm_result_close(sbm_result *result);

/* One of its files, such as "fit.json", which has every figure, or "report.html"; NULL if there is
 * none such. A NULL name gives the whole pack. Valid until the result is closed. */
SBM_API const char *sbm_result_bytes(const sbm_result *result, const char *name, size_t *size);
/* Copies the whole pack to `pack`, which has room for it. Only the copy stays resident. */
SBM_API void sbm_result_copy(const sbm_result *result, void *pack);
/* Makes a result of a copy of such a pack. */
SBM_API sbm_status sbm_result_from_bytes(const void *pack, size_t size,
                                         const sbm_settings *settings, sbm_result **result,
                                         sbm_error *error);
/* The JSON text of one of fit.json's outermost keys, with no NUL after it; NULL if there is none
 * such. Valid until the result is closed. */
SBM_API const char *sbm_result_figure(const sbm_result *result, const char *key, size_t *size);

/* Writes the probability of an edge for each pair, and to `weights`, unless that is NULL, the
 * weight to expect of it, or NaN. Under `allow_unknown`, an id that the fit lacks gives NaN. In a
 * two-mode fit, a source without a prefix is a left node and such a target a right one. */
SBM_API sbm_status sbm_result_predict(const sbm_result *result, const sbm_values *sources,
                                      const sbm_values *targets, size_t count,
                                      const sbm_settings *settings, double *probabilities,
                                      double *weights, sbm_error *error);

typedef struct sbm_result_column {
    const char *name;
    sbm_value_type type; /* INT64, REAL with NaN for NA, or PACKED; ids are never REAL */
    size_t bytes;        /* that a copy takes */
} sbm_result_column;

/* Close it before its result. */
typedef struct sbm_result_table {
    size_t rows, column_count;
    const sbm_result_column *columns;
} sbm_result_table;

/* `name` is "memberships", "hierarchy", "posterior" or "descriptions", for the fit's own tables, or
 * "links" (of `level`), "thetas" or "omegas", for those of sbm-export. */
SBM_API sbm_status sbm_result_table_open(const sbm_result *result, const char *name, uint32_t level,
                                         const sbm_settings *settings, sbm_result_table **table,
                                         sbm_error *error);

/* Draws a graph as sbm_simulate_fitted does, by `seed` and `keep_ids`. `edges` has source, target
 * and any weight; `truth`, which may be NULL, has node and block. */
SBM_API sbm_status sbm_result_simulate(const sbm_result *result, const sbm_settings *settings,
                                       sbm_result_table **edges, sbm_result_table **truth,
                                       sbm_error *error);

/* Copies a whole column, for which `values` has room. */
SBM_API void sbm_result_table_copy(const sbm_result_table *table, size_t column, void *values);
/* Takes NULL. */
SBM_API void sbm_result_table_close(sbm_result_table *table);

#endif
