#include "ingest/id_piles.h"

#include "base/budget.h"

/* In a pile, an id is its 16-bit length and its text, or a length of 0 and its 32-bit number. */
_Static_assert(SBM_MAX_ID_BYTES <= UINT16_MAX, "a length fits");

enum { LOOK_AHEAD = 16, CHUNK_BYTES = 4 * SBM_MAX_ID_BYTES, CHUNK_IDS = CHUNK_BYTES / 3 };

typedef struct mark {
    uint64_t id, byte;
} mark;

sbm_status sbm_piles_open(sbm_job *job, sbm_id_piles *piles)
{
    SBM_TRY(sbm_writer_open_spill(job, &piles->text));
    return sbm_file_open_spill(job, &piles->marks);
}

void sbm_piles_close(sbm_id_piles *piles)
{
    (void)sbm_writer_close(&piles->text);
    (void)sbm_file_close(&piles->marks);
    (void)sbm_file_close(&piles->codes);
}

static void put_entry(sbm_writer *text, const sbm_id_entry *entry)
{
    const uint16_t length = (uint16_t)entry->length;
    const size_t bytes = length ? length : sizeof(uint32_t);
    char *at = sbm_writer_reserve(text, sizeof length + bytes);
    sbm_writer_advance(text, mempcpy(mempcpy(at, &length, sizeof length), entry + 1, bytes));
}

sbm_status sbm_piles_add(sbm_id_piles *piles, sbm_id_table *table, bool last)
{
    if (table->count == 0)
        return SBM_OK;
    piles->count = last && piles->tables == 0 ? 1 : SBM_MOST_PILES;
    sbm_dealt_ids dealt;
    sbm_id_table_deal(table, piles->count, &dealt);
    mark marks[SBM_MOST_PILES + 1];
    uint32_t done = 0;
    for (unsigned pile = 0; pile < piles->count; pile++) {
        marks[pile] = (mark){piles->ids + done, sbm_writer_position(&piles->text)};
        for (; done < dealt.ends[pile]; done++) {
            const uint32_t later = dealt.places[SBM_MIN(done + LOOK_AHEAD, table->count - 1)];
            __builtin_prefetch(sbm_id_entry_at(table, later));
            __builtin_prefetch(sbm_id_entry_at(table, later) + 3);
            put_entry(&piles->text, sbm_id_entry_at(table, dealt.places[done]));
        }
    }
    piles->ids += table->count;
    piles->tables++;
    piles->largest = SBM_MAX(piles->largest, table->count);
    marks[piles->count] = (mark){piles->ids, sbm_writer_position(&piles->text)};
    sbm_write(&piles->text, dealt.piles, table->count);
    SBM_TRY(sbm_file_append(&piles->marks, marks, (piles->count + 1) * sizeof *marks));
    return sbm_writer_flush(&piles->text);
}

/* Reads `count` of a table's marks, from that of `pile` on. */
static sbm_status read_marks(const sbm_id_piles *piles, uint64_t table, unsigned pile,
                             unsigned count, mark *marks)
{
    SBM_TRY(sbm_job_poll(piles->marks.job));
    return sbm_file_read(&piles->marks, (table * (piles->count + 1) + pile) * sizeof *marks, marks,
                         count * sizeof *marks);
}

/* An id's code counts those that were new before it, modulo 2^32. */
typedef struct sieve {
    sbm_id_piles *piles;
    sbm_id_taker *take;
    void *user;
    sbm_id_table table;
    uint32_t base; /* the code of the table's first id */
    bool later;
    uint32_t codes[CHUNK_IDS];
    char text[CHUNK_BYTES];
} sieve;

static void start_afresh(sieve *self)
{
    self->base += self->table.count;
    sbm_id_table_clear(&self->table);
}

