/* A window of 64 bytes becomes masks with a bit for each byte. Its rows are then read from the
 * masks, so that no row has to wait for the one before it. */
#include "input/numbers.h"

#include "input/digits.h"
#include "input/real.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { WINDOW = 64 };

SBM_INLINE uint64_t bytes_equal(const char *window, char byte)
{
    uint64_t mask = 0;
#ifdef __AVX2__
    for (int i = 0; i < WINDOW; i += 32) {
        const __m256i part = _mm256_loadu_si256((const __m256i *)(window + i));
        const __m256i equal = _mm256_cmpeq_epi8(part, _mm256_set1_epi8(byte));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << i;
    }
#else
    for (int i = 0; i < WINDOW; i += 16) {
        sbm_bytes part;
        memcpy(&part, window + i, sizeof part);
        mask |= (uint64_t)sbm_byte_mask(part == (uint8_t)byte) << i;
    }
#endif
    return mask;
}

typedef struct marks {
    uint64_t line_ends; /* of the rows before anything that needs the general rules */
    uint64_t starts;    /* the first byte of each field */
    uint64_t stops;     /* the byte after each field */
} marks;

/* Moves the marks inside quotes that are only at the two ends of a field. Returns any others. */
SBM_INLINE uint64_t strip_quotes(marks *found, uint64_t quotes, uint64_t gaps)
{
    const uint64_t opening = quotes & found->starts;
    const uint64_t closing = quotes & found->stops >> 1;
    /* Adding a bit at a field's start carries it to the field's stop. */
    const uint64_t unpaired = ((~gaps + opening) & gaps) ^ closing << 1;
    const uint64_t empty = closing & (opening | opening << 1);
    found->starts ^= opening ^ opening << 1;
    found->stops ^= closing ^ closing << 1;
    return unpaired | empty | (quotes & ~(opening | closing));
}

SBM_INLINE marks find_marks(const char *window, char separator)
{
    const uint64_t feeds = bytes_equal(window, '\n');
    const uint64_t returns = bytes_equal(window, '\r');
    const uint64_t spaces = bytes_equal(window, ' ');
    const uint64_t line_ends = feeds | (returns & ~(feeds >> 1) & UINT64_MAX >> 1);
    uint64_t awkward = 0;
    uint64_t gaps = feeds | returns;
    if (separator == ' ') {
        gaps |= spaces | bytes_equal(window, '\t');
    } else {
        const uint64_t separators = bytes_equal(window, separator);
        gaps |= separators | (spaces & separators << 1);
        awkward |= separators & (gaps << 1 | 1); /* it closes an empty field */
    }
    const uint64_t after_gap = gaps << 1 | 1;
    marks found = {line_ends, ~gaps & after_gap, gaps & ~after_gap};
    const uint64_t quotes = bytes_equal(window, '"');
    if (quotes)
        awkward |= strip_quotes(&found, quotes, gaps);
    found.line_ends &= (awkward - 1) & ~awkward;
    return found;
}

SBM_INLINE unsigned nth_bit(uint64_t mask, uint32_t index)
{
    for (; index; index--)
        mask &= mask - 1;
    return (unsigned)__builtin_ctzll(mask);
}

SBM_INLINE bool surely_not_zero(const char *weight)
{
    if (*weight == '{') {
        for (; memcmp(weight, SBM_WEIGHT_KEY, strlen(SBM_WEIGHT_KEY)) != 0; weight++)
            if (sbm_is_line_end(*weight))
                return true;
        weight += strlen(SBM_WEIGHT_KEY);
    }
    weight += *weight == '-';
    while (*weight == '0' || *weight == '.')
        weight++;
    return *weight >= '1' && *weight <= '9';
}

typedef struct span {
    const char *text;
    size_t length;
} span;

SBM_INLINE span nth_field(const char *window, const marks *found, uint32_t column)
{
    const size_t start = nth_bit(found->starts, column);
    return (span){window + start, nth_bit(found->stops, column) - start};
}

SBM_INLINE bool read_weight(span field, double *weight)
{
    const uint64_t whole = sbm_id_number(field.text, field.length);
    *weight = (int32_t)whole;
    if (whole < SBM_ID_NUMBER_LIMIT)
        return whole != 0;
    return !memchr(field.text, ',', field.length) &&
           sbm_field_real(&(sbm_field){.text = field.text, .length = (uint32_t)field.length},
                          weight) &&
           *weight != 0;
}

