/* The report's figures for each level: its blocks, their order in the tree, and the cells of its
 * heat map. */
#include <math.h>

#include "analysis/hubs.h"
#include "base/budget.h"
#include "fit/cells.h"
#include "output/writers.h"
#include "sbm/text.h"

/* These keep the page to a few megabytes at any k. A level of more than WHOLE_LEVEL blocks shows
 * its LARGEST_BLOCKS, and the levels of more than SMALL_LEVEL share the cells. */
enum { WHOLE_LEVEL = 1024, LARGEST_BLOCKS = 200, SMALL_LEVEL = 100, MOST_CELLS = 100000 };
enum { HUBS = 5, MOST_HUBS = 10240, ID_BYTES = 64, CELL_DIGITS = 4 };

/* Uncertain memberships leave crumbs in cells that have no edge. */
static const double least_edges = 0.05;

/* A rate's grade is its exponent and first two bits, so grades are in the order of their rates. */
enum { GRADE_SHIFT = 21, GRADES = 1 << (31 - GRADE_SHIFT) };

static uint32_t grade_of(double rate)
{
    const float value = isnan(rate) ? 0 : (float)rate;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> GRADE_SHIFT & (GRADES - 1);
}

static float rate_at(uint32_t grade)
{
    float rate = 0;
    memcpy(&rate, &(uint32_t){grade << GRADE_SHIFT}, sizeof rate);
    return rate;
}

typedef struct level_map {
    const sbm_fit_result *result;
    unsigned tier;
    uint32_t shown;       /* the blocks whose numbers are below this */
    uint32_t least_grade; /* of the cells that are kept */
    sbm_json *json;       /* NULL while the cells are only counted */
    uint32_t cells[GRADES];
} level_map;

/* A cell is its column, tenths of an edge, rate and standard error. An undirected matrix is
 * symmetric, so half will do. */
static void take_cells(void *user, sbm_block_id from, const sbm_fit_cell *cells, uint32_t count)
{
    level_map *map = user;
    const sbm_fit_result *result = map->result;
    const uint32_t first = result->directed ? 0 : sbm_number_of(result->hierarchy, map->tier, from);
    const double most_rate = result->model->most_rate(result->visible);
    for (const sbm_fit_cell *cell = cells; cell < cells + count; cell++) {
        if (cell->edges < least_edges && cell->pairs > 0)
            continue;
        const uint32_t column = sbm_number_of(result->hierarchy, map->tier, cell->to);
        if (column < first || column >= map->shown)
            continue;
        const double once = !result->directed && cell->to == from ? 0.5 : 1;
        const double pairs = sbm_fit_pairs(result, map->tier, from, cell);
        const double rate = pairs > 0 ? SBM_MIN(cell->edges / pairs, most_rate) : NAN;
        if (!map->json) {
            map->cells[grade_of(rate)]++;
        } else if (grade_of(rate) >= map->least_grade) {
            const bool corrected = result->model->degree_corrected;
            sbm_json_count(map->json, NULL, column);
            sbm_json_count(map->json, NULL, (uint64_t)(10 * once * cell->edges + 0.5));
            sbm_json_rounded(map->json, NULL, rate, CELL_DIGITS);
            sbm_json_rounded(map->json, NULL, sbm_rate_error(corrected, rate, once * pairs), 2);
        }
    }
}

static void visit_row(level_map *map, uint32_t number)
{
    const sbm_block_id group = sbm_group_numbered(map->result->hierarchy, map->tier, number);
    (void)sbm_fit_visit_cells(map->result, map->tier, group, 1, take_cells, map);
}

/* Where cells must be left out, the palest go, which changes the picture least. */
static void write_cells(sbm_json *json, level_map *map, uint32_t most_cells)
{
    if ((uint64_t)map->shown * map->shown > most_cells) {
        for (uint32_t number = 0; number < map->shown; number++)
            visit_row(map, number);
        map->least_grade = GRADES;
        for (uint32_t kept = 0;
             map->least_grade > 0 && kept + map->cells[map->least_grade - 1] <= most_cells;)
            kept += map->cells[--map->least_grade];
    }
    map->json = json;
    sbm_json_open(json, "cells", '[');
    for (uint32_t number = 0; number < map->shown; number++) {
        sbm_json_open_row(json, NULL, '[');
        visit_row(map, number);
        sbm_json_close(json, ']');
    }
    sbm_json_close(json, ']');
    sbm_json_real(json, "least_rate", rate_at(map->least_grade));
}

