/* Tables of attributes, joined to a graph whose ids are 0, 1, 2 and so on. */
#include "analysis/attributes/attributes.h"

#include <math.h>

#include "../fit/graphs.h"
#include "../input/files.h"

static test_graph draw_nodes(scratch *place, uint32_t nodes)
{
    return draw_graph(place, (recipe){.nodes = nodes, .blocks = 1, .degree = 2});
}

static sbm_status open_table(scratch *place, const test_graph *graph, const char *text,
                             const char *id_column, sbm_attributes **table)
{
    return sbm_attributes_open(&place->job, graph->store, scratch_file(place, "table", text),
                               id_column, &(sbm_input_options){0}, table);
}

/* NAME=, and each node's word, code's number or measurement, with - for none. */
static void print_column(FILE *out, const sbm_attributes *table, uint32_t column)
{
    const sbm_attribute *about = &table->columns[column];
    fprintf(out, "%s%c%s", about->name, "=:~"[about->kind], about -> doubt.line ? "?" : "");
    uint32_t missing = 0;
    for (uint32_t node = 0; node < table->nodes; node++) {
        uint32_t code = 0;
        double number = 0;
        sbm_cell_text cell = {"-"};
        if (about->kind != SBM_ATTRIBUTE_NUMBERS)
            assert_ok(sbm_attributes_codes(table, column, node, 1, &code));
        if (about->kind != SBM_ATTRIBUTE_WORDS)
            assert_ok(sbm_attributes_numbers(table, column, node, 1, &number));
        else if (code != SBM_NO_CODE)
            assert_ok(sbm_attributes_code_text(table, column, code, &cell));
        missing += code == SBM_NO_CODE || isnan(number);
        if (about->kind == SBM_ATTRIBUTE_WORDS || isnan(number))
            fprintf(out, "%s|", cell.text);
        else
            fprintf(out, "%g|", number);
    }
    assert_int_equal(about->missing, missing);
}

static void columns_are_read_in_any_dialect(void **state)
{
    static const char *const cases[][2] = {
        {"id,dorm,age\n2,b,1.5\n0,a,-.25\n7,c,9\n", "dorm=a|-|b|age~-0.25|-|1.5|"},
        {"year;id\n2008.0;1\nNA;2\nNone;0\n", "year:-|2008|-|"},
        {"id;height\n0;1,75\n1;1,625\n2;2\n", "height~1.75|1.625|2|"},
        {"id\tpay\n0\t1,200\n1\t900\n", "pay:?1.2|900|-|"},
        {"id;a;b\n0;0,5;1.200\n", "a~0.5|-|-|b:?1.2|-|-|"},
        {"About,,\nwho,a,b\n1,x,y\n", "a=-|x|-|b=-|y|-|"},
        {"id,diet\n0,None\n1,vegan\n2,\n", "diet=None|vegan|-|"},
        {"\"\",\"id\",\"land\"\n\"1\",2,\"NA\"\n\"2\",1,NA\n\"3\",0,\"a \"\"b\"\", c\"\n",
         "land=a \"b\", c|-|NA|"},
        {",dorm,year\n2,a,5\n0,a,6\n", "dorm=a|-|a|year:6|-|5|"},
        {",student,dorm\n0,2,a\n1,1,b\n", "dorm=-|b|a|"},
        {"\"dorm\" \"year\"\n\"2\" \"a\" 5\n\"0\" \"b\" NA\n", "dorm=b|-|a|year:-|-|5|"},
        {"0 red 4\n2 blue 5\n", "column 2=red|-|blue|column 3:4|-|5|"},
        {"who,2019,2020\n0,1,2\n1,3,4\n", "2019:1|3|-|2020:2|4|-|"},
        {"Students\n\nid,a,a,\n0,x,y,\n1,z\n", "a=x|z|-|a.3=y|-|-|"},
        {"id,n\n0,9007199254740993\n1,9007199254740992\n",
         "n=9007199254740993|9007199254740992|-|"},
        {"id,a\n0,x\nid,a\n1,y\n", "a=x|y|-|"},
    };
    scratch *place = *state;
    test_graph graph = draw_nodes(place, 3);
    for (size_t i = 0; i < SBM_COUNT(cases); i++) {
        sbm_attributes *table = NULL;
        (void)open_table(place, &graph, cases[i][0], NULL, &table);
        assert_string_equal(place->error.message, "");
        char read[256] = "";
        FILE *out = fmemopen(read, sizeof read, "w");
        assert_non_null(out);
        for (uint32_t column = 0; column < table->count; column++)
            print_column(out, table, column);
        fclose(out);
        assert_string_equal(read, cases[i][1]);
        sbm_attributes_close(table);
    }
    free_graph(&graph);
}

