#include "client/client.h"

#include "base/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_NS (300 * NS_PER_MS)

hsa_agent_t agents[AGENTS_MAX];
static hsa_amd_memory_pool_t pools[AGENTS_MAX];
static int agent_count;

static char **arguments;
static atomic_int event = -1;

void must(const char *what, bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "failed: %s\n", what);
        _exit(1);
    }
}

int argument_count()
{
    int count = 0;
    while (arguments[count])
        count++;
    return count;
}

int argument(int index)
{
    must("enough arguments", index < argument_count());
    return (int)strtol(arguments[index], nullptr, 10);
}

static hsa_status_t take_coarse_pool(hsa_amd_memory_pool_t pool, void *found)
{
    uint32_t flags = 0;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
        *(hsa_amd_memory_pool_t *)found = pool;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t take_agent(hsa_agent_t agent, void *)
{
    agents[agent_count] = agent;
    return hsa_amd_agent_iterate_memory_pools(agent, take_coarse_pool, &pools[agent_count++]);
}

char *bare_buffer(int device, size_t bytes)
{
    void *buffer;
    MUST(hsa_amd_memory_pool_allocate(pools[device], bytes, 0, &buffer));
    return buffer;
}

char *shared_buffer(int device, size_t bytes)
{
    hsa_agent_t users[AGENTS_MAX];
    uint32_t count = 0;
    for (int i = 0; i < agent_count; i++) {
        hsa_amd_memory_pool_access_t access;
        MUST(hsa_amd_agent_memory_pool_get_info(agents[i], pools[device],
                                                HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access));
        if (access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
            users[count++] = agents[i];
    }
    char *buffer = bare_buffer(device, bytes);
    MUST(hsa_amd_agents_allow_access(count, users, nullptr, buffer));
    return buffer;
}

hsa_signal_t new_signal(hsa_signal_value_t value)
{
    hsa_signal_t signal;
    MUST(hsa_signal_create(value, 0, nullptr, &signal));
    return signal;
}

bool finishes(hsa_signal_t signal)
{
    for (int64_t deadline_ns = clock_deadline_ns() + PATIENCE_NS;
         event < 0 && clock_deadline_ns() < deadline_ns;)
        if (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, 10 * NS_PER_MS,
                                      HSA_WAIT_STATE_BLOCKED) < 1)
            return true;
    return false;
}

static hsa_status_t note_event(const hsa_amd_event_t *report, void *)
{
    event = (int)report->event_type;
    return HSA_STATUS_SUCCESS;
}

void handle_events()
{
    MUST(hsa_amd_register_system_event_handler(note_event, nullptr));
}

int last_event()
{
    return event;
}

int main(int argc, char **argv)
{
    const Scenario *const lists[] = {right_scenarios, wrong_scenarios, dispatch_scenarios};
    for (size_t i = 0; argc > 1 && i < COUNT_OF(lists); i++) {
        for (const Scenario *scenario = lists[i]; scenario->name; scenario++) {
            if (strcmp(scenario->name, argv[1]) != 0)
                continue;
            arguments = &argv[2];
            MUST(hsa_init());
            MUST(hsa_iterate_agents(take_agent, nullptr));
            scenario->run();
            /* Work may still be in flight. */
            fflush(stdout);
            _exit(0);
        }
    }
    fputs("usage: client SCENARIO [NUMBER]...\n", stderr);
    return 2;
}
