#include "base/pool.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "base/budget.h"

/* A batch of a pass can take less time than waking a thread does, so waiters yield before they
 * sleep. Yielding, unlike spinning, costs little when threads outnumber cores. */
enum { YIELDS = 400 };

typedef struct worker {
    sbm_pool *pool;
    pthread_t thread;
} worker;

struct sbm_pool {
    sbm_job *job;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint started, finished; /* tasks posted, and task runs that the threads have ended */
    sbm_task *task;                /* NULL tells the threads to end */
    void *context;
    unsigned threads;
    worker workers[];
};

/* The calling thread may be the only one that can hear a request to stop, so it polls as it waits.
 */
static void wait_and_poll(sbm_pool *pool)
{
    enum { SECOND = 1000 * 1000 * 1000, WAIT = SECOND / 20 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + WAIT) / SECOND;
    until.tv_nsec = (until.tv_nsec + WAIT) % SECOND;
    if (pthread_cond_timedwait(&pool->changed, &pool->lock, &until) == ETIMEDOUT)
        (void)sbm_job_poll(pool->job);
}

static void await(sbm_pool *pool, atomic_uint *counter, unsigned value, bool polling)
{
    for (int i = 0; i < YIELDS; i++) {
        if (atomic_load(counter) == value)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(counter) != value)
        if (polling)
            wait_and_poll(pool);
        else
            pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void advance(sbm_pool *pool, atomic_uint *counter)
{
    atomic_fetch_add(counter, 1);
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument)
{
    worker *self = argument;
    sbm_pool *pool = self->pool;
    for (unsigned turn = 1;; turn++) {
        await(pool, &pool->started, turn, false);
        if (!pool->task)
            return NULL;
        pool->task(pool->context, (unsigned)(self - pool->workers) + 1);
        advance(pool, &pool->finished);
    }
}

static sbm_status add_thread(sbm_pool *pool)
{
    SBM_TRY(sbm_charge(pool->job, SBM_STACK_BYTES, "the threads' stacks"));
    worker *added = &pool->workers[pool->threads];
    added->pool = pool;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SBM_STACK_BYTES);
    const int failure = pthread_create(&added->thread, &attributes, serve, added);
    pthread_attr_destroy(&attributes);
    if (failure) {
        sbm_refund(pool->job, SBM_STACK_BYTES);
        errno = failure;
        return sbm_fail_errno(pool->job, "cannot start a thread (try fewer --threads)");
    }
    pool->threads++;
    return SBM_OK;
}

sbm_pool *sbm_pool_create(sbm_job *job, unsigned workers)
{
    sbm_pool *pool = sbm_alloc(job, 1, sizeof *pool + workers * sizeof(worker), "the threads");
    if (!pool)
        return NULL;
    pool->job = job;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    while (pool->threads + 1 < workers) {
        if (add_thread(pool) != SBM_OK) {
            sbm_pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void sbm_pool_destroy(sbm_pool *pool)
{
    if (!pool)
        return;
    pool->task = NULL;
    advance(pool, &pool->started);
    for (unsigned i = 0; i < pool->threads; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    sbm_refund(pool->job, pool->threads * SBM_STACK_BYTES);
    sbm_free(pool->job, pool);
}

static sbm_status run(sbm_pool *pool, sbm_task *task, void *context, bool polling)
{
    pool->task = task;
    pool->context = context;
    advance(pool, &pool->started);
    task(context, 0);
    await(pool, &pool->finished, atomic_load(&pool->started) * pool->threads, polling);
    return sbm_job_status(pool->job);
}

sbm_status sbm_pool_run(sbm_pool *pool, sbm_task *task, void *context)
{
    return run(pool, task, context, pool->job->runtime.calling_thread_only);
}

sbm_status sbm_pool_run_unpolled(sbm_pool *pool, sbm_task *task, void *context)
{
    return run(pool, task, context, false);
}
