#include "fit/flat/memory.h"

#include "fit/flat/core.h"
#include "search/groups.h"
#include "search/proposal.h"

enum {
    /* All that a search of SBM_FRUGAL_BLOCKS has room for, beside the groups of a large graph. */
    FRUGAL_PIECES = 512,
    LEAST_PIECES = 4 * SBM_MAX_WAYS,
    /* A node in a batch has its degrees and a flag, beside the columns of the pass. */
    BATCH_NODE_BYTES = sizeof(sbm_degrees) + 1
};

/* The tables of logarithms, the journal, and whatever grows only as k. */
#define SUNDRIES (1024 * SBM_KIB)
/* The same for a law of the weights, and the marks in a pass's buffers. */
#define WEIGHT_SUNDRIES (1024 * SBM_KIB)

uint32_t sbm_overshoot(uint32_t blocks)
{
    const uint32_t pieces = SBM_MAX(2 * blocks, LEAST_PIECES);
    return blocks <= SBM_FRUGAL_BLOCKS ? SBM_MIN(pieces, FRUGAL_PIECES) : pieces;
}

static uint32_t most_classes(const sbm_graph *plan)
{
    return sbm_most_degree_classes(plan->shape.edges, plan->shape.max_degree);
}

static uint32_t tabled_classes(const sbm_graph *plan)
{
    return SBM_MIN(most_classes(plan), SBM_TABLED_CLASSES);
}

/* A pass that changes `width` bytes per node, and adds to `sums` bytes of its own. */
static size_t changing_bytes(const sbm_graph *plan, size_t width, size_t sums)
{
    const size_t batch = plan->batch_nodes;
    if (plan->small)
        return batch * BATCH_NODE_BYTES + plan->shape.nodes * width;
    const size_t record = plan->ranks ? sizeof(uint32_t) + width : 0;
    return batch * (BATCH_NODE_BYTES + 2 * width + record) + sums;
}

static size_t matrix_bytes(const sbm_graph *plan, uint32_t blocks)
{
    return (1 + sbm_most_powers(&plan->shape)) *
           sbm_matrix_words(sbm_matrix_in(NULL, blocks, false)) * sizeof(int64_t);
}

static size_t moving_bytes(const sbm_graph *plan, uint32_t blocks)
{
    return sbm_proposal_bytes(blocks, plan->sides, tabled_classes(plan),
                              sbm_most_powers(&plan->shape)) +
           changing_bytes(plan, sizeof(sbm_label), matrix_bytes(plan, blocks));
}

/* The totals, and the most that any one operator adds to them. */
static size_t search_bytes(const sbm_graph *plan, uint32_t pieces)
{
    const size_t supports = (size_t)pieces * (plan->sides * pieces + tabled_classes(plan)) / 8;
    const size_t grouping =
        sbm_groups_bytes(&plan->shape) +
        plan->batch_nodes * (BATCH_NODE_BYTES + sizeof(sbm_label) + sizeof(uint32_t));
    const size_t moving = moving_bytes(plan, pieces) + supports;
    return sbm_partition_bytes(pieces, tabled_classes(plan), sbm_most_powers(&plan->shape)) +
           SBM_MAX(moving, grouping);
}

/* The core's rows and columns stay in memory while it is searched, and while it is extended. */
static size_t core_bytes(const sbm_graph *plan, uint32_t pieces)
{
    enum {
        NODE_BYTES =
            sizeof(sbm_degrees) + 2 * (sizeof(sbm_label) + sizeof(sbm_vector) + sizeof(int64_t))
    };
    sbm_graph core = *plan;
    core.small = true;
    core.batch_nodes = core.shape.nodes = SBM_MIN(plan->shape.nodes, SBM_CORE_NODES);
    core.shape.edges = SBM_MIN(plan->shape.edges, SBM_CORE_ENTRIES / 2);
    return sbm_graph_rows_bytes(core.shape.nodes, 2 * core.shape.edges,
                                sbm_has_weights(plan->shape.weights)) +
           (size_t)core.shape.nodes * NODE_BYTES + SUNDRIES + search_bytes(&core, pieces) +
           changing_bytes(plan, sizeof(sbm_label), 0);
}