/* The shown blocks in the tree's order, each with how many levels up it meets the one before. */
static void write_order(sbm_json *json, const level_map *map)
{
    sbm_hierarchy *hierarchy = map->result->hierarchy;
    const sbm_tree *tree = &hierarchy->tree;
    sbm_json_open_row(json, "order", '[');
    for (sbm_block_id group = 0, previous = 0; group < tree->count[map->tier]; group++) {
        const uint32_t number = sbm_number_of(hierarchy, map->tier, group);
        if (number >= map->shown)
            continue;
        unsigned tier = map->tier;
        for (sbm_block_id a = previous, b = group; a != b; tier++) {
            a = sbm_tree_parent(tree, tier, a);
            b = sbm_tree_parent(tree, tier, b);
        }
        sbm_json_open(json, NULL, '[');
        sbm_json_count(json, NULL, number);
        sbm_json_count(json, NULL, tier - map->tier);
        sbm_json_close(json, ']');
        previous = group;
    }
    sbm_json_close(json, ']');
}

/* Each is a level, a block, a degree and an id. They come in node order, as the ids do. */
static void write_hubs(sbm_json *json, const sbm_finished_fit *fit, const uint32_t *shown,
                       unsigned places)
{
    sbm_hub *hubs = NULL;
    size_t count = 0;
    (void)sbm_find_hubs(fit->result, shown, places, &hubs, &count);
    sbm_json_open_row(json, "hubs", '[');
    sbm_names_rewind(fit->names);
    sbm_name name;
    size_t next = 0;
    for (uint32_t node = 0; next < count && sbm_names_next(fit->names, &name) == SBM_OK; node++)
        for (; next < count && hubs[next].node == node; next++) {
            char id[ID_BYTES];
            sbm_json_open(json, NULL, '[');
            sbm_json_count(json, NULL, hubs[next].level);
            sbm_json_count(json, NULL, hubs[next].block);
            sbm_json_count(json, NULL, hubs[next].degree);
            sbm_json_text(json, NULL, sbm_printable(id, sizeof id, name.text, name.length));
            sbm_json_close(json, ']');
        }
    sbm_json_close(json, ']');
    sbm_free(fit->job, hubs);
}

static void take_root(void *user, sbm_block_id from, const sbm_fit_cell *cells, uint32_t count)
{
    (void)from;
    *(sbm_fit_cell *)user = cells[count - 1];
}

static double overall_rate(const sbm_fit_result *result)
{
    const unsigned top = result->hierarchy->tree.height;
    sbm_fit_cell root = {0};
    (void)sbm_fit_visit_cells(result, top, 0, 1, take_root, &root);
    return root.edges / sbm_fit_pairs(result, top, 0, &root);
}

void sbm_write_report_levels(sbm_json *json, sbm_finished_fit *fit)
{
    const sbm_fit_result *result = fit->result;
    const sbm_profile *profile = &fit->profile;
    uint32_t shown[SBM_MAX_HEIGHT] = {0}, all_shown = 0, large_levels = 0;
    for (unsigned level = 0; level < profile->levels; level++) {
        const uint32_t blocks = profile->level[level].blocks;
        shown[level] = blocks <= WHOLE_LEVEL || result->connectivity ? blocks : LARGEST_BLOCKS;
        all_shown += shown[level];
        large_levels += shown[level] > SMALL_LEVEL;
    }
    sbm_json_count(json, "overview", profile->overview);
    sbm_json_flag(json, "counted", result->links != NULL);
    sbm_json_real(json, "overall_rate", overall_rate(result));
    sbm_json_open(json, "by_level", '[');
    for (unsigned level = 0; level < profile->levels; level++) {
        const sbm_level_summary *summary = &profile->level[level];
        level_map map = {.result = result, .tier = level + 1, .shown = shown[level]};
        sbm_json_open(json, NULL, '{');
        sbm_json_count(json, "blocks", summary->blocks);
        sbm_json_count(json, "largest", summary->largest);
        sbm_json_count(json, "median", summary->median);
        sbm_json_count(json, "smallest", summary->smallest);
        sbm_json_real(json, "inside", summary->inside);
        sbm_json_real(json, "inside_by_chance", summary->inside_by_chance);
        sbm_write_block_table(json, fit, level, map.shown);
        write_order(json, &map);
        write_cells(json, &map, MOST_CELLS / SBM_MAX(large_levels, 1));
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
    write_hubs(json, fit, shown, SBM_MAX(SBM_MIN(HUBS, MOST_HUBS / SBM_MAX(all_shown, 1)), 1));
}