static sbm_status sift_group(sieve *self, const sbm_id *ids, size_t count, size_t bytes,
                             uint32_t *codes)
{
    if (!sbm_id_table_reserve(&self->table, count, bytes))
        start_afresh(self);
    uint32_t known = self->table.count;
    sbm_id_table_intern(&self->table, ids, count, codes);
    for (size_t i = 0; i < count; i++) {
        if (codes[i] == known) {
            SBM_TRY(self->take(self->user, ids[i], self->later));
            known++;
        }
        codes[i] += self->base;
    }
    self->piles->window = SBM_MAX(self->piles->window, known);
    return SBM_OK;
}

/* False unless a whole id lies at `*at`. */
static bool next_id(const char **at, const char *end, sbm_id *id)
{
    uint16_t length = 0;
    if (end - *at <= (ptrdiff_t)sizeof length)
        return false;
    memcpy(&length, *at, sizeof length);
    const char *body = *at + sizeof length;
    const size_t bytes = length ? length : sizeof id->value;
    if ((size_t)(end - body) < bytes)
        return false;
    *id = (sbm_id){length ? body : NULL, length};
    if (!length)
        memcpy(&id->value, body, sizeof id->value);
    *at = body + bytes;
    return true;
}

/* Moves `from` past the ids that it took. */
static sbm_status sift_chunk(sieve *self, mark *from, uint64_t end_byte)
{
    const size_t size = SBM_MIN(end_byte - from->byte, CHUNK_BYTES);
    SBM_TRY(sbm_file_read(&self->piles->text.file, from->byte, self->text, size));
    const char *at = self->text;
    size_t done = 0;
    for (size_t count = SBM_ID_GROUP; count == SBM_ID_GROUP; done += count) {
        sbm_id ids[SBM_ID_GROUP];
        size_t bytes = 0;
        for (count = 0; count < SBM_ID_GROUP && next_id(&at, self->text + size, ids + count);
             count++)
            bytes += sbm_id_entry_bytes(ids[count].text ? ids[count].value : 0);
        SBM_TRY(sift_group(self, ids, count, bytes, self->codes + done));
    }
    const uint64_t first = from->id;
    *from = (mark){first + done, from->byte + (size_t)(at - self->text)};
    return sbm_file_write(&self->piles->codes, first * sizeof(uint32_t), self->codes,
                          done * sizeof(uint32_t));
}

static sbm_status sift(sieve *self, size_t memory, uint64_t divide)
{
    sbm_id_piles *piles = self->piles;
    sbm_job *job = piles->marks.job;
    SBM_TRY(sbm_file_open_spill(job, &piles->codes));
    /* One table has no repeats. */
    SBM_TRY(sbm_id_table_create(job, piles->count == 1 ? SBM_ID_TABLE_MIN_BYTES : memory,
                                &self->table));
    for (unsigned pile = 0; pile < piles->count; pile++) {
        for (uint64_t table = 0; table < piles->tables; table++) {
            mark marks[2];
            SBM_TRY(read_marks(piles, table, pile, 2, marks));
            if (table == 0 || self->later != (marks->id >= divide))
                start_afresh(self);
            self->later = marks->id >= divide;
            while (marks[0].id < marks[1].id)
                SBM_TRY(sift_chunk(self, marks, marks[1].byte));
        }
        sbm_progress(job, "sifting the ids", pile + 1, piles->count);
    }
    return SBM_OK;
}

sbm_status sbm_piles_sift(sbm_id_piles *piles, size_t memory, uint64_t divide, sbm_id_taker *take,
                          void *user)
{
    if (piles->tables == 0)
        return SBM_OK;
    sbm_job *job = piles->marks.job;
    sieve *self = sbm_alloc(job, 1, sizeof *self, "a buffer of ids");
    if (!self)
        return SBM_ERROR_MEMORY;
    self->piles = piles;
    self->take = take;
    self->user = user;
    const sbm_status status = sift(
        self, SBM_MIN(SBM_MAX(memory, SBM_ID_TABLE_MIN_BYTES), SBM_ID_TABLE_MAX_BYTES), divide);
    sbm_id_table_destroy(job, &self->table);
    sbm_free(job, self);
    return status;
}

