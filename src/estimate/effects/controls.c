#include "estimate/effects/controls.h"

#include <string.h>

#include "base/random.h"

/* The panels hold each node about this many times, if they have the room. */
enum { USES = 2 };

/* Of a node's chance, under degree correction. The rest goes by its θ. */
#define BY_DEGREE 0.75

/* Where few nodes share a class with any other, as with couples, even controls would seldom meet
 * such a pair. So those nodes together get at least about this many places in a panel, or half of a
 * small one. */
enum { SHARERS_PLACES = 64 };

enum { NODES, VALUES, SLOTS };

/* A stratum's nodes lie end to end on a line, each as long as its chance. A *lap* is a stretch that
 * gives one control to every panel, and so has as many unit steps, each with one random point. */
typedef struct stratum {
    uint32_t certain, laps; /* the nodes that are in every panel, and the other places of one */
    double places;          /* as planned; infinite if every node is certain */
    double rest;            /* the chances of the others */
    double reach, point;    /* along the line: the nodes so far, and the next point */
    uint32_t points, placed, turn;
    uint64_t pin;
    sbm_random random;
} stratum;

typedef struct drawer {
    sbm_effects *effects;
    sbm_controls *controls;
    stratum *strata;
    uint64_t key;
    double bonus[SBM_MAX_TERMS]; /* to the chance of a node that shares a class */
} drawer;

/* A node's part of the block in one of its slots; a block's Σ τ part is 1. The degree is
 * what the node adds to the others' expected edges. θ also makes up for the node's own terms, so it
 * finds those with extreme values, whose pairs with each other tell most about β. */
static double part_of(const sbm_effects *effects, const sbm_chunk *chunk, uint32_t i, unsigned slot)
{
    sbm_effect_node *node = sbm_effect_node_at(effects, chunk->own[NODES], i);
    const sbm_effect_block *block = &effects->blocks[node->slots[slot].block];
    const double pull = (double)*sbm_node_side(effects, node, 0) +
                        (effects->graph->sides == 2 ? *sbm_node_side(effects, node, 1) : 0);
    if (!(pull > 0))
        return 0;
    double part = pull / (block->mass[0] + block->mass[1]);
    if (effects->figures.degree_corrected) {
        const double degree = (double)chunk->degrees[i][0] + chunk->degrees[i][1];
        part += BY_DEGREE * (degree / block->ends - part);
    }
    return part;
}

/* In a panel. From 1 on, the node is certain. */
static double chance_of(const drawer *self, const sbm_chunk *chunk, uint32_t i, unsigned slot)
{
    const sbm_effects *effects = self->effects;
    const sbm_terms *terms = &effects->covariates->terms;
    const sbm_slot held = sbm_effect_node_at(effects, chunk->own[NODES], i)->slots[slot];
    const sbm_term_value *values =
        (const sbm_term_value *)chunk->own[VALUES] + (size_t)i * terms->values;
    const double part = part_of(effects, chunk, i, slot);
    if (part == 0)
        return 0;
    double chance = part * self->strata[held.block].places;
    for (uint32_t t = 0; t < terms->count; t++)
        chance += values[terms->term[t].first].code == SBM_NO_TERM_VALUE ? 0 : self->bonus[t];
    return chance * held.weight / SBM_ONE;
}

static double mass_of(const sbm_effects *effects, uint32_t v)
{
    const sbm_effect_block *block = &effects->blocks[v];
    return effects->figures.degree_corrected ? block->ends : block->mass[0] + block->mass[1];
}

/* Half of the places go by the blocks' masses, and half evenly. */
static void plan_strata(drawer *self, uint32_t size)
{
    const sbm_effects *effects = self->effects;
    const uint32_t k = effects->figures.blocks.all;
    double total = 0;
    for (uint32_t v = 0; v < k; v++)
        total += mass_of(effects, v);
    for (uint32_t v = 0; v < k; v++) {
        const double mass = mass_of(effects, v);
        const double places = mass > 0 ? SBM_MAX(round(size * (mass / total + 1.0 / k) / 2), 1) : 0;
        const bool whole = size == SBM_RESERVOIR_ALL || places >= effects->blocks[v].holders;
        self->strata[v] = (stratum){.laps = whole ? 0 : (uint32_t)places,
                                    .places = whole ? INFINITY : places,
                                    .pin = UINT64_MAX,
                                    .random = sbm_random_stream(self->key, v)};
    }
    for (unsigned t = 0; t < sbm_term_count(effects); t++) {
        const double sharers = effects->covariates->sharers[t];
        if (sharers > 0)
            self->bonus[t] = fmax(fmin(SHARERS_PLACES, size / 2.0) / sharers -
                                      (double)size / effects->graph->shape.nodes,
                                  0);
    }
}

static void measure_strata(void *context, const sbm_chunk *chunk)
{
    const drawer *self = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(self->effects, chunk->own[NODES], i);
        memcpy((char *)chunk->own[SLOTS] + i * sizeof node->slots, node->slots, sizeof node->slots);
        stratum *home = &self->strata[node->slots[0].block];
        const uint64_t pin = sbm_hash(~self->key, chunk->first + i);
        if (pin <= home->pin) {
            home->pin = pin;
            self->controls->pinned[node->slots[0].block] = chunk->first + i;
        }
        for (unsigned s = 0; s < SBM_EFFECT_SLOTS && node->slots[s].weight; s++) {
            stratum *in = &self->strata[node->slots[s].block];
            const double chance = chance_of(self, chunk, i, s);
            in->certain += chance >= 1;
            in->rest += chance >= 1 ? 0 : chance;
        }
    }
}

