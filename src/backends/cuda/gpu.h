/* One GPU in use: its context, its streams, and its clock set against the host's. */
#pragma once

#include "backends/cuda/module.h"

/* A stream, which serves one lane from its first piece of work until it is awaited. */
typedef struct Queue {
    CUstream stream;
    bool busy;
    bool gated;        /* it stands behind a gate that is still closed */
    bool just_stamped; /* nothing was queued after the last event */
    CUevent *events;
    int event_count;
    int events_used;
    int stamps[2 * LANE_WORK_MAX]; /* indices of events */
    int stamp_count;
} Queue;

typedef struct Gpu {
    const Driver *driver;
    const Device *device;
    CUcontext context; /* nullptr until first used */
    Module module;     /* loaded when a kernel is first run */
    Queue **queues;
    int queue_count;
    CUevent anchor;    /* nullptr until the clock is first set */
    int64_t anchor_ns; /* clock_measure_ns() when it happened */
} Gpu;

/* Makes the GPU's context current, making it first if need be. All that follows needs this. */
[[nodiscard]] bool gpu_enter(Gpu *gpu, Error *error);

/* Ends the context, and with it all that was made in it. */
void gpu_close(Gpu *gpu);

/* An idle queue, now busy; nullptr on failure. `timed`: stamps may be taken on it. */
Queue *gpu_take_queue(Gpu *gpu, int lane, bool timed, Error *error);

/* Takes the time at which all that is queued so far has ended. */
[[nodiscard]] bool gpu_stamp(Gpu *gpu, Queue *queue, Error *error);

/* As the back end's wait, with stamps on the host's measuring clock. The queue is then idle. */
[[nodiscard]] Outcome gpu_wait(Gpu *gpu, Queue *queue, int64_t deadline_ns, double *stamps_ns, Error *error);
