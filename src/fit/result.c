#include "fit/result.h"

#include <string.h>

#include "base/budget.h"
#include "fit/member_links.h"
#include "fit/nested/levels.h"

static void begin_result(sbm_fit_state *state, const sbm_model *model, uint32_t blocks,
                         unsigned slots)
{
    sbm_fit_result *result = &state->result;
    result->job = state->job;
    result->nodes = state->graph.shape.nodes;
    result->left_nodes = state->graph.shape.left_nodes;
    result->directed = state->graph.shape.directed;
    result->visible = 1 - state->options.holdout;
    result->model = model;
    result->weighting = state->graph.weighting;
    result->blocks = blocks;
    result->slots = slots;
    result->hierarchy = &state->hierarchy;
}

/* Moves row and column u of a matrix to numbers[u], with the help of one spare row. */
static void renumber_matrix(double *matrix, size_t k, const uint32_t *numbers, double *spare)
{
    for (double *row = matrix; row < matrix + k * k; row += k) {
        memcpy(spare, row, k * sizeof *row);
        for (size_t column = 0; column < k; column++)
            row[numbers[column]] = spare[column];
    }
    bool placed[SBM_MAX_BLOCKS] = {false};
    for (size_t start = 0; start < k; start++)
        for (size_t to = numbers[start]; !placed[to]; to = numbers[to]) {
            placed[to] = true;
            if (to == start)
                break;
            memcpy(spare, matrix + to * k, k * sizeof *spare);
            memcpy(matrix + to * k, matrix + start * k, k * sizeof *spare);
            memcpy(matrix + start * k, spare, k * sizeof *spare);
        }
}

/* Takes the matrices in the estimator's order, and leaves them in that of the blocks' numbers. */
static void number_parameters(sbm_fit_state *state)
{
    sbm_fit_result *result = &state->result;
    uint32_t numbers[SBM_MAX_BLOCKS];
    for (sbm_block_id block = 0; block < result->blocks; block++)
        numbers[block] = sbm_number_of(result->hierarchy, 1, state->group[block]);
    double *const matrices[] = {result->edges, result->pairs, result->connectivity};
    for (size_t i = 0; i < SBM_COUNT(matrices); i++)
        if (matrices[i])
            renumber_matrix(matrices[i], result->blocks, numbers, result->proportions);
    for (uint32_t number = 0; number < result->blocks; number++)
        result->proportions[number] = sbm_proportion_of(result->hierarchy, number);
}

/* Counts the weights between the members of the finest blocks. */
static sbm_status count_weights(sbm_fit_state *state)
{
    enum { STEP = 256 };
    sbm_fit_result *result = &state->result;
    sbm_column members;
    (void)sbm_column_open(&state->graph, sizeof(uint32_t), &members);
    for (uint64_t first = 0; first < result->nodes && sbm_job_status(state->job) == SBM_OK;
         first += STEP) {
        const uint32_t count = SBM_MIN(STEP, result->nodes - first);
        sbm_share shares[STEP * SBM_MAX_SLOTS];
        uint32_t degrees[STEP][2], blocks[STEP];
        if (sbm_fit_read(result, SBM_BY_TREE, first, count, shares, degrees) != SBM_OK)
            break;
        for (uint32_t i = 0; i < count; i++)
            blocks[i] = shares[(size_t)i * result->slots].block;
        (void)sbm_column_write(&members, first, count, blocks);
    }
    if (sbm_job_status(state->job) == SBM_OK)
        (void)sbm_weight_cells_count(&members, result->blocks, true, &state->weights);
    sbm_column_close(&members);
    result->weights = &state->weights;
    return sbm_job_status(state->job);
}

/* The bound is that of the memberships, not of the members. */
static sbm_status count_shared_weights(sbm_fit_state *state)
{
    sbm_weight_cells soft;
    if (sbm_weight_cells_count(&state->nested.shares, state->result.blocks, false, &soft) == SBM_OK)
        state->weights.likelihood = soft.likelihood;
    sbm_weight_cells_close(&soft);
    return sbm_job_status(state->job);
}

/* The census's figures are those of the edges alone. */
static void add_nested_weights(sbm_fit_state *state)
{
    sbm_fit_result *result = &state->result;
    const sbm_weight_cells *weights = result->weights;
    result->description_length += weights->length + weights->sharing;
    result->lower_bound += weights->likelihood;
    result->icl -= weights->length;
    for (size_t i = 0; i < state->journal.trace.count; i++)
        ((sbm_trace_row *)state->journal.trace.items)[i].objective = result->lower_bound;
}

