#include "store/weight_codec.h"

unsigned sbm_survey_weights(const double *weights, uint32_t count, uint32_t *excess,
                            sbm_weight_kind *kind)
{
    uint32_t taken = 0, bits = 0;
    for (; taken < count && sbm_is_count(weights[taken], SBM_MAX_COUNT); taken++)
        bits |= excess[taken] = (uint32_t)((int32_t)weights[taken] - 1);
    if (taken == count)
        return sbm_codec_width(bits + 1);
    *kind = SBM_MAX(*kind, SBM_WEIGHTS_POSITIVE);
    for (; taken < count; taken++)
        *kind = weights[taken] < 0 ? SBM_WEIGHTS_SIGNED : *kind;
    return SBM_REAL_WIDTH;
}

void sbm_pack_weights(const double *weights, const uint32_t *excess, unsigned width, uint32_t count,
                      uint8_t *packed)
{
    *packed++ = (uint8_t)width;
    if (width == SBM_REAL_WIDTH)
        memcpy(packed, weights, count * sizeof *weights);
    else
        sbm_pack(excess, width, count, packed);
}

void sbm_record_weights(const sbm_shape *shape, const sbm_record *record, double *weights)
{
    const uint8_t *packed = sbm_packed_weights(shape, record);
    const uint32_t count = record->count;
    const unsigned width = count ? *packed++ : 0;
    if (width == SBM_REAL_WIDTH)
        memcpy(weights, packed, count * sizeof *weights);
    else
        for (uint32_t i = 0; i < count; i++)
            weights[i] = 1 + (int32_t)sbm_unpack_one(packed, width, i, SBM_MAX_COUNT - 1);
}
