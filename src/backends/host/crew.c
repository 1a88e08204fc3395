#include "backends/host/crew.h"

#include "base/clock.h"
#include "kernels/host.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/*
 * Waking a thread takes tens of microseconds, so each side polls for about that long before it sleeps. But
 * not on a processor that the other side needs: each would wait out the other's polling.
 */
#define THREAD_POLL_NS (100 * NS_PER_US)
#define WAIT_POLL_NS (50 * NS_PER_US)

typedef struct Job {
    HostKernel *kernel;
    KernelArgs args;
    bool stamp_start;
    bool stamp_end;
    int64_t start_ns;
    int64_t end_ns;
} Job;

typedef struct Lane {
    int number;
    struct Lane *next;

    /* Changed under the crew's lock: ended <= started <= released <= count, and one job runs at a time. */
    Job jobs[LANE_WORK_MAX];
    int count;
    atomic_int released;
    int started;
    atomic_int ended;

    /* Parts, counted over the lane's life. Taking one needs no lock, and holds `started` still. */
    _Atomic uint64_t offered;
    _Atomic uint64_t taken;
    _Atomic uint64_t done;
} Lane;

typedef struct Thread {
    Crew *crew;
    pthread_t id;
    int processor;
    atomic_bool asleep;
    sem_t alarm;
} Thread;

struct Crew {
    hwloc_topology_t topology;
    pthread_mutex_t lock;
    pthread_cond_t lane_ended;
    _Atomic(Lane *) lanes; /* only ever added to, at the front */
    Thread *threads;
    int thread_count;
    int awake;
    atomic_int caller; /* the processor on which work was last submitted */
    atomic_int spared; /* the processor whose thread takes no work for now, or UNKNOWN */
    atomic_bool stopping;
};

static uint64_t parts_left(const Crew *crew)
{
    uint64_t parts = 0;
    for (const Lane *lane = crew->lanes; lane; lane = lane->next)
        parts += lane->offered - lane->done;
    return parts;
}

static bool is_spared(const Thread *thread)
{
    return thread->processor == thread->crew->spared;
}

static bool holds_up_caller(const Thread *thread)
{
    if (thread->processor != thread->crew->caller)
        return false;
    for (const Lane *lane = thread->crew->lanes; lane; lane = lane->next)
        if (lane->ended < lane->released)
            return false;
    return true;
}

static bool holds_up_thread(const Crew *crew)
{
    int here = sched_getcpu();
    for (const Thread *thread = crew->threads; thread < crew->threads + crew->thread_count; thread++)
        if (thread->processor == here)
            return !thread->asleep && !is_spared(thread);
    return false;
}

static void wake(Thread *thread)
{
    thread->asleep = false;
    thread->crew->awake++;
    sem_post(&thread->alarm);
}

/* Wakes a thread for each part. The one on the caller's processor goes last, as it displaces the caller. */
static void wake_enough(Crew *crew)
{
    int wanted = (int)MIN(parts_left(crew), (uint64_t)crew->thread_count);
    int here = sched_getcpu();
    for (int last = 0; last < 2; last++)
        for (int i = 0; i < crew->thread_count && crew->awake < wanted; i++)
            if (crew->threads[i].asleep && !is_spared(&crew->threads[i]) &&
                (last || crew->threads[i].processor != here))
                wake(&crew->threads[i]);
}

static void start_next_job(Lane *lane)
{
    if (lane->started > lane->ended || lane->started == lane->released)
        return;
    const Job *job = &lane->jobs[lane->started++];
    lane->offered += job->args.items;
}

static void end_job(Crew *crew, Lane *lane, Job *job)
{
    job->end_ns = clock_measure_ns();
    pthread_mutex_lock(&crew->lock);
    bool was_last = ++lane->ended == lane->count;
    start_next_job(lane);
    wake_enough(crew);
    pthread_mutex_unlock(&crew->lock);
    if (was_last)
        pthread_cond_signal(&crew->lane_ended);
}

/* False if the lane has no part to take. */
static bool run_part(Crew *crew, Lane *lane)
{
    uint64_t ticket = lane->taken;
    int64_t now_ns;
    do {
        if (ticket >= lane->offered)
            return false;
        /* Read before the first part is taken, and so before any thread can have begun another. */
        now_ns = clock_measure_ns();
    } while (!atomic_compare_exchange_weak(&lane->taken, &ticket, ticket + 1));

    Job *job = &lane->jobs[lane->started - 1];
    uint64_t end = lane->offered;
    uint32_t item = (uint32_t)(job->args.items - (end - ticket));
    if (item == 0)
        job->start_ns = now_ns;
    job->kernel(&job->args, item);
    if (++lane->done == end)
        end_job(crew, lane, job);
    return true;
}

static void sleep_until_needed(Thread *thread)
{
    Crew *crew = thread->crew;
    pthread_mutex_lock(&crew->lock);
    bool needed = crew->stopping;
    for (const Lane *lane = crew->lanes; lane; lane = lane->next)
        needed |= lane->taken < lane->offered && !is_spared(thread);
    thread->asleep = !needed;
    crew->awake -= !needed;
    if (is_spared(thread))
        wake_enough(crew); /* it may have been counted on */
    pthread_mutex_unlock(&crew->lock);
    while (!needed && sem_wait(&thread->alarm) != 0) {
    }
}

