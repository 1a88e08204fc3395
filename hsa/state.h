/* The HSA back end's state. Each part belongs to the file that its comment names. */
#pragma once

#include "backends/backend.h"
#include "hsa/runtime.h"

#include <stdatomic.h>

/* A pool that the agent lacks has a handle of 0. */
typedef struct Pools {
    hsa_amd_memory_pool_t coarse;
    hsa_amd_memory_pool_t fine;
    hsa_amd_memory_pool_t kernarg;
    hsa_amd_memory_pool_t linked; /* the one whose links stand for the agent's; it may be empty */
    uint64_t bytes;
} Pools;

/* One for each device of the machine, at the same index. */
typedef struct Agent {
    hsa_agent_t handle; /* agents.c */
    Pools pools;
    bool full_profile; /* an old APU, which uses any host address without a grant */

    bool *ganged; /* links.c: per device, whether ROCr may split a copy to it over several engines */

    /* pools.c: flushes the host data path. nullptr until a device across PCIe may use the GPU's memory. */
    volatile uint32_t *flush_register;

    struct Code *code; /* code.c; nullptr until a kernel is wanted */

    struct Channel **channels; /* channel.c */
    int channel_count;
    hsa_queue_t **queues;
    int queue_count;
} Agent;

/* What the runtime's threads have reported. Only the first event is kept. */
typedef struct Trouble {
    atomic_bool claimed;
    _Atomic Outcome outcome; /* stored last; OUTCOME_DONE while all is well */
    hsa_agent_t agent;
    uint64_t address;
    hsa_status_t status;
} Trouble;

typedef struct Rocr {
    Backend backend;
    Runtime api;
    Machine *machine;
    Agent *agents;

    /* copy.c undoes HSA_REV_COPY_DIR, which would hand a copy to another GPU than its executor. */
    bool swaps_agents;

    Trouble trouble; /* events.c */

    double ns_per_tick; /* signals.c */
    uint64_t origin_ticks;
    bool never_spin;

    struct Lane **lanes; /* lanes.c */
    int lane_count;
    hsa_signal_t gate;
    bool gate_closed;
} Rocr;

static inline Rocr *rocr_of(Backend *backend)
{
    return (Rocr *)backend;
}

static inline const Device *rocr_device(const Rocr *rocr, int index)
{
    return &rocr->machine->devices[index];
}

static inline void *rocr_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}
