/* A short vector per node that points along what the current blocks do not explain.
 *
 * Each pass replaces a node's vector by the sum of its neighbours', less the echo of its own, then
 * centres and scales the vectors within each block. This is power iteration on the non-backtracking
 * operator, whose leading directions show blocks of any kind, down to the limit of detection
 * (Krzakala and others 2013). */
#ifndef SBM_SEARCH_EMBED_H
#define SBM_SEARCH_EMBED_H

#include "base/cpu.h"
#include "search/labelling.h"

enum {
    SBM_AXES = 7,
    SBM_VECTOR_LENGTH = 42 /* the root mean square, within each block */
};

typedef struct sbm_vector {
    int8_t axes[SBM_AXES];
    int8_t echo; /* how much of its neighbours' vectors it holds, in 127ths */
} sbm_vector;

/* True for a vector 14 times as long, squared, as unrelated neighbours would have made it. */
SBM_INLINE bool sbm_is_outlier(float square_length, int echo, const uint32_t *degrees)
{
    const float unit = ((float)echo + 0.5F) * SBM_VECTOR_LENGTH / INT8_MAX;
    return square_length > 14 * unit * unit * ((float)degrees[0] + (float)degrees[1] + 1);
}

typedef struct sbm_block_scale {
    float damping; /* added to a degree before dividing by it */
    float scale;
    float variance; /* of its edges, as a share of a sparse graph's */
    float growth;   /* in the last pass, as a multiple of what noise would give */
} sbm_block_scale;

typedef enum sbm_embed_mode {
    SBM_EMBED_ACROSS,  /* sum over all neighbours */
    SBM_EMBED_WITHIN,  /* only over those in the node's block */
    SBM_EMBED_PROFILE, /* start from a vector per block, so that one pass shows whom a node links to
                        */
    SBM_EMBED_DEGREE,  /* start from the degrees alone */
    /* As the first and the third, with each neighbour counted by how far the edge's weight is from
     * what the two blocks lead one to expect. */
    SBM_EMBED_WEIGHTS,
    SBM_EMBED_WEIGHT_PROFILE
} sbm_embed_mode;

typedef struct sbm_embedding {
    sbm_embed_mode mode;
    uint32_t blocks; /* 0 when closed */
    sbm_block_scale *scales;
    unsigned current;
    sbm_column vectors[2]; /* the current ones, and those of the pass before */
    uint64_t outliers;
} sbm_embedding;

sbm_status sbm_embedding_open(sbm_graph *graph, uint32_t blocks, sbm_embedding *embedding);
void sbm_embedding_close(sbm_graph *graph, sbm_embedding *embedding);

typedef struct sbm_embed_kernels {
    /* Opens the embedding, with random vectors. */
    sbm_status (*start)(sbm_labelling *labelling, sbm_embed_mode mode, uint64_t key,
                        sbm_embedding *embedding);
    sbm_status (*step)(sbm_labelling *labelling, sbm_embedding *embedding);
} sbm_embed_kernels;
SBM_DECLARE_KERNEL(const sbm_embed_kernels, sbm_embed);

#endif
