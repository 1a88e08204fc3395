#include "driver/engine.h"

#include "base/clock.h"
#include "driver/contents.h"
#include "driver/process.h"
#include "driver/rules.h"
#include "driver/users.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NEVER_RUNG UINT64_MAX
#define DOORBELLS_PER_GPU 1024

#define PAUSE_LEAST_NS NS_PER_MS
#define PAUSE_MOST_NS (16 * NS_PER_MS)
#define PAUSE_HURRIED_NS (20 * NS_PER_US)

/* A queue's id is its index, plus one. */
static Queue *queues[QUEUES_MAX];
static int queue_count;

static _Atomic uint64_t *doorbells[NODES_MAX];

static atomic_bool started;
static atomic_bool held_back;
static atomic_int hurries;
static sem_t wake_up;

Queue *const *engine_queues(int *count)
{
    *count = queue_count;
    return queues;
}

static bool step(Queue *queue)
{
    if (queue->stopped || queue->flow.running || !doorbells[queue->gpu])
        return false;
    uint64_t rung = doorbells[queue->gpu][queue->doorbell];
    if (rung == NEVER_RUNG)
        return false;
    return queue->engine == BY_KERNEL ? aql_step(queue, rung) : sdma_step(queue, rung);
}

static bool sweep()
{
    bool progressed = false;
    for (int i = 0; i < queue_count; i++)
        while (queues[i] && step(queues[i]))
            progressed = true;
    return progressed;
}

/* Time moves only when no queue can, so that all the work that one signal releases starts at one instant. */
static bool run_locked(EngineGoal *goal, const void *context)
{
    bool progressed = false;
    do {
        while (sweep())
            progressed = true;
    } while (!(goal && goal(context)) && timeline_advance());
    if (progressed)
        rules_forget_finished();
    return progressed;
}

void engine_run(EngineGoal *goal, const void *context)
{
    pthread_mutex_lock(&driver_lock);
    run_locked(goal, context);
    pthread_mutex_unlock(&driver_lock);
}

/* ROCr yields while it waits for room in a queue, or for a packet of its own. */
EXPORT int sched_yield()
{
    bool progressed = false;
    if (started && pthread_mutex_trylock(&driver_lock) == 0) {
        progressed = run_locked(nullptr, nullptr);
        pthread_mutex_unlock(&driver_lock);
    }
    return progressed ? 0 : NEXT(sched_yield)();
}

void engine_hold_back()
{
    held_back = true;
}

void engine_begin_hurry()
{
    hurries++;
    if (started)
        sem_post(&wake_up);
}

void engine_end_hurry()
{
    hurries--;
}

static void *serve(void *)
{
    for (int64_t pause_ns = PAUSE_LEAST_NS;;) {
        int64_t wake_ns = clock_deadline_ns() + (hurries ? PAUSE_HURRIED_NS : pause_ns);
        sem_clockwait(&wake_up, CLOCK_MONOTONIC, &(struct timespec){wake_ns / NS_PER_S, wake_ns % NS_PER_S});
        bool progressed = false;
        if (!atomic_exchange(&held_back, false) || hurries) {
            pthread_mutex_lock(&driver_lock);
            progressed = run_locked(nullptr, nullptr);
            pthread_mutex_unlock(&driver_lock);
        }
        pause_ns = progressed ? PAUSE_LEAST_NS : MIN(2 * pause_ns, PAUSE_MOST_NS);
    }
    return nullptr;
}

static void start_background_thread()
{
    sem_init(&wake_up, 0, 0);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, nullptr, serve, nullptr) != 0)
        unsupported("cannot start the driver's thread");
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    started = true;
}

static int count_queues(int gpu, int engine)
{
    int count = 0;
    for (int i = 0; i < queue_count; i++)
        count += queues[i] && queues[i]->gpu == gpu && queues[i]->engine == engine;
    return count;
}

