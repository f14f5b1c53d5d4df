#include "analysis/dictionary.h"

#include <string.h>
#include <strings.h>

#include "base/budget.h"
#include "base/random.h"
#include "base/table.h"

sbm_status sbm_dictionary_create(sbm_job *job, size_t capacity, size_t text_capacity,
                                 const char *what, sbm_dictionary *dictionary)
{
    size_t slots = 2;
    while (slots < 2 * capacity)
        slots *= 2;
    const size_t bytes = capacity * sizeof(sbm_entry) + slots * sizeof(uint32_t) + text_capacity;
    *dictionary = (sbm_dictionary){.capacity = (uint32_t)capacity,
                                   .text_capacity = (uint32_t)text_capacity,
                                   .slot_bits = 1,
                                   .entries = sbm_alloc(job, 1, bytes, what)};
    if (!dictionary->entries)
        return SBM_ERROR_MEMORY;
    dictionary->slots = (uint32_t *)(dictionary->entries + capacity);
    dictionary->text = (char *)(dictionary->slots + slots);
    return SBM_OK;
}

static void clear_slots(sbm_dictionary *dictionary)
{
    memset(dictionary->slots, 0, sizeof(uint32_t) << dictionary->slot_bits);
}

void sbm_dictionary_clear(sbm_dictionary *dictionary)
{
    clear_slots(dictionary);
    dictionary->count = dictionary->text_used = 0;
}

static inline uint64_t key_of(sbm_id id)
{
    return id.text ? XXH3_64bits(id.text, id.value) : id.value;
}

/* Consecutive numbers start at consecutive slots, so the usual ids never collide and a scan of them
 * stays in cache. */
static inline uint64_t first_slot(const sbm_dictionary *dictionary, uint64_t key)
{
    const uint64_t run = key >> dictionary->slot_bits;
    return (key + XXH3_64bits(&run, sizeof run)) & ((UINT64_C(1) << dictionary->slot_bits) - 1);
}

/* The slot that holds this entry, or the empty one where it belongs. Each key has an odd step of
 * its own, so two runs of numbers that overlap form no long chain. */
static inline uint32_t *probe(const sbm_dictionary *dictionary, uint64_t key, const char *text,
                              uint32_t length)
{
    const uint64_t mask = (UINT64_C(1) << dictionary->slot_bits) - 1;
    for (uint64_t at = first_slot(dictionary, key);; at += XXH3_64bits(&key, sizeof key) | 1) {
        uint32_t *slot = &dictionary->slots[at & mask];
        if (*slot == 0)
            return slot;
        const sbm_entry *entry = &dictionary->entries[*slot - 1];
        if (entry->key == key && entry->length == length &&
            (length == 0 || memcmp(dictionary->text + entry->start, text, length) == 0))
            return slot;
    }
}

static void grow(sbm_dictionary *dictionary)
{
    dictionary->slot_bits++;
    clear_slots(dictionary);
    for (uint32_t index = 0; index < dictionary->count; index++) {
        const sbm_entry *entry = &dictionary->entries[index];
        *probe(dictionary, entry->key, dictionary->text + entry->start, entry->length) = index + 1;
    }
}

static inline uint32_t add(sbm_dictionary *dictionary, uint64_t key, const char *text,
                           uint32_t length)
{
    uint32_t *slot = probe(dictionary, key, text, length);
    if (*slot)
        return *slot - 1;
    if (dictionary->count == dictionary->capacity ||
        length > dictionary->text_capacity - dictionary->text_used)
        return SBM_NO_ENTRY;
    if (length)
        memcpy(dictionary->text + dictionary->text_used, text, length);
    dictionary->entries[dictionary->count] = (sbm_entry){key, dictionary->text_used, length};
    dictionary->text_used += length;
    *slot = ++dictionary->count;
    if (dictionary->count > UINT32_C(1) << (dictionary->slot_bits - 1))
        grow(dictionary);
    return dictionary->count - 1;
}

uint32_t sbm_dictionary_find(const sbm_dictionary *dictionary, sbm_id id)
{
    return *probe(dictionary, key_of(id), id.text, id.text ? id.value : 0) - 1;
}

uint32_t sbm_dictionary_add(sbm_dictionary *dictionary, sbm_id id)
{
    return add(dictionary, key_of(id), id.text, id.text ? id.value : 0);
}

uint32_t sbm_dictionary_add_number(sbm_dictionary *dictionary, uint64_t number)
{
    return add(dictionary, number, NULL, 0);
}

void sbm_dictionary_copy(sbm_dictionary *to, const sbm_dictionary *from)
{
    for (const sbm_entry *entry = from->entries; entry < from->entries + from->count; entry++)
        (void)add(to, entry->key, from->text + entry->start, entry->length);
}

void sbm_dictionary_prefetch(const sbm_dictionary *dictionary, const sbm_id *ids, unsigned count)
{
    for (const sbm_id *id = ids; id < ids + count; id++) {
        const uint32_t slot = dictionary->slots[first_slot(dictionary, key_of(*id))];
        __builtin_prefetch(&dictionary->entries[slot - (slot > 0)]);
    }
}

void sbm_dictionary_note_cases(const sbm_job *job, const sbm_dictionary *dictionary,
                               const char *table, const char *what)
{
    const uint32_t count = SBM_MIN(dictionary->count, SBM_MOST_TYPED_WORDS);
    for (uint32_t later = 0; later < count; later++) {
        const sbm_id b = sbm_dictionary_id(dictionary, later);
        for (uint32_t earlier = 0; b.text && earlier < later; earlier++) {
            const sbm_id a = sbm_dictionary_id(dictionary, earlier);
            if (a.text && a.value == b.value && strncasecmp(a.text, b.text, a.value) == 0) {
                sbm_note(job, "%s: %s %s and %s differ only in letter case, and count as two.",
                         table, what, SBM_SHOW(a.text, a.value), SBM_SHOW(b.text, b.value));
                return;
            }
        }
    }
}
