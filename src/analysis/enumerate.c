#include "analysis/enumerate.h"

#include <math.h>

#include "analysis/exact_em.h"
#include "base/budget.h"
#include "base/random.h"
#include "store/codec.h"

#define TOLERANCE 1e-11 /* nats gained by a step of EM that counts as converged */
#define SOFTENING 0.1   /* of a start: EM never leaves a rate of 0 or 1 */
#define LEAST_GAIN 1e-7 /* by which a later start must beat an earlier one */

/* Work is counted in labellings summed, so that the largest graphs take a few seconds. */
enum { START_WORK = 1 << 26, FINISH_WORK = 1 << 28, MIN_STARTS = 4, MAX_STARTS = 64 };

typedef struct estimate {
    sbm_tiny_parameters parameters;
    double log_likelihood;
    bool converged;
} estimate;

typedef struct workspace {
    sbm_job *job;
    sbm_tiny_graph graph;
    double memberships[SBM_TINY_CELLS]; /* the fit's τ */
    sbm_labellings labellings;
} workspace;

static sbm_status check_limit(sbm_job *job, uint32_t nodes, uint32_t blocks, const char *remedy)
{
    const double base = SBM_MAX(blocks, 2);
    if (pow(base, nodes) <= SBM_ENUMERATE_MAX_LABELLINGS)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_INPUT,
                    "--enumerate sums over k^n labellings, and its limit is %u, which is %d nodes "
                    "at k = %.0f; this graph has %u nodes, so %s",
                    SBM_ENUMERATE_MAX_LABELLINGS, (int)(SBM_ENUMERATE_MAX_NODES / log2(base)), base,
                    nodes, nodes <= SBM_ENUMERATE_MAX_NODES ? remedy : "leave out --enumerate");
}

sbm_status sbm_enumerate_check(sbm_job *job, const sbm_shape *shape, const sbm_fit_options *options)
{
    if (options->holdout > 0)
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--enumerate gives the likelihood of the whole graph; leave out --holdout");
    return check_limit(job, shape->nodes, options->min_blocks, "use a lower -k");
}

static sbm_status read_graph(sbm_store *store, sbm_tiny_graph *graph)
{
    const sbm_shape *shape = sbm_store_shape(store);
    sbm_cursor *cursor = NULL;
    SBM_TRY(sbm_cursor_open(store, &cursor));
    sbm_status status = sbm_cursor_seek(cursor, 0);
    for (uint32_t node = 0; status == SBM_OK && node < graph->nodes; node++) {
        sbm_record record; /* no node of a tiny graph needs two */
        status = sbm_cursor_next(cursor, &record);
        for (uint32_t i = 0; status == SBM_OK && i < record.degree[0]; i++)
            graph->linked[node][sbm_unpack_one(record.packed, shape->width, i, graph->nodes - 1)] =
                true;
    }
    sbm_cursor_close(cursor);
    return status;
}

static sbm_status read_fit(workspace *work, const sbm_fit_result *result,
                           sbm_tiny_parameters *parameters)
{
    const uint32_t k = result->blocks;
    sbm_share slots[SBM_ENUMERATE_MAX_NODES * SBM_MAX_SLOTS];
    SBM_TRY(sbm_fit_read(result, SBM_BY_SIZE, 0, work->graph.nodes, slots, work->graph.degrees));
    for (uint32_t i = 0; i < work->graph.nodes * result->slots; i++)
        if (slots[i].weight)
            work->memberships[i / result->slots * k + slots[i].block] =
                (double)slots[i].weight / SBM_ONE;
    for (uint32_t u = 0; u < k; u++) {
        work->graph.left[u] = sbm_number_is_left(result->hierarchy, 1, u);
        parameters->proportions[u] = result->proportions[u];
        memcpy(parameters->connectivity[u], result->connectivity + u * k, k * sizeof(double));
    }
    return SBM_OK;
}

/* KL(q ‖ posterior) = E_q[ln q(z) − ln p(graph, z)] + ln p(graph), where q(z) = Π τ[i][z_i]. */
static double divergence(const workspace *work, double log_likelihood)
{
    const sbm_labellings *labellings = &work->labellings;
    const uint32_t k = labellings->blocks, cells = labellings->nodes * k;
    const double *tau = work->memberships;
    double sum = log_likelihood;
    for (uint32_t cell = 0; cell < cells; cell++) {
        if (tau[cell] == 0)
            continue;
        sum += tau[cell] * log(tau[cell] / labellings->prior[cell]);
        for (uint32_t other = (cell / k + 1) * k; other < cells; other++)
            if (tau[other] > 0)
                sum -= tau[cell] * tau[other] * log(labellings->factor[cell][other]);
    }
    return fmax(sum, 0);
}

static sbm_status climb(workspace *work, estimate *at, uint32_t steps)
{
    at->log_likelihood = sbm_exact_expect(&work->graph, &at->parameters, &work->labellings);
    at->converged = false;
    for (uint32_t step = 0; step < steps && !at->converged; step++) {
        SBM_TRY(sbm_job_poll(work->job));
        const double before = at->log_likelihood;
        sbm_exact_maximise(&work->graph, &work->labellings, &at->parameters);
        at->log_likelihood = sbm_exact_expect(&work->graph, &at->parameters, &work->labellings);
        at->converged = at->log_likelihood - before < TOLERANCE;
    }
    return SBM_OK;
}

/* How many of the blocks below `end` a node may join. */
static uint32_t count_choices(const sbm_tiny_graph *graph, uint32_t node, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t block = 0; block < end; block++)
        count += sbm_tiny_may_join(graph, node, block);
    return count;
}