/* Like KFD, spreads queues over the engines of their kind. False if there is none. */
static bool choose_engine(int gpu, uint32_t type, int *engine)
{
    const Card *card = machine_card(shared_machine(), gpu);
    bool for_xgmi = type == KFD_IOC_QUEUE_TYPE_SDMA_XGMI;
    int first = for_xgmi ? card->model.host_engines : 0;
    int end = card->model.host_engines + (for_xgmi ? card_xgmi_engines(card) : 0);
    *engine = first;
    for (int other = first; other < end; other++)
        if (count_queues(gpu, other) < count_queues(gpu, *engine))
            *engine = other;
    return first < end && (for_xgmi || type == KFD_IOC_QUEUE_TYPE_SDMA);
}

static int free_doorbell(int gpu)
{
    bool taken[DOORBELLS_PER_GPU] = {false};
    for (int i = 0; i < queue_count; i++)
        if (queues[i] && queues[i]->gpu == gpu)
            taken[queues[i]->doorbell] = true;
    for (int doorbell = 0; doorbell < DOORBELLS_PER_GPU; doorbell++)
        if (!taken[doorbell])
            return doorbell;
    return NONE;
}

int engine_create_queue(struct kfd_ioctl_create_queue_args *args)
{
    int gpu = machine_gpu(shared_machine(), args->gpu_id);
    int engine = BY_KERNEL;
    if (gpu == NONE || (args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL &&
                        !choose_engine(gpu, args->queue_type, &engine)))
        return EINVAL;
    Queue queue = {
        .gpu = gpu,
        .engine = engine,
        .doorbell = free_doorbell(gpu),
        .ring = contents_reach(gpu, (Span){args->ring_base_address, args->ring_size}),
        .ring_bytes = args->ring_size,
        .read_pointer = contents_reach(gpu, (Span){args->read_pointer_address, sizeof(uint64_t)}),
    };
    if (!queue.ring || !queue.read_pointer)
        return EFAULT;
    int index = 0;
    while (index < queue_count && queues[index])
        index++;
    if (index == QUEUES_MAX || queue.doorbell == NONE)
        return ENOMEM;

    queues[index] = memcpy(allocate(1, sizeof queue), &queue, sizeof queue);
    queue_count = MAX(queue_count, index + 1);
    shared_world()->ledger.compute_queues += engine == BY_KERNEL;
    if (doorbells[gpu])
        doorbells[gpu][queue.doorbell] = NEVER_RUNG;
    if (!started)
        start_background_thread();
    args->queue_id = (uint32_t)index + 1;
    users_add_queue(gpu, args->queue_id);
    args->doorbell_offset = OFFSET_OF_DRIVER | OFFSET_OF_DOORBELLS | (uint64_t)gpu << 32 |
                            (uint64_t)queue.doorbell * sizeof(uint64_t);
    return 0;
}

int engine_destroy_queue(uint32_t id)
{
    if (!id || id > QUEUES_MAX || !queues[id - 1])
        return EINVAL;
    timeline_remove(&queues[id - 1]->flow);
    free(queues[id - 1]);
    queues[id - 1] = nullptr;
    users_remove_queue(id);
    return 0;
}

void engine_adopt_doorbells(uint64_t offset, void *page, uint64_t bytes)
{
    /* Zero would ring for an AQL queue's first packet. */
    doorbells[(offset & (OFFSET_OF_DOORBELLS - 1)) >> 32] = memset(page, 0xFF, bytes);
}

void engine_forget_doorbells(uint64_t address)
{
    for (int gpu = 0; gpu < NODES_MAX; gpu++)
        if ((uintptr_t)doorbells[gpu] == address)
            doorbells[gpu] = nullptr;
}

const Queue *engine_queue_of_doorbell(const volatile void *doorbell)
{
    for (int i = 0; i < queue_count; i++)
        if (queues[i] && doorbells[queues[i]->gpu] &&
            &doorbells[queues[i]->gpu][queues[i]->doorbell] == doorbell)
            return queues[i];
    return nullptr;
}
