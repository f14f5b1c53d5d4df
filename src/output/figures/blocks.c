/* `by_level`: each level's summary, and packed columns with an entry for each of its listed blocks,
 * in the tree's order. report/tree.js reads them. */
#include "fit/weights/cells.h"
#include "output/figures/figures.h"

typedef struct listed_block {
    sbm_json *json;
    sbm_finished_fit *fit;
    const sbm_listing *listing;
    uint64_t least_partnered; /* smaller blocks have no entry in the columns of partners */
    unsigned tier;
    sbm_block_id group;
    sbm_group_totals totals;
    uint32_t parent; /* the position of the previous block's */
} listed_block;

static sbm_group_links links_of(const listed_block *block, bool inward)
{
    return sbm_profile_links(&block->fit->profile, inward, block->tier, block->group);
}

static void put_number(listed_block *block)
{
    sbm_pack_count(block->json,
                   sbm_number_of(block->listing->hierarchy, block->tier, block->group));
}

/* The step from the previous block's parent. */
static void put_parent(listed_block *block)
{
    const sbm_block_id parent =
        sbm_tree_parent(&block->listing->hierarchy->tree, block->tier, block->group);
    const uint32_t position = sbm_listed_position(block->listing, block->tier + 1, parent);
    sbm_pack_count(block->json, position - block->parent);
    block->parent = position;
}

static void put_left(listed_block *block)
{
    sbm_hierarchy *hierarchy = block->listing->hierarchy;
    const uint32_t number = sbm_number_of(hierarchy, block->tier, block->group);
    sbm_pack_count(block->json, sbm_number_is_left(hierarchy, block->tier, number));
}

static void put_members(listed_block *block)
{
    sbm_pack_count(block->json, block->totals.members);
}

static void put_out(listed_block *block)
{
    sbm_pack_count(block->json, links_of(block, false).all);
}

static void put_in(listed_block *block)
{
    sbm_pack_count(block->json, links_of(block, true).all);
}

/* Each edge once. */
static void put_inside(listed_block *block)
{
    sbm_pack_count(block->json, links_of(block, false).inside >> !block->fit->result->directed);
}

static void put_certainty(listed_block *block)
{
    sbm_pack_probability(block->json, (double)block->totals.certainty / SBM_ONE /
                                          SBM_MAX(block->totals.members, 1));
}

static void put_weight(listed_block *block)
{
    sbm_pack_real(
        block->json,
        sbm_group_mean_weight(block->fit->result->weights, block->tier, block->group, false),
        SBM_REPORT_WEIGHT_DIGITS);
}

static void put_weight_inside(listed_block *block)
{
    sbm_pack_real(
        block->json,
        sbm_group_mean_weight(block->fit->result->weights, block->tier, block->group, true),
        SBM_REPORT_WEIGHT_DIGITS);
}

/* Their count, and then each one's number and edges. */
static void put_partners(listed_block *block, bool inward)
{
    if (block->totals.members < block->least_partnered)
        return;
    const sbm_group_links links = links_of(block, inward);
    unsigned count = 0;
    while (count < SBM_PARTNERS && links.partners[count].weight > 0)
        count++;
    sbm_pack_count(block->json, count);
    for (unsigned place = 0; place < count; place++) {
        sbm_pack_count(block->json, links.partners[place].item);
        sbm_pack_count(block->json, (uint64_t)links.partners[place].weight);
    }
}

static void put_out_partners(listed_block *block)
{
    put_partners(block, false);
}

static void put_in_partners(listed_block *block)
{
    put_partners(block, true);
}

static void write_column(listed_block block, const char *key, void (*put)(listed_block *block))
{
    sbm_hierarchy *hierarchy = block.listing->hierarchy;
    sbm_pack_open(block.json, key);
    for (; block.group < hierarchy->tree.count[block.tier]; block.group++) {
        if (!sbm_is_listed(block.listing, block.tier, block.group))
            continue;
        block.totals = sbm_totals_of(hierarchy, block.tier, block.group);
        put(&block);
    }
    sbm_pack_close(block.json);
}

static void write_columns(listed_block first)
{
    const sbm_finished_fit *fit = first.fit;
    sbm_json_open(first.json, "columns", '{');
    write_column(first, "number", put_number);
    if (first.tier < fit->profile.levels)
        write_column(first, "parent", put_parent);
    if (fit->result->left_nodes)
        write_column(first, "left", put_left);
    write_column(first, "members", put_members);
    write_column(first, "out", put_out);
    write_column(first, "inside", put_inside);
    write_column(first, "certainty", put_certainty);
    if (fit->result->weights) {
        write_column(first, "weight", put_weight);
        write_column(first, "weight_inside", put_weight_inside);
    }
    write_column(first, "partners", put_out_partners);
    if (fit->result->directed) {
        write_column(first, "in", put_in);
        write_column(first, "in_partners", put_in_partners);
    }
    sbm_json_close(first.json, '}');
}

void sbm_write_block_figures(sbm_figures *figures)
{
    sbm_json *json = figures->json;
    const sbm_profile *profile = &figures->fit->profile;
    uint64_t room = SBM_REPORT_PARTNERED;
    const uint64_t least =
        sbm_least_of_grade(sbm_lowest_fitting_grade(figures->listing.sizes, &room));
    sbm_json_count(json, "overview", profile->overview);
    sbm_json_count(json, "least_partnered", least);
    sbm_json_open(json, "by_level", '[');
    for (unsigned level = 0; level < profile->levels; level++) {
        const sbm_level_summary *summary = &profile->level[level];
        sbm_json_open(json, NULL, '{');
        sbm_json_count(json, "count", summary->blocks);
        sbm_json_count(json, "listed", figures->listing.count[level + 1]);
        sbm_json_count(json, "largest", summary->largest);
        sbm_json_count(json, "median", summary->median);
        sbm_json_count(json, "smallest", summary->smallest);
        sbm_json_real(json, "inside", summary->inside);
        sbm_json_real(json, "inside_by_chance", summary->inside_by_chance);
        write_columns((listed_block){.json = json,
                                     .fit = figures->fit,
                                     .listing = &figures->listing,
                                     .least_partnered = least,
                                     .tier = level + 1});
        sbm_json_close(json, '}');
    }
    sbm_json_close(json, ']');
}