/* The search's figures lack the term that only the weights' unit decides. */
static void add_weights_constant(sbm_fit_state *state)
{
    const double constant = sbm_weights_constant(state->result.weighting);
    sbm_journal *journal = &state->journal;
    state->result.description_length += constant;
    state->result.lower_bound -= constant;
    state->result.icl -= constant;
    for (size_t i = 0; i < journal->trace.count; i++)
        ((sbm_trace_row *)journal->trace.items)[i].objective -= constant;
    for (size_t i = 0; i < journal->candidates.count; i++)
        ((sbm_candidate *)journal->candidates.items)[i].score += constant;
}

static sbm_status finish_result(sbm_fit_state *state, const sbm_tree *tree)
{
    sbm_fit_result *result = &state->result;
    sbm_journal *journal = &state->journal;
    if (result->weighting)
        SBM_TRY(count_weights(state));
    if (result->weighting && state->nested.shares.graph)
        SBM_TRY(count_shared_weights(state));
    result->passes = state->graph.passes;
    result->threads = state->graph.workers;
    result->bytes_exchanged = state->graph.bytes_exchanged;
    sbm_graph_end_passes(&state->graph);
    SBM_TRY(sbm_hierarchy_open(state->job, result, tree, &state->hierarchy));
    const sbm_fit_request *request = journal->request;
    if (request && request->renumber)
        SBM_TRY(request->renumber(request->start_user, result));
    if (result->connectivity)
        number_parameters(state);

    if (result->weights)
        SBM_TRY(sbm_weight_cells_fold(result->weights, &state->hierarchy.tree));
    if (result->weights && result->links)
        add_nested_weights(state);
    add_weights_constant(state);
    sbm_journal_stage(journal, NULL, 0);
    result->trace = journal->trace.items;
    result->trace_rows = journal->trace.count;
    result->candidates = journal->candidates.items;
    result->candidate_count = journal->candidates.count;
    result->rulings = journal->rulings;
    result->stages = journal->stages.items;
    result->stage_count = journal->stages.count;
    return sbm_job_status(state->job);
}

static void copy_parameters(sbm_fit_state *state)
{
    sbm_fit_result *result = &state->result;
    const size_t k = result->blocks;
    result->proportions = sbm_alloc(state->job, 1, sbm_result_table_bytes(k), "the k×k tables");
    if (!result->proportions)
        return;
    result->edges = result->proportions + k;
    result->pairs = result->edges + k * k;
    result->connectivity = result->pairs + k * k;
    for (uint32_t u = 0; u < k; u++)
        for (uint32_t v = 0; v < k; v++) {
            const sbm_rate rate = sbm_rate_of(&state->block_state.estimator.totals, u, v);
            const size_t at = u * k + v;
            result->edges[at] = rate.edges;
            result->pairs[at] = rate.pairs;
            result->connectivity[at] = rate.rate;
        }
}

/* Leaves each block's `group` 1 if it is some node's likeliest, and otherwise 0. */
static sbm_status take_estimate(sbm_fit_state *state)
{
    sbm_estimator *estimator = &state->block_state.estimator;
    sbm_fit_result *result = &state->result;
    begin_result(state, estimator->totals.model, estimator->totals.blocks, estimator->slot_count);
    result->left_blocks = estimator->totals.left_blocks;
    result->lower_bound = estimator->bound;
    result->entropy = estimator->totals.entropy;
    result->icl = estimator->bound - result->entropy - sbm_parameter_penalty(&estimator->totals);
    for (uint32_t block = 0; block < result->blocks; block++)
        state->group[block] = estimator->members[block] > 0;
    copy_parameters(state);
    sbm_journal_save_after_failure(&state->journal);
    SBM_TRY(sbm_job_status(state->job));

    sbm_column_move(&state->slots, &estimator->slots);
    sbm_column_move(&state->labels, &state->block_state.kept);
    SBM_TRY(sbm_column_copy(&state->labels, estimator->labels));
    return sbm_do_stop_estimator.take(&state->block_state, NULL, NULL);
}

/* `levels` counts only the blocks that are used. The others follow them. Without levels, the blocks
 * stay in their order. `leaves` gets each place's index among the used blocks, or SBM_NO_BLOCK. */
static void place_blocks(sbm_fit_state *state, const sbm_levels *levels, sbm_block_id *leaves)
{
    uint16_t places[SBM_FIRST_STAGE_BLOCKS] = {0};
    for (uint32_t group = 0; group < levels->blocks; group++)
        places[levels->order[group]] = (uint16_t)group;
    for (uint32_t block = 0, used = 0, next = levels->blocks; block < state->result.blocks;
         block++) {
        const sbm_block_id index = state->group[block] ? used++ : SBM_NO_BLOCK;
        if (levels->saving == 0)
            state->group[block] = (uint16_t)block;
        else
            state->group[block] = index != SBM_NO_BLOCK ? places[index] : (uint16_t)next++;
        leaves[state->group[block]] = index;
    }
}

