/*
 * The supervisor's side of the stream: runs one round in a worker, and starts another worker when the last
 * broke. A new worker may number the devices differently, or lack some; callers see the first one's numbers.
 */
#pragma once

#include "measure/child.h"
#include "measure/gauge.h"
#include "measure/supervisor.h"

typedef struct Remote {
    SupervisorOptions options; /* with a back end chosen */
    Report *report;
    Child child;
    Gauge gauge;
    const Round *running; /* nullptr between rounds */
    int *worker_index;    /* for each of the report's devices; UNKNOWN if the worker lacks it */
    Plan stage;           /* borrowed */
    bool stage_sent;
    Error alarm; /* what this worker said of a fault; empty if nothing */
    Cause alarm_cause;
    bool given_up; /* no new worker would start */
    Error why_given_up;
} Remote;

/* Starts the first worker, which describes the machine. */
[[nodiscard]] bool remote_open(Remote *remote, const SupervisorOptions *options, Report *report,
                               Error *error);

/* The rounds that come next, for which the worker should size its buffers. */
void remote_expect(Remote *remote, Plan stage);

/* Always gives a result for each transfer. False if the round cost the worker its life. */
bool remote_run(Remote *remote, const Round *round, Result *results);

void remote_close(Remote *remote);
