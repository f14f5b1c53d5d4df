/* A record's weights follow its list: a byte that gives their width in bits, and then each one.
 * Counts are packed as the list is, less 1. A record with any other weight has doubles. */
#ifndef SBM_STORE_WEIGHT_CODEC_H
#define SBM_STORE_WEIGHT_CODEC_H

#include "store/codec.h"
#include "store/store.h"

enum { SBM_REAL_WIDTH = 64 };

/* With the byte for the width, and for at least one entry. A width that no record has gives a size
 * that none has. */
static inline size_t sbm_packed_weight_bytes(unsigned width, uint32_t count)
{
    return (width >= 1 && width <= 32) || width == SBM_REAL_WIDTH
               ? 1 + sbm_packed_bytes(width, count)
               : SIZE_MAX / 2;
}

/* The width, and then the weights. */
static inline const uint8_t *sbm_packed_weights(const sbm_shape *shape, const sbm_record *record)
{
    return record->packed + sbm_packed_bytes(shape->width, record->count);
}

/* Returns their width, and widens `kind` to include them. Unless that is SBM_REAL_WIDTH, `excess`
 * then has each one less 1. */
unsigned sbm_survey_weights(const double *weights, uint32_t count, uint32_t *excess,
                            sbm_weight_kind *kind);

void sbm_pack_weights(const double *weights, const uint32_t *excess, unsigned width, uint32_t count,
                      uint8_t *packed);

#endif