/* Start 1 is the fit's memberships, and each later one a random partition. */
static double start_share(const workspace *work, unsigned start, uint32_t node, uint32_t block)
{
    const sbm_tiny_graph *graph = &work->graph;
    if (!sbm_tiny_may_join(graph, node, block))
        return 0;
    const uint32_t choices = count_choices(graph, node, graph->blocks);
    sbm_random random = sbm_random_stream(start, node);
    const double tau =
        start == 1 ? work->memberships[node * graph->blocks + block]
                   : sbm_random_below(&random, choices) == count_choices(graph, node, block);
    return (1 - SOFTENING) * tau + SOFTENING / choices;
}

static void make_start(workspace *work, unsigned start, sbm_tiny_parameters *parameters)
{
    sbm_labellings *labellings = &work->labellings;
    const uint32_t k = labellings->blocks, cells = labellings->nodes * k;
    for (uint32_t cell = 0; cell < cells; cell++) {
        labellings->single[cell] = start_share(work, start, cell / k, cell % k);
        for (uint32_t earlier = 0; earlier < cell; earlier++)
            labellings->joint[earlier][cell] =
                labellings->single[earlier] * labellings->single[cell];
    }
    sbm_exact_maximise(&work->graph, labellings, parameters);
}

/* `best` comes in as the fit's parameters, so the maximum is never below their likelihood. */
static sbm_status find_maximum(workspace *work, const sbm_enumeration *plan, estimate *best)
{
    const uint32_t steps = SBM_MIN(SBM_MAX(START_WORK / plan->starts / plan->labellings, 10), 300);
    SBM_TRY(climb(work, best, steps));
    for (unsigned start = 1; start < plan->starts; start++) {
        sbm_progress(work->job, "enumerating", start, plan->starts);
        estimate rival;
        make_start(work, start, &rival.parameters);
        SBM_TRY(climb(work, &rival, steps));
        if (rival.log_likelihood > best->log_likelihood + LEAST_GAIN)
            *best = rival;
    }
    /* With more blocks, a labelling costs less and EM needs more steps. */
    const uint32_t fewest = 100 * (work->graph.blocks - 1) * (work->graph.blocks - 1);
    return climb(work, best, SBM_MIN(SBM_MAX(FINISH_WORK / plan->labellings, fewest), 20000));
}

/* The largest block comes first, as in a fit. */
static void report_maximum(const estimate *best, uint32_t k, sbm_enumeration *enumeration)
{
    const double *shares = best->parameters.proportions;
    uint32_t order[SBM_TINY_BLOCKS];
    for (uint32_t u = 0; u < k; u++) {
        uint32_t place = u;
        for (; place > 0 && shares[order[place - 1]] < shares[u] - 1e-9; place--)
            order[place] = order[place - 1];
        order[place] = u;
    }
    for (uint32_t u = 0; u < k; u++) {
        enumeration->proportions[u] = shares[order[u]];
        for (uint32_t v = 0; v < k; v++)
            enumeration->connectivity[u * k + v] =
                best->parameters.connectivity[order[u]][order[v]];
    }
    enumeration->max_log_likelihood = fmax(best->log_likelihood, enumeration->log_likelihood);
    enumeration->converged = best->converged;
}

static sbm_status fill(workspace *work, sbm_store *store, const sbm_fit_result *result,
                       sbm_enumeration *enumeration)
{
    const sbm_shape *shape = sbm_store_shape(store);
    const uint32_t n = shape->nodes, k = result->blocks;
    work->graph = (sbm_tiny_graph){.nodes = n,
                                   .blocks = k,
                                   .model = result->model->kind,
                                   .directed = shape->directed,
                                   .left_nodes = shape->left_nodes};
    estimate best = {0};
    SBM_TRY(read_graph(store, &work->graph));
    SBM_TRY(read_fit(work, result, &best.parameters));

    const uint32_t left = shape->left_nodes;
    enumeration->labellings =
        (uint32_t)lround(pow(result->left_blocks, left) * pow(k - result->left_blocks, n - left));
    enumeration->posterior = (double *)(enumeration + 1);
    enumeration->proportions = enumeration->posterior + n * k;
    enumeration->connectivity = enumeration->proportions + k;
    enumeration->log_likelihood =
        sbm_exact_expect(&work->graph, &best.parameters, &work->labellings);
    enumeration->divergence = divergence(work, enumeration->log_likelihood);
    memcpy(enumeration->posterior, work->labellings.single, n * k * sizeof(double));

    enumeration->starts =
        SBM_MIN(SBM_MAX(START_WORK / 16 / enumeration->labellings, MIN_STARTS), MAX_STARTS);
    SBM_TRY(find_maximum(work, enumeration, &best));
    report_maximum(&best, k, enumeration);
    return SBM_OK;
}

sbm_status sbm_enumerate(sbm_job *job, sbm_store *store, const sbm_fit_result *result,
                         sbm_enumeration **enumeration)
{
    const size_t n = sbm_store_shape(store)->nodes, k = result->blocks;
    *enumeration = NULL;
    SBM_TRY(check_limit(job, n, k, "fix a lower number of blocks with -k"));
    workspace *work = sbm_alloc(job, 1, sizeof *work, "the enumeration");
    sbm_enumeration *made =
        sbm_alloc(job, 1, sizeof *made + (n + 1 + k) * k * sizeof(double), "the enumeration");
    sbm_status status = SBM_ERROR_MEMORY;
    if (work && made) {
        work->job = job;
        status = fill(work, store, result, made);
    }
    sbm_free(job, work);
    if (status == SBM_OK)
        *enumeration = made;
    else
        sbm_free(job, made);
    return status;
}
