#include "blocks/matrix.h"

enum { BASE = 1 << SBM_MATRIX_LOW_BITS };

void sbm_matrix_carry(sbm_matrix matrix)
{
    for (int64_t *cell = matrix.words; cell < matrix.words + matrix.high; cell++) {
        cell[matrix.high] += *cell / BASE;
        *cell %= BASE;
    }
}

void sbm_matrix_halve(sbm_matrix matrix)
{
    sbm_matrix_carry(matrix);
    for (int64_t *cell = matrix.words; cell < matrix.words + matrix.high; cell++)
        *cell += cell[matrix.high] % 2 * BASE;
    for (size_t i = 0; i < sbm_matrix_words(matrix); i++)
        matrix.words[i] /= 2;
}

void sbm_matrix_scale(sbm_matrix to, sbm_matrix from, int64_t factor)
{
    for (size_t i = 0; i < sbm_matrix_words(from); i++) {
        to.words[i] = 0;
        to.words[i + to.high] = from.words[i] * (to.high ? factor / BASE : factor);
    }
}

void sbm_matrix_to_floats(sbm_matrix matrix, bool transposed, float *table)
{
    enum { TILE = 16 };
    const size_t stride = matrix.stride;
    if (!transposed) {
        for (size_t i = 0; i < matrix.blocks * stride; i++)
            table[i] = (float)matrix.words[i];
        return;
    }
    for (size_t first = 0; first < matrix.blocks; first += TILE)
        for (size_t u = 0; u < matrix.blocks; u++)
            for (size_t v = first; v < SBM_MIN(first + TILE, matrix.blocks); v++)
                table[v * stride + u] = (float)matrix.words[u * stride + v];
}

void sbm_matrix_join(sbm_matrix matrix, sbm_block_id to, sbm_block_id from)
{
    for (unsigned side = 0; side < 2; side++) {
        const sbm_matrix_line filled = sbm_matrix_line_of(matrix, side, to);
        const sbm_matrix_line emptied = sbm_matrix_line_of(matrix, side, from);
        for (sbm_block_id t = 0; t < matrix.blocks; t++) {
            if (*sbm_line_cell(emptied, t)) {
                *sbm_line_cell(filled, t) += *sbm_line_cell(emptied, t);
                *sbm_line_cell(emptied, t) = 0;
            }
        }
    }
}

/* Every cell moves towards the start, so this works in place. */
void sbm_matrix_keep(sbm_matrix *matrix, const sbm_label *kept, uint32_t blocks)
{
    const sbm_matrix old = *matrix;
    *matrix = sbm_matrix_in(old.words, blocks, false);
    const size_t stride = matrix->stride;
    for (size_t r = 0; r < blocks; r++)
        for (size_t t = 0; t < stride; t++)
            old.words[r * stride + t] = t < blocks ? sbm_matrix_at(old, kept[r], kept[t]) : 0;
}
