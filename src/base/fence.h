/* The address sanitizer guards only the ends of the C library's blocks. These show it the ends of
 * ours, and do nothing in any other build. */
#ifndef SBM_BASE_FENCE_H
#define SBM_BASE_FENCE_H

#include <stddef.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define SBM_FENCED
#endif
#endif

/* Of the `room` bytes at `memory`, only the first `used` may be touched from now on. */
static inline void sbm_fence(const char *memory, size_t used, size_t room)
{
#ifdef SBM_FENCED
    __asan_unpoison_memory_region(memory, used);
    __asan_poison_memory_region(memory + used, room - used);
#else
    (void)memory, (void)used, (void)room;
#endif
}

#endif