#ifdef __AVX2__
/* Each half of a vector takes an id, right-aligned among zeros, and joins neighbouring groups of
 * digits: into twos, fours, eights, and the whole. */
SBM_INLINE bool read_ids(span source, span target, const sbm_row_shape *shape, uint32_t ends[2])
{
    static const int8_t align[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                     -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,
                                     6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
    if ((source.length | target.length) > 15)
        return false;
    const __m256i text = _mm256_loadu2_m128i((const void *)target.text, (const void *)source.text);
    const __m256i order = _mm256_loadu2_m128i((const void *)(align + target.length),
                                              (const void *)(align + source.length));
    const __m256i digits = _mm256_shuffle_epi8(_mm256_sub_epi8(text, _mm256_set1_epi8('0')), order);
    const __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
    const __m256i eights =
        _mm256_madd_epi16(_mm256_packus_epi32(fours, fours), _mm256_set1_epi32(1 << 16 | 10000));
    const __m256i ids = _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100000000)),
                                         _mm256_srli_epi64(eights, 32));
    const __m256i most =
        _mm256_set_epi64x(shape->most[1], shape->most[1], shape->most[0], shape->most[0]);
    const __m256i outside = _mm256_or_si256(
        _mm256_cmpgt_epi64(ids, most), _mm256_cmpgt_epi64(_mm256_set1_epi64x(shape->least), ids));
    const __m256i wrong = _mm256_or_si256(outside, _mm256_subs_epu8(digits, _mm256_set1_epi8(9)));
    const __m256i packed = _mm256_permutevar8x32_epi32(ids, _mm256_set1_epi64x(INT64_C(4) << 32));
    _mm_storel_epi64((void *)ends, _mm256_castsi256_si128(packed));
    return _mm256_testz_si256(wrong, wrong) && (source.text[0] != '0' || source.length == 1) &&
           (target.text[0] != '0' || target.length == 1);
}
#else
SBM_INLINE bool read_ids(span source, span target, const sbm_row_shape *shape, uint32_t ends[2])
{
    const uint64_t from = sbm_id_number(source.text, source.length);
    const uint64_t to = sbm_id_number(target.text, target.length);
    ends[0] = (uint32_t)from;
    ends[1] = (uint32_t)to;
    return from >= shape->least && to >= shape->least && from <= shape->most[0] &&
           to <= shape->most[1];
}
#endif

/* The columns are arguments, so that constants for them are folded into the loop. */
SBM_INLINE size_t read_rows(sbm_text *text, const sbm_row_shape *given, uint32_t source,
                            uint32_t target, uint32_t weight, bool kept, uint32_t *restrict ends,
                            size_t room)
{
    const sbm_row_shape shape = *given;
    const char *at = text->at;
    const char *const end = text->end;
    size_t rows = 0;
    for (uint64_t line_ends = 0; !line_ends && end - at >= WINDOW;) {
        const char *window = at;
        marks found = find_marks(window, shape.separator);
        if (!found.line_ends)
            break;
        for (line_ends = found.line_ends; line_ends; line_ends &= line_ends - 1) {
            const uint64_t row = line_ends ^ (line_ends - 1);
            if (rows == room || (uint32_t)__builtin_popcountll(found.starts & row) != shape.width ||
                !read_ids(nth_field(window, &found, source), nth_field(window, &found, target),
                          &shape, ends + 2 * rows) ||
                (weight != SBM_NO_COLUMN &&
                 !(kept ? read_weight(nth_field(window, &found, weight), shape.weights + rows)
                        : surely_not_zero(nth_field(window, &found, weight).text))))
                break;
            rows++;
            at = window + __builtin_ctzll(line_ends) + 1;
            found.starts &= ~row;
            found.stops &= ~row;
        }
    }
    text->at = at;
    text->line += rows;
    return rows;
}

size_t SBM_KERNEL(sbm_read_numbers)(sbm_text *text, const sbm_row_shape *shape, uint32_t *ends,
                                    size_t room)
{
    const bool first = shape->columns[0] == 0 && shape->columns[1] == 1;
    if (first && shape->weight == SBM_NO_COLUMN)
        return read_rows(text, shape, 0, 1, SBM_NO_COLUMN, false, ends, room);
    if (first && shape->weight == 2)
        return shape->weights ? read_rows(text, shape, 0, 1, 2, true, ends, room)
                              : read_rows(text, shape, 0, 1, 2, false, ends, room);
    return read_rows(text, shape, shape->columns[0], shape->columns[1], shape->weight,
                     shape->weights != NULL, ends, room);
}
