/* Two ranks, as two threads, find what one finds alone. The other tests hold that to the oracles.
 */
#include <pthread.h>

#include "estimate/soft_figures.h"
#include "hierarchies.h"
#include "search/nested/census.h"
#include "search/nested/refit.h"

enum { NODES = 530000 };

static pthread_barrier_t both;
static void *offered[2];

static void share_parts(void *user, void *buffer, const int64_t *bytes)
{
    const unsigned other = 1 - ((const sbm_ranks *)user)->rank;
    const int64_t offset = other ? bytes[0] : 0;
    offered[1 - other] = buffer;
    pthread_barrier_wait(&both);
    memcpy((char *)buffer + offset, (char *)offered[other] + offset, bytes[other]);
    pthread_barrier_wait(&both);
}

static void sum_values(void *user, int64_t *values, size_t count)
{
    const unsigned rank = ((const sbm_ranks *)user)->rank;
    offered[rank] = values;
    pthread_barrier_wait(&both);
    for (size_t i = 0; rank == 0 && i < count; i++)
        values[i] = ((int64_t *)offered[1])[i] += values[i];
    pthread_barrier_wait(&both);
}

typedef struct finding {
    uint64_t links, places;
    double length[3], credit, bound;
} finding;

typedef struct trial {
    bench own;
    sbm_ranks ranks;
    finding found;
} trial;

static sbm_status hash_cells(void *user, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    uint64_t *hash = user;
    for (uint32_t i = 0; i < count; i++)
        *hash = sbm_hash(*hash + from, cells[i].edges << 32 | cells[i].to);
    return SBM_OK;
}

static sbm_status reverse_set(void *context, sbm_work_set *set, void *memory)
{
    (void)context, (void)memory;
    for (uint32_t i = 0, place = set->first + set->count - 1; i < set->count; i++, place--)
        SBM_TRY(sbm_work_set_answer(set, &(sbm_placement){place, place % 5 == 0}, 1));
    return SBM_OK;
}

static sbm_status find_all(bench *own, finding *found)
{
    const sbm_tree *tree = &own->nesting.tree;
    sbm_census census;
    sbm_soft_figures figures;
    sbm_nesting next;
    sbm_deal_close(own->deal);
    SBM_TRY(sbm_deal_open(&own->nesting, 3, &own->deal));
    SBM_TRY(sbm_census_take(own->deal, true, &census));
    for (unsigned tier = 1; tier <= tree->height; tier++)
        SBM_TRY(
            sbm_links_visit(census.links, tier, 0, tree->count[tier], hash_cells, &found->links));
    found->credit = census.credit;
    memcpy(found->length, census.length, sizeof census.length);
    sbm_census_close(&census);
    SBM_TRY(sbm_soft_figures_count(own->deal, NULL, SBM_MODEL_DEGREE_CORRECTED, 1, &figures));
    found->bound = figures.lower_bound;
    sbm_soft_figures_close(&figures);
    SBM_TRY(sbm_deal_refit(
        own->deal, &(sbm_refit){.task = reverse_set, .width = sizeof(sbm_placement)}, &next));
    for (uint32_t node = 0, places[1000]; node < NODES; node += SBM_COUNT(places)) {
        SBM_TRY(sbm_column_read(&next.places, node, SBM_COUNT(places), places));
        found->places =
            XXH3_64bits_withSeed(places, sizeof places, found->places + next.tree.count[1]);
    }
    sbm_nesting_close(&next);
    return SBM_OK;
}

/* A rank that failed would leave the other waiting. */
static void *run_trial(void *argument)
{
    trial *run = argument;
    if (find_all(&run->own, &run->found) != SBM_OK)
        abort();
    return NULL;
}

static void ranks_share_the_sets(void **state)
{
    test_graph drawn = draw_graph(*state, (recipe){NODES, 100, 2, 50, false, true});
    hierarchy plain = draw_hierarchy(NODES, 9, 5, 6, 5000);
    static trial runs[3];
    for (unsigned i = 0; i < 3; i++) {
        open_bench(*state, &drawn, &plain, i == 1 ? 32 : 256, 1, &runs[i].own);
        runs[i].ranks = (sbm_ranks){
            .rank = i, .count = 2, .sum = sum_values, .share = share_parts, .user = &runs[i].ranks};
        runs[i].own.graph.ranks = i < 2 ? &runs[i].ranks : NULL;
    }
    pthread_t second;
    pthread_barrier_init(&both, NULL, 2);
    assert_int_equal(pthread_create(&second, NULL, run_trial, &runs[1]), 0);
    run_trial(&runs[0]);
    pthread_join(second, NULL);
    pthread_barrier_destroy(&both);
    run_trial(&runs[2]);
    for (unsigned i = 0; i < 3; i++) {
        assert_memory_equal(&runs[i].found, &runs[2].found, sizeof(finding));
        assert_int_equal(runs[i].own.graph.bytes_exchanged > NODES * sizeof(sbm_placement), i < 2);
        close_bench(&runs[i].own);
    }
    free_hierarchy(&plain);
    free_graph(&drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(ranks_share_the_sets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
