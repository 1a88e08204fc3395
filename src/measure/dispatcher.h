/*
 * Hands work to the back end that runs it, and gives every wait a deadline.
 * The first failure sticks: later calls do nothing, so that callers may test once, after many.
 */
#pragma once

#include "backends/backend.h"
#include "base/clock.h"

/* Any work gets this long, plus what its size needs. */
#define PATIENCE_NS (5 * NS_PER_S)

typedef struct Lane {
    Backend *backend; /* nullptr while nothing is waiting on it */
} Lane;

typedef struct Dispatcher {
    const Machine *machine;
    Backend *host;
    Backend *gpu; /* may be nullptr */
    /* Told, before any call that might never return, how long that may rightly take. */
    void (*announce)(void *context, int64_t allowed_ns);
    void *context;

    Lane *lanes;
    int lane_count;
    int busy_lanes;
    int64_t needed_ns; /* by all the work in flight, which may share one slow link */

    Outcome outcome;
    Error error;
} Dispatcher;

Backend *dispatcher_backend(const Dispatcher *dispatcher, int device);
bool dispatcher_failed(const Dispatcher *dispatcher);

Cause dispatcher_cause(Outcome outcome);

/* Announces a call outside the dispatcher that deals with this many bytes. */
void dispatcher_allow(Dispatcher *dispatcher, uint64_t bytes);

void dispatcher_submit(Dispatcher *dispatcher, int lane, const Work *work);

/* `stamps_ns` has room for the stamps that the lane's work asked for. An idle lane returns at once. */
void dispatcher_wait(Dispatcher *dispatcher, int lane, double *stamps_ns);

/* For work that asked for no stamps. False if anything has failed. */
bool dispatcher_wait_all(Dispatcher *dispatcher);
