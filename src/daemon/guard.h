/* Watches over one probe, and says when it must give way. It never waits for a disk or the board's lock. */
#pragma once

#include "daemon/watch.h"
#include "system/activity.h"
#include "system/turn.h"

typedef struct Guard {
    Watch *watch;
    const bool *chosen; /* of the reading's devices */
    Machine machine;    /* the reading's, with devices of its own to mark as busy */
    Turn turn;
    Pids before;      /* the compute driver's users when the probe began */
    int own_pid;      /* the worker's, as the driver lists it; 0 until it does */
    bool has_context; /* the worker may be among NVML's processes */
    int64_t looked_ns;
    const char *intruder; /* why the probe gives way; nullptr while it need not */
} Guard;

/* Takes the turn and looks once. Call guard_end either way. */
bool guard_begin(Guard *guard, Watch *watch, const bool *chosen);

/* Call it at least every 20 ms. Once it has said no, it always does. */
bool guard_allows(Guard *guard);

/* Waits for the driver to let go of the worker, and ends the turn. False if the worker will not die. */
bool guard_end(Guard *guard);

/* Reaps the calling thread's workers that have ended. False if one is still there. */
bool guard_reap();
