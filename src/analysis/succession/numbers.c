/* Each level still counts from 0 without a gap. So the number of a block that has vanished goes to
 * a new one, the largest first, or else to the block that had the last. */
#include "analysis/ancestors.h"
#include "analysis/succession/earlier_fit.h"
#include "analysis/succession/overlap.h"
#include "fit/node_range.h"

typedef struct numberer {
    sbm_earlier_fit *fit;
    const sbm_fit_result *result;
    unsigned tier;
    sbm_ancestors ancestors;
    sbm_node_range range;
    sbm_former_block formers[SBM_STREAMED_NODES];
    sbm_overlap overlap; /* of the tier's groups with the earlier numbers */
} numberer;

static sbm_status add_nodes(numberer *self)
{
    const sbm_tree *tree = &self->result->hierarchy->tree;
    sbm_node_range *range = &self->range;
    for (uint32_t first = 0; first < self->result->nodes; first += range->count) {
        SBM_TRY(sbm_node_range_load(range, first));
        SBM_TRY(sbm_file_read(&self->fit->earlier.formers, first * sizeof *self->formers,
                              self->formers, range->count * sizeof *self->formers));
        for (uint32_t i = 0; i < range->count; i++) {
            uint32_t number = self->formers[i].number;
            if (number == SBM_NO_BLOCK)
                continue;
            SBM_TRY(sbm_ancestors_lift(&self->ancestors, &number));
            sbm_overlap_add(&self->overlap,
                            sbm_tree_ancestor(tree, self->tier,
                                              sbm_node_range_get(range, first + i).shares->block),
                            number);
        }
    }
    return sbm_overlap_match(&self->overlap, NULL);
}

static void give_number(numberer *self, sbm_block_id group, uint32_t number)
{
    *(uint32_t *)sbm_group_edit(&self->result->hierarchy->numbers, self->tier, group) = number;
}

static sbm_block_id heir_of(numberer *self, uint32_t number)
{
    return number < self->overlap.counts[1] ? sbm_overlap_partner(&self->overlap, 1, number)
                                            : SBM_NO_BLOCK;
}

/* The table of groups by number is still in the order of size. */
static void assign_numbers(numberer *self, uint32_t used)
{
    sbm_hierarchy *hierarchy = self->result->hierarchy;
    uint32_t rank = 0, last = self->overlap.counts[1];
    for (uint32_t number = 0; number < used; number++) {
        sbm_block_id group = heir_of(self, number);
        while (group == SBM_NO_BLOCK && rank < used) {
            const sbm_block_id next = sbm_group_numbered(hierarchy, self->tier, rank++);
            group = sbm_overlap_partner(&self->overlap, 0, next) == SBM_NO_BLOCK ? next : group;
        }
        while (group == SBM_NO_BLOCK && last > used) {
            group = heir_of(self, --last);
            self->fit->level[self->tier - 1].renumbered += group != SBM_NO_BLOCK;
        }
        if (group != SBM_NO_BLOCK) /* unless a spill file has failed */
            give_number(self, group, number);
    }
    for (sbm_block_id group = 0; group < hierarchy->tree.count[self->tier]; group++)
        *(sbm_block_id *)sbm_group_edit(&hierarchy->groups, self->tier,
                                        sbm_number_of(hierarchy, self->tier, group)) = group;
}

static sbm_status count_earlier_blocks(numberer *self, uint32_t *count)
{
    *count = 0;
    for (uint32_t block = 0; block < self->fit->earlier.blocks; block++) {
        uint32_t number = block;
        SBM_TRY(sbm_ancestors_lift(&self->ancestors, &number));
        *count = SBM_MAX(*count, number + 1);
    }
    return SBM_OK;
}

static sbm_status number_tier(numberer *self)
{
    sbm_earlier_fit *fit = self->fit;
    const sbm_fit_result *result = self->result;
    const unsigned level = self->tier - 1;
    const uint32_t used = sbm_used_blocks(result->hierarchy, self->tier);
    uint32_t counts[2] = {result->hierarchy->tree.count[self->tier], 0};
    SBM_TRY(sbm_ancestors_open(fit->job, fit->directory, level, &self->ancestors));
    SBM_TRY(count_earlier_blocks(self, &counts[1]));
    SBM_TRY(sbm_overlap_open(fit->job, counts, result->nodes, sbm_fit_room(result) / 2,
                             &self->overlap));
    SBM_TRY(add_nodes(self));
    const uint32_t kept = self->overlap.matches;
    fit->level[level] = (sbm_level_change){.kept = kept,
                                           .appeared = used - kept,
                                           .vanished = counts[1] - kept,
                                           .staying_nodes = (uint32_t)self->overlap.agreeing};
    assign_numbers(self, used);
    return sbm_job_status(fit->job);
}

sbm_status sbm_keep_numbers(void *user, const sbm_fit_result *result)
{
    numberer self = {.fit = user, .result = result};
    const unsigned levels =
        SBM_MIN(sbm_tree_levels(&result->hierarchy->tree), self.fit->earlier.levels);
    sbm_status status = sbm_node_range_create(result, SBM_BY_TREE, SBM_STREAMED_NODES, &self.range);
    for (self.tier = 1; status == SBM_OK && self.tier <= levels; self.tier++) {
        status = number_tier(&self);
        sbm_overlap_close(&self.overlap);
        sbm_paged_close(&self.ancestors.numbers);
    }
    sbm_node_range_free(&self.range);
    self.fit->changes.levels = levels;
    return status;
}
