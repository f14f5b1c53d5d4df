#include "vectors.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

SEXP list_item(SEXP list, const char *name)
{
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(names); i++)
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
            return VECTOR_ELT(list, i);
    return R_NilValue;
}

const char *text_at(SEXP strings, R_xlen_t index)
{
    SEXP text = STRING_ELT(strings, index);
    if (text == NA_STRING)
        return NULL;
    return Rf_getCharCE(text) == CE_LATIN1 ? Rf_translateCharUTF8(text) : CHAR(text);
}

static const char **texts_of(SEXP vector, R_xlen_t first, R_xlen_t count)
{
    const char **texts = (const char **)R_alloc((size_t)count + 1, sizeof *texts);
    if (!Rf_isFactor(vector)) {
        for (R_xlen_t i = 0; i < count; i++)
            texts[i] = text_at(vector, first + i);
        return texts;
    }
    SEXP levels = Rf_getAttrib(vector, R_LevelsSymbol);
    const R_xlen_t level_count = Rf_xlength(levels);
    const int *codes = INTEGER(vector) + first;
    for (R_xlen_t i = 0; i < count; i++)
        texts[i] = codes[i] >= 1 && codes[i] <= level_count ? text_at(levels, codes[i] - 1) : NULL;
    return texts;
}

/* The library has no missing integer, so a part with an NA goes as reals. */
static sbm_values integers_of(const int *values, R_xlen_t count)
{
    bool missing = false;
    for (R_xlen_t i = 0; i < count; i++)
        missing |= values[i] == NA_INTEGER;
    if (!missing)
        return (sbm_values){.type = SBM_VALUE_INT32, .data = values};
    double *reals = (double *)R_alloc((size_t)count, sizeof *reals);
    for (R_xlen_t i = 0; i < count; i++)
        reals[i] = values[i] == NA_INTEGER ? NA_REAL : values[i];
    return (sbm_values){.type = SBM_VALUE_REAL, .data = reals};
}

sbm_values values_of(SEXP vector, R_xlen_t first, R_xlen_t count)
{
    if (first + count > Rf_xlength(vector))
        Rf_error("the columns of a table differ in length");
    if (Rf_isString(vector) || Rf_isFactor(vector))
        return (sbm_values){.type = SBM_VALUE_STRINGS, .data = texts_of(vector, first, count)};
    if (Rf_isReal(vector))
        return (sbm_values){.type = SBM_VALUE_REAL, .data = REAL(vector) + first};
    return integers_of(INTEGER(vector) + first, count);
}

static SEXP whole_numbers(const int64_t *values, R_xlen_t count)
{
    bool small = true;
    for (R_xlen_t i = 0; i < count; i++)
        small &= values[i] >= -INT_MAX && values[i] <= INT_MAX;
    SEXP vector = PROTECT(Rf_allocVector(small ? INTSXP : STRSXP, count));
    int *integers = small ? INTEGER(vector) : NULL;
    for (R_xlen_t i = 0; i < count; i++) {
        if (integers) {
            integers[i] = (int)values[i];
        } else {
            char digits[24];
            snprintf(digits, sizeof digits, "%" PRId64, values[i]);
            SET_STRING_ELT(vector, i, Rf_mkChar(digits));
        }
    }
    UNPROTECT(1);
    return vector;
}

static SEXP unpacked_strings(const char *packed, R_xlen_t count)
{
    SEXP vector = PROTECT(Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++, packed += strlen(packed) + 1)
        SET_STRING_ELT(vector, i, Rf_mkChar(packed));
    UNPROTECT(1);
    return vector;
}

static SEXP column_of(const sbm_result_table *table, size_t number)
{
    const sbm_result_column *column = &table->columns[number];
    const R_xlen_t rows = (R_xlen_t)table->rows;
    if (column->type == SBM_VALUE_REAL) {
        SEXP vector = Rf_allocVector(REALSXP, rows);
        double *reals = REAL(vector);
        sbm_result_table_copy(table, number, reals);
        for (R_xlen_t i = 0; i < rows; i++)
            reals[i] = ISNAN(reals[i]) ? NA_REAL : reals[i];
        return vector;
    }
    void *copy = R_alloc(column->bytes + 1, 1);
    sbm_result_table_copy(table, number, copy);
    return column->type == SBM_VALUE_INT64 ? whole_numbers(copy, rows)
                                           : unpacked_strings(copy, rows);
}

SEXP list_of(const sbm_result_table *table)
{
    SEXP columns = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)table->column_count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)table->column_count));
    const void *copies = vmaxget();
    for (size_t i = 0; i < table->column_count; i++) {
        SET_STRING_ELT(names, (R_xlen_t)i, Rf_mkChar(table->columns[i].name));
        SET_VECTOR_ELT(columns, (R_xlen_t)i, column_of(table, i));
        vmaxset(copies);
    }
    Rf_namesgets(columns, names);
    UNPROTECT(2);
    return columns;
}
