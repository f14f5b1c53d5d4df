/* The sequence of a census, and the rows that the work sets could not finish. */
#include "search/nested/census.h"

#include "search/nested/dealt.h"
#include "search/nested/survey.h"

enum { BATCH = 4096 };

/* What the keyed sums give, on its way to the ledger. */
typedef struct finisher {
    sbm_ledger_page page;
    sbm_survey *whole;
    bool more;
    uint64_t key;
    __uint128_t sum;
    int64_t size[BATCH], ends[BATCH]; /* sides of blocks, whose costs await their correction */
    uint32_t waiting;
} finisher;

static void advance(finisher *rest)
{
    rest->more = sbm_keyed_sums_next(&rest->whole->pieces, &rest->key, &rest->sum);
}

static void correct_waiting(finisher *rest)
{
    (void)sbm_ledger_correct(&rest->whole->ledger, rest->size, rest->ends, rest->waiting);
    rest->waiting = 0;
}

static void correct_later(finisher *rest, int64_t size, int64_t ends)
{
    if (rest->waiting == BATCH)
        correct_waiting(rest);
    rest->size[rest->waiting] = size;
    rest->ends[rest->waiting++] = ends;
}

static void finish_alike_blocks(finisher *rest)
{
    const uint64_t size = (rest->key - SBM_BLOCK_KEY) / (SBM_MOST_KEYED_ENDS + 1);
    for (uint64_t i = 0; i < rest->sum; i++)
        correct_later(rest, (int64_t)size, (int64_t)(rest->key & SBM_MOST_KEYED_ENDS));
    advance(rest);
}

static void finish_degrees(finisher *rest, sbm_block_id block)
{
    const sbm_ledger *ledger = &rest->whole->ledger;
    const uint32_t size = sbm_tree_children(ledger->tree, 1, block);
    int64_t ends[2] = {0, 0};
    for (unsigned side = 0; side <= (ledger->sides == 2); side++) {
        for (; rest->more && rest->key >> 32 == block * ledger->sides + side; advance(rest)) {
            sbm_ledger_enter_class(ledger, &rest->page, (uint32_t)rest->key, (uint32_t)rest->sum);
            ends[side] += (int64_t)((uint32_t)rest->key * rest->sum);
        }
        correct_later(rest, size, ends[side]);
    }
    sbm_ledger_enter_block(ledger, &rest->page, size, ends);
}

static void finish_row(finisher *rest, uint64_t row)
{
    const sbm_survey *whole = rest->whole;
    unsigned tier = 1;
    while (row >= whole->first_row[tier + 1])
        tier++;
    for (; rest->more && rest->key >> 32 == row; advance(rest))
        sbm_ledger_enter_cells(&whole->ledger, &rest->page, tier, row - whole->first_row[tier],
                               &(sbm_link){(uint32_t)rest->key, (uint64_t)rest->sum}, 1);
    sbm_links_end_row(&rest->page.writer);
}

static sbm_status finish_pieces(sbm_survey *whole)
{
    sbm_job *job = whole->tree->job;
    sbm_graph *graph = whole->deal->graph;
    if (graph->ranks) {
        SBM_TRY(sbm_ledger_share(&whole->ledger, graph));
        SBM_TRY(sbm_keyed_sums_share(&whole->pieces, graph));
    }
    finisher *rest = sbm_alloc(job, 1, sizeof *rest, "the edges between blocks");
    if (!rest)
        return SBM_ERROR_MEMORY;
    rest->whole = whole;
    for (advance(rest); rest->more;) {
        const uint64_t row = rest->key >> 32;
        if (rest->key >= SBM_BLOCK_KEY)
            finish_alike_blocks(rest);
        else if (row < whole->first_row[1])
            finish_degrees(rest, row / whole->ledger.sides);
        else
            finish_row(rest, row);
    }
    correct_waiting(rest);
    sbm_ledger_add_page(&whole->ledger, &rest->page);
    sbm_free(job, rest);
    return sbm_job_status(job);
}

sbm_status sbm_census_take(sbm_deal *deal, bool with_links, sbm_census *census)
{
    sbm_graph *graph = deal->graph;
    sbm_survey whole = {.deal = deal, .tree = &deal->nesting->tree};
    const uint64_t pieces = (uint64_t)deal->count * whole.tree->count[1];
    sbm_graph_hold_stops(graph);
    if (sbm_ledger_open(deal->nesting, with_links, census, &whole.ledger) == SBM_OK &&
        sbm_keyed_sums_open(graph->job, pieces, &whole.pieces) == SBM_OK &&
        sbm_survey_sets(&whole) == SBM_OK && finish_pieces(&whole) == SBM_OK)
        sbm_ledger_conclude(&whole.ledger);
    else
        sbm_census_close(census);
    sbm_graph_release_stops(graph);
    sbm_keyed_sums_close(&whole.pieces);
    sbm_ledger_close(&whole.ledger);
    return sbm_job_status(graph->job);
}

void sbm_census_close(sbm_census *census)
{
    if (!census->job)
        return;
    sbm_links_close(census->links);
    *census = (sbm_census){0};
}
