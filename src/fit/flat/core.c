#include "fit/flat/core.h"

#include <math.h>

#include "fit/flat/search.h"
#include "pass/subgraph.h"

enum {
    WANTED_ENTRIES = 600000,
    LEAST_DEGREE = 8,
    EXTENDING_PASSES = 2,
    /* Degrees are ranked in steps of about 4%. */
    LEVELS_PER_OCTAVE = 16,
    LEVELS = 34 * LEVELS_PER_OCTAVE
};

typedef struct core {
    sbm_graph *graph;
    sbm_column *labels;
    uint64_t level_nodes[LEVELS], level_ends[LEVELS];
    /* It has all the nodes above this level, and the first so many at it. */
    uint32_t level, at_level;
    sbm_subgraph subgraph;
    const sbm_label *found;
    sbm_label none;
} core;

static uint32_t level_of(const uint32_t *degrees)
{
    const float degree = (float)degrees[0] + (float)degrees[1] + 1;
    uint32_t bits = 0;
    memcpy(&bits, &degree, sizeof bits);
    return (bits >> 19) - 127 * LEVELS_PER_OCTAVE;
}

static void rank_nodes(void *context, const sbm_chunk *chunk)
{
    core *self = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t level = level_of(chunk->degrees[i]);
        self->level_nodes[level]++;
        self->level_ends[level] += (uint64_t)chunk->degrees[i][0] + chunk->degrees[i][1];
    }
}

/* Nodes that hold a share s of the edge ends have about s² of the edges among themselves. Returns
 * the mean degree that this gives the core. */
static double choose_nodes(core *self, double wanted_entries)
{
    const double all = 2 * (double)self->graph->shape.edges;
    const double wanted = sqrt(wanted_entries * all);
    double ends = 0;
    uint32_t nodes = 0;
    for (self->level = LEVELS - 1; self->level > 0; self->level--) {
        const double count = (double)self->level_nodes[self->level];
        const double degree = (double)self->level_ends[self->level] / SBM_MAX(count, 1);
        const double room =
            SBM_MIN(SBM_CORE_NODES - nodes, ceil((wanted - ends) / SBM_MAX(degree, 1)));
        self->at_level = (uint32_t)SBM_MIN(count, room);
        nodes += self->at_level;
        ends += self->at_level * degree;
        if (room <= count)
            break;
    }
    return ends * ends / all / SBM_MAX(nodes, 1);
}

static void number_nodes(void *context, const sbm_chunk *chunk)
{
    core *self = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t level = level_of(chunk->degrees[i]);
        const bool chosen = level > self->level || (level == self->level && self->at_level > 0);
        self->at_level -= chosen && level == self->level;
        labels[i] = chosen && self->subgraph.nodes < SBM_CORE_NODES
                        ? (sbm_label)self->subgraph.nodes++
                        : SBM_OUTSIDE;
    }
}

static sbm_status sweep_labels(core *self, sbm_kernel *visit)
{
    sbm_pass sweep = {
        .visit = visit, .context = self, .columns = {{self->labels, SBM_WRITE}}, .in_order = true};
    return sbm_sweep_run(self->graph, &sweep);
}

/* Leaves the subgraph without entries if there is no core worth searching. */
static sbm_status find_core(core *self)
{
    sbm_subgraph *subgraph = &self->subgraph;
    sbm_pass ranking = {.visit = rank_nodes, .context = self, .in_order = true};
    SBM_TRY(sbm_sweep_run(self->graph, &ranking));
    for (double wanted = WANTED_ENTRIES; choose_nodes(self, wanted) >= LEAST_DEGREE;) {
        subgraph->nodes = 0;
        SBM_TRY(sweep_labels(self, number_nodes));
        SBM_TRY(sbm_subgraph_measure(subgraph));
        if (subgraph->entries <= SBM_CORE_ENTRIES)
            break;
        wanted *= (double)WANTED_ENTRIES / (double)subgraph->entries;
        subgraph->entries = 0;
    }
    return SBM_OK;
}

static void label_nodes(void *context, const sbm_chunk *chunk)
{
    const core *self = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++)
        labels[i] = labels[i] == SBM_OUTSIDE || !self->found ? self->none : self->found[labels[i]];
}

static sbm_status search_and_extend(core *self, sbm_block_state *whole, sbm_journal *journal)
{
    sbm_labelling *found = &journal->state->labelling;
    sbm_search(journal);
    SBM_TRY(sbm_job_status(self->graph->job));
    SBM_TRY(sbm_labelling_count(found));
    if (found->blocks == 1)
        return SBM_OK;
    self->found = (const sbm_label *)found->labels.data;
    self->none = (sbm_label)found->blocks;
    SBM_TRY(sweep_labels(self, label_nodes));
    sbm_extend_kernel *extend = SBM_PICK(self->graph->job, sbm_extend_labels);
    for (unsigned pass = 1; pass <= EXTENDING_PASSES; pass++)
        SBM_TRY(extend(&whole->labelling, &found->totals, pass == EXTENDING_PASSES));
    return SBM_OK;
}

/* The core's degrees are the top of a longer range, so it is always degree-corrected. */
static sbm_status use_core(core *self, sbm_block_state *whole, const sbm_fit_step *step)
{
    const sbm_fit_options options = {.min_blocks = 1,
                                     .max_blocks = step->options->max_blocks,
                                     .model = SBM_MODEL_DEGREE_CORRECTED,
                                     .effort = step->options->effort,
                                     .seed = step->key,
                                     .hard = true};
    sbm_job *job = self->graph->job;
    sbm_graph graph;
    sbm_block_state state = {0};
    sbm_journal journal = {.state = &state, .options = &options};
    if (sbm_graph_open_rows(job, &self->subgraph.rows, self->graph->shape.directed, &graph) ==
            SBM_OK &&
        sbm_block_state_open(&graph, options.model, 1, &state) == SBM_OK) {
        (void)search_and_extend(self, whole, &journal);
        sbm_journal_close(&journal);
    }
    sbm_block_state_close(&state);
    sbm_graph_close(&graph);
    return sbm_job_status(job);
}

static sbm_status search_core(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding)
{
    (void)finding;
    sbm_job *job = state->graph->job;
    sbm_column *labels = &state->labelling.labels;
    core self = {.graph = state->graph, .labels = labels, .subgraph = {.numbers = labels}};
    if (find_core(&self) == SBM_OK && self.subgraph.entries > 0 &&
        sbm_subgraph_extract(&self.subgraph) == SBM_OK)
        (void)use_core(&self, state, step);
    sbm_subgraph_close(&self.subgraph);
    SBM_TRY(sbm_job_status(job));
    return self.found ? SBM_OK : sweep_labels(&self, label_nodes);
}

static uint64_t hash_options(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->options->max_blocks, step->options->effort);
}

const sbm_action sbm_do_search_core = {"search the core", search_core, hash_options};
