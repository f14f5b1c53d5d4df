/* report.html: the files in report/, and the figures from which their script draws the page. */
#include "base/folder.h"
#include "base/phrase.h"
#include "base/wording.h"
#include "output/figures/figures.h"
#include "output/writers.h"

/* Up to this many blocks, the map also gives the model's own rates. */
enum { ESTIMATED_BLOCKS = 100, ESTIMATE_DIGITS = 3 };

static const unsigned char page[] = {
#include "output/report-page.inc"
};
static const unsigned char style[] = {
#include "output/report-style.inc"
};
static const unsigned char script[] = {
#include "output/report-script.inc"
};

/* Each is a rate and its standard error. */
static void write_estimates(sbm_json *json, const sbm_estimates *estimates)
{
    sbm_json_open(json, "estimates", '[');
    for (uint32_t from = 0; from < estimates->blocks; from++) {
        sbm_json_open_row(json, NULL, '[');
        for (uint32_t to = 0; to < estimates->blocks; to++) {
            sbm_json_open(json, NULL, '[');
            sbm_json_rounded(json, NULL, estimates->connectivity[from * estimates->blocks + to],
                             ESTIMATE_DIGITS);
            sbm_json_rounded(json, NULL, sbm_connectivity_error(estimates, from, to),
                             ESTIMATE_DIGITS);
            sbm_json_close(json, ']');
        }
        sbm_json_close(json, ']');
    }
    sbm_json_close(json, ']');
}

/* The options that the page mentions, as the caller would give them. */
static void write_spellings(sbm_json *json, const sbm_runtime *runtime)
{
    static const char *const options[][2] = {
        {"hard", "--hard"}, {"init", "--init"}, {"runs", "--runs 5"}, {"weights", "--weights"}};
    sbm_json_open(json, "spelt", '{');
    for (size_t i = 0; i < SBM_COUNT(options); i++) {
        char text[32] = "";
        sbm_append(text, sizeof text, "%s", options[i][1]);
        sbm_reword(runtime, text, sizeof text);
        sbm_json_text(json, options[i][0], text);
    }
    sbm_json_flag(json, "flags", runtime->wording == SBM_WORDING_FLAGS);
    sbm_json_close(json, '}');
}

static void write_figures(sbm_writer *writer, sbm_finished_fit *fit)
{
    char command[SBM_COMMAND_BYTES];
    sbm_json json = {.writer = writer};
    sbm_json_open(&json, NULL, '{');
    sbm_write_facts(&json, fit);
    sbm_json_text(&json, "store", sbm_lasting_path(fit->job, fit->store_path));
    sbm_json_text(&json, "command", sbm_repeat_command(fit, command));
    write_spellings(&json, &fit->job->runtime);
    sbm_json_flag(&json, "searched_nested", fit->result->links != NULL);
    if (fit->estimates.connectivity && fit->estimates.blocks <= ESTIMATED_BLOCKS)
        write_estimates(&json, &fit->estimates);
    sbm_figures figures = {.json = &json, .fit = fit};
    if (sbm_listing_open(fit->result->hierarchy, SBM_REPORT_BLOCKS, &figures.listing) == SBM_OK) {
        sbm_write_block_figures(&figures);
        sbm_write_cell_figures(&figures);
        sbm_write_node_figures(&figures);
        if (fit->descriptions)
            sbm_write_mark_figures(&figures);
    }
    sbm_listing_close(&figures.listing);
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
