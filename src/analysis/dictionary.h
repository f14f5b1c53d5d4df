/* Numbers distinct ids from 0 in the order that they come, in a fixed amount of memory. Only as
 * much of that is touched as the ids so far need. */
#ifndef SBM_ANALYSIS_DICTIONARY_H
#define SBM_ANALYSIS_DICTIONARY_H

#include "input/input.h"

#define SBM_NO_ENTRY UINT32_MAX

/* What each entry costs at most, beside its text. */
#define SBM_ENTRY_BYTES (sizeof(sbm_entry) + 4 * sizeof(uint32_t))

typedef struct sbm_entry {
    uint64_t key;           /* a number, or the hash of the text */
    uint32_t start, length; /* of the text; a number has none */
} sbm_entry;

typedef struct sbm_dictionary {
    uint32_t count, capacity;
    uint32_t text_used, text_capacity;
    unsigned slot_bits;
    sbm_entry *entries; /* free this with sbm_free */
    uint32_t *slots;    /* open addressing, at most half full: an entry's index plus 1, or 0 */
    char *text;
} sbm_dictionary;

#define SBM_ENTRY_BITS 30
#define SBM_MAX_ENTRIES (UINT32_C(1) << SBM_ENTRY_BITS)
#define SBM_MAX_ENTRY_TEXT (UINT32_C(1) << 31) /* in bytes, of all the entries together */

sbm_status sbm_dictionary_create(sbm_job *job, size_t capacity, size_t text_capacity,
                                 const char *what, sbm_dictionary *dictionary);
void sbm_dictionary_clear(sbm_dictionary *dictionary);

/* Gives an empty dictionary the entries of a smaller one, under the same indices. */
void sbm_dictionary_copy(sbm_dictionary *to, const sbm_dictionary *from);

/* Each returns the entry's index, or SBM_NO_ENTRY if it is absent, or new and does not fit. */
uint32_t sbm_dictionary_find(const sbm_dictionary *dictionary, sbm_id id);
uint32_t sbm_dictionary_add(sbm_dictionary *dictionary, sbm_id id);
uint32_t sbm_dictionary_add_number(sbm_dictionary *dictionary, uint64_t number);

/* Brings what looking these up will read into the cache. */
void sbm_dictionary_prefetch(const sbm_dictionary *dictionary, const sbm_id *ids, unsigned count);

/* A word is its bytes, since A and a may well be two. In a typed table they are more often one, so
 * this tells the user of the first such pair among the first words. */
enum { SBM_MOST_TYPED_WORDS = 1024 };
void sbm_dictionary_note_cases(const sbm_job *job, const sbm_dictionary *dictionary,
                               const char *table, const char *what);

static inline sbm_id sbm_dictionary_id(const sbm_dictionary *dictionary, uint32_t index)
{
    const sbm_entry *entry = &dictionary->entries[index];
    return entry->length ? (sbm_id){dictionary->text + entry->start, entry->length}
                         : (sbm_id){NULL, (uint32_t)entry->key};
}

#endif
