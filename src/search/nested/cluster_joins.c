/* The votes are added up by pair of clusters, out of core. Each cluster in turn then joins the best
 * of its neighbours, unless another has already joined it. */
#include "search/nested/clustering.h"

#include "blocks/row_sums.h"
#include "pass/keyed_sums.h"
#include "pass/pass.h"

enum {
    RECENT_BITS = 16,
    SLOTS = 1 << 14,
    /* Whole clusters leave some room for the single nodes that belong with them. */
    JOINED_LOAD = SBM_SET_LOAD - SBM_SET_LOAD / 64
};

static const char what[] = "the first clusters";

typedef struct pair_sum {
    uint64_t pair, edges;
} pair_sum;

typedef struct joiner {
    sbm_clustering *clusters;
    sbm_keyed_sums sums;
    pair_sum *recent; /* a cache, which spares the sums most of the votes once clusters are few */
    sbm_row_sums row;
    sbm_link *cells;
    uint32_t *renamed;
    uint8_t *joined; /* by another */
    uint32_t joins;
} joiner;

static void send_both_ways(joiner *join, pair_sum *sum)
{
    if (sum->edges) {
        sbm_keyed_sums_add(&join->sums, sum->pair, sum->edges);
        sbm_keyed_sums_add(&join->sums, sum->pair << 32 | sum->pair >> 32, sum->edges);
    }
    sum->edges = 0;
}

static void add_votes(void *context, const sbm_chunk *chunk)
{
    joiner *join = context;
    const uint32_t *labels = chunk->own[0];
    const sbm_vote *votes = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        if (votes[i].edges == 0 || votes[i].label == labels[i])
            continue;
        const uint64_t pair =
            (uint64_t)SBM_MIN(labels[i], votes[i].label) << 32 | SBM_MAX(labels[i], votes[i].label);
        pair_sum *sum = &join->recent[pair * 0x9E3779B97F4A7C15 >> (64 - RECENT_BITS)];
        if (sum->pair != pair)
            send_both_ways(join, sum);
        *sum = (pair_sum){pair, sum->edges + votes[i].edges};
    }
}

/* Both ends of an edge may vote for it, so the votes are halved. */
static void join_best(joiner *join, uint32_t label)
{
    uint32_t *loads = join->clusters->loads;
    const uint32_t count = sbm_row_sums_take(&join->row, join->cells);
    const double penalty = loads[label] / join->clusters->scale;
    uint32_t best = label;
    double most = 0;
    for (const sbm_link *cell = join->cells; cell < join->cells + count; cell++) {
        const double gain = (double)cell->edges / 2 - penalty * loads[cell->to];
        if (gain > most && loads[cell->to] + loads[label] <= JOINED_LOAD) {
            most = gain;
            best = cell->to;
        }
    }
    if (best == label)
        return;
    loads[best] += loads[label];
    loads[label] = 0;
    join->renamed[label] = best;
    join->joined[best] = 1;
    join->joins++;
}

static sbm_status join_by_votes(joiner *join)
{
    sbm_clustering *clusters = join->clusters;
    sbm_pass sweep = {.visit = add_votes,
                      .context = join,
                      .columns = {{&clusters->labels, SBM_READ}, {&clusters->votes, SBM_READ}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(clusters->graph, &sweep));
    for (uint32_t i = 0; i < 1 << RECENT_BITS; i++)
        send_both_ways(join, &join->recent[i]);
    for (uint32_t label = 0; label < clusters->count; label++) {
        join->renamed[label] = label;
        join->joined[label] = 0;
    }
    uint64_t pair = 0;
    __uint128_t edges = 0;
    for (bool more = sbm_keyed_sums_next(&join->sums, &pair, &edges); more;) {
        const uint32_t label = pair >> 32;
        for (; more && pair >> 32 == label; more = sbm_keyed_sums_next(&join->sums, &pair, &edges))
            if (!join->joined[label] && !sbm_row_sums_full(&join->row))
                sbm_row_sums_add(&join->row, join->renamed[(uint32_t)pair], (uint64_t)edges);
        join_best(join, label);
    }
    return sbm_job_status(clusters->graph->job);
}

sbm_status sbm_clusters_join(sbm_clustering *clusters, unsigned levels)
{
    sbm_job *job = clusters->graph->job;
    void *table = sbm_alloc(job, 1, sbm_row_sums_bytes(SLOTS), what);
    joiner join = {.clusters = clusters,
                   .recent = sbm_alloc(job, 1 << RECENT_BITS, sizeof(pair_sum), what),
                   .cells = sbm_alloc(job, SLOTS, sizeof(sbm_link), what),
                   .renamed = sbm_alloc(job, clusters->count, sizeof(uint32_t), what),
                   .joined = sbm_alloc(job, clusters->count, 1, what),
                   .joins = 1};
    for (unsigned level = 0; level < levels && join.joins && sbm_job_status(job) == SBM_OK;
         level++) {
        join.row = sbm_row_sums_in(table, SLOTS, clusters->count);
        join.joins = 0;
        if (sbm_keyed_sums_open(job, 2 * (uint64_t)clusters->graph->shape.nodes, &join.sums) ==
                SBM_OK &&
            join_by_votes(&join) == SBM_OK && join.joins)
            (void)sbm_clusters_rename(clusters, join.renamed);
        sbm_keyed_sums_close(&join.sums);
    }
    sbm_free(job, join.joined);
    sbm_free(job, join.renamed);
    sbm_free(job, join.cells);
    sbm_free(job, join.recent);
    sbm_free(job, table);
    return sbm_job_status(job);
}

static void rename_labels(void *context, const sbm_chunk *chunk)
{
    const uint32_t *renamed = context;
    uint32_t *labels = chunk->own[0];
    sbm_vote *votes = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        labels[i] = renamed[labels[i]];
        votes[i].label = renamed[votes[i].label];
    }
}

sbm_status sbm_clusters_rename(sbm_clustering *clusters, const uint32_t *renamed)
{
    sbm_pass sweep = {.visit = rename_labels,
                      .context = (void *)renamed,
                      .columns = {{&clusters->labels, SBM_WRITE}, {&clusters->votes, SBM_WRITE}}};
    return sbm_sweep_run(clusters->graph, &sweep);
}
