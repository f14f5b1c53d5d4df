/* The inner loops of the sort, from tokens to keys and from keys to lists.
 *
 * A key is (list << width | neighbour). A node's list is its number, or if the graph is directed,
 * twice that for its out-list and one more for its in-list. */
#ifndef SBM_INGEST_KEYS_H
#define SBM_INGEST_KEYS_H

#include "base/cpu.h"
#include "ingest/number_set.h"

enum { SBM_TAGGED_KEY_BITS = 40, SBM_KEY_TAG_SHIFT = 43 };

typedef struct sbm_key_maker {
    const sbm_number_cell *cells;
    const uint32_t *translation; /* the nodes of this epoch's table tokens */
    unsigned width;
    bool directed;
} sbm_key_maker;

typedef struct sbm_key_kernels {
    /* Overwrites the tokens, and returns the number of keys: two for each pair but the loops. */
    size_t (*make)(const sbm_key_maker *maker, uint32_t *tokens, size_t pairs, uint64_t *keys);

    /* Sorts keys below 2^bits, and returns whichever of the two arrays holds the result. With at
     * most SBM_TAGGED_KEY_BITS, they may also carry a tag from bit SBM_KEY_TAG_SHIFT up. */
    uint64_t *(*sort)(uint64_t *keys, uint64_t *scratch, size_t count, unsigned bits);

    /* Adds `base` to one or more sorted keys, drops repeats, and cuts them into neighbours and
     * lists. Each list overwrites a key, as (list << 32 | the end of its neighbours). Returns the
     * number of lists. */
    size_t (*cut)(uint64_t *keys, size_t count, uint64_t base, unsigned width,
                  uint32_t *neighbours);
} sbm_key_kernels;

SBM_DECLARE_KERNEL(const sbm_key_kernels, sbm_keys);

#endif
