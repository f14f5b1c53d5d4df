/* A graph from arrays, and what its result answers. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "../store/scratch.h"
#include "sbm/builder.h"
#include "sbm/parse.h"

/* Two cliques, with more edges than a batch holds. */
enum { SIZE = 100, NODES = 2 * SIZE, EDGES = SIZE * (SIZE - 1) };

typedef struct session {
    sbm_settings *settings;
    sbm_graph_builder *builder;
    sbm_result *result;
    sbm_error error;
} session;

static int64_t pairs[EDGES][2];

static session start(int64_t first_id)
{
    size_t count = 0;
    for (int node = 0; node < NODES; node++)
        for (int other = node - node % SIZE; other < node; other++, count++) {
            pairs[count][0] = first_id + node;
            pairs[count][1] = first_id + other;
        }
    session made = {.settings = sbm_settings_new()};
    assert_ok(sbm_settings_set(made.settings, "k", "2", &made.error));
    assert_ok(sbm_graph_builder_open(made.settings, &made.builder, &made.error));
    return made;
}

static void finish(session *self)
{
    sbm_result_close(self->result);
    sbm_graph_builder_close(self->builder);
    sbm_settings_free(self->settings);
}

static sbm_values ends(size_t first, int end)
{
    return (sbm_values){SBM_VALUE_INT64, &pairs[first][end], sizeof *pairs};
}

static void fit_in_chunks(session *self, size_t chunk)
{
    for (size_t first = 0; first < EDGES; first += chunk) {
        const sbm_values sources = ends(first, 0), targets = ends(first, 1);
        assert_ok(sbm_graph_builder_add_edges(self->builder, &sources, &targets, NULL,
                                              SBM_MIN(chunk, EDGES - first), &self->error));
    }
    assert_ok(sbm_graph_builder_fit(self->builder, &self->result, &self->error));
}

static unsigned long figure(const sbm_result *result, const char *key)
{
    size_t size = 0;
    const char *text = sbm_result_figure(result, key, &size);
    assert_non_null(text);
    return strtoul(text, NULL, 10);
}

static void assert_cliques(session *self, const sbm_result *result, int64_t first_id)
{
    sbm_result_table *table = NULL;
    int64_t nodes[NODES], blocks[NODES];
    assert_int_equal(figure(result, "edges"), EDGES);
    assert_ok(
        sbm_result_table_open(result, "memberships", 0, self->settings, &table, &self->error));
    assert_true(table->columns[0].type == SBM_VALUE_INT64 && table->rows == NODES);
    sbm_result_table_copy(table, 0, nodes);
    sbm_result_table_copy(table, 1, blocks);
    sbm_result_table_close(table);
    for (int row = 0; row < NODES; row++)
        assert_int_equal(blocks[row] == blocks[0],
                         (nodes[row] - first_id) / SIZE == (nodes[0] - first_id) / SIZE);
}

/* Some of the ids are numbered directly, and some are taken as text. */
static void any_ids_in_any_chunks(void **state)
{
    (void)state;
    const int64_t first_ids[] = {0, -50, INT32_MAX - 50, UINT32_MAX - 50LL};
    const size_t chunks[] = {EDGES, 1, 77, EDGES};
    for (size_t i = 0; i < SBM_COUNT(first_ids); i++) {
        session self = start(first_ids[i]);
        fit_in_chunks(&self, chunks[i]);
        assert_cliques(&self, self.result, first_ids[i]);
        finish(&self);
    }
}

static void a_result_is_saved_loaded_and_copied(void **state)
{
    scratch *place = *state;
    char path[PATH_MAX];
    sbm_result *copies[2] = {0};
    size_t size = 0;
    session self = start(0);
    fit_in_chunks(&self, EDGES);
    assert_ok(sbm_path_join(&place->job, path, place->directory, "fit"));
    assert_ok(sbm_result_save(self.result, path, self.settings, &self.error));
    assert_ok(sbm_result_load(path, self.settings, &copies[0], &self.error));
    const char *pack = sbm_result_bytes(self.result, NULL, &size);
    assert_int_equal(sbm_result_from_bytes(pack, size / 2, self.settings, &copies[1], &self.error),
                     SBM_ERROR_DAMAGED);
    assert_ok(sbm_result_from_bytes(pack, size, self.settings, &copies[1], &self.error));

    const sbm_values sources = {SBM_VALUE_PACKED, "0\0000\0stranger", 0},
                     targets = {SBM_VALUE_REAL, (double[]){1, SIZE, 1}, 0};
    assert_ok(sbm_settings_set(self.settings, "allow_unknown", "true", &self.error));
    for (int i = 0; i < 2; i++) {
        double chances[3];
        assert_cliques(&self, copies[i], 0);
        assert_ok(sbm_result_predict(copies[i], &sources, &targets, 3, self.settings, chances, NULL,
                                     &self.error));
        assert_true(chances[0] > 0.99 && chances[1] < 0.01 && isnan(chances[2]));
        sbm_result_close(copies[i]);
    }
    finish(&self);
}

static void attributes_come_in_parts(void **state)
{
    (void)state;
    session self = start(0);
    for (int32_t node = 0; node < NODES; node++) {
        const char *house = node < SIZE ? "tab\there" : "\"quoted\"";
        const sbm_node_rows row = {.count = 1,
                                   .ids = {SBM_VALUE_INT32, &node, 0},
                                   .column_count = 1,
                                   .names = (const char *[]){"house"},
                                   .columns = &(sbm_values){SBM_VALUE_STRINGS, (void *)&house, 0}};
        assert_ok(sbm_graph_builder_add_attributes(self.builder, &row, &self.error));
    }
    fit_in_chunks(&self, EDGES);
    size_t size = 0;
    const char *attributes = sbm_result_figure(self.result, "attributes", &size);
    assert_non_null(memmem(attributes, size, "\"ami\": [1]", strlen("\"ami\": [1]")));
    finish(&self);
}

static void a_missing_id_names_its_edge_and_no_flag(void **state)
{
    (void)state;
    session self = start(0);
    const sbm_values whole[] = {ends(0, 0), ends(0, 1)},
                     gap = {SBM_VALUE_STRINGS, (const char *[]){"a", NULL}, 0};
    assert_ok(sbm_graph_builder_add_edges(self.builder, whole, whole + 1, NULL, 9000, &self.error));
    assert_int_equal(sbm_graph_builder_add_edges(self.builder, whole, &gap, NULL, 2, &self.error),
                     SBM_ERROR_INPUT);
    assert_string_equal(self.error.message,
                        "edge 9001: an id is missing; use skip_missing=true to skip such edges");
    assert_int_equal(sbm_graph_builder_fit(self.builder, &self.result, &self.error),
                     SBM_ERROR_INPUT);
    assert_null(self.result);
    finish(&self);
}

static void a_header_names_the_ends(void **state)
{
    (void)state;
    uint32_t columns[2];
    assert_true(sbm_parse_edge_columns((const char *[]){"time", "To", "From"}, 3, columns));
    assert_true(columns[0] == 2 && columns[1] == 1);
    assert_false(sbm_parse_edge_columns((const char *[]){"id", "user_id", "item_id"}, 3, columns));
    assert_false(sbm_parse_edge_columns((const char *[]){"source"}, 1, columns));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ids_in_any_chunks),
        scratch_test(a_result_is_saved_loaded_and_copied),
        cmocka_unit_test(attributes_come_in_parts),
        cmocka_unit_test(a_missing_id_names_its_edge_and_no_flag),
        cmocka_unit_test(a_header_names_the_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
