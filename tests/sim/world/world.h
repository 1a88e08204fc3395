/*
 * All that the launcher and every process under it share, in one mapped file, so that counts survive a killed
 * process. The launcher fills it in; after that only the atomic fields change.
 */
#pragma once

#include "world/network.h"

/* Names the folder that holds the file, and stands for / in the simulated machine. */
#define ROOT_VARIABLE "KFD_SIM_ROOT"
#define WORLD_FILE "world"

/* Beside a sysfs file: what it reads while the links are idle, and to a runtime that is too old. */
#define IDLE_PREFIX ".idle-"
#define POSING_PREFIX ".posing-"

#define VIOLATIONS_MAX 64
#define PS_PER_NS 1000

typedef _Atomic uint64_t Counter;

typedef struct Violation {
    char rule[32];
    char message[224];
} Violation;

typedef struct Ledger {
    Counter bytes_copied;
    Counter copies;
    Counter bytes_allocated;
    Counter peak_bytes_allocated; /* by one process at one time */
    Counter compute_queues;
    Counter dispatches;
    Counter interpreted_dispatches;
    Counter busy_ps;
    Counter resource_busy_ps[RESOURCES_MAX];
    Counter resource_needed_ps[RESOURCES_MAX];
    atomic_bool posed;
    atomic_uint violation_count; /* may pass VIOLATIONS_MAX */
    Violation violations[VIOLATIONS_MAX];
} Ledger;

typedef struct World {
    SimMachine machine;
    Network network;
    Fault faults[FAULTS_MAX];
    int fault_count;
    char gpu_name[48]; /* empty for the model's own */
    double noise;      /* a fraction */
    uint64_t seed;
    _Atomic int64_t last_traffic_ns; /* clock_deadline_ns(); 0 before any */
    Ledger ledger;
} World;

/* The fault of this kind on exactly these devices (NONE where it names none), or nullptr. */
Fault *world_fault(World *world, FaultKind kind, int src, int dst);

/* The fault of this kind on any partition of a card, or nullptr. */
Fault *world_card_fault(World *world, FaultKind kind, int card);

/* How many times as long as on a healthy machine the pair's data takes. */
double world_slowdown(World *world, int src, int dst);

Phrase world_gpu_name(const World *world, const Card *card);

/* The next of a seeded sequence, from 0 up to but not including 1. */
double random_fraction(uint64_t *state);
