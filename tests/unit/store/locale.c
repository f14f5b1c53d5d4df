/* The library under a caller whose locale has a decimal comma. Meson compiles that locale. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "../store/scratch.h"
#include "base/phrase.h"
#include "base/writer.h"

static void assert_caller_keeps_its_comma(void)
{
    char text[8];
    snprintf(text, sizeof text, "%.1f", 2.5);
    assert_string_equal(text, "2,5");
}

static void phrases_have_points(void **state)
{
    (void)state;
    char text[32] = "at ";
    sbm_append(text, sizeof text, "%.3g%%", 12.5);
    assert_string_equal(text, "at 12.5%");
    assert_caller_keeps_its_comma();
}

static void keep_note(void *user, const char *line)
{
    assert_caller_keeps_its_comma();
    snprintf(user, 32, "%s", line);
}

static void notes_and_failures_have_points(void **state)
{
    scratch *place = *state;
    char note[32] = "";
    place->job.runtime.note = keep_note;
    place->job.runtime.user = note;
    sbm_note(&place->job, "%g", 0.25);
    assert_string_equal(note, "0.25");
    sbm_record_failure(&place->job, SBM_ERROR_USAGE, "not %g", 1.5);
    assert_string_equal(place->error.message, "not 1.5");
}

static void files_have_points(void **state)
{
    scratch *place = *state;
    sbm_writer writer;
    char text[8] = "";
    assert_ok(sbm_writer_open_spill(&place->job, &writer));
    sbm_write_format(&writer, "%.2f", 0.75);
    assert_ok(sbm_writer_flush(&writer));
    assert_ok(sbm_file_read(&writer.file, 0, text, 4));
    assert_ok(sbm_writer_close(&writer));
    assert_string_equal(text, "0.75");
}

int main(void)
{
    if (!setlocale(LC_NUMERIC, "de_DE"))
        return 1;
    const struct CMUnitTest tests[] = {
        scratch_test(phrases_have_points),
        scratch_test(notes_and_failures_have_points),
        scratch_test(files_have_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
