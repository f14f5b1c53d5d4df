/* report.html: the files in report/, and the figures from which their script draws the page. */
#include <math.h>
#include <stdlib.h>

#include "base/budget.h"
#include "output/merge_tree.h"
#include "output/writers.h"
#include "sbm/text.h"

static const unsigned char page[] = {
#include "output/report-page.inc"
};
static const unsigned char style[] = {
#include "output/report-style.inc"
};
static const unsigned char script[] = {
#include "output/report-script.inc"
};

/* These keep the page to a few megabytes at any k. */
enum { MOST_CELLS = 100000, MOST_HUBS = 5120, ID_BYTES = 64, CELL_DIGITS = 4 };

/* Uncertain memberships leave crumbs in cells that have no edge. */
static const double least_edges = 0.05;

/* A rate's level is its exponent and first two bits, so levels are in the order of their rates. */
enum { LEVEL_SHIFT = 21, LEVELS = 1 << (31 - LEVEL_SHIFT) };

static uint32_t level_of(double rate)
{
    const float value = isnan(rate) ? 0 : (float)rate;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> LEVEL_SHIFT & (LEVELS - 1);
}

static float rate_at(uint32_t level)
{
    float rate = 0;
    memcpy(&rate, &(uint32_t){level << LEVEL_SHIFT}, sizeof rate);
    return rate;
}

static bool has_figures(const sbm_estimates *estimates, size_t cell)
{
    return estimates->edges[cell] >= least_edges || isnan(estimates->connectivity[cell]);
}

/* An undirected matrix is symmetric, so half will do. */
static uint32_t first_column(const sbm_estimates *estimates, uint32_t row)
{
    return estimates->directed ? 0 : row;
}

/* Where cells must be left out, the palest go, which changes the picture least. */
static uint32_t least_level(const sbm_estimates *estimates)
{
    const size_t blocks = estimates->blocks;
    if (blocks * blocks <= MOST_CELLS)
        return 0;
    uint32_t cells[LEVELS] = {0};
    for (uint32_t from = 0; from < blocks; from++)
        for (uint32_t to = first_column(estimates, from); to < blocks; to++)
            if (has_figures(estimates, from * blocks + to))
                cells[level_of(estimates->connectivity[from * blocks + to])]++;
    uint32_t level = LEVELS;
    for (uint32_t kept = 0; level > 0 && kept + cells[level - 1] <= MOST_CELLS;)
        kept += cells[--level];
    return level;
}

/* Each row is a run of column, tenths of an edge, rate and standard error. */
static void write_cells(sbm_json *json, const sbm_estimates *estimates)
{
    const uint32_t level = least_level(estimates);
    double edges = 0, pairs = 0;
    sbm_json_open(json, "cells", '[');
    for (uint32_t from = 0; from < estimates->blocks; from++) {
        sbm_json_open_row(json, NULL, '[');
        for (uint32_t to = first_column(estimates, from); to < estimates->blocks; to++) {
            const size_t cell = (size_t)from * estimates->blocks + to;
            const double once = 1 / sbm_pair_repetition(estimates, from, to);
            edges += once * estimates->edges[cell];
            pairs += once * estimates->pairs[cell];
            if (!has_figures(estimates, cell) || level_of(estimates->connectivity[cell]) < level)
                continue;
            sbm_json_count(json, NULL, to);
            sbm_json_count(json, NULL, (uint64_t)(10 * once * estimates->edges[cell] + 0.5));
            sbm_json_rounded(json, NULL, estimates->connectivity[cell], CELL_DIGITS);
            sbm_json_rounded(json, NULL, sbm_connectivity_error(estimates, from, to), 2);
        }
        sbm_json_close(json, ']');
    }
    sbm_json_close(json, ']');
    sbm_json_real(json, "least_rate", rate_at(level));
    sbm_json_real(json, "overall_rate", edges / pairs);
}

static void write_tree(sbm_json *json, const sbm_finished_fit *fit)
{
    const uint32_t blocks = fit->result->blocks;
    sbm_leaf *leaves = sbm_alloc(fit->job, blocks, sizeof *leaves, "the report's merge tree");
    if (leaves && sbm_merge_tree(fit->job, &fit->estimates, leaves) == SBM_OK) {
        sbm_json_open_row(json, "order", '[');
        for (uint32_t place = 0; place < blocks; place++)
            sbm_json_count(json, NULL, leaves[place].block);
        sbm_json_close(json, ']');
        sbm_json_open_row(json, "likeness", '[');
        for (uint32_t place = 0; place + 1 < blocks; place++)
            sbm_json_rounded(json, NULL, leaves[place].likeness, CELL_DIGITS);
        sbm_json_close(json, ']');
    }
    sbm_free(fit->job, leaves);
}

typedef struct hub {
    uint32_t node, block, degree;
} hub;

static int by_node(const void *a, const void *b)
{
    const uint32_t first = ((const hub *)a)->node, second = ((const hub *)b)->node;
    return (first > second) - (first < second);
}

/* Each is a block, a degree and an id. They come in node order, as the ids do. */
static void write_hubs(sbm_json *json, const sbm_finished_fit *fit)
{
    const uint32_t blocks = fit->result->blocks;
    const uint32_t places = SBM_MIN(SBM_HUBS, MOST_HUBS / blocks);
    hub *hubs = sbm_alloc(fit->job, (size_t)blocks * places, sizeof *hubs, "the report's ids");
    if (!hubs)
        return;
    size_t count = 0;
    for (uint32_t block = 0; block < blocks; block++)
        for (const sbm_ranked *ranked = fit->hubs[block];
             ranked < fit->hubs[block] + places && ranked->weight > 0; ranked++)
            hubs[count++] = (hub){ranked->item, block, (uint32_t)(ranked->weight - 1)};
    qsort(hubs, count, sizeof *hubs, by_node);

    sbm_json_open_row(json, "hubs", '[');
    sbm_names_rewind(fit->names);
    sbm_name name;
    const hub *next = hubs;
    for (uint32_t node = 0; next < hubs + count && sbm_names_next(fit->names, &name) == SBM_OK;
         node++) {
        if (node != next->node)
            continue;
        char id[ID_BYTES];
        sbm_json_open(json, NULL, '[');
        sbm_json_count(json, NULL, next->block);
        sbm_json_count(json, NULL, next->degree);
        sbm_json_text(json, NULL, sbm_printable(id, sizeof id, name.text, name.length));
        sbm_json_close(json, ']');
        next++;
    }
    sbm_json_close(json, ']');
    sbm_free(fit->job, hubs);
}

static void write_figures(sbm_writer *writer, const sbm_finished_fit *fit)
{
    char command[SBM_COMMAND_BYTES];
    sbm_repeat_command(fit, command);
    sbm_json json = {.writer = writer};
    sbm_json_open(&json, NULL, '{');
    sbm_write_facts(&json, fit);
    sbm_json_text(&json, "store", fit->store_path);
    sbm_json_text(&json, "command", command);
    write_tree(&json, fit);
    write_cells(&json, &fit->estimates);
    write_hubs(&json, fit);
    sbm_json_close(&json, '}');
}

void sbm_write_report(sbm_writer *writer, const sbm_finished_fit *fit)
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
