/* Fits a graph that is in memory, with no file, and prints its blocks and two predictions.
 *
 *     cc -o arrays arrays.c $(pkg-config --cflags --libs sbm)
 */
#include <inttypes.h>
#include <stdio.h>

#include <sbm/builder.h>

enum { CLIQUE = 8, NODES = 2 * CLIQUE };

/* Two cliques, sent in a chunk for each node. */
static sbm_status add_cliques(sbm_graph_builder *builder, sbm_error *error)
{
    sbm_status status = SBM_OK;
    for (int32_t node = 0; node < NODES && status == SBM_OK; node++) {
        int32_t sources[CLIQUE], targets[CLIQUE];
        size_t count = 0;
        for (int32_t other = node - node % CLIQUE; other < node; other++, count++) {
            sources[count] = node;
            targets[count] = other;
        }
        status = sbm_graph_builder_add_edges(builder, &(sbm_values){SBM_VALUE_INT32, sources, 0},
                                             &(sbm_values){SBM_VALUE_INT32, targets, 0}, NULL,
                                             count, error);
    }
    return status;
}

static sbm_status print_blocks(const sbm_result *result, const sbm_settings *settings,
                               sbm_error *error)
{
    sbm_result_table *table = NULL;
    int64_t nodes[NODES], blocks[NODES]; /* in general, each column says its type and its bytes */
    if (sbm_result_table_open(result, "memberships", 0, settings, &table, error) != SBM_OK)
        return error->status;
    sbm_result_table_copy(table, 0, nodes);
    sbm_result_table_copy(table, 1, blocks);
    for (size_t row = 0; row < table->rows; row++)
        printf("%" PRId64 " is in block %" PRId64 "\n", nodes[row], blocks[row]);
    sbm_result_table_close(table);
    return SBM_OK;
}

static sbm_status print_predictions(const sbm_result *result, const sbm_settings *settings,
                                    sbm_error *error)
{
    const int32_t sources[] = {0, 0}, targets[] = {1, CLIQUE};
    double probabilities[2];
    if (sbm_result_predict(result, &(sbm_values){SBM_VALUE_INT32, sources, 0},
                           &(sbm_values){SBM_VALUE_INT32, targets, 0}, 2, settings, probabilities,
                           NULL, error) != SBM_OK)
        return error->status;
    printf("within %.3f, between %.3f\n", probabilities[0], probabilities[1]);
    return SBM_OK;
}

int main(void)
{
    sbm_settings *settings = sbm_settings_new();
    sbm_graph_builder *builder = NULL;
    sbm_result *result = NULL;
    sbm_error error;
    if (!settings)
        return 1;
    const bool failed =
        sbm_settings_set(settings, "memory", "64M", &error) ||
        sbm_graph_builder_open(settings, &builder, &error) || add_cliques(builder, &error) ||
        sbm_graph_builder_fit(builder, &result, &error) || print_blocks(result, settings, &error) ||
        print_predictions(result, settings, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    sbm_result_close(result);
    sbm_graph_builder_close(builder);
    sbm_settings_free(settings);
    return failed;
}
