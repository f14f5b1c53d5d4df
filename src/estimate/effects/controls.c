#include "estimate/effects/controls.h"

#include <string.h>

#include "base/random.h"

/* The panels hold each node about this many times, if they have the room. */
enum { USES = 2 };

/* A stratum's nodes lie end to end on a line, each as long as its chance. A *lap* is a stretch that
 * gives one control to every panel, and so has as many unit steps, each with one random point. */
typedef struct stratum {
    uint32_t certain, laps; /* the nodes that are in every panel, and the other places of one */
    double least_certain;   /* τ θ */
    double rest;            /* Σ τ θ of the others */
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
} drawer;

static double pull_of(const sbm_effects *effects, sbm_effect_node *node)
{
    return (double)*sbm_node_side(effects, node, 0) +
           (effects->graph->sides == 2 ? *sbm_node_side(effects, node, 1) : 0);
}

/* Half of the places go by the blocks' masses, and half evenly. */
static void plan_strata(const drawer *self, uint32_t size)
{
    const sbm_effects *effects = self->effects;
    const uint32_t k = effects->figures.blocks.all;
    double total = 0;
    for (uint32_t v = 0; v < k; v++)
        total += effects->blocks[v].mass[0] + effects->blocks[v].mass[1];
    for (uint32_t v = 0; v < k; v++) {
        const sbm_effect_block *block = &effects->blocks[v];
        const double mass = block->mass[0] + block->mass[1];
        const double places = mass > 0 ? SBM_MAX(round(size * (mass / total + 1.0 / k) / 2), 1) : 0;
        const bool whole = size == SBM_RESERVOIR_ALL || places >= block->holders;
        self->strata[v] = (stratum){.laps = whole ? 0 : (uint32_t)places,
                                    .least_certain = whole || mass == 0 ? 0 : mass / places,
                                    .pin = UINT64_MAX,
                                    .random = sbm_random_stream(self->key, v)};
    }
}

static void measure_strata(void *context, const sbm_chunk *chunk)
{
    const drawer *self = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(self->effects, chunk->own[0], i);
        memcpy((char *)chunk->own[1] + i * sizeof node->slots, node->slots, sizeof node->slots);
        stratum *home = &self->strata[node->slots[0].block];
        const uint64_t pin = sbm_hash(~self->key, chunk->first + i);
        if (pin <= home->pin) {
            home->pin = pin;
            self->controls->pinned[node->slots[0].block] = chunk->first + i;
        }
        const double pull = pull_of(self->effects, node) / SBM_ONE;
        for (unsigned s = 0; s < SBM_EFFECT_SLOTS && node->slots[s].weight && pull > 0; s++) {
            stratum *in = &self->strata[node->slots[s].block];
            const double mass = pull * node->slots[s].weight;
            in->certain += mass >= in->least_certain;
            in->rest += mass >= in->least_certain ? 0 : mass;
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
        in->laps = in->rest > 0 ? SBM_MAX(in->laps, in->certain + 1) - in->certain : 0;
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
    memcpy(mempcpy(control->sides, sbm_effect_node_at(effects, chunk->own[0], i)->sides,
                   effects->nodes.width - sizeof(sbm_effect_node)),
           (const char *)chunk->own[1] + i * effects->values.width, effects->values.width);
}

static void fill_panels(void *context, const sbm_chunk *chunk)
{
    const drawer *self = context;
    const uint32_t panels = SBM_MAX(self->controls->panels, 1);
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        sbm_effect_node *node = sbm_effect_node_at(self->effects, chunk->own[0], i);
        const double pull = pull_of(self->effects, node) / SBM_ONE;
        for (unsigned s = 0; s < SBM_EFFECT_SLOTS && node->slots[s].weight && pull > 0; s++) {
            stratum *in = &self->strata[node->slots[s].block];
            const uint32_t start = self->controls->starts[node->slots[s].block];
            const double share = (double)node->slots[s].weight / SBM_ONE;
            const double mass = pull * node->slots[s].weight;
            if (mass >= in->least_certain) {
                for (uint32_t panel = 0; panel < panels; panel++)
                    put_control(self, chunk, i, panel, start + in->laps + in->placed, share);
                in->placed++;
                continue;
            }
            const double chance = in->laps * mass / in->rest;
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
                      .columns = {{&effects->nodes, SBM_READ}, {&effects->slots, SBM_WRITE}},
                      .in_order = true};
    /* That column is no part of a checkpoint, so writing it does not rule one out. */
    const uint64_t writes = effects->graph->writes;
    SBM_TRY(sbm_sweep_run(effects->graph, &sweep));
    effects->graph->writes = writes;
    SBM_TRY(open_panels(self));
    sweep.visit = fill_panels;
    sweep.columns[1].column = &effects->values;
    sweep.columns[1].use = SBM_READ;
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
    drawer self = {effects, controls, sbm_alloc(job, k, sizeof(stratum), "the controls"), key};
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
