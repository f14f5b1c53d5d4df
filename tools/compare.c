/* sbm-compare: how far two partitions agree, for people or as JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "sbm/compare.h"
#include "sbm/text.h"

/* A wider cross-table is printed a cell to a line. */
enum { MOST_GRID_COLUMNS = 20, MOST_NAME_BYTES = 40 };

/* The lines of a cross-table without --full: with the figures, about a screen. */
enum { SHORT_LINES = 30 };

static const char *const SIDES[] = {"A", "B"};

static cli_session cli;

static sbm_cell cell_at(sbm_comparison *comparison, size_t index)
{
    sbm_cell cell;
    sbm_error error;
    if (sbm_comparison_cells(comparison, index, 1, &cell, &error) != SBM_OK)
        exit(cli_fail(&cli, &error));
    return cell;
}

static cli_text shown(const sbm_comparison *comparison, int side, uint32_t index)
{
    const char *name = comparison->sides[side].classes[index].name;
    cli_text text;
    sbm_printable(text.text, MOST_NAME_BYTES, name, strlen(name));
    return text;
}

static bool is_matched(const sbm_comparison *comparison, const sbm_cell *cell)
{
    return comparison->sides[0].classes[cell->classes[0]].partner == cell->classes[1];
}

static int wider(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static int name_width(const sbm_comparison *comparison, int side)
{
    int width = 1;
    for (uint32_t index = 0; index < comparison->sides[side].class_count; index++)
        width = wider(width, shown(comparison, side, index).text);
    return width;
}

static void print_grid(sbm_comparison *comparison)
{
    const sbm_compared_side *columns = &comparison->sides[1];
    const int margin = name_width(comparison, 0);
    int widths[MOST_GRID_COLUMNS] = {0};
    printf("%*s", margin, "");
    for (uint32_t column = 0; column < columns->class_count; column++) {
        const cli_text name = shown(comparison, 1, column);
        widths[column] =
            wider(snprintf(NULL, 0, "%" PRIu64, columns->classes[column].nodes), name.text);
        printf("%s %*s", column ? " " : "", widths[column], name.text);
    }
    size_t next = 0;
    for (uint32_t row = 0; row < comparison->sides[0].class_count; row++) {
        printf("\n%-*s", margin, shown(comparison, 0, row).text);
        for (uint32_t column = 0; column < columns->class_count; column++) {
            const sbm_cell cell = cell_at(comparison, next - (next == comparison->cell_count));
            const bool filled = cell.classes[0] == row && cell.classes[1] == column;
            const bool last = column + 1 == columns->class_count;
            const char *padding = last ? "" : " ";
            printf(" %*" PRIu64 "%s", widths[column], filled ? cell.nodes : 0,
                   filled && is_matched(comparison, &cell) ? "*" : padding);
            next += filled;
        }
    }
    putchar('\n');
}

/* The `chosen` cells, or if that is NULL, the table's own. */
static void print_cells(sbm_comparison *comparison, const sbm_cell *chosen, size_t count)
{
    int widths[] = {1, 1};
    for (size_t i = 0; i < count; i++) {
        const sbm_cell cell = chosen ? chosen[i] : cell_at(comparison, i);
        for (int side = 0; side < 2; side++)
            widths[side] = wider(widths[side], shown(comparison, side, cell.classes[side]).text);
    }
    printf("%-*s  %-*s  nodes\n", widths[0], SIDES[0], widths[1], SIDES[1]);
    for (size_t i = 0; i < count; i++) {
        const sbm_cell cell = chosen ? chosen[i] : cell_at(comparison, i);
        printf("%-*s  %-*s  %" PRIu64 "%s\n", widths[0], shown(comparison, 0, cell.classes[0]).text,
               widths[1], shown(comparison, 1, cell.classes[1]).text, cell.nodes,
               is_matched(comparison, &cell) ? "*" : "");
    }
}

/* For a table of more than SHORT_LINES cells. */
static void print_largest_cells(sbm_comparison *comparison)
{
    sbm_cell largest[SHORT_LINES + 1] = {0};
    for (size_t i = 0; i < comparison->cell_count; i++) {
        const sbm_cell cell = cell_at(comparison, i);
        size_t place = SHORT_LINES;
        for (; place > 0 && largest[place - 1].nodes < cell.nodes; place--)
            largest[place] = largest[place - 1];
        largest[place] = cell;
    }
    print_cells(comparison, largest, SHORT_LINES);
    printf("These are the %d largest of %zu cells; --full prints them all.\n", SHORT_LINES,
           comparison->cell_count);
}

static void print_text(sbm_comparison *comparison, bool full)
{
    printf("ami        %.6f\n", comparison->ami);
    printf("nmi        %.6f\nari        %.6f\naccuracy   %.6f\nnodes      %" PRIu64 "\n",
           comparison->nmi, comparison->ari, comparison->accuracy, comparison->nodes);
    for (int side = 0; side < 2; side++)
        if (comparison->sides[side].unshared)
            printf("only in %s  %" PRIu64 " (such as %s), left out of these figures\n", SIDES[side],
                   comparison->sides[side].unshared, comparison->sides[side].first_unshared);
    printf("\nNodes by class: %u in A, %u in B. * marks the best relabelling.\n",
           comparison->sides[0].class_count, comparison->sides[1].class_count);
    if (comparison->sides[1].class_count <= MOST_GRID_COLUMNS &&
        (full || comparison->sides[0].class_count <= SHORT_LINES))
        print_grid(comparison);
    else if (full || comparison->cell_count <= SHORT_LINES)
        print_cells(comparison, NULL, comparison->cell_count);
    else
        print_largest_cells(comparison);
}

/* JSON cannot hold bytes that are not UTF-8, so a name is given as a terminal would show it. */
static void print_json_name(const char *name)
{
    static char printable[4 * SBM_MAX_ID_BYTES + 8];
    putchar('"');
    for (const char *at = sbm_printable(printable, sizeof printable, name, strlen(name)); *at;
         at++) {
        if (*at == '"' || *at == '\\')
            putchar('\\');
        putchar(*at);
    }
    putchar('"');
}

/* Printed piece by piece, since a tree of a large cross-table would break the cap. */
static void print_json(sbm_comparison *comparison)
{
    const sbm_compared_side *sides = comparison->sides;
    printf("{\n  \"ami\": %.15g,\n", comparison->ami);
    printf("  \"nmi\": %.15g,\n  \"ari\": %.15g,\n  \"accuracy\": %.15g,\n", comparison->nmi,
           comparison->ari, comparison->accuracy);
    printf("  \"nodes\": %" PRIu64 ",\n  \"only_in_a\": %" PRIu64 ",\n  \"only_in_b\": %" PRIu64
           ",\n  \"classes_a\": %u,\n  \"classes_b\": %u,\n  \"cross_table\": [",
           comparison->nodes, sides[0].unshared, sides[1].unshared, sides[0].class_count,
           sides[1].class_count);
    for (size_t i = 0; i < comparison->cell_count; i++) {
        const sbm_cell cell = cell_at(comparison, i);
        printf("%s\n    {", i ? "," : "");
        for (int side = 0; side < 2; side++) {
            printf("%s\"%c\": ", side ? ", " : "", 'a' + side);
            print_json_name(sides[side].classes[cell.classes[side]].name);
        }
        printf(", \"nodes\": %" PRIu64 ", \"matched\": %s}", cell.nodes,
               is_matched(comparison, &cell) ? "true" : "false");
    }
    printf("\n  ]\n}\n");
}

int main(int argc, char **argv)
{
    sbm_input_options input = {0};
    bool json = false, full = false;
    uint32_t level = 0;
    const cli_option own[] = {
        {.heading = "Fits"},
        {"level", 0, "L", "take a fit's blocks at this level; 0 is the finest",
         CLI_UINT32(&level, 0, UINT32_MAX)},
        {.heading = "Output"},
        {"full", 0, NULL, "print the whole cross-table, however long", CLI_FLAG(&full)},
        {"json", 0, NULL, "print JSON", CLI_FLAG(&json)},
        {0},
    };
    const cli_program program = {
        .name = "sbm-compare",
        .usage = "[OPTIONS] A B",
        .summary = "Tells how far two partitions agree: AMI, NMI, ARI, accuracy under the best "
                   "relabelling, and the cross-table. A and B are each a `node block` table or "
                   "the directory of a fit.",
        .example = "sbm-compare fit departments.csv",
        .options = own,
        .shared = CLI_MEMORY | CLI_THREADS | CLI_TEMP,
        .table_input = &input,
        .operand = "A or B",
        .min_operands = 2,
        .max_operands = 2,
    };
    cli_start(&cli, &program, argc, argv);

    sbm_comparison *comparison = NULL;
    sbm_error error;
    if (sbm_compare_at_level(cli.operands[0], cli.operands[1], level, &input, &cli.runtime,
                             &comparison, &error) != SBM_OK)
        return cli_fail(&cli, &error);
    cli_progress_clear(&cli.progress);
    if (json)
        print_json(comparison);
    else
        print_text(comparison, full);
    for (int side = 0; json && side < 2; side++)
        if (comparison->sides[side].unshared)
            cli_say(&cli, "Nodes only in %s, left out: %s (such as %s).", cli.operands[side],
                    cli_count(comparison->sides[side].unshared).text,
                    comparison->sides[side].first_unshared);
    sbm_comparison_free(comparison);
    return cli_flush(&cli);
}