static void next_point(stratum *in, uint32_t panels)
{
    if (in->points % panels == 0)
        in->turn = (uint32_t)sbm_random_below(&in->random, panels);
    in->point = in->points + sbm_random_unit(&in->random);
}

static sbm_status open_panels(const drawer *self)
{
    sbm_controls *controls = self->controls;
    const sbm_graph *graph = self->effects->graph;
    const uint32_t k = self->effects->figures.blocks.all;
    uint64_t size = 0, laps = 0;
    for (uint32_t v = 0; v < k; v++) {
        stratum *in = &self->strata[v];
        const uint32_t planned = SBM_MAX(in->laps, in->certain + 1) - in->certain;
        in->laps = in->rest > 0 ? SBM_MAX(planned, (uint32_t)round(in->rest)) : 0;
        laps += in->laps;
        size += in->laps + in->certain;
        controls->starts[v + 1] = (uint32_t)size;
    }
    if (size > UINT32_MAX)
        return sbm_fail(graph->job, SBM_ERROR_USAGE, "this graph is too large for --controls all");
    controls->panels = 1;
    if (laps) {
        const uint64_t useful = SBM_MIN(sbm_divide_up((uint64_t)USES * graph->shape.nodes, laps),
                                        sbm_divide_up(graph->shape.nodes, SBM_PANEL_NODES));
        controls->panels = SBM_MAX(SBM_MIN(useful, SBM_PANELS_BYTES / controls->width / size), 1);
    }
    for (uint32_t v = 0; v < k; v++)
        next_point(&self->strata[v], controls->panels);
    controls->data =
        sbm_alloc(graph->job, controls->panels * size, controls->width, "the controls");
    return sbm_job_status(graph->job);
}

static void put_control(const drawer *self, const sbm_chunk *chunk, uint32_t i, size_t panel,
                        uint32_t place, double weight)
{
    const sbm_effects *effects = self->effects;
    const sbm_controls *controls = self->controls;
    const size_t size = controls->starts[effects->figures.blocks.all];
    sbm_control *control =
        (sbm_control *)(controls->data + (panel * size + place) * controls->width);
    control->node = chunk->first + i;
    control->weight = (float)(weight * effects->visible);
    memcpy(mempcpy(control->sides, sbm_effect_node_at(effects, chunk->own[NODES], i)->sides,
                   effects->nodes.width - sizeof(sbm_effect_node)),
           (const char *)chunk->own[VALUES] + i * effects->values.width, effects->values.width);
}

static void fill_panels(void *context, const sbm_chunk *chunk)
{
    const drawer *self = context;
    const uint32_t panels = SBM_MAX(self->controls->panels, 1);
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(self->effects, chunk->own[NODES], i);
        for (unsigned s = 0; s < SBM_EFFECT_SLOTS && node->slots[s].weight; s++) {
            stratum *in = &self->strata[node->slots[s].block];
            const uint32_t start = self->controls->starts[node->slots[s].block];
            const double share = (double)node->slots[s].weight / SBM_ONE;
            const double wanted = chance_of(self, chunk, i, s);
            if (wanted == 0)
                continue;
            if (wanted >= 1) {
                for (uint32_t panel = 0; panel < panels; panel++)
                    put_control(self, chunk, i, panel, start + in->laps + in->placed, share);
                in->placed++;
                continue;
            }
            const double chance = in->laps * wanted / in->rest;
            in->reach += chance * panels;
            while (in->point < in->reach && in->points < in->laps * panels) {
                put_control(self, chunk, i, (in->points + in->turn) % panels,
                            start + in->points / panels, share / chance);
                in->points++;
                next_point(in, panels);
            }
        }
    }
}

static sbm_status draw(drawer *self, uint32_t size)
{
    sbm_effects *effects = self->effects;
    plan_strata(self, size);
    sbm_pass sweep = {.visit = measure_strata,
                      .context = self,
                      .columns = {[NODES] = {&effects->nodes, SBM_READ},
                                  [VALUES] = {&effects->values, SBM_READ},
                                  [SLOTS] = {&effects->slots, SBM_WRITE}},
                      .in_order = true};
    /* That column is no part of a checkpoint, so writing it does not rule one out. */
    const uint64_t writes = effects->graph->writes;
    SBM_TRY(sbm_sweep_run(effects->graph, &sweep));
    effects->graph->writes = writes;
    SBM_TRY(open_panels(self));
    sweep.visit = fill_panels;
    sweep.columns[SLOTS].column = NULL;
    sweep.columns[SLOTS].use = SBM_READ;
    return sbm_sweep_run(effects->graph, &sweep);
}

sbm_status sbm_controls_draw(sbm_effects *effects, uint32_t size, uint64_t key,
                             sbm_controls *controls)
{
    sbm_job *job = effects->graph->job;
    const size_t k = effects->figures.blocks.all;
    *controls =
        (sbm_controls){.width = sbm_control_bytes(effects->covariates, effects->graph->sides),
                       .starts = sbm_alloc(job, 2 * k + 1, sizeof(uint32_t), "the controls")};
    drawer self = {effects, controls, sbm_alloc(job, k, sizeof(stratum), "the controls"), key, {0}};
    if (controls->starts && self.strata) {
        controls->pinned = controls->starts + k + 1;
        (void)draw(&self, size);
    }
    sbm_free(job, self.strata);
    return sbm_job_status(job);
}

void sbm_controls_close(sbm_job *job, sbm_controls *controls)
{
    sbm_free(job, controls->starts);
    sbm_free(job, controls->data);
}
