/* `cells`: for each level, the edges between different listed blocks. report/cells.js reads them.
 *
 * Where they are too many, a level keeps the *near* pairs, whose blocks meet within `reach` levels
 * above it, since those are what a reader sees after opening a block. Of the others it keeps those
 * with `least` edges or more. A fit of weights has a second list, of those pairs' mean weights. */
#include "fit/weights/cells.h"
#include "base/budget.h"
#include "output/figures/figures.h"

/* The near pairs leave one part in HEAVY_SHARE of the room for the heaviest of the others. A cell
 * with a mean weight takes the room of WEIGHTED_SIZE. */
enum { HEAVY_SHARE = 8, WEIGHTED_SIZE = 4 };

typedef struct level_cells {
    sbm_figures *figures;
    unsigned tier, heights; /* two of its blocks meet at most `heights` tiers above */
    unsigned reach, least_grade;
    uint64_t (*census)[SBM_GRADES]; /* the cells by the height at which they meet, less 1 */

    /* The groups [first, end) that lie in the current row's ancestor at each height, less 1. */
    sbm_block_id first[SBM_MAX_HEIGHT], end[SBM_MAX_HEIGHT];
    uint32_t row, column;      /* the positions that the next cell's steps start from */
    const double *mean_weight; /* if set, it stands in the place of the edges */
} level_cells;

static void find_relatives(level_cells *level, sbm_block_id row)
{
    const sbm_tree *tree = &level->figures->listing.hierarchy->tree;
    sbm_block_id ancestor = row;
    for (unsigned height = 0; height < level->heights; height++) {
        if (row >= level->first[height] && row < level->end[height])
            return;
        ancestor = sbm_tree_parent(tree, level->tier + height, ancestor);
        level->first[height] = ancestor;
        level->end[height] = ancestor + 1;
        for (unsigned tier = level->tier + height + 1; tier > level->tier; tier--) {
            level->first[height] = sbm_tree_first_child(tree, tier, level->first[height]);
            level->end[height] = sbm_tree_first_child(tree, tier, level->end[height]);
        }
    }
}

/* A cell is the step from the last column, plus 1, and its edges. A 0 moves on to the next row. An
 * undirected row starts at the diagonal, and a directed one at 0. */
static void put_cell(level_cells *level, sbm_block_id from, const sbm_link *cell)
{
    sbm_figures *figures = level->figures;
    const uint32_t row = sbm_listed_position(&figures->listing, level->tier, from);
    const uint32_t column = sbm_listed_position(&figures->listing, level->tier, cell->to);
    for (; level->row < row; level->row++) {
        sbm_pack_count(figures->json, 0);
        level->column = figures->fit->result->directed ? 0 : row;
    }
    sbm_pack_count(figures->json, column - level->column + 1);
    if (level->mean_weight)
        sbm_pack_real(figures->json, *level->mean_weight, SBM_REPORT_WEIGHT_DIGITS);
    else
        sbm_pack_count(figures->json, cell->edges);
    level->column = column;
}

/* Counts the cells if there is a census, and otherwise writes those that are kept. */
static sbm_status take_cells(void *user, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    level_cells *level = user;
    const sbm_listing *listing = &level->figures->listing;
    const bool directed = level->figures->fit->result->directed;
    if (!sbm_is_listed(listing, level->tier, from))
        return SBM_OK;
    find_relatives(level, from);
    unsigned height = 0;
    for (const sbm_link *cell = cells; cell < cells + count; cell++) {
        const sbm_block_id to = cell->to;
        if (to == from || (to < from && !directed) || !sbm_is_listed(listing, level->tier, to))
            continue;
        /* Columns rise, so the height falls up to the diagonal, and rises after it. */
        while (height > 0 && to >= level->first[height - 1] && to < level->end[height - 1])
            height--;
        while (to < level->first[height] || to >= level->end[height])
            height++;
        const unsigned grade = sbm_grade_of(cell->edges);
        if (level->census)
            level->census[height][grade]++;
        else if (height < level->reach || grade >= level->least_grade)
            put_cell(level, from, cell);
    }
    return SBM_OK;
}

