/* The dense estimator: the nodes' memberships, their totals, and the passes that update both. */
#ifndef SBM_ESTIMATE_ESTIMATOR_H
#define SBM_ESTIMATE_ESTIMATOR_H

#include "base/cpu.h"
#include "base/writer.h"
#include "model/likelihood.h"
#include "pass/pass.h"

/* A label is the node's likeliest block. Most nodes are certain of it, and neighbours then read
 * nothing else; this bit says that the node's slots hold more. */
enum { SBM_UNSURE = 0x8000 };

enum { SBM_LABELS, SBM_SLOTS, SBM_DEGREES }; /* the columns of its passes */

/* Belief propagation is screened only where a run's findings fit in this. */
#define SBM_MOST_NEWS_BYTES (2 * SBM_MIB)

typedef struct sbm_estimator {
    sbm_graph *graph; /* NULL when closed */
    sbm_column *labels;
    sbm_column slots;
    unsigned slot_count;
    sbm_soft_totals totals;
    sbm_soft_tables tables;
    int64_t *members;   /* the nodes whose likeliest block each is */
    int64_t *strata[2]; /* as totals.weight, with each node wholly in its likeliest block */
    float *base[2];     /* Σ_v (the weight of v) × pair(u, v), as it changes during a pass */
    double *negentropy; /* τ ln τ, for each weight of a slot */
    double bound;       /* at the totals, which may be estimates */
    sbm_writer undo;    /* the old memberships of the nodes that this pass has changed */
} sbm_estimator;

/* How many memberships a node keeps: fewer on a larger graph. */
unsigned sbm_slots_for(const sbm_shape *shape, uint32_t blocks);
size_t sbm_estimator_table_bytes(const sbm_graph *graph, uint32_t blocks, unsigned powers);

/* Takes `labels` as its own until it is closed. The caller then fills in the links and the marks,
 * and calls sbm_estimator_maximise. `shape` gives the model, the blocks and the visible share. */
sbm_status sbm_estimator_open(sbm_graph *graph, sbm_column *labels, sbm_soft_totals shape,
                              unsigned slot_count, sbm_estimator *estimator);
void sbm_estimator_close(sbm_estimator *estimator);

/* Fills them in from the totals of the labels. */
void sbm_estimator_take_totals(sbm_estimator *estimator, const sbm_partition *hard);

/* Leaves each node wholly in its likeliest block, so that the labels are plain again. */
sbm_status sbm_estimator_harden(sbm_estimator *estimator);

/* Sums what needs no pass. If `with_pairs` is false, totals.pairs stays as it is. */
sbm_status sbm_estimator_measure(sbm_estimator *estimator, bool with_pairs);
/* The M step, which sets `bound`. */
sbm_status sbm_estimator_maximise(sbm_estimator *estimator);

/* What the bound gains over that of a single block. */
double sbm_estimator_gain(const sbm_estimator *estimator);

/* Estimates the blocks' weights from one reservoir of nodes, or one for each of two modes. Each
 * node stands for its share of its likeliest block. `weights` has a row per side. */
sbm_status sbm_estimator_weigh_controls(const sbm_estimator *estimator, uint32_t size, uint64_t key,
                                        double *weights);

/* A node's weight on one side. */
SBM_INLINE uint32_t sbm_node_weight(const sbm_soft_totals *totals, const uint32_t *degrees,
                                    unsigned side)
{
    return totals->model->degree_corrected ? degrees[side] : 1;
}

/* Copies node i's memberships out of the two columns, and returns how many it has. */
SBM_INLINE unsigned sbm_read_slots(const void *labels, const void *slots, unsigned slot_count,
                                   size_t i, sbm_slot *found)
{
    const sbm_label label = ((const sbm_label *)labels)[i];
    if (!(label & SBM_UNSURE)) {
        found[0] = (sbm_slot){label, SBM_ONE};
        return 1;
    }
    const sbm_slot *from = (const sbm_slot *)slots + i * slot_count;
    unsigned count = 0;
    do
        found[count] = from[count];
    while (++count < slot_count && from[count].weight);
    return count;
}

#endif
