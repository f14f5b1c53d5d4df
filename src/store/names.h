/* The nodes' original ids, and the order that numbers them. */
#ifndef SBM_STORE_NAMES_H
#define SBM_STORE_NAMES_H

#include "base/writer.h"
#include "store/store.h"

/* The longest id that a store can hold. */
#define SBM_NAME_BYTES (128 * SBM_KIB)

/* Ids are ordered by this key, and then as memcmp orders them, a prefix first, which is how
 * base/sort.h orders records. So plain numbers (digits, without a leading zero) come first, by
 * value, and all other ids follow by their bytes. A key below SBM_NAME_NUMBER_LIMIT is the number
 * itself. */
uint64_t sbm_name_key(const char *text, size_t length);
#define SBM_NAME_NUMBER_LIMIT UINT64_C(1000000000000000000)

/* Negative, zero or positive as the first id comes before, equals or follows the second. */
int sbm_name_compare(const char *a, size_t a_length, const char *b, size_t b_length);

/* Not terminated, and any byte may occur. */
typedef struct sbm_name {
    const char *text;
    uint32_t length;
} sbm_name;

/* Reads the ids in node order, in about 256 KiB. Opening verifies them. */
typedef struct sbm_names sbm_names;

sbm_status sbm_names_open(sbm_store *store, sbm_names **names);
/* Takes NULL. */
void sbm_names_close(sbm_names *names);

/* Whether the first id starts with a short prefix. This reads nothing else, and verifies nothing.
 */
sbm_status sbm_names_start_with(sbm_store *store, const char *prefix, bool *found);

/* The size of all the ids, with a byte or so more for each. */
uint64_t sbm_names_bytes(const sbm_names *names);

/* Call it once per node. The text is valid until the next call, and so that copies can be of a
 * fixed size, 32 bytes past its end may be read. */
sbm_status sbm_names_next(sbm_names *names, sbm_name *name);
void sbm_names_rewind(sbm_names *names);

/* To write a new store's ids: open, put each in order, and close the writer. */
sbm_status sbm_names_create(sbm_job *job, const char *directory, sbm_writer *writer);
void sbm_names_put(sbm_writer *writer, const char *text, size_t length);
void sbm_names_put_number(sbm_writer *writer, uint64_t number);

#endif
