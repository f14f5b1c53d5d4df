#include "reading.h"

#include <string.h>

static bool parse_format(const cli_option *option, const char *text, cli_text *expected)
{
    cli_append(expected, "auto, " SBM_FORMAT_CHOICES);
    return sbm_parse_format(text, option->target);
}

static bool parse_separator(const cli_option *option, const char *text, cli_text *expected)
{
    cli_append(expected, SBM_SEPARATOR_CHOICES);
    return sbm_parse_separator(text, option->target);
}

cli_option *cli_add_graph_options(cli_option *rows, sbm_input_options *input)
{
    const cli_option added[] = {
        {.heading = "The graph"},
        {"directed", 0, NULL, "a b and b a are different edges",
         CLI_SET(&input->direction, SBM_DIRECTION_DIRECTED)},
        {"undirected", 0, NULL, "they are one edge (the default, unless the input says otherwise)",
         CLI_SET(&input->direction, SBM_DIRECTION_UNDIRECTED)},
        {"bipartite", 0, NULL, "sources and targets are two id spaces",
         CLI_FLAG(&input->bipartite)},
        {"weights", 0, "COLUMN",
         "keep the weights in this column or attribute; or count, the rows of each edge",
         CLI_TEXT(&input->weights)},
        {"nodes", 0, "FILE", "also add the nodes that this table lists", CLI_TEXT(&input->nodes)},
        {"format", 0, "NAME", SBM_FORMAT_CHOICES " (default: from the input)",
         .parse = parse_format, .target = &input->format},
    };
    return cli_add_table_options(mempcpy(rows, added, sizeof added), input);
}

cli_option *cli_add_table_options(cli_option *rows, sbm_input_options *input)
{
    const cli_option added[] = {
        {.heading = "Reading (found from the input unless given; see sbm-input(5))"},
        {"columns", 0, "A,B", "the two columns to read, by name or counting from 1",
         CLI_TEXT(&input->columns)},
        {"separator", 0, "NAME", "space, tab, comma, semicolon, pipe, :: or a punctuation mark",
         .parse = parse_separator, .target = &input->separator},
        {"header", 0, NULL, "the first row names the columns",
         CLI_SET(&input->header, SBM_CHOICE_YES)},
        {"no-header", 0, NULL, "the first row is data", CLI_SET(&input->header, SBM_CHOICE_NO)},
        {"comments", 0, NULL, "lines that start with # or % are comments",
         CLI_SET(&input->comments, SBM_CHOICE_YES)},
        {"no-comments", 0, NULL, "they are data", CLI_SET(&input->comments, SBM_CHOICE_NO)},
        {"skip-missing", 0, NULL, "skip rows with a missing id, such as NA, rather than stop",
         CLI_FLAG(&input->skip_missing)},
        {"literal-ids", 0, NULL, "take NA, 2.0 and 1E+14 as ids, just as they are written",
         CLI_FLAG(&input->literal_ids)},
    };
    return mempcpy(rows, added, sizeof added);
}

static void append_count(cli_text *line, uint64_t count, const char *what)
{
    if (count)
        cli_append(line, "; %s: %s", what, cli_count(count).text);
}

void cli_say_reading(cli_session *cli, const sbm_input_options *options,
                     const sbm_input_report *report)
{
    cli_say(cli, "%s", report->description);
    cli_text line = {""};
    cli_append(&line, "Lines read: %s; skipped as blank, comment or header: %s",
               cli_count(report->lines).text, cli_count(report->skipped).text);
    append_count(&line, report->missing,
                 options->weights ? "skipped for a missing id or weight"
                                  : "skipped for a missing id");
    append_count(&line, report->zeros, "zero weights skipped");
    append_count(&line, report->respelt, "floats read as integers");
    cli_say(cli, "%s.", line.text);
}
