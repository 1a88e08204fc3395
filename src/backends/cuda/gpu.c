#include "backends/cuda/gpu.h"

#include "backends/cuda/devices.h"
#include "base/clock.h"

#include <sched.h>
#include <stdlib.h>

/* The driver's own waits have no deadline. We poll, and nap once a nap is under 1% of the time gone by. */
#define SPIN_NS (50 * NS_PER_US)
#define YIELD_NS (20 * NS_PER_MS)
#define NAP_NS (100 * NS_PER_US)

/* Two crystals drift apart by up to 100 ppm, which in this time is 2 microseconds. */
#define ANCHOR_LIFE_NS (20 * NS_PER_MS)
#define ANCHOR_DOUBT_NS (30 * NS_PER_US)
#define ANCHOR_TRIES 4
#define ANCHOR_TIMEOUT_NS (5 * NS_PER_S)

bool gpu_enter(Gpu *gpu, Error *error)
{
    const Driver *driver = gpu->driver;
    CUresult result = CUDA_SUCCESS;
    if (!gpu->context)
        result = driver->DevicePrimaryCtxRetain(&gpu->context, devices_handle(driver, gpu->device));
    if (result == CUDA_SUCCESS)
        result = driver->CtxSetCurrent(gpu->context);
    return driver_check(driver, result, "open the GPU", error);
}

void gpu_close(Gpu *gpu)
{
    for (int i = 0; i < gpu->queue_count; i++) {
        free((void *)gpu->queues[i]->events);
        free(gpu->queues[i]);
    }
    free((void *)gpu->queues);
    if (gpu->context)
        gpu->driver->DevicePrimaryCtxRelease(devices_handle(gpu->driver, gpu->device));
}

/* CUDA_ERROR_NOT_READY if the deadline passed. */
static CUresult drain(const Gpu *gpu, CUstream stream, int64_t deadline_ns)
{
    int64_t start_ns = clock_deadline_ns();
    for (int64_t now_ns = start_ns;; now_ns = clock_deadline_ns()) {
        CUresult result = gpu->driver->StreamQuery(stream);
        if (result != CUDA_ERROR_NOT_READY || now_ns >= deadline_ns)
            return result;
        if (now_ns - start_ns > YIELD_NS)
            clock_sleep_ns(NAP_NS);
        else if (now_ns - start_ns > SPIN_NS)
            sched_yield();
    }
}

/*
 * The driver compares events only within one context. So each GPU has an anchor: an event that the host
 * watched happen, on an idle stream. It is made again if the host may have looked away.
 */
static bool set_anchor(Gpu *gpu, CUstream stream, Error *error)
{
    const Driver *driver = gpu->driver;
    CUresult result = gpu->anchor ? CUDA_SUCCESS : driver->EventCreate(&gpu->anchor, CU_EVENT_DEFAULT);
    for (int attempt = 0; result == CUDA_SUCCESS && attempt < ANCHOR_TRIES; attempt++) {
        int64_t before_ns = clock_measure_ns();
        result = driver->EventRecord(gpu->anchor, stream);
        if (result == CUDA_SUCCESS)
            result = drain(gpu, stream, clock_deadline_ns() + ANCHOR_TIMEOUT_NS);
        gpu->anchor_ns = clock_measure_ns();
        if (gpu->anchor_ns - before_ns < ANCHOR_DOUBT_NS)
            break;
    }
    return driver_check(driver, result, "read the GPU's clock", error);
}

static bool needs_anchor(const Gpu *gpu, bool timed)
{
    for (int i = 0; i < gpu->queue_count; i++)
        if (gpu->queues[i]->busy)
            return false;
    return !gpu->anchor || (timed && clock_measure_ns() - gpu->anchor_ns > ANCHOR_LIFE_NS);
}

/*
 * There is a stream for every lane up to this one, so that none is made behind a closed gate. But the lowest
 * idle stream is always the one taken, so that lanes that run together are on different connections.
 */
Queue *gpu_take_queue(Gpu *gpu, int lane, bool timed, Error *error)
{
    while (gpu->queue_count <= lane) {
        CUstream stream;
        if (!driver_check(gpu->driver, gpu->driver->StreamCreate(&stream, CU_STREAM_NON_BLOCKING),
                          "make a stream", error))
            return nullptr;
        Queue *queue = allocate(1, sizeof *queue);
        queue->stream = stream;
        *APPEND(gpu->queues, gpu->queue_count) = queue;
    }
    Queue **idle = gpu->queues;
    while ((*idle)->busy)
        idle++;
    if (needs_anchor(gpu, timed) && !set_anchor(gpu, (*idle)->stream, error))
        return nullptr;
    (*idle)->busy = true;
    return *idle;
}

static CUresult record_event(const Driver *driver, Queue *queue)
{
    if (queue->events_used == queue->event_count) {
        CUevent event;
        CUresult result = driver->EventCreate(&event, CU_EVENT_DEFAULT);
        if (result != CUDA_SUCCESS)
            return result;
        *APPEND(queue->events, queue->event_count) = event;
    }
    return driver->EventRecord(queue->events[queue->events_used++], queue->stream);
}

bool gpu_stamp(Gpu *gpu, Queue *queue, Error *error)
{
    if (queue->stamp_count == (int)COUNT_OF(queue->stamps))
        return error_set(error, "more than %d pieces of work on one lane", LANE_WORK_MAX);
    /* Behind a gate one piece starts as the last ends, so one event serves both. */
    bool shares_event = queue->gated && queue->just_stamped;
    if (!shares_event &&
        !driver_check(gpu->driver, record_event(gpu->driver, queue), "take a time stamp", error))
        return false;
    queue->stamps[queue->stamp_count++] = queue->events_used - 1;
    queue->just_stamped = true;
    return true;
}

/* Each stamp is reckoned from the one before: the driver's float is too coarse for a long span. */
static CUresult read_stamps(const Gpu *gpu, const Queue *queue, double *stamps_ns)
{
    CUevent previous = gpu->anchor;
    double time_ns = (double)gpu->anchor_ns;
    for (int i = 0; i < queue->stamp_count; i++) {
        CUevent event = queue->events[queue->stamps[i]];
        float elapsed_ms = 0;
        CUresult result =
            event == previous ? CUDA_SUCCESS : gpu->driver->EventElapsedTime(&elapsed_ms, previous, event);
        if (result != CUDA_SUCCESS)
            return result;
        time_ns += (double)elapsed_ms * NS_PER_MS;
        stamps_ns[i] = time_ns;
        previous = event;
    }
    return CUDA_SUCCESS;
}

Outcome gpu_wait(Gpu *gpu, Queue *queue, int64_t deadline_ns, double *stamps_ns, Error *error)
{
    CUresult result = drain(gpu, queue->stream, deadline_ns);
    if (result == CUDA_ERROR_NOT_READY) {
        error_set(error, "%s did not finish in time", device_label(gpu->device).text);
        return OUTCOME_TIMEOUT;
    }
    if (result == CUDA_SUCCESS)
        result = read_stamps(gpu, queue, stamps_ns);
    if (!driver_check(gpu->driver, result, "finish the GPU's work", error))
        return driver_outcome(result);
    queue->busy = queue->gated = queue->just_stamped = false;
    queue->events_used = queue->stamp_count = 0;
    return OUTCOME_DONE;
}