static void bad_tables_are_refused_with_the_cause(void **state)
{
    /* The table, the column of ids, and a part of the message. */
    static const char *const cases[][3] = {
        {"name,key\nal,0\nbo,1\n", NULL, "shares no id with the graph: its column 1 (name)"},
        {"id,a\n1,x\n0,y\n1.0,z\n", NULL, "table:4: node 1 is repeated from line 2"},
        {"id,a\n0,x\n", "key", "no column 'key'"},
        {"id,a\n0,x\n1,Lee, Ann\n2,y\n", NULL, "table:3: this row has 3 fields"},
        {"id a b\n0 x y\n1 y\n", NULL, "write a missing value as NA"},
        {"id\n0\n1\n", NULL, "only a column of ids"},
        {"id,a\n", NULL, "has no rows"},
        {"", NULL, "has no rows"},
    };
    scratch *place = *state;
    test_graph graph = draw_nodes(place, 3);
    for (size_t i = 0; i < SBM_COUNT(cases); i++) {
        sbm_attributes *table = NULL;
        assert_int_equal(open_table(place, &graph, cases[i][0], cases[i][1], &table),
                         SBM_ERROR_INPUT);
        if (!strstr(place->error.message, cases[i][2]))
            fail_msg("%s", place->error.message);
        atomic_store(&place->job.status, SBM_OK);
    }
    free_graph(&graph);
}

static void more_values_than_a_dictionary_holds_are_numbered(void **state)
{
    enum { NODES = 150000, VALUES = 70001, ROW_BYTES = 32 };
    scratch *place = *state;
    test_graph graph = draw_nodes(place, NODES);
    char *text = malloc((size_t)NODES * ROW_BYTES), *end = stpcpy(text, "name,key\n");
    for (uint32_t node = NODES; --node;)
        end += sprintf(end, "person %u,%u\n", node % VALUES, node);
    sbm_attributes *table = NULL;
    assert_ok(open_table(place, &graph, text, "key", &table));
    assert_int_equal(table->absent_nodes, 1);
    assert_int_equal(table->columns[0].values, VALUES);
    uint32_t *codes = malloc(NODES * sizeof *codes);
    assert_ok(sbm_attributes_codes(table, 0, 0, NODES, codes));
    assert_int_equal(codes[0], SBM_NO_CODE);
    for (uint32_t node = 1; node + VALUES < NODES; node++)
        assert_int_equal(codes[node], codes[node + VALUES]);
    for (uint32_t node = 1; node < NODES; node += 97) {
        sbm_cell_text cell;
        assert_ok(sbm_attributes_code_text(table, 0, codes[node], &cell));
        sprintf(text, "person %u", node % VALUES);
        assert_string_equal(cell.text, text);
    }
    sbm_attributes_close(table);
    free(codes);
    free(text);
    free_graph(&graph);
}

static void long_cells_are_told_apart(void **state)
{
    scratch *place = *state;
    test_graph graph = draw_nodes(place, 3);
    char text[2048];
    sprintf(text, "id,a\n0,x%0500d\n1,x%0500d\n2,x%0500d\n", 1, 2, 1);
    sbm_attributes *table = NULL;
    assert_ok(open_table(place, &graph, text, NULL, &table));
    uint32_t codes[3];
    assert_ok(sbm_attributes_codes(table, 0, 0, 3, codes));
    assert_memory_equal(codes, ((uint32_t[]){0, 1, 0}), sizeof codes);
    sbm_attributes_close(table);
    free_graph(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(columns_are_read_in_any_dialect),
        scratch_test(bad_tables_are_refused_with_the_cause),
        scratch_test(more_values_than_a_dictionary_holds_are_numbered),
        scratch_test(long_cells_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
