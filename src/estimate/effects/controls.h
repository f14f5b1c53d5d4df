/* The controls of one pass: a few panels, each of which stands for all the nodes.
 *
 * A panel is stratified by block. Within one, a node is drawn by its degree, its θ and its
 * membership, and weighs the inverse of that chance. So hubs add next to no noise. All the panels
 * together use each node about as often as it should be. A run of nodes shares a panel, which lets
 * vector lanes take eight of them at once, and keeps it in the cache. */
#ifndef SBM_ESTIMATE_EFFECTS_CONTROLS_H
#define SBM_ESTIMATE_EFFECTS_CONTROLS_H

#include "estimate/effects/effects.h"

enum { SBM_PANEL_NODES = 32 /* that share one */ };

/* All the panels together, unless one alone is larger. */
#define SBM_PANELS_BYTES (2 * SBM_MIB)

typedef struct sbm_control {
    uint32_t node;
    float weight;
    float sides[]; /* as the node has them, and then its values */
} sbm_control;

typedef struct sbm_controls {
    uint32_t panels;
    size_t width;     /* of a control */
    uint32_t *starts; /* of each block's stratum in a panel, and then the panel's size */
    uint32_t *pinned; /* a member of each block, chosen at random */
    char *data;
} sbm_controls;

static inline size_t sbm_control_bytes(const sbm_covariates *covariates, unsigned sides)
{
    return sizeof(sbm_control) +
           (sides * (1 + (size_t)covariates->terms.count) + covariates->terms.values) *
               sizeof(float);
}

/* About `size` for each panel, or SBM_RESERVOIR_ALL. Also brings effects->slots up to date. Close
 * them even after a failure. */
sbm_status sbm_controls_draw(sbm_effects *effects, uint32_t size, uint64_t key,
                             sbm_controls *controls);
void sbm_controls_close(sbm_job *job, sbm_controls *controls);

#endif