/* The estimator opens beside the search's totals, makes its passes, and is copied to the result. */
static size_t estimate_bytes(const sbm_graph *plan, uint32_t blocks, uint32_t pieces)
{
    const size_t width = sizeof(sbm_label) + sbm_slots_for(&plan->shape, blocks) * sizeof(sbm_slot);
    const size_t sweep = plan->batch_nodes * (BATCH_NODE_BYTES + width);
    const size_t beside =
        SBM_MAX(sbm_partition_bytes(pieces, tabled_classes(plan), sbm_most_powers(&plan->shape)),
                sbm_result_table_bytes(blocks));
    const size_t passing =
        changing_bytes(plan, width, plan->ranks ? 3 * matrix_bytes(plan, blocks) : 0) +
        (plan->small && plan->screened ? SBM_MOST_NEWS_BYTES : 0);
    return sbm_estimator_table_bytes(plan, blocks, sbm_most_powers(&plan->shape)) +
           SBM_MAX(beside + sweep, passing);
}

/* Under a given cap, since that decides the number of workers. All but one can give up their
 * cursors. */
static size_t bytes_under(const sbm_flat_needs *needs, size_t cap, uint32_t blocks)
{
    sbm_job job = {.runtime = {.memory = cap, .threads = needs->threads}};
    sbm_graph plan;
    sbm_graph_plan(&job, &needs->shape, &plan);
    plan.ranks = needs->ranks;
    const uint32_t pieces =
        SBM_MIN(needs->searching ? sbm_overshoot(blocks) : blocks, plan.shape.nodes);
    size_t peak = SBM_MAX(estimate_bytes(&plan, blocks, pieces),
                          needs->searching ? search_bytes(&plan, pieces)
                                           : sbm_partition_bytes(blocks, tabled_classes(&plan),
                                                                 sbm_most_powers(&plan.shape)) +
                                                 moving_bytes(&plan, blocks));
    if (needs->searching && sbm_has_core(&plan))
        peak = SBM_MAX(peak, core_bytes(&plan, SBM_MIN(pieces, SBM_CORE_NODES)));
    peak += sbm_has_weights(plan.shape.weights) ? WEIGHT_SUNDRIES : 0;
    return needs->held + SUNDRIES + sbm_degree_classes_bytes(most_classes(&plan)) +
           SBM_CURSOR_BYTES + SBM_PASS_WORKER_BYTES +
           plan.workers * (SBM_FEED_WORKER_BYTES - SBM_CURSOR_BYTES + SBM_STACK_BYTES) + peak;
}

sbm_flat_needs sbm_flat_needs_of(sbm_job *job, const sbm_shape *shape, const sbm_ranks *ranks,
                                 bool searching)
{
    return (sbm_flat_needs){*shape, ranks, job->runtime.threads, atomic_load(&job->charged),
                            searching};
}

size_t sbm_flat_least_cap(const sbm_flat_needs *needs, uint32_t blocks)
{
    size_t cap = SBM_MIN_MEMORY;
    for (size_t bytes = 0; (bytes = bytes_under(needs, cap, blocks)) > cap;)
        cap = sbm_round_up(bytes, SBM_MIB);
    return cap;
}

uint32_t sbm_flat_blocks_held(const sbm_flat_needs *needs, size_t cap, uint32_t most)
{
    while (most > 0 && bytes_under(needs, cap, most) > cap)
        most--;
    return most;
}

sbm_status sbm_flat_require_memory(sbm_job *job, const sbm_flat_needs *needs, uint32_t fewest,
                                   uint32_t most)
{
    const size_t cap = job->runtime.memory;
    const uint32_t held = sbm_flat_blocks_held(needs, cap, fewest);
    if (held == fewest)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_MEMORY,
                    "the memory cap of %zuM cannot hold the k×k tables for %u blocks, only for %u; "
                    "use --memory %zuM or more",
                    cap / SBM_MIB, fewest, held, sbm_flat_least_cap(needs, most) / SBM_MIB);
}
