#include "ingest/id_table.h"

#include "base/budget.h"
#include "base/random.h"

enum { FIRST_SLOTS = 1024 };

typedef struct slot {
    uint32_t tag;   /* from the hash, and 0 only in an empty slot */
    uint32_t place; /* of the entry, in units of four bytes */
} slot;

static slot *slots_of(const sbm_id_table *table)
{
    return (slot *)(void *)(table->region + table->capacity) - table->slot_count;
}

static uint64_t hash_of_entry(const sbm_id_entry *entry)
{
    return XXH3_64bits(entry + 1, entry->length ? entry->length : 4);
}

static uint64_t hash_of(const sbm_id *id)
{
    return id->text ? XXH3_64bits(id->text, id->value) : XXH3_64bits(&id->value, sizeof id->value);
}

static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) | 1;
}

sbm_status sbm_id_table_create(sbm_job *job, size_t bytes, sbm_id_table *table)
{
    bytes = bytes / sizeof(slot) * sizeof(slot);
    *table = (sbm_id_table){.region = sbm_alloc(job, bytes, 1, "the table of ids")};
    if (!table->region)
        return SBM_ERROR_MEMORY;
    table->capacity = bytes;
    table->slot_count = FIRST_SLOTS;
    return SBM_OK;
}

void sbm_id_table_destroy(sbm_job *job, sbm_id_table *table)
{
    sbm_free(job, table->region);
    *table = (sbm_id_table){0};
}

static void rebuild(sbm_id_table *table, uint32_t slot_count)
{
    table->slot_count = slot_count;
    slot *slots = slots_of(table);
    memset(slots, 0, slot_count * sizeof *slots);
    for (size_t offset = 0; offset < table->used;) {
        slot group[SBM_ID_GROUP];
        uint32_t homes[SBM_ID_GROUP];
        size_t count = 0;
        for (; count < SBM_ID_GROUP && offset < table->used; count++) {
            const sbm_id_entry *entry = sbm_id_entry_at(table, offset / 4);
            const uint64_t hash = hash_of_entry(entry);
            group[count] = (slot){tag_of(hash), (uint32_t)(offset / 4)};
            homes[count] = hash & (slot_count - 1);
            __builtin_prefetch(&slots[homes[count]]);
            offset += sbm_id_entry_bytes(entry->length);
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t index = homes[i];
            while (slots[index].tag)
                index = (index + 1) & (slot_count - 1);
            slots[index] = group[i];
        }
    }
}

void sbm_id_table_clear(sbm_id_table *table)
{
    table->used = table->count = 0;
    rebuild(table, FIRST_SLOTS);
}

/* The slots are kept a third full while there is room to double them, since each probe past the
 * first is a mispredicted branch, and at most three quarters full after that. */
bool sbm_id_table_reserve(sbm_id_table *table, size_t count, size_t bytes)
{
    const size_t ids = table->count + count, used = table->used + bytes;
    const size_t slot_bytes = table->slot_count * sizeof(slot);
    const bool crowded = ids > table->slot_count / 4 * 3;
    const bool ample = 2 * (used + slot_bytes) <= table->capacity / 2;
    if ((crowded && used + used / 4 + 2 * slot_bytes <= table->capacity) ||
        (ample && ids > table->slot_count / 3)) {
        rebuild(table, 2 * table->slot_count);
        return true;
    }
    return !crowded && used + slot_bytes <= table->capacity;
}

/* The C library's memcmp loads whole vectors, which reach into a cache line that was not fetched.
 */
static bool same_bytes(const char *a, const char *b, size_t length)
{
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8)
            if (memcmp(a + i, b + i, 8) != 0)
                return false;
        return memcmp(a + length - 8, b + length - 8, 8) == 0;
    }
    if (length >= 4)
        return memcmp(a, b, 4) == 0 && memcmp(a + length - 4, b + length - 4, 4) == 0;
    return a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1];
}

static bool matches(const sbm_id_entry *entry, const sbm_id *id)
{
    if (!id->text)
        return entry->length == 0 && memcmp(entry + 1, &id->value, sizeof id->value) == 0;
    return entry->length == id->value && same_bytes((const char *)(entry + 1), id->text, id->value);
}

static uint32_t insert(sbm_id_table *table, slot *empty, uint32_t tag, const sbm_id *id)
{
    *empty = (slot){tag, (uint32_t)(table->used / 4)};
    sbm_id_entry *entry = sbm_id_entry_at(table, empty->place);
    *entry = (sbm_id_entry){table->count++, id->text ? id->value : 0};
    if (id->text)
        memcpy(entry + 1, id->text, id->value);
    else
        memcpy(entry + 1, &id->value, sizeof id->value);
    table->used += sbm_id_entry_bytes(entry->length);
    return entry->serial;
}

void sbm_id_table_intern(sbm_id_table *table, const sbm_id *ids, size_t count, uint32_t *serials)
{
    slot *slots = slots_of(table);
    const uint32_t mask = table->slot_count - 1;
    uint32_t tags[SBM_ID_GROUP], indices[SBM_ID_GROUP];
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = hash_of(&ids[i]);
        tags[i] = tag_of(hash);
        indices[i] = hash & mask;
        __builtin_prefetch(&slots[indices[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        while (slots[indices[i]].tag != tags[i] && slots[indices[i]].tag)
            indices[i] = (indices[i] + 1) & mask;
        const sbm_id_entry *entry = sbm_id_entry_at(table, slots[indices[i]].place);
        __builtin_prefetch(entry);
        __builtin_prefetch((const char *)(entry + 1) + (ids[i].text ? ids[i].value - 1 : 3));
    }
    for (size_t i = 0; i < count; i++) {
        slot *found = &slots[indices[i]];
        while (found->tag &&
               !(found->tag == tags[i] && matches(sbm_id_entry_at(table, found->place), &ids[i])))
            found = &slots[(found - slots + 1) & mask];
        serials[i] = found->tag ? sbm_id_entry_at(table, found->place)->serial
                                : insert(table, found, tags[i], &ids[i]);
    }
}

void sbm_id_table_deal(sbm_id_table *table, unsigned piles, sbm_dealt_ids *dealt)
{
    uint32_t *places = (uint32_t *)(void *)slots_of(table);
    *dealt = (sbm_dealt_ids){.places = places, .piles = (uint8_t *)(places + table->count)};
    uint32_t sizes[SBM_MOST_PILES] = {0};
    for (size_t serial = 0, place = 0; serial < table->count; serial++) {
        const sbm_id_entry *entry = sbm_id_entry_at(table, place);
        /* The slots go by the low bits. */
        dealt->piles[serial] = (uint8_t)((hash_of_entry(entry) >> 56) * piles >> 8);
        sizes[dealt->piles[serial]]++;
        place += sbm_id_entry_bytes(entry->length) / 4;
    }
    for (unsigned pile = 1; pile < piles; pile++)
        dealt->ends[pile] = dealt->ends[pile - 1] + sizes[pile - 1];
    for (size_t serial = 0, place = 0; serial < table->count; serial++) {
        places[dealt->ends[dealt->piles[serial]]++] = (uint32_t)place;
        place += sbm_id_entry_bytes(sbm_id_entry_at(table, place)->length) / 4;
    }
}
