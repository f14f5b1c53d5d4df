#include "hierarchies.h"

void *plain_array(size_t count, size_t size)
{
    void *array = calloc(count + 1, size);
    if (!array)
        abort();
    return array;
}

void number_groups(hierarchy *plain)
{
    for (unsigned tier = 0; tier == 0 || tier == 1 || plain->count[tier - 1] > 1; tier++) {
        free(plain->groups[tier]);
        uint32_t *groups = plain->groups[tier] = plain_array(plain->nodes, sizeof(uint32_t));
        for (uint32_t place = 1; place < plain->nodes; place++)
            groups[place] = groups[place - 1] + (plain->depths[place] >= tier);
        plain->count[tier] = groups[plain->nodes - 1] + 1;
        plain->height = tier;
    }
}

hierarchy draw_hierarchy(uint32_t nodes, uint32_t block_size, uint32_t children,
                         unsigned most_depth, uint32_t mixing)
{
    hierarchy plain = {.nodes = nodes,
                       .places = plain_array(nodes, sizeof(uint32_t)),
                       .depths = plain_array(nodes, 1)};
    sbm_random random = sbm_random_stream(nodes, block_size);
    for (uint32_t i = 0; i < nodes; i++) {
        const uint32_t other = i - sbm_random_below(&random, i % mixing + 1);
        plain.places[i] = plain.places[other];
        plain.places[other] = i;
        while (plain.depths[i] < most_depth &&
               sbm_random_below(&random, plain.depths[i] ? children : block_size) == 0)
            plain.depths[i]++;
    }
    number_groups(&plain);
    return plain;
}

void free_hierarchy(hierarchy *plain)
{
    for (unsigned tier = 0; tier <= SBM_MAX_HEIGHT; tier++)
        free(plain->groups[tier]);
    free(plain->places);
    free(plain->depths);
}

sbm_status read_plain_depths(void *plain, uint32_t first, uint32_t count, uint8_t *depths)
{
    memcpy(depths, ((const hierarchy *)plain)->depths + first, count);
    return SBM_OK;
}

void assert_nesting_is(const sbm_nesting *nesting, const hierarchy *plain)
{
    uint32_t *places = plain_array(plain->nodes, sizeof *places);
    assert_ok(sbm_column_read(&nesting->places, 0, plain->nodes, places));
    assert_true(memcmp(places, plain->places, plain->nodes * sizeof *places) == 0);
    for (uint32_t place = 1; place < plain->nodes; place++)
        assert_int_equal(sbm_tree_depth(&nesting->tree, place), plain->depths[place]);
    free(places);
}

void open_bench(scratch *place, const test_graph *drawn, hierarchy *plain, unsigned mebibytes,
                unsigned threads, bench *opened)
{
    const sbm_runtime runtime = {
        .memory = mebibytes * SBM_MIB, .threads = threads, .temp_dir = place->directory};
    *opened = (bench){0};
    assert_ok(sbm_job_start(&opened->job, &runtime, &opened->error));
    assert_ok(sbm_graph_open(&opened->job, drawn->store, NULL, &opened->graph));
    assert_ok(sbm_graph_survey(&opened->graph));
    if (!plain)
        return;
    assert_ok(sbm_nesting_begin(&opened->graph, &opened->nesting));
    assert_ok(sbm_column_write(&opened->nesting.places, 0, plain->nodes, plain->places));
    assert_ok(sbm_nesting_finish(&opened->nesting, read_plain_depths, plain));
    assert_ok(sbm_deal_open(&opened->nesting, 1, &opened->deal));
}

void close_bench(bench *opened)
{
    sbm_deal_close(opened->deal);
    sbm_nesting_close(&opened->nesting);
    sbm_graph_close(&opened->graph);
    assert_int_equal(atomic_load(&opened->job.charged), SBM_PROCESS_BYTES);
}
