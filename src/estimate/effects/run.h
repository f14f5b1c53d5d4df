/* The nodes that the kernel has in hand. For visit.c alone. */
#ifndef SBM_ESTIMATE_EFFECTS_RUN_H
#define SBM_ESTIMATE_EFFECTS_RUN_H

#include "estimate/effects/lanes.h"

/* A node whose block is in doubt is tried against up to this many panels. */
enum { MOST_DRAWS = 8 };

/* A run of nodes that share a panel, with their 1s tallied by block in units of 1/SBM_ONE. */
typedef struct run {
    const sbm_visit *visit;
    const sbm_effects *effects;
    const sbm_chunk *chunk;
    uint32_t first, count;
    size_t stride;
    unsigned sides;
    int64_t *tallies;
    float *scores;
    sbm_floats *cells;
    sbm_visit_totals *totals;
    pairing pairs;
} run;

/* A node of the run, as a member of one block. */
typedef struct member {
    uint8_t index, slot;
    uint16_t block;
} member;

static sbm_effect_node *node_of(const run *self, unsigned index)
{
    return sbm_effect_node_at(self->effects, self->chunk->own[SBM_VISIT_NODES],
                              self->first + index - self->chunk->first);
}

static const uint32_t *degrees_of(const run *self, unsigned index)
{
    return self->chunk->degrees[self->first + index - self->chunk->first];
}

static int64_t *tally_of(const run *self, unsigned index, unsigned side)
{
    return self->tallies + (index * self->sides + side) * self->stride;
}

/* A sum that has run away is only the parameters' next step, so it may be cut short. */
#define MOST_UNITS 0x1p56F

SBM_INLINE int64_t to_units(float value)
{
    return (int64_t)(value < MOST_UNITS ? SBM_MAX(value, -MOST_UNITS) : MOST_UNITS);
}

SBM_INLINE sbm_floats lanes_cut_short(sbm_floats value)
{
    return sbm_lanes_max(lanes_min(value, MOST_UNITS), sbm_splat(-MOST_UNITS));
}

/* Draw 0 is the run's own panel. Neighbouring panels share nodes, so the others lie far apart. */
static void choose_panel(run *self, unsigned draw)
{
    const sbm_effects *effects = self->effects;
    const sbm_controls *controls = &self->visit->controls;
    const size_t panel =
        (self->first / SBM_PANEL_NODES + draw * SBM_MAX(controls->panels / MOST_DRAWS, 1)) %
        controls->panels;
    pairing *pairs = &self->pairs;
    pairs->panel =
        controls->data + panel * controls->starts[effects->figures.blocks.all] * controls->width;
}

static void load_lanes(run *self, const member *members, unsigned count, unsigned side, lanes *own)
{
    const sbm_effects *effects = self->effects;
    const sbm_terms *terms = &self->pairs.terms;
    self->pairs.side_at = (self->sides - 1 - side) * (1 + (size_t)terms->count);
    own->cell_step = sbm_effect_cell(effects, side, 0, 1);
    for (unsigned lane = 0; lane < SBM_LANES; lane++) {
        const member who = members[SBM_MIN(lane, count - 1)];
        sbm_effect_node *node = node_of(self, who.index);
        const float *fitted = sbm_node_side(effects, node, side);
        own->node[lane] = (int32_t)(self->first + who.index);
        own->pull[lane] = lane < count ? fitted[0] : 0;
        own->cells[lane] = sbm_effect_cell(effects, side, who.block, 0);
        for (unsigned t = 0; t < terms->count; t++)
            own->slopes[t][lane] = fitted[1 + t];
        const sbm_term_value *values =
            (const sbm_term_value *)self->chunk->own[SBM_VISIT_VALUES] +
            (size_t)(self->first + who.index - self->chunk->first) * terms->values;
        for (unsigned i = 0; i < terms->values; i++) {
            /* Another NaN, so that two missing codes differ. */
            const uint32_t code = values[i].code - (values[i].code == SBM_NO_TERM_VALUE);
            memcpy((uint32_t *)&own->values[i] + lane, &code, sizeof code);
        }
    }
}

#endif
