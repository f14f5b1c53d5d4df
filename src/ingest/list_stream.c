#include "ingest/list_stream.h"

#include <pthread.h>

#include "base/budget.h"
#include "base/real_sum.h"
#include "base/weight.h"
#include "ingest/keys.h"

enum { SPLIT_BITS = 7 };

/* Past the most keys, a split is faster than a sort that has left the cache. The fewest give a
 * split the room to read one chunk and to fill its own. */
#define MOST_KEYS ((size_t)2 << 20)
#define FEWEST_KEYS (SBM_MAX_CHUNK_BYTES + 4096)
#define SPLIT_BYTES (128 * SBM_KIB) /* for the chains of every level of splits */

_Static_assert(FEWEST_KEYS * sizeof(uint64_t) >= (SBM_MIN_CHUNK_BYTES + SBM_CHUNK_GAP)
                                                     << SPLIT_BITS,
               "a split's chunks fit in the scratch array");
_Static_assert(MOST_KEYS - 1 <= UINT64_MAX >> SBM_KEY_TAG_SHIFT, "a key's tag can be its place");

typedef struct stream {
    const sbm_edge_sort *sort;
    const char *stage;
    sbm_list_visitor *visit;
    void *user;
    size_t capacity; /* keys that a worker can sort */
    uint64_t *memory[SBM_MOST_SORT_WORKERS];
    atomic_uint next; /* bucket to be taken */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t turn; /* the bucket whose lists go next */
    bool ended;
} stream;

typedef struct sorter {
    stream *shared;
    uint32_t bucket;
    uint64_t *keys, *scratch;
    char *buffer;

    /* With weights. */
    uint64_t *loads;
    double *sums;
    sbm_real_sum reals; /* the loads of one key, so far */
    uint64_t counts;
} sorter;

/* One bucket, in the parts that different workers dealt. Its keys are `base` and up. */
typedef struct pile {
    const sbm_buckets *parts;
    unsigned part_count;
    uint32_t index;
    uint64_t base;
} pile;

static uint64_t pile_keys(const pile *from)
{
    uint64_t keys = 0;
    for (unsigned part = 0; part < from->part_count; part++)
        keys += from->parts[part].chains[from->index].keys;
    return keys;
}

/* False if the stream has ended. */
static bool await_turn(const sorter *self)
{
    stream *shared = self->shared;
    pthread_mutex_lock(&shared->lock);
    while (shared->turn != self->bucket && !shared->ended)
        pthread_cond_wait(&shared->changed, &shared->lock);
    const bool going = !shared->ended;
    pthread_mutex_unlock(&shared->lock);
    return going;
}

static void pass_turn(stream *shared, bool going)
{
    pthread_mutex_lock(&shared->lock);
    shared->turn += going;
    shared->ended |= !going;
    pthread_cond_broadcast(&shared->changed);
    pthread_mutex_unlock(&shared->lock);
}

static inline void add_load(sorter *self, bool wide, uint64_t load)
{
    if (wide)
        sbm_real_sum_add(&self->reals, sbm_weight_of_bits(load));
    else
        self->counts += load;
}

static inline double take_sum(sorter *self, bool wide, bool halved)
{
    if (wide)
        return sbm_real_sum_take(&self->reals, -halved);
    const double sum = (double)(int64_t)(self->counts >> halved);
    self->counts = 0;
    return sum;
}

/* Each sorted key has the place of its load for a tag. Leaves the distinct keys whose loads do not
 * add up to 0, without tags and with their sums, and returns how many they are. */
static size_t sum_repeats(sorter *self, uint64_t *keys, size_t count)
{
    const sbm_edge_sort *sort = self->shared->sort;
    const bool wide = sort->weight_bytes == sizeof(double), halved = sbm_listed_twice(sort);
    const uint64_t mask = (UINT64_C(1) << SBM_KEY_TAG_SHIFT) - 1;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint64_t key = keys[first] & mask;
        for (end++; end < count && (keys[end] & mask) == key;)
            end++;
        const bool alone = wide && end == first + 1;
        for (size_t i = first; !alone && i < end; i++)
            add_load(self, wide, self->loads[keys[i] >> SBM_KEY_TAG_SHIFT]);
        const double sum = alone ? sbm_weight_of_bits(self->loads[keys[first] >> SBM_KEY_TAG_SHIFT])
                                 : take_sum(self, wide, halved);
        keys[kept] = key;
        self->sums[kept] = sum;
        kept += sum != 0;
    }
    return kept;
}

