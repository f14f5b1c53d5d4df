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

/* Each side of a two-mode graph gives its own best-connected nodes. */
typedef struct ranking {
    uint64_t nodes[LEVELS], ends[LEVELS];
    /* The core has all the nodes above this level, and the first so many at it. */
    uint32_t level, at_level;
} ranking;

typedef struct core {
    sbm_graph *graph;
    sbm_column *labels;
    ranking rankings[2]; /* the second is the left side's */
    uint32_t left_nodes; /* of the core */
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

static ranking *ranking_of(core *self, uint32_t node)
{
    return &self->rankings[node < self->graph->shape.left_nodes];
}

static void rank_nodes(void *context, const sbm_chunk *chunk)
{
    core *self = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t level = level_of(chunk->degrees[i]);
        ranking *side = ranking_of(self, chunk->first + i);
        side->nodes[level]++;
        side->ends[level] += (uint64_t)chunk->degrees[i][0] + chunk->degrees[i][1];
    }
}

/* Takes up to `most` nodes, until they have `wanted` edge ends. Adds them to `all`, and returns
 * their ends. */
static double choose_side(ranking *side, double wanted, uint32_t most, uint32_t *all)
{
    double ends = 0;
    uint32_t nodes = 0;
    for (side->level = LEVELS - 1; side->level > 0; side->level--) {
        const double count = (double)side->nodes[side->level];
        const double degree = (double)side->ends[side->level] / SBM_MAX(count, 1);
        const double room = SBM_MIN(most - nodes, ceil((wanted - ends) / SBM_MAX(degree, 1)));
        side->at_level = (uint32_t)SBM_MIN(count, room);
        nodes += side->at_level;
        ends += side->at_level * degree;
        if (room <= count)
            break;
    }
    *all += nodes;
    return ends;
}

/* Nodes that hold a share s of the edge ends have about s² of the edges among themselves. Returns
 * the mean degree that this gives the core. */
static double choose_nodes(core *self, double wanted_entries)
{
    const double all = 2 * (double)self->graph->shape.edges;
    const uint32_t modes = sbm_fewest_blocks(&self->graph->shape);
    const double wanted = sqrt(wanted_entries * all) / modes;
    double ends[2] = {0, 0};
    uint32_t nodes = 0;
    for (unsigned side = 0; side < modes; side++)
        ends[side] =
            modes * choose_side(&self->rankings[side], wanted, SBM_CORE_NODES / modes, &nodes);
    return ends[0] * ends[modes - 1] / all / SBM_MAX(nodes, 1);
}

static void number_nodes(void *context, const sbm_chunk *chunk)
{
    core *self = context;
    sbm_label *labels = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint32_t level = level_of(chunk->degrees[i]);
        ranking *side = ranking_of(self, chunk->first + i);
        const bool chosen = level > side->level || (level == side->level && side->at_level > 0);
        side->at_level -= chosen && level == side->level;
        self->left_nodes += chosen && side != self->rankings;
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
    sbm_pass sweep = {.visit = rank_nodes, .context = self, .in_order = true};
    SBM_TRY(sbm_sweep_run(self->graph, &sweep));
    for (double wanted = WANTED_ENTRIES; choose_nodes(self, wanted) >= LEAST_DEGREE;) {
        subgraph->nodes = self->left_nodes = 0;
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
    if (found->blocks == sbm_fewest_blocks(&self->graph->shape))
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
    const sbm_status status = sbm_graph_open_rows(self->graph, &self->subgraph.rows, &graph);
    graph.shape.left_nodes = self->left_nodes;
    if (status == SBM_OK && sbm_block_state_open(&graph, options.model, 1, &state) == SBM_OK) {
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
    if (self.found)
        return SBM_OK;
    SBM_TRY(sweep_labels(&self, label_nodes));
    sbm_labelling_rewritten(&state->labelling, 1);
    return sbm_labelling_count(&state->labelling);
}

static uint64_t hash_options(const sbm_fit_step *step)
{
    return SBM_HASH_SETTINGS(step->options->max_blocks, step->options->effort);
}

const sbm_action sbm_do_search_core = {"search the core", search_core, hash_options};
