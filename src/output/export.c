#include "output/export.h"

#include <math.h>

#include "analysis/describe/saved.h"
#include "base/decimal.h"
#include "base/table.h"

/* Expected edges come from rounded sums, whose last digits would only be noise. */
enum { DIGITS = 12 };

/* Real weights were summed as floats. */
enum { WEIGHT_DIGITS = 7 };

enum { LINE_BYTES = 256 + 4 * SBM_DECIMAL_BYTES };

typedef struct exporter {
    sbm_writer *writer;
    sbm_export_summary *summary;
    bool weighted;
} exporter;

static void count_link(const exporter *out, sbm_block_link link)
{
    out->summary->links += link.edges > 0;
    out->summary->edges += link.edges;
}

static char *put_edges(const exporter *out, char *at, double edges)
{
    return out->summary->expected ? sbm_decimal(at, edges, DIGITS)
                                  : sbm_table_number(at, (uint64_t)edges);
}

static void write_row(void *user, sbm_block_link link)
{
    const exporter *out = user;
    char *at = sbm_table_number(sbm_writer_reserve(out->writer, LINE_BYTES), link.from);
    *at++ = '\t';
    at = sbm_table_number(at, link.to);
    *at++ = '\t';
    at = put_edges(out, at, link.edges);
    *at++ = '\t';
    at = sbm_decimal(at, link.rate, DIGITS);
    if (out->weighted)
        at = isnan(link.mean_weight)
                 ? stpcpy(at, "\tNA")
                 : sbm_decimal(stpcpy(at, "\t"), link.mean_weight, WEIGHT_DIGITS);
    *at++ = '\n';
    sbm_writer_advance(out->writer, at);
    count_link(out, link);
}

static void write_table(exporter *out, sbm_block_graph *graph)
{
    out->weighted = graph->weights.law;
    sbm_write_format(out->writer, "from\tto\tedges\trate%s\n",
                     out->weighted ? "\tmean_weight" : "");
    (void)sbm_block_graph_visit(graph, write_row, out);
}

/* `weight` repeats `edges`, under the name that Gephi and igraph look for. */
static void write_edge(void *user, sbm_block_link link)
{
    const exporter *out = user;
    if (link.edges == 0)
        return;
    char *at = sbm_writer_reserve(out->writer, LINE_BYTES);
    at = sbm_table_number(stpcpy(at, "<edge source=\""), link.from);
    at = sbm_table_number(stpcpy(at, "\" target=\""), link.to);
    at = put_edges(out, stpcpy(at, "\"><data key=\"edges\">"), link.edges);
    at = put_edges(out, stpcpy(at, "</data><data key=\"weight\">"), link.edges);
    at = sbm_decimal(stpcpy(at, "</data><data key=\"rate\">"), link.rate, DIGITS);
    if (!isnan(link.mean_weight))
        at = sbm_decimal(stpcpy(at, "</data><data key=\"mean_weight\">"), link.mean_weight,
                         WEIGHT_DIGITS);
    sbm_writer_advance(out->writer, stpcpy(at, "</data></edge>\n"));
    count_link(out, link);
}

static void write_key(sbm_writer *writer, const char *owner, const char *name, const char *type)
{
    sbm_write_format(writer, "<key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n",
                     name, owner, name, type);
}

/* Beside what sbm_printable escapes, XML has no U+FFFE or U+FFFF. */
static void write_text_data(sbm_writer *writer, const char *key, const char *text)
{
    char shown[4 * sizeof(sbm_block_description)];
    sbm_write_format(writer, "<data key=\"%s\">", key);
    for (const char *at = sbm_printable(shown, sizeof shown, text, strlen(text)); *at; at++) {
        if (strchr("&<>", *at)) {
            sbm_write_format(writer, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf", 2) == 0 && (unsigned char)at[2] >= 0xBE) {
            at += 2;
            sbm_write_format(writer, "\\xef\\xbf\\x%x", (unsigned char)*at);
        } else {
            sbm_write(writer, at, 1);
        }
    }
    sbm_write_text(writer, "</data>");
}

static sbm_status write_nodes(sbm_writer *writer, sbm_block_graph *graph,
                              sbm_description_reader *descriptions)
{
    for (uint32_t block = 0; block < graph->blocks; block++) {
        const uint32_t members = *(const uint32_t *)sbm_paged_get(&graph->members, block);
        sbm_write_format(writer, "<node id=\"%u\"><data key=\"size\">%u</data>", block, members);
        if (descriptions->file.job) {
            sbm_block_description words;
            SBM_TRY(sbm_read_description(descriptions, graph->level, block, members, &words));
            write_text_data(writer, "description", words.text);
            if (descriptions->has_names)
                write_text_data(writer, "best_connected", words.members);
        }
        sbm_write_text(writer, "</node>\n");
    }
    return SBM_OK;
}

static void write_graphml(exporter *out, sbm_block_graph *graph,
                          sbm_description_reader *descriptions)
{
    sbm_writer *writer = out->writer;
    sbm_write_text(writer, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                           "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    write_key(writer, "node", "size", "long");
    if (descriptions->file.job)
        write_key(writer, "node", "description", "string");
    if (descriptions->has_names)
        write_key(writer, "node", "best_connected", "string");
    write_key(writer, "edge", "edges", graph->expected ? "double" : "long");
    write_key(writer, "edge", "weight", "double");
    write_key(writer, "edge", "rate", "double");
    if (graph->weights.law)
        write_key(writer, "edge", "mean_weight", "double");
    sbm_write_format(writer, "<graph id=\"level%u\" edgedefault=\"%s\">\n", graph->level,
                     graph->saved.header.directed ? "directed" : "undirected");
    if (write_nodes(writer, graph, descriptions) == SBM_OK &&
        sbm_block_graph_visit(graph, write_edge, out) == SBM_OK)
        sbm_write_text(writer, "</graph>\n</graphml>\n");
}

void sbm_write_block_graph(sbm_writer *writer, sbm_block_graph *graph, sbm_export_format format,
                           sbm_export_summary *summary)
{
    *summary = (sbm_export_summary){
        .blocks = graph->blocks,
        .expected = graph->expected,
        .hidden = graph->expected ? 0 : 1 - graph->saved.shrinkage.visible,
    };
    exporter out = {writer, summary, false};
    if (format == SBM_EXPORT_LINKS) {
        write_table(&out, graph);
        return;
    }
    sbm_description_reader descriptions;
    if (sbm_description_reader_open(graph->job, graph->directory, &descriptions) == SBM_OK)
        write_graphml(&out, graph, &descriptions);
    (void)sbm_file_close(&descriptions.file);
}