/* `lists` is one of the two arrays, and has sorted keys. */
static bool hand_over(const sorter *self, const pile *from, uint64_t *lists, size_t count)
{
    const stream *shared = self->shared;
    const sbm_sort_plan *plan = &shared->sort->plan;
    const sbm_key_kernels *kernels = SBM_PICK(shared->sort->job, sbm_keys);
    if (count == 0)
        return true;
    uint32_t *neighbours = (void *)(lists == self->keys ? self->scratch : self->keys);
    const size_t list_count = kernels->cut(lists, count, from->base, plan->width, neighbours);
    if (!await_turn(self))
        return false;
    uint32_t start = 0;
    for (size_t i = 0; i < list_count; i++) {
        const uint32_t list = (uint32_t)(lists[i] >> 32), end = (uint32_t)lists[i];
        if (!shared->visit(shared->user, list >> plan->directed, list & plan->directed,
                           neighbours + start, self->sums ? self->sums + start : NULL, end - start))
            return false;
        start = end;
    }
    return true;
}

static bool sort_keys(sorter *self, const pile *from, size_t count)
{
    for (size_t i = 0; self->loads && i < count; i++)
        self->keys[i] |= (uint64_t)i << SBM_KEY_TAG_SHIFT;
    uint64_t *sorted = SBM_PICK(from->parts->job, sbm_keys)
                           ->sort(self->keys, self->scratch, count, from->parts->shift);
    return hand_over(self, from, sorted, self->loads ? sum_repeats(self, sorted, count) : count);
}

/* Reads a pile into the keys, or if `split` is given, through them into that. A pile of one key has
 * only its loads added up. */
static sbm_status read_pile(sorter *self, const pile *from, sbm_buckets *split)
{
    size_t held = 0;
    for (const sbm_buckets *part = from->parts; part < from->parts + from->part_count; part++) {
        for (sbm_bucket rest = part->chains[from->index]; rest.keys > 0;) {
            size_t count = 0;
            SBM_TRY(sbm_job_poll(part->job));
            SBM_TRY(sbm_buckets_read(part, &rest, self->buffer, self->keys + held,
                                     self->loads ? self->loads + held : NULL, &count));
            if (split)
                SBM_TRY(sbm_buckets_add(split, self->keys, self->loads, count));
            else if (part->shift)
                held += count;
            for (size_t i = 0; self->loads && !part->shift && i < count; i++)
                add_load(self, part->load_bytes == sizeof(double), self->loads[i]);
        }
    }
    return split ? sbm_buckets_flush(split) : SBM_OK;
}

static bool sort_pile(sorter *self, const pile *from);

/* A pile that is too large, as a hub's is, is dealt again by its next bits. */
static bool split_pile(sorter *self, const pile *from, uint64_t keys)
{
    const size_t capacity = self->shared->capacity;
    const unsigned bits =
        SBM_MIN(SBM_MIN(SPLIT_BITS, from->parts->shift), sbm_bit_length(keys / capacity) + 4);
    const unsigned shift = from->parts->shift - bits;
    const size_t room = (capacity * sizeof(uint64_t) >> bits) - SBM_CHUNK_GAP;
    const size_t chunk_bytes =
        SBM_MIN(SBM_MAX_CHUNK_BYTES, room / SBM_MIN_CHUNK_BYTES * SBM_MIN_CHUNK_BYTES);
    sbm_buckets split;
    bool going = sbm_buckets_open(from->parts->job, 1U << bits, shift, from->parts->load_bytes,
                                  (char *)self->scratch, chunk_bytes, &split) == SBM_OK &&
                 read_pile(self, from, &split) == SBM_OK;
    for (uint32_t index = 0; going && index < split.count; index++)
        going = sort_pile(self, &(pile){&split, 1, index, from->base + ((uint64_t)index << shift)});
    sbm_buckets_close(&split);
    return going;
}

