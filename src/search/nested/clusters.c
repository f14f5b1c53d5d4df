/* The first work sets. Nodes move and clusters join in turn, while the penalty falls from that of a
 * graph smaller than one work set to that of the whole graph, and then to nothing. So the tightest
 * groups form first, and what is too large for a set is cut between such groups. */
#include <math.h>

#include "base/random.h"
#include "pass/pass.h"
#include "search/nested/clustering.h"

enum {
    MOST_LABELS = 1 << 20, /* two arrays of this size fit under the lowest cap */
    /* With a pass or a round fewer, ten times as many nodes ended apart from their community. */
    FIRST_PASSES = 3,
    ROUNDS = 4,
    LEVELS = 2, /* of joins, per round */
    LAST_LEVELS = 4,
    SAMPLE = 24, /* neighbours: enough for a majority, which the last pass then checks */
    FIRST_SCALE = SBM_SET_LOAD / 2
};

static const char what[] = "the first clusters";

typedef struct seeding {
    sbm_clustering *clusters;
    uint32_t nodes_each, nodes;
} seeding;

static void seed_nodes(void *context, const sbm_chunk *chunk)
{
    seeding *seeds = context;
    sbm_clustering *clusters = seeds->clusters;
    uint32_t *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t load = sbm_node_load(chunk->degrees[i]);
        if (seeds->nodes == seeds->nodes_each ||
            clusters->loads[clusters->count - 1] + load > SBM_SET_LOAD) {
            clusters->count++;
            seeds->nodes = 0;
        }
        seeds->nodes++;
        labels[i] = clusters->count - 1;
        clusters->loads[labels[i]] += load;
    }
}

/* Each node has a label of its own, or shares it with the next few if there are too many. */
static sbm_status seed(sbm_clustering *clusters, uint64_t load)
{
    sbm_graph *graph = clusters->graph;
    seeding seeds = {clusters, sbm_divide_up(graph->shape.nodes, MOST_LABELS), 0};
    const size_t most = graph->shape.nodes / seeds.nodes_each + 2 * (load / SBM_SET_LOAD) + 3;
    clusters->count = 1;
    clusters->loads = sbm_alloc(graph->job, most, sizeof(uint32_t), what);
    SBM_TRY(sbm_job_status(graph->job));
    SBM_TRY(sbm_column_open(graph, sizeof(uint32_t), &clusters->labels));
    SBM_TRY(sbm_column_open(graph, sizeof(sbm_vote), &clusters->votes));
    sbm_pass sweep = {.visit = seed_nodes,
                      .context = &seeds,
                      .columns = {{&clusters->labels, SBM_WRITE}},
                      .in_order = true};
    return sbm_sweep_run(graph, &sweep);
}

static sbm_status grow(sbm_clustering *clusters, uint64_t load, uint64_t key)
{
    clusters->scale = FIRST_SCALE;
    for (int pass = 1 - FIRST_PASSES; pass <= ROUNDS; pass++) {
        SBM_TRY(sbm_job_poll(clusters->graph->job));
        if (pass > 0) {
            clusters->scale = FIRST_SCALE * pow((double)load / FIRST_SCALE, (double)pass / ROUNDS);
            SBM_TRY(sbm_clusters_join(clusters, LEVELS));
        }
        if (pass == ROUNDS)
            clusters->scale = INFINITY;
        SBM_TRY(sbm_clusters_move(clusters, pass < ROUNDS ? SAMPLE : SBM_MOST_CLUSTER_SAMPLE,
                                  sbm_hash(key, (uint64_t)pass)));
    }
    return sbm_clusters_join(clusters, LAST_LEVELS);
}

/* Next fit, for each power of two of the load in turn, from the largest. Returns the number of
 * bins. */
static uint32_t fill_bins(sbm_clustering *clusters, uint32_t *bins, uint32_t *renamed)
{
    uint32_t count = 1;
    for (unsigned bits = sbm_bit_length(SBM_SET_LOAD); bits > 0; bits--) {
        for (uint32_t label = 0, bin = 0; label < clusters->count; label++) {
            const uint32_t load = clusters->loads[label];
            if (load >> (bits - 1) != 1)
                continue;
            while (bins[bin] + load > SBM_SET_LOAD)
                bin++;
            bins[bin] += load;
            renamed[label] = bin;
            count = SBM_MAX(count, bin + 1);
        }
    }
    return count;
}

static sbm_status pack(sbm_clustering *clusters, uint64_t load, uint32_t *count)
{
    sbm_job *job = clusters->graph->job;
    /* A bin is passed over only for what is at most twice as large as all that it holds. */
    uint32_t *bins = sbm_alloc(job, 3 * (load / SBM_SET_LOAD) + 4, sizeof *bins, what);
    uint32_t *renamed = sbm_alloc(job, clusters->count, sizeof *renamed, what);
    if (bins && renamed) {
        *count = fill_bins(clusters, bins, renamed);
        (void)sbm_clusters_rename(clusters, renamed);
    }
    sbm_free(job, renamed);
    sbm_free(job, bins);
    return sbm_job_status(job);
}

sbm_status sbm_nesting_from_clusters(sbm_graph *graph, uint64_t key, sbm_nesting *nesting)
{
    uint64_t load = 0;
    *nesting = (sbm_nesting){0};
    SBM_TRY(sbm_graph_load(graph, &load));
    if (load <= SBM_SET_LOAD)
        return sbm_nesting_from_labels(graph, NULL, 1, nesting);
    sbm_clustering clusters = {.graph = graph};
    uint32_t bins = 0;
    sbm_graph_hold_stops(graph);
    if (seed(&clusters, load) == SBM_OK && grow(&clusters, load, key) == SBM_OK)
        (void)pack(&clusters, load, &bins);
    sbm_graph_release_stops(graph);
    sbm_free(graph->job, clusters.loads);
    sbm_column_close(&clusters.votes);
    if (sbm_job_status(graph->job) == SBM_OK)
        (void)sbm_nesting_from_labels(graph, &clusters.labels, bins, nesting);
    sbm_column_close(&clusters.labels);
    return sbm_job_status(graph->job);
}
