/* What R may ask of libsbm. Each call takes one named list, which R/library.R makes. */
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>
#include <limits.h>
#include <sbm/parse.h>
#include <string.h>

#include "session.h"
#include "vectors.h"

/* Bounds the copies that values_of makes. */
enum { CHUNK_ROWS = 1 << 18 };

typedef sbm_status rows_adder(session *self, SEXP table, R_xlen_t first, R_xlen_t count);

/* A table is a list of columns. One of edges may have a matrix for the first two, which is then
 * read in place. */
static R_xlen_t rows_in(SEXP table)
{
    if (Rf_isNull(table))
        return 0;
    SEXP first = VECTOR_ELT(table, 0);
    return Rf_isMatrix(first) ? Rf_nrows(first) : Rf_xlength(first);
}

static sbm_status add_edges(session *self, SEXP table, R_xlen_t first, R_xlen_t count)
{
    sbm_values columns[3];
    const bool weighted = Rf_xlength(table) > 2;
    for (int i = 0; i < 2 + weighted; i++) {
        SEXP column = VECTOR_ELT(table, i);
        const R_xlen_t start = Rf_isMatrix(column) ? i * rows_in(table) : 0;
        columns[i] = values_of(column, start + first, count);
    }
    return sbm_graph_builder_add_edges(self->builder, &columns[0], &columns[1],
                                       weighted ? &columns[2] : NULL, (size_t)count, &self->error);
}

static sbm_block_side side_of(SEXP table)
{
    SEXP side = Rf_getAttrib(table, Rf_install("side"));
    if (Rf_isNull(side))
        return SBM_SIDE_NONE;
    return strcmp(text_at(side, 0), "left") == 0 ? SBM_SIDE_LEFT : SBM_SIDE_RIGHT;
}

static sbm_status add_nodes(session *self, SEXP table, R_xlen_t first, R_xlen_t count)
{
    const sbm_values ids = values_of(VECTOR_ELT(table, 0), first, count);
    return sbm_graph_builder_add_nodes(self->builder, &ids, side_of(table), (size_t)count,
                                       &self->error);
}

/* The first column has the ids. */
static sbm_node_rows node_rows(SEXP table, R_xlen_t first, R_xlen_t count)
{
    const R_xlen_t width = Rf_xlength(table);
    sbm_values *columns = (sbm_values *)R_alloc((size_t)width, sizeof *columns);
    for (R_xlen_t i = 0; i < width; i++)
        columns[i] = values_of(VECTOR_ELT(table, i), first, count);
    return (sbm_node_rows){
        .count = (size_t)count,
        .ids = columns[0],
        .side = side_of(table),
        .column_count = (size_t)width - 1,
        .names = values_of(Rf_getAttrib(table, R_NamesSymbol), 1, width - 1).data,
        .columns = columns + 1,
    };
}

static sbm_status add_attributes(session *self, SEXP table, R_xlen_t first, R_xlen_t count)
{
    const sbm_node_rows rows = node_rows(table, first, count);
    return sbm_graph_builder_add_attributes(self->builder, &rows, &self->error);
}

static sbm_status add_start(session *self, SEXP table, R_xlen_t first, R_xlen_t count)
{
    const sbm_node_rows rows = node_rows(table, first, count);
    return sbm_graph_builder_add_start(self->builder, &rows, &self->error);
}

static bool add_tables(session *self, SEXP tables, rows_adder *add)
{
    const void *copies = vmaxget();
    for (R_xlen_t i = 0; i < Rf_xlength(tables); i++) {
        SEXP table = VECTOR_ELT(tables, i);
        const R_xlen_t rows = rows_in(table);
        for (R_xlen_t first = 0; first < rows; first += CHUNK_ROWS) {
            if (add(self, table, first, rows - first < CHUNK_ROWS ? rows - first : CHUNK_ROWS))
                return false;
            vmaxset(copies);
        }
    }
    return true;
}

static bool add_files(session *self, SEXP paths)
{
    const R_xlen_t count = Rf_xlength(paths);
    return count == 0 || sbm_graph_builder_read(self->builder, values_of(paths, 0, count).data,
                                                (size_t)count, &self->error) == SBM_OK;
}

static SEXP pack_of(const sbm_result *result)
{
    if (!result) /* after a dry run */
        return R_NilValue;
    size_t size = 0;
    (void)sbm_result_bytes(result, NULL, &size);
    SEXP pack = Rf_allocVector(RAWSXP, (R_xlen_t)size);
    sbm_result_copy(result, RAW(pack));
    return pack;
}