static void *serve(void *argument)
{
    Thread *thread = argument;
    Crew *crew = thread->crew;
    hwloc_bitmap_t processor = hwloc_bitmap_alloc();
    hwloc_bitmap_only(processor, (unsigned)thread->processor);
    hwloc_set_cpubind(crew->topology, processor, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(processor);

    while (!crew->stopping) {
        int64_t until_ns = clock_deadline_ns() + THREAD_POLL_NS;
        bool worked = false;
        while (!worked && !is_spared(thread) && !holds_up_caller(thread) && clock_deadline_ns() < until_ns)
            for (Lane *lane = crew->lanes; lane; lane = lane->next)
                worked |= run_part(crew, lane);
        if (!worked)
            sleep_until_needed(thread);
    }
    return nullptr;
}

static void init_locks(Crew *crew)
{
    pthread_mutexattr_t spins_first;
    pthread_mutexattr_init(&spins_first);
    pthread_mutexattr_settype(&spins_first, PTHREAD_MUTEX_ADAPTIVE_NP);
    pthread_mutex_init(&crew->lock, &spins_first);
    pthread_mutexattr_destroy(&spins_first);

    clock_init_condition(&crew->lane_ended);
}

Crew *crew_start(hwloc_topology_t topology, hwloc_const_bitmap_t processors, int threads, Error *error)
{
    Crew *crew = allocate(1, sizeof *crew);
    crew->topology = topology;
    crew->threads = allocate((size_t)threads, sizeof *crew->threads);
    crew->awake = threads;
    crew->caller = crew->spared = UNKNOWN;
    init_locks(crew);
    for (int processor = -1; crew->thread_count < threads; crew->thread_count++) {
        Thread *thread = &crew->threads[crew->thread_count];
        thread->crew = crew;
        thread->processor = processor = hwloc_bitmap_next(processors, processor);
        sem_init(&thread->alarm, 0, 0);
        int failure = pthread_create(&thread->id, nullptr, serve, thread);
        if (failure) {
            error_set(error, "cannot start a thread: %s", strerror(failure));
            crew_stop(crew);
            return nullptr;
        }
    }
    return crew;
}

void crew_stop(Crew *crew)
{
    crew->stopping = true;
    for (int i = 0; i < crew->thread_count; i++)
        sem_post(&crew->threads[i].alarm);
    for (int i = 0; i < crew->thread_count; i++) {
        pthread_join(crew->threads[i].id, nullptr);
        sem_destroy(&crew->threads[i].alarm);
    }
    for (Lane *lane = crew->lanes, *next; lane; lane = next) {
        next = lane->next;
        free(lane);
    }
    pthread_cond_destroy(&crew->lane_ended);
    pthread_mutex_destroy(&crew->lock);
    free(crew->threads);
    free(crew);
}

static Lane *find_lane(Crew *crew, int number)
{
    for (Lane *lane = crew->lanes; lane; lane = lane->next)
        if (lane->number == number)
            return lane;
    Lane *lane = allocate(1, sizeof *lane);
    lane->number = number;
    lane->next = crew->lanes;
    crew->lanes = lane;
    return lane;
}

bool crew_submit(Crew *crew, int lane_number, const Work *work, uint32_t parts, bool held)
{
    Lane *lane = find_lane(crew, lane_number);
    if (lane->count == LANE_WORK_MAX)
        return false;
    Job *job = &lane->jobs[lane->count];
    *job = (Job){
        .kernel = host_kernels()->run[work->kernel],
        .args = work->args,
        .stamp_start = work->stamp_start,
        .stamp_end = work->stamp_end,
    };
    job->args.items = parts;
    pthread_mutex_lock(&crew->lock);
    lane->count++;
    crew->caller = sched_getcpu();
    crew->spared = work->beside_caller && crew->thread_count > 1 ? crew->caller : UNKNOWN;
    pthread_mutex_unlock(&crew->lock);
    if (!held)
        crew_release(crew);
    return true;
}

void crew_release(Crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    for (Lane *lane = crew->lanes; lane; lane = lane->next) {
        lane->released = lane->count;
        start_next_job(lane);
    }
    wake_enough(crew);
    pthread_mutex_unlock(&crew->lock);
}

bool crew_wait(Crew *crew, int lane_number, int64_t deadline_ns, double *stamps_ns)
{
    Lane *lane = find_lane(crew, lane_number);
    int64_t until_ns = holds_up_thread(crew) ? 0 : MIN(clock_deadline_ns() + WAIT_POLL_NS, deadline_ns);
    while (lane->ended < lane->count && clock_deadline_ns() < until_ns) {
    }

    struct timespec deadline = {.tv_sec = deadline_ns / NS_PER_S, .tv_nsec = deadline_ns % NS_PER_S};
    pthread_mutex_lock(&crew->lock);
    while (lane->ended < lane->count &&
           pthread_cond_timedwait(&crew->lane_ended, &crew->lock, &deadline) == 0) {
    }
    bool ended = lane->ended == lane->count;
    if (ended) {
        for (const Job *job = lane->jobs; job < lane->jobs + lane->count; job++) {
            if (job->stamp_start)
                *stamps_ns++ = (double)job->start_ns;
            if (job->stamp_end)
                *stamps_ns++ = (double)job->end_ns;
        }
        lane->ended = lane->started = lane->released = lane->count = 0;
    }
    pthread_mutex_unlock(&crew->lock);
    return ended;
}