/* Goes through the codes as the sifting made them. `ring` has the nodes of the latest. */
static sbm_status decode(const sbm_id_piles *piles, sbm_sorter *nodes, uint32_t *ring,
                         uint32_t mask, uint32_t *chunk)
{
    uint32_t next = 0;
    for (uint64_t part = 0; part < piles->count * piles->tables; part++) {
        mark marks[2];
        SBM_TRY(
            read_marks(piles, part % piles->tables, (unsigned)(part / piles->tables), 2, marks));
        for (uint64_t first = marks[0].id; first < marks[1].id; first += CHUNK_IDS) {
            const size_t count = SBM_MIN(marks[1].id - first, CHUNK_IDS);
            SBM_TRY(
                sbm_file_read(&piles->codes, first * sizeof *chunk, chunk, count * sizeof *chunk));
            for (size_t i = 0; i < count; i++) {
                sbm_sort_record record;
                if (chunk[i] == next && sbm_sorter_next(nodes, &record))
                    ring[next++ & mask] = (uint32_t)record.value;
                chunk[i] = ring[chunk[i] & mask];
            }
            SBM_TRY(
                sbm_file_write(&piles->codes, first * sizeof *chunk, chunk, count * sizeof *chunk));
        }
    }
    return SBM_OK;
}

/* Puts one table's nodes back from the order of its piles into that of its serial numbers. */
static sbm_status undeal(const sbm_id_piles *piles, uint64_t table, uint32_t *dealt,
                         uint32_t *chunk)
{
    mark marks[SBM_MOST_PILES + 1];
    SBM_TRY(read_marks(piles, table, 0, piles->count + 1, marks));
    const uint64_t start = marks[0].id, ids = marks[piles->count].id - start;
    SBM_TRY(sbm_file_read(&piles->codes, start * sizeof *dealt, dealt, ids * sizeof *dealt));
    uint8_t *pile_of = (uint8_t *)(chunk + CHUNK_IDS);
    for (uint64_t first = 0; first < ids; first += CHUNK_IDS) {
        const size_t count = SBM_MIN(ids - first, CHUNK_IDS);
        SBM_TRY(sbm_file_read(&piles->text.file, marks[piles->count].byte + first, pile_of, count));
        for (size_t i = 0; i < count; i++)
            chunk[i] = dealt[marks[pile_of[i]].id++ - start];
        SBM_TRY(sbm_file_write(&piles->codes, (start + first) * sizeof *chunk, chunk,
                               count * sizeof *chunk));
    }
    return SBM_OK;
}

sbm_status sbm_piles_translate(sbm_id_piles *piles, sbm_sorter *nodes)
{
    if (piles->tables == 0) {
        sbm_sorter_destroy(nodes);
        return SBM_OK;
    }
    sbm_job *job = piles->marks.job;
    const uint32_t mask = (UINT32_C(1) << sbm_bit_length(piles->window)) - 1;
    uint32_t *chunk = sbm_alloc(job, CHUNK_IDS, sizeof *chunk + 1, "the nodes' numbers");
    uint32_t *ring = sbm_alloc(job, (size_t)mask + 1, sizeof *ring, "the nodes' numbers");
    if (chunk && ring)
        (void)decode(piles, nodes, ring, mask, chunk);
    sbm_free(job, ring);
    sbm_sorter_destroy(nodes);

    const uint64_t shuffled = piles->count > 1 ? piles->tables : 0;
    uint32_t *dealt =
        shuffled ? sbm_alloc(job, piles->largest, sizeof *dealt, "the nodes' numbers") : NULL;
    for (uint64_t table = 0; chunk && dealt && table < shuffled; table++)
        if (undeal(piles, table, dealt, chunk) != SBM_OK)
            break;
    sbm_free(job, dealt);
    sbm_free(job, chunk);
    return sbm_writer_close(&piles->text);
}
