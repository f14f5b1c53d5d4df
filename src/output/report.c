/* report.html: the files in report/, and the figures from which their script draws the page. */
#include "output/writers.h"

static const unsigned char page[] = {
#include "output/report-page.inc"
};
static const unsigned char style[] = {
#include "output/report-style.inc"
};
static const unsigned char script[] = {
#include "output/report-script.inc"
};

static void write_figures(sbm_writer *writer, sbm_finished_fit *fit)
{
    char command[SBM_COMMAND_BYTES];
    sbm_repeat_command(fit, command);
    sbm_json json = {.writer = writer};
    sbm_json_open(&json, NULL, '{');
    sbm_write_facts(&json, fit);
    sbm_json_text(&json, "store", fit->store_path);
    sbm_json_text(&json, "command", command);
    sbm_write_report_levels(&json, fit);
    sbm_json_close(&json, '}');
}

void sbm_write_report(sbm_writer *writer, sbm_finished_fit *fit)
{
    static const char head_end[] = "</head>";
    const unsigned char *rest = memmem(page, sizeof page, head_end, strlen(head_end));
    sbm_write(writer, page, (size_t)(rest - page));
    sbm_write_text(writer, "<style>\n");
    sbm_write(writer, style, sizeof style);
    sbm_write_text(writer, "</style>\n<script type=\"application/json\" id=\"figures\">\n");
    write_figures(writer, fit);
    sbm_write_text(writer, "</script>\n<script type=\"module\">\n");
    sbm_write(writer, script, sizeof script);
    sbm_write_text(writer, "</script>\n");
    sbm_write(writer, rest, (size_t)(page + sizeof page - rest));
}
