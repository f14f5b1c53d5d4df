#include "graphs.h"

#include "store/builder.h"
#include "store/names.h"

static int compare_arcs(const void *left, const void *right)
{
    const arc *a = left;
    const arc *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    if (a->side != b->side)
        return a->side < b->side ? -1 : 1;
    return (a->other > b->other) - (a->other < b->other);
}

static void add_edge(test_graph *drawn, uint32_t source, uint32_t target)
{
    if (source == target)
        return;
    drawn->arcs[drawn->arc_count++] = (arc){source, 0, target};
    drawn->arcs[drawn->arc_count++] = (arc){target, drawn->from.directed, source};
}

static void draw_arcs(test_graph *drawn)
{
    const recipe from = drawn->from;
    const uint32_t size = from.nodes / from.blocks;
    sbm_random random = {from.nodes};
    for (size_t edge = 0; edge < (size_t)from.nodes * from.degree / 2; edge++) {
        const uint32_t source = sbm_random_below(&random, from.nodes);
        const bool inside = sbm_random_below(&random, 100) < from.percent_inside;
        add_edge(drawn, source,
                 inside ? planted_block(&from, source) * size + sbm_random_below(&random, size)
                        : sbm_random_below(&random, from.nodes));
    }
    for (uint32_t node = 0; from.hub && node < from.nodes; node++) {
        if (sbm_random_below(&random, 4))
            add_edge(drawn, from.nodes / 2, node);
        if (from.directed && sbm_random_below(&random, 4))
            add_edge(drawn, node, from.nodes / 2);
    }
    qsort(drawn->arcs, drawn->arc_count, sizeof(arc), compare_arcs);
    size_t kept = 0;
    for (size_t i = 0; i < drawn->arc_count; i++)
        if (kept == 0 || compare_arcs(&drawn->arcs[kept - 1], &drawn->arcs[i]) != 0)
            drawn->arcs[kept++] = drawn->arcs[i];
    drawn->arc_count = kept;
}

test_graph draw_graph(scratch *place, recipe from)
{
    test_graph drawn = {.from = from,
                        .arcs = calloc((size_t)from.nodes * (from.degree + 4), sizeof(arc))};
    assert_non_null(drawn.arcs);
    draw_arcs(&drawn);

    static char path[PATH_MAX];
    sbm_builder *builder = NULL;
    assert_ok(sbm_path_join(&place->job, path, place->directory, "store-XXXXXX"));
    assert_non_null(mkdtemp(path));
    sbm_writer names;
    assert_ok(sbm_names_create(&place->job, path, &names));
    for (uint32_t node = 0; node < from.nodes; node++)
        sbm_names_put_number(&names, node);
    assert_ok(sbm_writer_close(&names));
    assert_ok(sbm_builder_open(&place->job, path, from.nodes, from.directed, true, &builder));
    for (const arc *each = drawn.arcs; each < drawn.arcs + drawn.arc_count; each++)
        assert_ok(sbm_builder_add(builder, each->node, each->side, &each->other, NULL, 1));
    assert_ok(sbm_builder_finish(builder, drawn.arc_count / 2, 0));
    sbm_builder_close(builder);
    assert_ok(sbm_store_open(&place->job, path, &drawn.store));
    return drawn;
}

void free_graph(test_graph *drawn)
{
    sbm_store_close(drawn->store);
    free(drawn->arcs);
}

bool has_arc(const test_graph *drawn, arc wanted)
{
    return bsearch(&wanted, drawn->arcs, drawn->arc_count, sizeof(arc), compare_arcs);
}

void open_graph(scratch *place, const test_graph *drawn, uint32_t batches, unsigned workers,
                sbm_graph *graph)
{
    enum { PIECES = 7 };
    sbm_job *job = &place->job;
    assert_ok(sbm_graph_open(job, drawn->store, NULL, graph));
    if (!batches)
        return;
    sbm_graph_end_passes(graph);
    graph->small = false;
    graph->batch_nodes = sbm_divide_up(drawn->from.nodes, batches);
    graph->batches = sbm_divide_up(drawn->from.nodes, graph->batch_nodes);
    graph->piece_nodes = sbm_divide_up(graph->batch_nodes, PIECES);
    graph->batch_pieces = sbm_divide_up(graph->batch_nodes, graph->piece_nodes);
    graph->workers = workers;
    graph->pool = sbm_pool_create(job, workers);
    graph->feed =
        sbm_feed_from_store(job, drawn->store, graph->batches * graph->batch_pieces, workers);
    assert_ok(sbm_job_status(job));
}
