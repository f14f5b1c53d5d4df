#include "ingest/keys.h"

#include "ingest/collector.h"

enum { MOST_DIGIT_BITS = 11, MOST_DIGITS = 1 << MOST_DIGIT_BITS };

static size_t make(const sbm_key_maker *maker, uint32_t *tokens, size_t pairs, uint64_t *keys)
{
    const sbm_key_maker from = *maker;
    for (size_t i = 0; i < 2 * pairs; i++)
        tokens[i] = tokens[i] & SBM_TABLE_TOKEN ? from.translation[tokens[i] - SBM_TABLE_TOKEN]
                                                : sbm_number_set_rank(from.cells, tokens[i]);

    const unsigned shift = from.width + from.directed;
    const uint64_t incoming = (uint64_t)from.directed << from.width;
    size_t count = 0;
    for (size_t i = 0; i < pairs; i++) {
        const uint64_t source = tokens[2 * i], target = tokens[2 * i + 1];
        keys[count] = source << shift | target;
        keys[count + 1] = target << shift | incoming | source;
        count += source == target ? 0 : 2;
    }
    return count;
}

/* A radix sort from the least significant digit. Each pass counts the digits of the next. */
static uint64_t *sort(uint64_t *keys, uint64_t *scratch, size_t count, unsigned bits)
{
    if (bits == 0)
        return keys;
    const unsigned passes = (unsigned)sbm_divide_up(bits, MOST_DIGIT_BITS);
    const unsigned digit_bits = (unsigned)sbm_divide_up(bits, passes);
    const uint32_t mask = (UINT32_C(1) << digit_bits) - 1;
    uint32_t counts[MOST_DIGITS] = {0}, places[MOST_DIGITS];
    for (size_t i = 0; i < count; i++)
        counts[keys[i] & mask]++;

    for (unsigned shift = 0; shift < bits; shift += digit_bits) {
        uint32_t place = 0;
        for (uint32_t digit = 0; digit <= mask; digit++) {
            places[digit] = place;
            place += counts[digit];
            counts[digit] = 0;
        }
        if (shift + digit_bits < bits) {
            for (size_t i = 0; i < count; i++) {
                const uint64_t key = keys[i], high = key >> shift;
                scratch[places[high & mask]++] = key;
                counts[high >> digit_bits & mask]++;
            }
        } else {
            for (size_t i = 0; i < count; i++)
                scratch[places[keys[i] >> shift & mask]++] = keys[i];
        }
        uint64_t *sorted = scratch;
        scratch = keys;
        keys = sorted;
    }
    return keys;
}

static size_t cut(uint64_t *keys, size_t count, uint64_t base, unsigned width, uint32_t *neighbours)
{
    const uint64_t mask = (UINT64_C(1) << width) - 1;
    uint64_t previous = base + keys[0];
    size_t lists = 0, kept = 1;
    neighbours[0] = (uint32_t)(previous & mask);
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = base + keys[i];
        keys[lists] = previous >> width << 32 | kept;
        lists += (key ^ previous) > mask;
        neighbours[kept] = (uint32_t)(key & mask);
        kept += key != previous;
        previous = key;
    }
    keys[lists] = previous >> width << 32 | kept;
    return lists + 1;
}

const sbm_key_kernels SBM_KERNEL(sbm_keys) = {make, sort, cut};
