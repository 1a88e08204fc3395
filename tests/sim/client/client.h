/* A small HSA program to test the simulator. It shares no code with the product, and exits on any error. */
#pragma once

#include "base/memory.h"

#include <hsa_ext_amd.h>

#define AGENTS_MAX 80

typedef struct Scenario {
    const char *name;
    void (*run)();
} Scenario;

/* Each list ends with an empty row. */
extern const Scenario right_scenarios[];
extern const Scenario wrong_scenarios[];
extern const Scenario dispatch_scenarios[];

/* By device index. */
extern hsa_agent_t agents[AGENTS_MAX];

#define MUST(call) must(#call, (call) == 0)
void must(const char *what, bool succeeded);

/* The numbers after the scenario's name. */
int argument_count();
int argument(int index);

/* A buffer of the device that nothing has been granted. */
char *bare_buffer(int device, size_t bytes);

/* One that every agent with a way to it has been granted. */
char *shared_buffer(int device, size_t bytes);

hsa_signal_t new_signal(hsa_signal_value_t value);

/* False if the signal has not reached 0 within a short while, or the GPU has reported a fault. */
bool finishes(hsa_signal_t signal);

void handle_events();

/* The last system event's type, or -1. */
int last_event();
