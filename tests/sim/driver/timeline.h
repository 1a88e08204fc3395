/*
 * Modelled time. It stands still while data is really moved, and jumps to the next moment at which a flow
 * starts or ends. The thread that started the driver reads it as CLOCK_MONOTONIC_RAW.
 */
#pragma once

#include "world/network.h"

#define TICK_NS 10

/* One piece of work, as the model sees it. */
typedef struct Flow {
    Path path;
    double wait_ns; /* before its bytes begin to move */
    double bytes;
    bool running;
} Flow;

/* Makes the calling thread the one that sees modelled time. */
void timeline_start();

/* What the host spends shows on its clock, and holds up no engine. Needs no lock. */
void timeline_charge_host(int64_t ns);

/* The GPUs' clock. */
uint64_t timeline_ticks();

/* The same, but a tick later each time that nothing is running. */
uint64_t timeline_sample_ticks();

/* The flow stays where it is until it is no longer running. */
void timeline_add(Flow *flow);
void timeline_remove(Flow *flow);

/* False if nothing is running. */
bool timeline_advance();
