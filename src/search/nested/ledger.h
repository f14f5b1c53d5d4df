/* Turns the finished rows of a census into its lengths and its links. */
#ifndef SBM_SEARCH_NESTED_LEDGER_H
#define SBM_SEARCH_NESTED_LEDGER_H

#include "base/exact_sum.h"
#include "model/model.h"
#include "search/nested/census.h"

enum { SBM_MODEL_KINDS = SBM_COUNT(((sbm_census *)0)->length), SBM_PRICE_BITS = 12 };

typedef struct sbm_ledger_totals {
    sbm_exact cells[SBM_MODEL_KINDS], blocks[SBM_MODEL_KINDS];
    sbm_exact tiers[SBM_MAX_HEIGHT + 1];
    sbm_exact ends, degrees, classes; /* Σ ln e_r!, Σ ln d_i! and Σ ln η_rd! */
} sbm_ledger_totals;

typedef struct sbm_ledger {
    sbm_census *census;
    const sbm_tree *tree;
    const sbm_shape *shape;
    unsigned sides;
    /* The rows have each undirected edge only once, from its lower group, which halves the work. */
    bool halved;
    sbm_counting counting;
    const sbm_model *models[SBM_MODEL_KINDS];
    uint8_t *sizes[SBM_MAX_HEIGHT + 1]; /* children per group, or 0 to ask the tree; may be NULL */
    sbm_ledger_totals totals;
} sbm_ledger;

/* A small cell's cost, by model or at index 0 under the nested prior. Few of them differ. */
typedef struct sbm_price {
    uint64_t cell;
    int64_t cost[SBM_MODEL_KINDS];
} sbm_price;

/* One thread's part. It starts as zeros. */
typedef struct sbm_ledger_page {
    sbm_ledger_totals totals;
    sbm_price prices[2][1 << SBM_PRICE_BITS]; /* for tier 1, and for those above */
    sbm_link_writer writer;
} sbm_ledger_page;

/* Gives the census its `links`, if wanted. Close the ledger even after a failure. */
sbm_status sbm_ledger_open(const sbm_nesting *nesting, bool with_links, sbm_census *census,
                           sbm_ledger *ledger);
void sbm_ledger_close(sbm_ledger *ledger);

/* Some finished cells of a row. With links, the columns must rise, and sbm_links_end_row follow. */
void sbm_ledger_enter_cells(const sbm_ledger *ledger, sbm_ledger_page *page, unsigned tier,
                            sbm_block_id from, const sbm_link *cells, uint32_t count);
/* That `nodes` of some block have `degree` on some side. */
void sbm_ledger_enter_class(const sbm_ledger *ledger, sbm_ledger_page *page, uint32_t degree,
                            uint32_t nodes);
/* With the models' quick costs, which sbm_ledger_correct makes exact. */
void sbm_ledger_enter_block(const sbm_ledger *ledger, sbm_ledger_page *page, uint32_t size,
                            const int64_t ends[2]);

/* These are for one thread. The first takes one side of some blocks, and is quickest if they
 * are alike in size. */
sbm_status sbm_ledger_correct(sbm_ledger *ledger, const int64_t *size, const int64_t *ends,
                              uint32_t count);
void sbm_ledger_add_page(sbm_ledger *ledger, const sbm_ledger_page *page);
/* Collective: adds up what each rank has entered of its own sets. */
sbm_status sbm_ledger_share(sbm_ledger *ledger, sbm_graph *graph);
void sbm_ledger_conclude(const sbm_ledger *ledger);

#endif
