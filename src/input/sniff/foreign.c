#include "input/sniff/foreign.h"

#include <stdio.h>

#include "input/sniff/format.h"

/* In a remedy, @ stands for the path. */
#define PIPE_IN " | sbm-ingest -o STORE -"
#define SAVE_AS_CSV "save the data as CSV"

typedef struct foreign_format {
    const char *signature;
    const char *name, *remedy;
    size_t offset;
} foreign_format;

static const foreign_format binary_formats[] = {
    {"PK\3\4", "a zip archive",
     "read one member with: unzip -p @ MEMBER" PIPE_IN " (or save a spreadsheet as CSV)", 0},
    {"ustar", "a tar archive", "read one member with: tar -xOf @ MEMBER" PIPE_IN, 257},
    {"7z\xBC\xAF", "a 7z archive", "read one member with: 7z e -so @ MEMBER" PIPE_IN, 0},
    {"Rar!\x1A", "a RAR archive", "read one member with: unrar p -inul @ MEMBER" PIPE_IN, 0},
    {"\x04\x22\x4D\x18", "compressed with lz4", "use: lz4 -dc @" PIPE_IN, 0},
    {"\x1F\x9D", "packed with compress", "use: gzip -dc @" PIPE_IN, 0},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", SAVE_AS_CSV, 0},
    {"PAR1\x15", "a Parquet file", SAVE_AS_CSV, 0},
    {"\x93NUMPY", "a NumPy array", SAVE_AS_CSV, 0},
    {"\x89HDF", "an HDF5 file", SAVE_AS_CSV, 0},
    {"MATLAB 5.0 MAT", "a MATLAB file", "save its matrix in Matrix Market format", 0},
    {"SQLite format 3", "an SQLite database", SAVE_AS_CSV, 0},
};

/* The signatures are patterns for sbm_starts_like. */
static const foreign_format text_formats[] = {
    {"<!doctype html", "a web page", "download the data that it links to", 0},
    {"<html", "a web page", "download the data that it links to", 0},
    {"<?xml", "XML", SAVE_AS_CSV, 0},
    {"digraph *{", "a Graphviz file", SAVE_AS_CSV, 0},
    {"graph *{", "a Graphviz file", SAVE_AS_CSV, 0},
    {"{ \"", "JSON", SAVE_AS_CSV, 0},
    {"[ {", "JSON", SAVE_AS_CSV, 0},
    {"[ [ 9 ,", "JSON", SAVE_AS_CSV, 0},
    {"[ [ \"", "JSON", SAVE_AS_CSV, 0},
    {"nodedef>", "a GDF file", SAVE_AS_CSV, 0},
    {"dl n = 9", "a UCINET file", SAVE_AS_CSV, 0},
    {"p edge 9 9", "a DIMACS file", "use: awk '$1 == \"e\" {print $2, $3}' @" PIPE_IN, 0},
    {"p sp 9 9", "a DIMACS file", "use: awk '$1 == \"a\" {print $2, $3}' @" PIPE_IN, 0},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the data with: git lfs pull", 0},
};

/* The path as one word of a shell command. */
static void write_path(FILE *message, const char *path)
{
    (void)fputs(*path == '-' ? "'./" : "'", message);
    for (; *path; path++) {
        if (*path == '\'')
            (void)fputs("'\\'", message);
        (void)fputc(*path, message);
    }
    (void)fputc('\'', message);
}

static sbm_status refuse(sbm_text *text, const foreign_format *format, const char *otherwise)
{
    char remedy[sizeof text->job->error->message] = "";
    FILE *message = fmemopen(remedy, sizeof remedy - 1, "w");
    const bool named = sbm_source_about(text->source)->size > 0;
    for (const char *at = format->remedy; message && *at; at++) {
        if (*at == '@')
            write_path(message, named ? text->name : "FILE");
        else
            (void)fputc(*at, message);
    }
    if (message)
        (void)fclose(message);
    return sbm_fail(text->job, SBM_ERROR_INPUT, "%s is %s, which is not read%s; %s", text->name,
                    format->name, otherwise, remedy);
}

sbm_status sbm_refuse_foreign(sbm_text *text, const sbm_input_options *options)
{
    const size_t length = (size_t)(text->end - text->at);
    for (size_t i = 0; i < SBM_COUNT(binary_formats); i++) {
        const foreign_format *format = &binary_formats[i];
        const size_t bytes = strlen(format->signature);
        /* A signature further in could be part of an id, but no text has NULs before it. */
        if (length >= format->offset + bytes &&
            memcmp(text->at + format->offset, format->signature, bytes) == 0 &&
            (!format->offset || memchr(text->at, '\0', format->offset)))
            return refuse(text, format, "");
    }
    if (memchr(text->at, '\0', (size_t)(sbm_find_line_end(text->at) - text->at)))
        return sbm_text_fail(text, "the line holds NUL bytes, so this is not text, or is UTF-16 "
                                   "without a byte-order mark; save it as UTF-8 CSV");
    if (options->format != SBM_FORMAT_AUTO || options->columns || sbm_find_document(text))
        return SBM_OK;
    for (size_t i = 0; i < SBM_COUNT(text_formats); i++)
        if (sbm_starts_like(text, text_formats[i].signature))
            return refuse(text, &text_formats[i], " (--columns overrules this guess)");
    return SBM_OK;
}

sbm_status sbm_require_table(sbm_text *text, const sbm_input_options *options)
{
    SBM_TRY(sbm_refuse_foreign(text, options));
    if (options->columns || !sbm_find_document(text))
        return SBM_OK;
    return sbm_fail(text->job, SBM_ERROR_INPUT,
                    "%s holds a whole graph, where a table is needed; export the table as CSV",
                    text->name);
}
