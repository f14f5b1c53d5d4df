#include "analysis/diagnostics.h"

#include "analysis/symmetry.h"
#include "base/budget.h"

double sbm_proportion_error(double proportion, uint32_t nodes)
{
    return sqrt(fmax(proportion * (1 - proportion), 0) / nodes);
}

/* Binomial, Var φ = φ (1 − φ) / N; or Poisson, Var ω = ω / D. */
double sbm_rate_error(bool degree_corrected, double rate, double pairs)
{
    if (!(rate > 0))
        return rate;
    return sqrt((degree_corrected ? rate : rate * (1 - SBM_MIN(rate, 1))) / pairs);
}

double sbm_connectivity_error(const sbm_estimates *estimates, uint32_t from, uint32_t to)
{
    const size_t cell = (size_t)from * estimates->blocks + to;
    return sbm_rate_error(estimates->degree_corrected, estimates->connectivity[cell],
                          estimates->pairs[cell] / sbm_pair_repetition(estimates, from, to));
}

/* Uncertain memberships leave crumbs of edges between blocks that have none, so an estimate within
 * half an edge of 0 or 1 counts as 0 or 1. */
static double find_zeta(const sbm_estimates *estimates)
{
    double zeta = 0.5;
    size_t cell = 0;
    for (uint32_t from = 0; from < estimates->blocks; from++)
        for (uint32_t to = 0; to < estimates->blocks; to++, cell++) {
            const double value = estimates->connectivity[cell];
            const double margin = SBM_MIN(value, 1 - value);
            if (margin < zeta &&
                margin * estimates->pairs[cell] >= 0.5 * sbm_pair_repetition(estimates, from, to))
                zeta = margin;
        }
    return zeta;
}

static void find_expected_degrees(const sbm_estimates *estimates, double *out, double *in)
{
    const double *shares = estimates->proportions;
    const double nodes = estimates->nodes;
    size_t cell = 0;
    for (uint32_t from = 0; from < estimates->blocks; from++)
        for (uint32_t to = 0; to < estimates->blocks; to++, cell++) {
            if (!(estimates->connectivity[cell] > 0))
                continue;
            if (estimates->degree_corrected) {
                const double edges = estimates->connectivity[cell] * estimates->pairs[cell];
                out[from] += edges / (nodes * shares[from]);
                in[to] += edges / (nodes * shares[to]);
            } else {
                out[from] += estimates->connectivity[cell] * nodes * shares[to];
                in[to] += estimates->connectivity[cell] * nodes * shares[from];
            }
        }
}

static void group_equal(const sbm_estimates *estimates, const double *values,
                        sbm_block_groups *groups)
{
    groups->repeats = 0;
    for (uint32_t block = 0; block < estimates->blocks; block++) {
        uint32_t first = 0;
        while (sbm_estimate_key(values[first]) != sbm_estimate_key(values[block]) ||
               estimates->left[first] != estimates->left[block])
            first++;
        groups->first[block] = first;
        groups->repeats += first != block;
    }
}

/* The theorem needs only one of the two directions to be distinct. */
static void group_equal_degrees(const sbm_estimates *estimates, sbm_diagnostics *diagnostics)
{
    sbm_block_groups *groups = &diagnostics->equal_degrees;
    group_equal(estimates, diagnostics->expected_degrees[0], groups);
    const uint32_t outward = groups->repeats;
    if (outward == 0 || !estimates->directed)
        return;
    group_equal(estimates, diagnostics->expected_degrees[1], groups);
    if (groups->repeats > outward)
        group_equal(estimates, diagnostics->expected_degrees[0], groups);
}

static sbm_block_groups separate_groups(sbm_job *job, uint32_t blocks)
{
    uint32_t *first = sbm_alloc(job, blocks, sizeof *first, "the diagnostics");
    for (uint32_t block = 0; first && block < blocks; block++)
        first[block] = block;
    return (sbm_block_groups){.first = first};
}

sbm_status sbm_diagnose(sbm_job *job, const sbm_estimates *estimates, sbm_diagnostics *diagnostics)
{
    const uint32_t blocks = estimates->blocks;
    *diagnostics = (sbm_diagnostics){
        .twins = separate_groups(job, blocks),
        .zeta = estimates->degree_corrected ? NAN : find_zeta(estimates),
        .gamma = 1,
        .expected_degrees = {sbm_alloc(job, blocks, sizeof(double), "the diagnostics"),
                             sbm_alloc(job, blocks, sizeof(double), "the diagnostics")},
        .equal_degrees = separate_groups(job, blocks),
        .symmetric = separate_groups(job, blocks),
    };
    SBM_TRY(sbm_job_status(job));
    for (uint32_t block = 0; block < blocks; block++)
        diagnostics->gamma = SBM_MIN(diagnostics->gamma, estimates->proportions[block]);
    find_expected_degrees(estimates, diagnostics->expected_degrees[0],
                          diagnostics->expected_degrees[1]);
    group_equal_degrees(estimates, diagnostics);
    return sbm_find_symmetries(job, estimates, diagnostics);
}

void sbm_diagnostics_free(sbm_job *job, sbm_diagnostics *diagnostics)
{
    sbm_free(job, diagnostics->twins.first);
    sbm_free(job, diagnostics->expected_degrees[0]);
    sbm_free(job, diagnostics->expected_degrees[1]);
    sbm_free(job, diagnostics->equal_degrees.first);
    sbm_free(job, diagnostics->symmetric.first);
}
