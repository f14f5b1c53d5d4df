/* Integer totals for the ordered pairs of a few blocks. Only this file and matrix.c know how they
 * are laid out: to a pass or a checkpoint, a matrix is so many words that add.
 *
 * A *narrow* matrix has a word per cell. A *wide* one has two, for totals that could overflow. */
#ifndef SBM_BLOCKS_MATRIX_H
#define SBM_BLOCKS_MATRIX_H

#include "blocks/block.h"
#include "blocks/tally.h"

/* A wide cell is low + high × 2^20. The low word has room for 2^43 additions between carries. */
enum { SBM_MATRIX_LOW_BITS = 20 };

typedef struct sbm_matrix {
    int64_t *words;
    uint32_t blocks, stride;
    size_t high; /* from a cell's low word to its high one, or 0 if the matrix is narrow */
} sbm_matrix;

/* `words` is the caller's, and all zeros is an empty matrix. With NULL, it is only a shape. */
static inline sbm_matrix sbm_matrix_in(int64_t *words, uint32_t blocks, bool wide)
{
    const uint32_t stride = sbm_stride(blocks);
    return (sbm_matrix){words, blocks, stride, wide ? (size_t)blocks * stride : 0};
}

static inline size_t sbm_matrix_words(sbm_matrix matrix)
{
    return (size_t)matrix.blocks * matrix.stride + matrix.high;
}

/* The same shape in other words, such as a worker's sums. */
SBM_INLINE sbm_matrix sbm_matrix_like(sbm_matrix matrix, int64_t *words)
{
    matrix.words = words;
    return matrix;
}

/* The words that hold the matrix, to be saved or summed into. */
static inline int64_t *sbm_matrix_data(sbm_matrix matrix)
{
    return matrix.words;
}

SBM_INLINE void sbm_matrix_add(sbm_matrix matrix, sbm_block_id from, sbm_block_id to,
                               int64_t amount)
{
    int64_t *cell = matrix.words + (size_t)from * matrix.stride + to;
    if (__builtin_expect(matrix.high != 0, 0)) {
        cell[matrix.high] += amount >> SBM_MATRIX_LOW_BITS;
        amount &= (1 << SBM_MATRIX_LOW_BITS) - 1;
    }
    *cell += amount;
}

/* Adds a node's edges, as `share` of a member of `block`. An undirected node passes its one tally
 * as both. */
SBM_INLINE void sbm_matrix_add_node(sbm_matrix matrix, sbm_block_id block, int64_t share,
                                    const sbm_tally *out, const sbm_tally *in)
{
    for (uint32_t i = 0; i < out->count; i++)
        sbm_matrix_add(matrix, block, out->blocks[i], share * out->weight[out->blocks[i]]);
    for (uint32_t i = 0; i < in->count; i++)
        sbm_matrix_add(matrix, in->blocks[i], block, share * in->weight[in->blocks[i]]);
}

/* Follows a pass's additions to a wide matrix, before it is read. */
void sbm_matrix_carry(sbm_matrix matrix);

/* A cell, rounded once, so that wide and narrow matrices agree to the bit. */
SBM_INLINE double sbm_matrix_real(sbm_matrix matrix, sbm_block_id from, sbm_block_id to)
{
    const int64_t *cell = matrix.words + (size_t)from * matrix.stride + to;
    return (double)*cell +
           (matrix.high ? (double)cell[matrix.high] * (1 << SBM_MATRIX_LOW_BITS) : 0);
}

/* Rounds down. No cell may be below 0. */
void sbm_matrix_halve(sbm_matrix matrix);

/* Sets `to` to `from` times `factor`. `from` is narrow, and `factor` is a multiple of 2^20. */
void sbm_matrix_scale(sbm_matrix to, sbm_matrix from, int64_t factor);

/* The rest is for narrow matrices. */

/* A block's row, or for side 1 its column. */
typedef struct sbm_matrix_line {
    int64_t *first;
    size_t step;
} sbm_matrix_line;

SBM_INLINE sbm_matrix_line sbm_matrix_line_of(sbm_matrix matrix, unsigned side, sbm_block_id block)
{
    const size_t stride = matrix.stride;
    return (sbm_matrix_line){matrix.words + block * (side ? 1 : stride), side ? stride : 1};
}

SBM_INLINE int64_t *sbm_line_cell(sbm_matrix_line line, sbm_block_id other)
{
    return line.first + other * line.step;
}

SBM_INLINE int64_t sbm_matrix_at(sbm_matrix matrix, sbm_block_id from, sbm_block_id to)
{
    return matrix.words[(size_t)from * matrix.stride + to];
}

/* Fills a table that has a row of sbm_stride(blocks) for each block. */
void sbm_matrix_to_floats(sbm_matrix matrix, bool transposed, float *table);

/* Moves the row and the column of `from` into those of `to`. */
void sbm_matrix_join(sbm_matrix matrix, sbm_block_id to, sbm_block_id from);

/* Keeps only the blocks listed, which rise, and numbers them from 0. */
void sbm_matrix_keep(sbm_matrix *matrix, const sbm_label *kept, uint32_t blocks);

#endif
