#include "model/weights/tables.h"

sbm_mark_tables sbm_mark_tables_in(float *memory, uint32_t blocks, unsigned sides, unsigned powers)
{
    const size_t each = sbm_mark_tables_bytes(blocks, 1, 1) / sizeof(float);
    sbm_mark_tables tables = {0};
    for (unsigned power = 0; power < powers; power++) {
        tables.powers[0][power] = memory + each * sides * power;
        tables.powers[1][power] = tables.powers[0][power] + each * (sides - 1);
    }
    return tables;
}

double sbm_fill_mark_tables(const sbm_weighting *weighting, sbm_cell_source source,
                            float *const link[2], const sbm_mark_tables *tables)
{
    const sbm_weight_law *law = weighting->law;
    const sbm_mark_terms usual = law->terms(weighting, weighting->usual);
    const size_t stride = sbm_stride(source.blocks);
    const bool directed = source.sides == 2;
    double sum = 0;
    for (uint32_t u = 0; u < source.blocks; u++) {
        for (uint32_t v = directed ? 0 : u; v < source.blocks; v++) {
            const bool twice = !directed && u == v;
            const sbm_mark_sums sums =
                sbm_add_sums((sbm_mark_sums){0}, source.sums(source.totals, u, v), twice ? 0.5 : 1);
            sbm_mark_terms terms = usual;
            if (sums.edges > 0) {
                terms = law->terms(weighting, sbm_shrunk_means(weighting, sums));
                sum += sbm_mark_likelihood(terms, sbm_add_sums(sums, weighting->usual, 1)) -
                       sbm_mark_likelihood(usual, weighting->usual);
            }
            /* Only differences between blocks count, and floats keep those better near 0. */
            const size_t at[2] = {v * stride + u, u * stride + v};
            for (unsigned side = 0; side < 2U - twice; side++) {
                link[side][at[side]] += (float)(terms.each - usual.each);
                tables->powers[side][0][at[side]] = (float)(terms.first - usual.first);
                if (law->powers > 1)
                    tables->powers[side][1][at[side]] = (float)(terms.second - usual.second);
            }
        }
    }
    return sum;
}