static SEXP fit_graph(session *self, SEXP request)
{
    const bool fitted =
        sbm_graph_builder_open(self->settings, &self->builder, &self->error) == SBM_OK &&
        add_files(self, list_item(request, "paths")) &&
        add_tables(self, list_item(request, "nodes"), add_nodes) &&
        add_tables(self, list_item(request, "edges"), add_edges) &&
        add_tables(self, list_item(request, "attributes"), add_attributes) &&
        add_tables(self, list_item(request, "start"), add_start) &&
        sbm_graph_builder_fit(self->builder, &self->result, &self->error) == SBM_OK;
    return fitted ? pack_of(self->result) : NULL;
}

static SEXP load_directory(session *self, SEXP request)
{
    const char *path = text_at(list_item(request, "path"), 0);
    if (sbm_result_load(path, self->settings, &self->result, &self->error))
        return NULL;
    return pack_of(self->result);
}

static SEXP save_directory(session *self, SEXP request)
{
    const char *path = text_at(list_item(request, "path"), 0);
    return sbm_result_save(self->result, path, self->settings, &self->error) ? NULL : R_NilValue;
}

/* The JSON text of each key, or NA. */
static SEXP read_figures(session *self, SEXP request)
{
    SEXP keys = list_item(request, "keys");
    SEXP texts = PROTECT(Rf_allocVector(STRSXP, Rf_xlength(keys)));
    for (R_xlen_t i = 0; i < Rf_xlength(keys); i++) {
        size_t size = 0;
        const char *text = sbm_result_figure(self->result, CHAR(STRING_ELT(keys, i)), &size);
        if (size > INT_MAX)
            Rf_error("that figure is longer than R's strings can be");
        SET_STRING_ELT(texts, i, text ? Rf_mkCharLenCE(text, (int)size, CE_UTF8) : NA_STRING);
    }
    UNPROTECT(1);
    return texts;
}

static SEXP read_table(session *self, SEXP request)
{
    const char *name = text_at(list_item(request, "name"), 0);
    const uint32_t level = (uint32_t)Rf_asInteger(list_item(request, "level"));
    if (sbm_result_table_open(self->result, name, level, self->settings, &self->tables[0],
                              &self->error))
        return NULL;
    return list_of(self->tables[0]);
}

static SEXP predict_pairs(session *self, SEXP request)
{
    SEXP pairs = list_item(request, "pairs");
    const R_xlen_t count = rows_in(pairs);
    const sbm_values sources = values_of(VECTOR_ELT(pairs, 0), 0, count);
    const sbm_values targets = values_of(VECTOR_ELT(pairs, 1), 0, count);
    SEXP values = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"probability", "weight", ""}));
    double *probabilities = REAL(SET_VECTOR_ELT(values, 0, Rf_allocVector(REALSXP, count)));
    double *weights = Rf_asLogical(list_item(request, "weights")) == TRUE
                          ? REAL(SET_VECTOR_ELT(values, 1, Rf_allocVector(REALSXP, count)))
                          : NULL;
    const sbm_status status =
        sbm_result_predict(self->result, &sources, &targets, (size_t)count, self->settings,
                           probabilities, weights, &self->error);
    UNPROTECT(1);
    return status ? NULL : values;
}

static SEXP draw_graph(session *self, SEXP request)
{
    (void)request;
    if (sbm_result_simulate(self->result, self->settings, &self->tables[0], &self->tables[1],
                            &self->error))
        return NULL;
    SEXP drawn = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"edges", "truth", ""}));
    for (int i = 0; i < 2; i++)
        SET_VECTOR_ELT(drawn, i, list_of(self->tables[i]));
    UNPROTECT(1);
    return drawn;
}

/* The numbers of the two columns that sbm-ingest would take under these names, or NULL. */
static SEXP find_ends(session *self, SEXP request)
{
    (void)self;
    SEXP names = list_item(request, "names");
    const R_xlen_t count = Rf_xlength(names);
    uint32_t ends[2];
    if (!sbm_parse_edge_columns(values_of(names, 0, count).data, (size_t)count, ends))
        return R_NilValue;
    SEXP numbers = Rf_allocVector(INTSXP, 2);
    for (int i = 0; i < 2; i++)
        INTEGER(numbers)[i] = (int)ends[i] + 1;
    return numbers;
}

static SEXP call_library(SEXP name, SEXP request)
{
    static const struct {
        const char *name;
        session_job *job;
    } jobs[] = {
        {"fit", fit_graph},        {"load", load_directory}, {"save", save_directory},
        {"figures", read_figures}, {"table", read_table},    {"predict", predict_pairs},
        {"simulate", draw_graph},  {"ends", find_ends},
    };
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(jobs[i].name, text_at(name, 0)) == 0)
            return session_run(jobs[i].job, request);
    Rf_error("libsbm has no such call");
}

attribute_visible void R_init_sbmstream(DllInfo *library)
{
    static const R_CallMethodDef calls[] = {
        {"call_library", (DL_FUNC)(void (*)(void))call_library, 2},
        {0},
    };
    R_registerRoutines(library, NULL, calls, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
    R_forceSymbols(library, TRUE);
}