static sbm_status keep_member_links(sbm_fit_state *state, const sbm_block_id *leaves)
{
    sbm_partition *totals = &state->block_state.labelling.totals;
    const sbm_tree *tree = &state->hierarchy.tree;
    state->result.member_links = sbm_links_create(&state->graph, tree);
    if (state->result.member_links)
        (void)sbm_add_member_links(totals, leaves, tree, state->result.member_links);
    sbm_partition_release(totals);
    return sbm_job_status(state->job);
}

static sbm_status find_levels(sbm_fit_state *state, sbm_levels *levels)
{
    const sbm_labelling *labelling = &state->block_state.labelling;
    const sbm_earlier *earlier = state->journal.request->earlier;
    if (earlier && earlier->lineage && !earlier->distant)
        SBM_TRY(sbm_inherit_levels(labelling, earlier, levels));
    return sbm_find_levels(&labelling->totals, &state->options, levels);
}

sbm_status sbm_fit_conclude(sbm_fit_state *state)
{
    sbm_fit_result *result = &state->result;
    sbm_labelling *labelling = &state->block_state.labelling;
    const sbm_fit_options *options = &state->options;
    sbm_levels levels = {0};
    SBM_TRY(take_estimate(state));
    SBM_TRY(sbm_labelling_exact_length(labelling, &result->description_length));
    /* Unused blocks would join the last group, which is on one side. */
    if (options->nested && (!result->left_blocks || labelling->blocks == result->blocks))
        SBM_TRY(find_levels(state, &levels));
    sbm_note_pruning(&state->journal, result->blocks, levels.forgone);
    result->at_block_limit = result->blocks == options->max_blocks &&
                             options->min_blocks < options->max_blocks &&
                             options->max_blocks < result->nodes;
    result->description_length -= levels.saving - levels.sharing;
    sbm_block_id leaves[SBM_MAX_BLOCKS];
    place_blocks(state, &levels, leaves);
    sbm_tree tree = {0};
    if (levels.saving == 0)
        (void)finish_result(state, NULL);
    else if (sbm_levels_tree(state->job, &levels, &tree) == SBM_OK)
        (void)finish_result(state, &tree);
    sbm_tree_close(&tree);
    SBM_TRY(sbm_job_status(state->job));
    return keep_member_links(state, leaves);
}

sbm_status sbm_fit_conclude_nested(sbm_fit_state *state)
{
    sbm_nested_fit *nested = &state->nested;
    sbm_fit_result *result = &state->result;
    const sbm_model_kind model = nested->model;
    const bool soft = nested->shares.graph != NULL;
    for (uint32_t block = 0; block < SBM_MAX_BLOCKS; block++)
        state->group[block] = (uint16_t)block;
    begin_result(state, sbm_model_of(state->job, model), nested->nesting.tree.count[1],
                 soft ? SBM_NESTED_SLOTS : 1);
    result->left_blocks = sbm_nesting_tier(&nested->nesting, 1).left;
    result->lower_bound = nested->figures.lower_bound;
    result->entropy = nested->figures.entropy;
    result->icl = nested->figures.icl;
    result->description_length = nested->census.length[model];
    result->links = nested->census.links;
    nested->census.links = NULL;
    sbm_census_close(&nested->census);
    if (nested->figures.connectivity) {
        result->proportions = sbm_alloc(state->job, result->blocks, sizeof(double), "the blocks");
        if (!result->proportions)
            return SBM_ERROR_MEMORY;
        result->pairs = nested->figures.pairs;
        result->connectivity = nested->figures.connectivity;
    }
    SBM_TRY(finish_result(state, &nested->nesting.tree));
    /* The shares say all that the places did. */
    if (soft)
        sbm_nesting_close(&nested->nesting);
    return SBM_OK;
}

void sbm_fit_release_result(sbm_fit_state *state)
{
    sbm_free(state->job, state->result.proportions);
    sbm_links_close(state->result.links);
    sbm_links_close(state->result.member_links);
    sbm_hierarchy_close(&state->hierarchy);
    sbm_weight_cells_close(&state->weights);
    sbm_law_close(state->job, &state->law);
    sbm_column_close(&state->labels);
    sbm_column_close(&state->slots);
    sbm_soft_figures_close(&state->nested.figures);
    sbm_census_close(&state->nested.census);
    sbm_column_close(&state->nested.shares);
    sbm_nesting_close(&state->nested.nesting);
}