static void visit_cells(level_cells level)
{
    const sbm_tree *tree = &level.figures->listing.hierarchy->tree;
    if (level.heights > 0)
        (void)sbm_links_visit(level.figures->fit->profile.counts, level.tier, 0,
                              tree->count[level.tier], take_cells, &level);
}

static void take_weight(void *user, const sbm_weight_cell *cell)
{
    level_cells *level = user;
    const double mean = sbm_mean_weight(level->figures->fit->result->weights, cell->weight,
                                        (double)cell->marks.edges);
    level->mean_weight = &mean;
    (void)take_cells(level, cell->from, &(sbm_link){cell->to, (uint64_t)cell->marks.edges}, 1);
    level->mean_weight = NULL;
}

static void write_weights(level_cells level)
{
    sbm_pack_open(level.figures->json, "packed_weights");
    if (level.heights > 0)
        (void)sbm_weight_cells_visit(level.figures->fit->result->weights, level.tier, take_weight,
                                     &level);
    sbm_pack_close(level.figures->json);
}

static uint64_t cells_at_reach(const level_cells *level)
{
    uint64_t cells = 0;
    for (unsigned grade = 0; grade < SBM_GRADES; grade++)
        cells += level->census[level->reach][grade];
    return cells;
}

/* Every level gets its siblings before any gets its cousins, and so on. The top goes first. */
static void choose_reaches(level_cells *levels, unsigned count, uint64_t *room)
{
    for (unsigned reach = 0; reach < count; reach++)
        for (unsigned number = count; number-- > 0;) {
            level_cells *level = &levels[number];
            if (level->reach == reach && reach < level->heights && cells_at_reach(level) <= *room) {
                *room -= cells_at_reach(level);
                level->reach++;
            }
        }
}

/* Each level gets an equal share of what the ones above it left. */
static void choose_heavy_cells(level_cells *levels, unsigned count, uint64_t room)
{
    for (unsigned number = count; number-- > 0;) {
        level_cells *level = &levels[number];
        uint64_t far[SBM_GRADES] = {0};
        for (unsigned height = level->reach; height < level->heights; height++)
            for (unsigned grade = 0; grade < SBM_GRADES; grade++)
                far[grade] += level->census[height][grade];
        uint64_t share = room / (number + 1);
        room -= share;
        level->least_grade = sbm_lowest_fitting_grade(far, &share);
        room += share;
    }
}

static sbm_status choose_cells(const sbm_finished_fit *fit, level_cells *levels, unsigned count)
{
    sbm_job *job = fit->job;
    uint64_t(*census)[SBM_GRADES] =
        sbm_alloc(job, (size_t)count * (count + 1) / 2, sizeof *census, "the report's maps");
    if (!census)
        return SBM_ERROR_MEMORY;
    for (unsigned number = 0, used = 0; number < count; used += levels[number++].heights) {
        levels[number].census = census + used;
        visit_cells(levels[number]);
    }
    const uint64_t most = SBM_REPORT_CELLS / (fit->result->weights ? WEIGHTED_SIZE : 1);
    uint64_t room = most - most / HEAVY_SHARE;
    choose_reaches(levels, count, &room);
    choose_heavy_cells(levels, count, room + most / HEAVY_SHARE);
    for (unsigned number = 0; number < count; number++)
        levels[number].census = NULL;
    sbm_free(job, census);
    return sbm_job_status(job);
}

void sbm_write_cell_figures(sbm_figures *figures)
{
    sbm_json *json = figures->json;
    const unsigned count = figures->fit->profile.levels;
    level_cells levels[SBM_MAX_HEIGHT];
    for (unsigned number = 0; number < count; number++)
        levels[number] =
            (level_cells){.figures = figures,
                          .tier = number + 1,
                          .heights = figures->listing.hierarchy->tree.height - number - 1};
    if (choose_cells(figures->fit, levels, count) != SBM_OK)
        return;
    sbm_json_open(json, "cells", '[');
    for (const level_cells *level = levels; level < levels + count; level++) {
        sbm_json_open(json, NULL, '{');
        sbm_json_count(json, "reach", level->reach);
        sbm_json_count(json, "least", SBM_MAX(sbm_least_of_grade(level->least_grade), 1));
        sbm_pack_open(json, "packed");
        visit_cells(*level);
        sbm_pack_close(json);
        if (figures->fit->result->weights)
            write_weights(*level);
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}
