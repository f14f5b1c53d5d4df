#include "base/budget.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/fence.h"

/* Each allocation starts with its charged size. Large ones are mapped directly: the C library's
 * heap would keep them resident after they were freed. */
enum { HEADER = 64, PAGE = 4096, MAP_FROM = 32 * 1024, HUGE_FROM = 2 * 1024 * 1024 };

size_t sbm_budget_left(sbm_job *job)
{
    return job->runtime.memory - atomic_load(&job->charged);
}

static bool try_charge(sbm_job *job, size_t bytes)
{
    size_t charged = atomic_load(&job->charged);
    while (bytes <= job->runtime.memory - charged)
        if (atomic_compare_exchange_weak(&job->charged, &charged, charged + bytes))
            return true;
    return false;
}

sbm_status sbm_charge(sbm_job *job, size_t bytes, const char *what)
{
    while (!try_charge(job, bytes)) {
        if (job->reclaim && job->reclaim(job->reclaim_owner))
            continue;
        const size_t now = atomic_load(&job->charged) / SBM_MIB + bytes / SBM_MIB + 2;
        const size_t needed = SBM_MAX(now, sbm_divide_up(job->enough, SBM_MIB));
        return sbm_fail(job, SBM_ERROR_MEMORY,
                        "the memory cap of %zuM cannot hold %s; use --memory %zuM or more",
                        (size_t)(job->runtime.memory / SBM_MIB), what, needed);
    }
    return SBM_OK;
}

void sbm_refund(sbm_job *job, size_t bytes)
{
    atomic_fetch_sub(&job->charged, bytes);
}

static size_t footprint(size_t bytes)
{
    const size_t small = sbm_round_up(bytes + HEADER, HEADER);
    return small < MAP_FROM ? small : sbm_round_up(small, PAGE);
}

/* `charge` is charged already, and is refunded if the system has no memory. */
static void *obtain(sbm_job *job, size_t bytes, size_t charge)
{
    char *block = NULL;
    if (charge < MAP_FROM) {
        block = aligned_alloc(HEADER, charge);
        if (block)
            memset(block, 0, charge);
    } else {
        block = mmap(NULL, charge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED)
            block = NULL;
        else if (charge >= HUGE_FROM)
            (void)madvise(block, charge, MADV_HUGEPAGE);
    }
    if (!block) {
        sbm_refund(job, charge);
        return NULL;
    }
    memcpy(block, &charge, sizeof charge);
    sbm_fence(block, HEADER + bytes, charge);
    return block + HEADER;
}

void *sbm_alloc(sbm_job *job, size_t count, size_t size, const char *what)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2;
    bytes = footprint(bytes);
    if (sbm_charge(job, bytes, what) != SBM_OK)
        return NULL;
    void *memory = obtain(job, count * size, bytes);
    if (!memory)
        sbm_record_failure(job, SBM_ERROR_MEMORY,
                           "the system has no memory for %s (%zu bytes); try a lower --memory",
                           what, bytes);
    return memory;
}

void *sbm_alloc_spare(sbm_job *job, size_t bytes)
{
    const size_t charge = footprint(bytes);
    return try_charge(job, charge) ? obtain(job, bytes, charge) : NULL;
}

void sbm_free(sbm_job *job, void *memory)
{
    if (!memory)
        return;
    char *block = (char *)memory - HEADER;
    size_t bytes = 0;
    memcpy(&bytes, block, sizeof bytes);
    sbm_fence(block, bytes, bytes);
    if (bytes < MAP_FROM)
        free(block);
    else
        (void)munmap(block, bytes);
    sbm_refund(job, bytes);
}