/* One edge, however often it was repeated. */
static bool take_edge(sorter *self, const pile *from)
{
    const sbm_edge_sort *sort = self->shared->sort;
    if (self->sums && read_pile(self, from, NULL) != SBM_OK)
        return false;
    if (self->sums)
        *self->sums = take_sum(self, sort->weight_bytes == sizeof(double), sbm_listed_twice(sort));
    self->keys[0] = 0;
    return hand_over(self, from, self->keys, !self->sums || *self->sums != 0);
}

static bool sort_pile(sorter *self, const pile *from)
{
    const uint64_t keys = pile_keys(from);
    if (keys == 0)
        return true;
    if (from->parts->shift == 0)
        return take_edge(self, from);
    if (keys > self->shared->capacity || (self->loads && from->parts->shift > SBM_TAGGED_KEY_BITS))
        return split_pile(self, from, keys);
    return read_pile(self, from, NULL) == SBM_OK && sort_keys(self, from, keys);
}

static pile top_pile(const sbm_edge_sort *sort, uint32_t bucket)
{
    return (pile){sort->dealt, sort->plan.workers, bucket, (uint64_t)bucket << sort->plan.shift};
}

static size_t arrays_of(const sbm_edge_sort *sort)
{
    return sort->weight_bytes ? 4 : 2;
}

static void sort_buckets(void *context, unsigned worker)
{
    stream *shared = context;
    const sbm_edge_sort *sort = shared->sort;
    uint64_t *memory = shared->memory[worker];
    sorter self = {.shared = shared,
                   .keys = memory,
                   .scratch = memory + shared->capacity,
                   .buffer = (char *)(memory + arrays_of(sort) * shared->capacity)};
    if (sort->weight_bytes) {
        self.loads = memory + 2 * shared->capacity;
        self.sums = (void *)(memory + 3 * shared->capacity);
    }
    for (bool going = true;
         going && (self.bucket = atomic_fetch_add(&shared->next, 1)) < sort->plan.buckets;) {
        if (worker == 0)
            sbm_progress(sort->job, shared->stage, self.bucket, sort->plan.buckets);
        const pile whole = top_pile(sort, self.bucket);
        going = sort_pile(&self, &whole) && await_turn(&self);
        pass_turn(shared, going);
    }
}

static size_t choose_capacity(const sbm_edge_sort *sort)
{
    uint64_t largest = 0;
    for (uint32_t bucket = 0; bucket < sort->plan.buckets; bucket++) {
        const pile whole = top_pile(sort, bucket);
        largest = SBM_MAX(largest, pile_keys(&whole));
    }
    const size_t share = sbm_budget_left(sort->job) / sort->plan.workers;
    const size_t room = share - SBM_MIN(share, SBM_CHUNK_BUFFER_BYTES + SPLIT_BYTES);
    const size_t affordable = SBM_MAX(FEWEST_KEYS, room / (arrays_of(sort) * sizeof(uint64_t)));
    if (sort->weight_bytes) /* a pile of any size may have to be split */
        largest = SBM_MAX(largest, FEWEST_KEYS);
    return SBM_MIN(largest, SBM_MIN(affordable, MOST_KEYS));
}

sbm_status sbm_stream_lists(const sbm_edge_sort *sort, const char *stage, sbm_list_visitor *visit,
                            void *user)
{
    stream shared = {.sort = sort,
                     .stage = stage,
                     .visit = visit,
                     .user = user,
                     .capacity = choose_capacity(sort),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    const size_t bytes =
        arrays_of(sort) * shared.capacity * sizeof(uint64_t) + SBM_CHUNK_BUFFER_BYTES;
    for (unsigned worker = 0; worker < sort->plan.workers; worker++)
        shared.memory[worker] = sbm_alloc(sort->job, bytes, 1, "the sort of the edges");
    if (sbm_job_status(sort->job) == SBM_OK)
        (void)sbm_pool_run(sort->pool, sort_buckets, &shared);
    for (unsigned worker = 0; worker < sort->plan.workers; worker++)
        sbm_free(sort->job, shared.memory[worker]);
    return sbm_job_status(sort->job);
}
