#include "pass/reservoir.h"

#include <string.h>

/* Floyd's algorithm, on a bitmap, which then lists the draws in order. */
static void draw_dense(sbm_random *random, uint32_t population, uint32_t size, uint32_t *drawn,
                       uint64_t *taken)
{
    const uint32_t words = sbm_divide_up(population, 64);
    memset(taken, 0, words * sizeof *taken);
    for (uint32_t last = population - size; last < population; last++) {
        uint32_t pick = (uint32_t)sbm_random_below(random, (uint64_t)last + 1);
        if (taken[pick / 64] >> pick % 64 & 1)
            pick = last;
        taken[pick / 64] |= UINT64_C(1) << pick % 64;
    }
    for (uint32_t word = 0; word < words; word++)
        for (uint64_t bits = taken[word]; bits; bits &= bits - 1)
            *drawn++ = word * 64 + (uint32_t)__builtin_ctzll(bits);
}

/* Draws until `size` differ, into a hash table whose slots and runs are in order of value. It holds
 * value + 1, and a run that starts in the last home slot has `size` more to grow into. */
static void draw_sparse(sbm_random *random, uint32_t population, uint32_t size, uint32_t *drawn,
                        uint32_t *table)
{
    const uint32_t homes = 3 * size;
    const uint64_t scale = ((uint64_t)homes << 32) / population;
    memset(table, 0, ((size_t)homes + size) * sizeof *table);
    for (uint32_t count = 0; count < size;) {
        uint32_t entry = (uint32_t)sbm_random_below(random, population) + 1;
        uint32_t *slot = table + ((entry - 1) * scale >> 32);
        while (*slot && *slot < entry)
            slot++;
        if (*slot == entry)
            continue;
        for (count++; entry; slot++) {
            const uint32_t displaced = *slot;
            *slot = entry;
            entry = displaced;
        }
    }
    for (uint32_t count = 0; count < size; table++) {
        drawn[count] = *table - 1;
        count += *table != 0;
    }
}

uint32_t sbm_reservoir_draw(sbm_random *random, uint32_t population, uint32_t size, uint32_t *drawn,
                            uint64_t *scratch)
{
    size = SBM_MIN(size, population);
    if (population / 128 <= size)
        draw_dense(random, population, size, drawn, scratch);
    else if (size > 0)
        draw_sparse(random, population, size, drawn, (uint32_t *)scratch);
    return size;
}

/* Floyd's algorithm again. */
void sbm_reservoir_fill(sbm_reservoir *reservoir, sbm_random *random, uint32_t population,
                        uint32_t size)
{
    reservoir->count = size = SBM_MIN(size, population);
    const sbm_reservoir local = *reservoir;
    sbm_random stream = *random;
    memset(local.table, 0, local.slots * sizeof *local.table);
    for (uint32_t i = 0; i < size; i++)
        local.drawn[i] = (uint32_t)sbm_random_below(&stream, (uint64_t)population - size + i + 1);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t *slot = sbm_reservoir_find(&local, local.drawn[i]);
        if (*slot)
            slot = sbm_reservoir_find(&local, local.drawn[i] = population - size + i);
        *slot = i + 1;
    }
    *random = stream;
}
