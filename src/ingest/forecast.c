#include "ingest/forecast.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/budget.h"
#include "ingest/edge_sort.h"
#include "ingest/numbering.h"
#include "sbm/store.h"
#include "store/builder.h"

typedef struct needs {
    uint64_t memory, temporary, store;
    uint64_t passing; /* the part of `temporary` that is gone before the store is written */
} needs;

/* Beside its text, an id takes this much in the two sorts, and each copy of it a code. */
enum { ID_MEMORY_BYTES = 104, ID_DISK_BYTES = 40, CODE_BYTES = sizeof(uint32_t) };
enum { PAIR_BYTES = 2 * sizeof(uint32_t) };

/* They are gone once the nodes are numbered. */
static uint64_t piled_bytes(const sbm_collector *collector)
{
    return collector->nodes ? 0 : collector->piles.text.flushed;
}

static unsigned pair_bytes(const sbm_collector *collector)
{
    return PAIR_BYTES + (collector->weights.buffer ? sbm_weight_bytes(collector) : 0);
}

static sbm_weight_kind weight_kind(const sbm_collector *collector)
{
    if (!collector->outlook.weighted)
        return SBM_WEIGHTS_NONE;
    return collector->wide_weights ? SBM_WEIGHTS_SIGNED : SBM_WEIGHTS_COUNTS;
}

static uint64_t scaled(uint64_t amount, double scale)
{
    return (uint64_t)(scale * (double)amount);
}

/* For an input `scale` times as long as what has been read. How many ids are still to come is
 * unknown, so memory is put high, and disk, for which a run may be refused, low. */
static needs estimate(const sbm_collector *collector, double scale)
{
    const sbm_job *job = collector->job;
    const sbm_id_table *table = &collector->table;
    const uint64_t pairs = scaled(collector->pair_count, scale);
    const uint64_t numbers =
        SBM_MIN(collector->numbers.limit, scaled(sbm_number_set_count(&collector->numbers), scale));
    const uint64_t others = SBM_MAX(collector->piles.largest, table->count);
    const uint32_t nodes = collector->nodes
                               ? collector->nodes
                               : (uint32_t)SBM_MIN(SBM_MAX(1, numbers + others), SBM_MAX_NODES);
    const uint64_t piled = collector->nodes ? 0 : collector->piles.ids, ids = piled + table->count;
    const uint64_t id_bytes = piled_bytes(collector) + table->used;

    const unsigned weight_bytes = sbm_weight_bytes(collector);
    const size_t free = sbm_budget_left(collector->job) + table->capacity;
    const sbm_sort_plan plan = sbm_plan_sort(job, free, nodes, pairs, collector->outlook.directed);
    const uint64_t interning = scaled(table->used + (size_t)8 * table->slot_count, scale);
    const uint64_t numbering = SBM_MIN(2 * SBM_ID_SORT_BYTES, id_bytes + ID_MEMORY_BYTES * ids);
    const uint64_t dealing = (uint64_t)plan.workers * plan.buckets * plan.chunk_bytes;
    const uint64_t sorting =
        SBM_BUILDER_BYTES + plan.workers * (2 * pairs / plan.buckets) * (weight_bytes ? 48 : 24);
    const uint64_t working = SBM_MAX(SBM_MAX(interning, numbering), SBM_MAX(dealing, sorting));

    const uint64_t id_disk = scaled(piled_bytes(collector) + CODE_BYTES * piled, scale) +
                             ID_DISK_BYTES * SBM_MIN(piled, others);
    const uint64_t names = collector->nodes ? 0 : 8 * numbers + others * (id_bytes / (ids + 1));
    /* The pairs give way to the buckets as they are read, but only where files can have holes. */
    const uint64_t reading = pair_bytes(collector) * pairs + id_disk;
    const uint64_t buckets = 2 * pairs * (sbm_bucket_key_bytes(plan.shift) + weight_bytes);
    const uint64_t kept =
        sbm_file_can_discard(&collector->pairs.file) ? 0 : pair_bytes(collector) * pairs;
    const uint64_t temporary = SBM_MAX(reading, buckets + kept);
    return (needs){
        .memory = job->runtime.memory - free + SBM_MIN(free, working),
        .temporary = temporary,
        .passing = temporary - SBM_MAX(reading, buckets),
        .store = sbm_store_estimate_bytes(nodes, pairs) + names +
                 sbm_weights_estimate_bytes(weight_kind(collector), pairs),
    };
}

static void announce_needs(const sbm_job *job, needs needed)
{
    sbm_note_routine(job,
                     "Forecast: up to about %" PRIu64 "M of memory; on disk, about %" PRIu64
                     "M of temporaries and %" PRIu64 "M for the store.",
                     sbm_divide_up(needed.memory, SBM_MIB),
                     sbm_divide_up(needed.temporary, SBM_MIB),
                     sbm_divide_up(needed.store, SBM_MIB));
}

/* Only half of the store is demanded, since many dumps list each edge from both ends. */
static sbm_status require_disks(const sbm_collector *collector, const char *directory, needs needed)
{
    sbm_job *job = collector->job;
    const uint64_t written = pair_bytes(collector) * collector->pair_count + piled_bytes(collector);
    const uint64_t temporary = needed.temporary - SBM_MIN(needed.temporary, written);
    const uint64_t added = needed.store / 2 - SBM_MIN(needed.store / 2, needed.passing);
    struct stat a, b;
    if (stat(directory, &a) == 0 && stat(job->runtime.temp_dir, &b) == 0 && a.st_dev == b.st_dev)
        return sbm_require_disk(job, directory, temporary + added,
                                "the store and the temporaries, which --temp can move");
    SBM_TRY(sbm_require_disk(job, job->runtime.temp_dir, temporary, "the temporaries (--temp)"));
    return sbm_require_disk(job, directory, needed.store / 2, "the store");
}

sbm_status sbm_forecast_from_part(const sbm_collector *collector, const char *directory,
                                  double share)
{
    announce_needs(collector->job, estimate(collector, 1 / share));
    /* Later lines are often longer, so a run is refused only if it is well short of room. */
    return require_disks(collector, directory, estimate(collector, SBM_MAX(1, 0.6 / share)));
}

void sbm_forecast_rate(const sbm_collector *collector)
{
    sbm_note_routine(collector->job,
                     "Forecast: at most %" PRIu64
                     "M of memory; on disk, for each million edges, about %uM "
                     "of temporaries and %" PRIu64 "M for the store.",
                     collector->job->runtime.memory / SBM_MIB,
                     SBM_MAX(10 + 2 * sbm_weight_bytes(collector), pair_bytes(collector)) +
                         (sbm_file_can_discard(&collector->pairs.file) ? 0 : pair_bytes(collector)),
                     7 + sbm_weights_estimate_bytes(weight_kind(collector), 1));
}

sbm_status sbm_forecast_rest(const sbm_collector *collector, const char *directory, bool announce)
{
    const needs needed = estimate(collector, 1);
    if (announce)
        announce_needs(collector->job, needed);
    return require_disks(collector, directory, needed);
}
