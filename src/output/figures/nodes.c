/* `named`: the nodes that the report names, in the store's order. report/members.js reads them. */
#include "analysis/hubs.h"
#include "base/budget.h"
#include "output/figures/figures.h"
#include "sbm/text.h"

/* What a node takes beside its id, and about what a name takes. */
enum { NODE_BYTES = 11, NAME_BYTES = 24 };

static bool has_names(const sbm_finished_fit *fit)
{
    return fit->descriptions && fit->descriptions->name_column != SBM_NO_ATTRIBUTE;
}

/* An id of bytes that must be escaped takes more, but then no more than the longest. */
static uint32_t most_nodes(const sbm_finished_fit *fit)
{
    const uint64_t id = sbm_divide_up(sbm_names_bytes(fit->names), fit->result->nodes);
    return SBM_REPORT_NODE_BYTES /
           (NODE_BYTES + (has_names(fit) ? NAME_BYTES : 0) + SBM_MIN(id, SBM_SHOWN_BYTES));
}

/* A node is its finest listed block, as position × levels + level, plus 1, or 0 if it has none;
 * its degree; the probability of its likeliest block; and after several runs, its stability. */
static void put_node(const sbm_figures *figures, const sbm_member *hub)
{
    const sbm_listing *listing = &figures->listing;
    const unsigned levels = figures->fit->profile.levels;
    unsigned level = 0;
    sbm_block_id group = hub->likeliest.block;
    while (level < levels && !sbm_is_listed(listing, level + 1, group))
        group = sbm_tree_parent(&listing->hierarchy->tree, ++level, group);
    sbm_pack_count(figures->json,
                   level < levels
                       ? (uint64_t)sbm_listed_position(listing, level + 1, group) * levels + level +
                             1
                       : 0);
    sbm_pack_count(figures->json, hub->degree);
    sbm_pack_probability(figures->json, (double)hub->likeliest.weight / SBM_ONE);
    if (figures->fit->stability)
        sbm_pack_probability(figures->json, sbm_stability_of(figures->fit->stability, hub->node));
}

static void write_ids(const sbm_figures *figures, const sbm_member *hubs, size_t count)
{
    sbm_names *names = figures->fit->names;
    sbm_json_open_row(figures->json, "ids", '[');
    sbm_names_rewind(names);
    sbm_name name;
    size_t next = 0;
    for (uint32_t node = 0; next < count && sbm_names_next(names, &name) == SBM_OK; node++) {
        if (hubs[next].node != node)
            continue;
        char id[SBM_SHOWN_BYTES];
        sbm_json_text(figures->json, NULL, sbm_printable(id, sizeof id, name.text, name.length));
        next++;
    }
    sbm_json_close(figures->json, ']');
}

void sbm_write_node_figures(sbm_figures *figures)
{
    sbm_json *json = figures->json;
    sbm_member *hubs = NULL;
    size_t count = 0;
    (void)sbm_find_hubs(figures->fit, most_nodes(figures->fit), &hubs, &count);
    sbm_json_open(json, "named", '{');
    write_ids(figures, hubs, count);
    if (has_names(figures->fit)) {
        sbm_json_open_row(json, "names", '[');
        for (size_t i = 0; i < count; i++)
            sbm_json_text(json, NULL, sbm_show_name(figures->fit->descriptions, hubs[i].node).text);
        sbm_json_close(json, ']');
    }
    sbm_pack_open(json, "packed");
    for (size_t i = 0; i < count; i++)
        put_node(figures, &hubs[i]);
    sbm_pack_close(json);
    sbm_json_close(json, '}');
    sbm_free(figures->fit->job, hubs);
}
