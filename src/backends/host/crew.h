/*
 * One node's pinned threads, and the lanes that they serve. Work is cut into parts, and each thread takes a
 * part from each busy lane in turn, so lanes share the threads evenly and a slow thread holds nothing up.
 * One thread at a time may call these functions.
 */
#pragma once

#include "backends/backend.h"

#include <hwloc.h>

typedef struct Crew Crew;

/* Starts a thread on each of the first `threads` processors of the set. nullptr on failure. */
Crew *crew_start(hwloc_topology_t topology, hwloc_const_bitmap_t processors, int threads, Error *error);

/* Ends the threads once their present parts are done. */
void crew_stop(Crew *crew);

/* Queues a kernel, cut into `parts`. Work that is held waits for crew_release. False if the lane is full. */
bool crew_submit(Crew *crew, int lane, const Work *work, uint32_t parts, bool held);
void crew_release(Crew *crew);

/* As the back end's wait. False if the deadline passed. */
bool crew_wait(Crew *crew, int lane, int64_t deadline_ns, double *stamps_ns);
