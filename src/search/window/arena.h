/* A worker's scratch memory, taken and given back in stack order. A work set's search lives within
 * it, so what the search can do never depends on the cap. */
#ifndef SBM_SEARCH_WINDOW_ARENA_H
#define SBM_SEARCH_WINDOW_ARENA_H

#include <string.h>

#include "base/common.h"
#include "base/fence.h"

/* To give back all that was taken since some moment, assign the copy made then. */
typedef struct sbm_arena {
    char *next;
    size_t left;
} sbm_arena;

/* Not cleared. If there is no room, it returns NULL, as it then does for every later call. */
static inline void *sbm_arena_take(sbm_arena *arena, size_t count, size_t size)
{
    const size_t bytes = sbm_round_up(count * size, 64);
    if (!arena->next || bytes > arena->left) {
        *arena = (sbm_arena){0};
        return NULL;
    }
    sbm_fence(arena->next, count * size, bytes);
    arena->next += bytes;
    arena->left -= bytes;
    return arena->next - bytes;
}

static inline void *sbm_arena_zeros(sbm_arena *arena, size_t count, size_t size)
{
    void *memory = sbm_arena_take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

#endif
