#include "fit/law/relay.h"

#include "base/budget.h"
#include "base/pool.h"

enum { BATCH_CELLS = 16384, BATCH_RUNS = 1024 };

typedef struct batch {
    uint32_t run_count;
    sbm_cell_run runs[BATCH_RUNS];
    sbm_rated_cell cells[BATCH_CELLS];
} batch;

struct sbm_relay {
    sbm_job *job;
    sbm_rated_rows *rated;
    sbm_run_taker *take;
    void *user;
    sbm_pool *pool; /* NULL with one worker */

    sbm_block_id first, end;
    unsigned depth;     /* of `first`: above this tier, its groups belong to an earlier stripe */
    sbm_block_id block; /* the next source */
    sbm_block_id sources;
    unsigned tier; /* of the row that is being handed over, or 0 */
    uint32_t index;

    batch *filling, *filled;
    batch batches[2];
};

sbm_relay *sbm_relay_create(sbm_job *job, unsigned workers, sbm_rated_rows *rated,
                            sbm_run_taker *take, void *user)
{
    sbm_relay *relay = sbm_alloc(job, 1, sizeof *relay, "some rows of links");
    if (!relay)
        return NULL;
    relay->job = job;
    relay->rated = rated;
    relay->take = take;
    relay->user = user;
    relay->filling = &relay->batches[0];
    relay->filled = &relay->batches[1];
    if (workers == 1 || (relay->pool = sbm_pool_create(job, 2)))
        return relay;
    sbm_free(job, relay);
    return NULL;
}

void sbm_relay_destroy(sbm_relay *relay)
{
    if (!relay)
        return;
    sbm_pool_destroy(relay->pool);
    sbm_free(relay->job, relay);
}

/* Takes as much of the open row as there is room for. */
static sbm_cell_run cut_run(sbm_relay *relay, sbm_rated_cell *cells, uint32_t room)
{
    struct sbm_rated_row *row = &relay->rated->rows[relay->tier];
    sbm_cell_run run = {.tier = relay->tier,
                        .from = row->from,
                        .of_stripe = relay->tier == 1 && row->from >= relay->first &&
                                     row->from < relay->end};
    if (run.of_stripe)
        run.own_rate = (float)sbm_shrunk_rate(relay->rated->rates, row->from);
    const sbm_block_id least = row->first + (relay->tier > relay->depth);
    const uint32_t end = SBM_MIN(row->count, relay->index + room);
    for (uint32_t index = relay->index; index < end; index++) {
        const sbm_rated_cell cell = sbm_rated_cell_at(row, index);
        cells[run.count] = cell;
        run.count += cell.to >= least;
    }
    relay->index = end < row->count ? end : 0;
    relay->tier -= end == row->count;
    return run;
}

static void fill(sbm_relay *relay)
{
    batch *next = relay->filling;
    next->run_count = 0;
    for (uint32_t used = 0; used < BATCH_CELLS && next->run_count < BATCH_RUNS;) {
        if (relay->tier == 0 &&
            (relay->block == relay->sources ||
             sbm_rated_rows_seek(relay->rated, relay->block++, &relay->tier) != SBM_OK))
            return;
        const sbm_cell_run run = cut_run(relay, next->cells + used, BATCH_CELLS - used);
        next->runs[next->run_count] = run;
        next->run_count += run.count > 0 || run.of_stripe;
        used += run.count;
    }
}

static void drain(const sbm_relay *relay)
{
    const batch *last = relay->filled;
    const sbm_rated_cell *cells = last->cells;
    for (const sbm_cell_run *run = last->runs; run < last->runs + last->run_count; run++) {
        relay->take(relay->user, run, cells);
        cells += run->count;
    }
}

static void take_turn(void *context, unsigned worker)
{
    sbm_relay *relay = context;
    if (worker == 1 || !relay->pool)
        drain(relay);
    if (worker == 0)
        fill(relay);
}

sbm_status sbm_relay_stripe(sbm_relay *relay, sbm_block_id first, sbm_block_id end)
{
    const sbm_saved_reader *saved = relay->rated->rates->saved;
    sbm_rated_rows_confine(relay->rated, first, end);
    relay->first = first;
    relay->end = end;
    relay->depth = sbm_tree_depth(&saved->tree, first);
    relay->block = 0;
    relay->sources = saved->header.directed ? saved->tree.count[1] : end;
    do {
        if (relay->pool)
            (void)sbm_pool_run_unpolled(relay->pool, take_turn, relay);
        else
            take_turn(relay, 0);
        SBM_TRY(sbm_job_status(relay->job));
        batch *const drained = relay->filled;
        relay->filled = relay->filling;
        relay->filling = drained;
    } while (relay->filled->run_count > 0);
    return SBM_OK;
}
