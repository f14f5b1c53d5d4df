/* Tables of classes. */
#include "input/rows.h"

#include "files.h"

static void print_id(FILE *out, sbm_id id)
{
    if (id.text)
        fprintf(out, "%.*s|", (int)id.value, id.text);
    else
        fprintf(out, "%u|", (unsigned)id.value);
}

static void classes_are_found_in_any_dialect(void **state)
{
    /* The table, and NODE|CLASS|WEIGHT@LINE for each row. */
    static const char *const cases[][2] = {
        {"node\tblock\tprobability\n12 3 St\t0\t2.5e-01\n\"NA\"\t1\t1\n",
         "12 3 St|0|0.25@2 NA|1|1@3 "},
        {"Probability;Block;Node\n0,75;2;al\n", "al|2|0.75@2 "},
        {"# truth\n0 left\n1 right\n", "0|left|1@2 1|right|1@3 "},
        {"# block memberships\n5 0\n", "5|0|1@2 "},
        {"node\tblock\n\"\n1,2\n1,2\n1,2\n1,2\n\"\t0\n", "\n1,2\n1,2\n1,2\n1,2\n|0|1@2 "},
        {"probability,block,node\n1,0,1\n1,0,2\n1,7,label\n", "1|0|1@2 2|0|1@3 label|7|1@4 "},
        {"al,red\nbo,red\n", "al|red|1@1 bo|red|1@2 "},
        {"who,side\n1,Mr Hi\n", "1|Mr Hi|1@2 "},
        {"who,side\nal,1\nbo,2.0\n", "al|1|1@2 bo|2|1@3 "},
        {"Id,Label,modularity_class\n7,al,3\n", "7|3|1@2 "},
        {"\"\",\"x\"\n\"al\",3\n", "al|3|1@2 "},
        {"\"x\"\n\"al\" 3\n\"bo\" 4\n", "al|3|1@2 bo|4|1@3 "},
        {"", ""},
    };
    scratch *place = *state;
    for (size_t i = 0; i < SBM_COUNT(cases); i++) {
        char read[256] = "";
        FILE *out = fmemopen(read, sizeof read, "w");
        assert_non_null(out);
        sbm_rows *rows = NULL;
        const char *path = scratch_file(place, "table", cases[i][0]);
        assert_ok(sbm_rows_open(&place->job, path, SBM_TABLE_CLASSES, NULL, &rows));
        for (sbm_row row; sbm_rows_next(rows, &row) == SBM_OK && row.line;) {
            print_id(out, row.ids[0]);
            print_id(out, row.ids[1]);
            fprintf(out, "%g@%d ", row.weight, (int)row.line);
        }
        sbm_rows_close(rows);
        fclose(out);
        assert_string_equal(place->error.message, "");
        assert_string_equal(read, cases[i][1]);
    }
}

static void a_bad_probability_is_refused_at_its_line(void **state)
{
    scratch *place = *state;
    const char *path = scratch_file(place, "table", "node,block,probability\n1,0,high\n");
    sbm_rows *rows = NULL;
    sbm_row row;
    assert_ok(sbm_rows_open(&place->job, path, SBM_TABLE_CLASSES, NULL, &rows));
    assert_int_equal(sbm_rows_next(rows, &row), SBM_ERROR_INPUT);
    assert_non_null(strstr(place->error.message, "table:2: the probability 'high'"));
    sbm_rows_close(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(classes_are_found_in_any_dialect),
        scratch_test(a_bad_probability_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
