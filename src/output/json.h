/* JSON written as a stream, since a tree of a k×k matrix would not fit under a small cap.
 * A key is NULL for an array's element. What is written is also safe inside an HTML script. */
#ifndef SBM_OUTPUT_JSON_H
#define SBM_OUTPUT_JSON_H

#include "base/decimal.h"
#include "base/writer.h"

typedef struct sbm_json {
    sbm_writer *writer;
    unsigned depth;
    unsigned row_depth; /* of the open container that stays on one line, or 0 */
    bool has_values;    /* in the innermost container */
    bool after_key;     /* see sbm_json_key */
} sbm_json;

/* `bracket` is the character itself. A row stays on one line, with all that it holds. */
void sbm_json_open(sbm_json *json, const char *key, char bracket);
void sbm_json_open_row(sbm_json *json, const char *key, char bracket);
void sbm_json_close(sbm_json *json, char bracket);

/* A short word of our own, as it is. */
void sbm_json_word(sbm_json *json, const char *key, const char *word);

void sbm_json_null(sbm_json *json, const char *key);
void sbm_json_flag(sbm_json *json, const char *key, bool value);
void sbm_json_count(sbm_json *json, const char *key, uint64_t value);

/* A value that is not finite is null. */
void sbm_json_rounded(sbm_json *json, const char *key, double value, int digits);
void sbm_json_real(sbm_json *json, const char *key, double value);
void sbm_json_reals(sbm_json *json, const char *key, const double *values, size_t count);
void sbm_json_matrix(sbm_json *json, const char *key, const double *values, size_t rows,
                     size_t columns);

/* Any bytes, shown as sbm_printable shows them. NULL is null. */
void sbm_json_text(sbm_json *json, const char *key, const char *text);

/* Any bytes likewise, as the key of the next value, whose own is then NULL. */
void sbm_json_key(sbm_json *json, const char *key);

#endif
